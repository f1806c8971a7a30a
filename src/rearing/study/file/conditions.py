"""A condition of a study file: a list of edits, a source of its own, or phases."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, SerializerFunctionWrapHandler, WrapSerializer, model_validator

from rearing.corpus.edits import Edit, EditInFile
from rearing.inputs.families import key_of, keys_of
from rearing.inputs.yamlfile import OneOrMore, refuse_unknown_key
from rearing.study.file.new_words import Learns, NewWords
from rearing.study.file.origin import SOURCE_KEYS, Budget, Origin
from rearing.training.phases import Part
from rearing.training.settings import Training

MAX_PHASES = 20
_EDIT_KEYS = [key_of(member) for member in get_args(Edit)]


def given_settings(training: Training) -> dict[str, Any]:
    """The settings that one place in the file gives. Its `epochs` replace a budget from further out."""
    given = training.model_dump(exclude_unset=True)
    if "epochs" in given:
        given.setdefault("tokens", None)
    return given


class Phase(Origin):
    """A stretch of training on one corpus. `reset` and `freeze` come before it, and `test` after it."""

    edits: OneOrMore[EditInFile] = []
    tokens: Budget | None = None
    epochs: int | None = Field(None, le=100_000)
    training: Training = Training()
    reset: OneOrMore[Part] = []
    freeze: OneOrMore[Part] = []
    new_words: NewWords = []
    learns: Learns = "all"
    test: bool = False
    vocabulary: Literal["own", "shared"] | None = None

    @model_validator(mode="after")
    def _can_learn(self) -> Self:
        if self.tokens is not None and self.epochs is not None:
            raise ValueError("give a budget of `tokens` or of `epochs`, not both.")
        has_budget = self.tokens is not None or self.epochs is not None
        if has_budget and {"tokens", "epochs"} & self.training.model_fields_set:
            raise ValueError("give the budget beside `training` or within it, not both.")
        if self.epochs is not None and self.epochs < 1:
            raise ValueError(
                f"a budget of {self.epochs} epochs has no tokens. Give 1 or more, or remove the key."
            )
        if self.new_words and "embeddings" in (*self.reset, *self.freeze):
            raise ValueError(
                "new words need embeddings that are neither all reset nor frozen. Remove one key."
            )
        if self.learns == "new_words" and (self.freeze or {"embeddings", "body"} & set(self.reset)):
            raise ValueError("`learns: new_words` keeps all else as it is. Remove `freeze` and `reset`.")
        return self

    def own_training(self) -> dict[str, Any]:
        """The training settings that this phase gives, its budget included."""
        given = given_settings(self.training)
        if self.tokens is not None:
            given["tokens"] = self.tokens
        if self.epochs is not None:
            given.update(epochs=self.epochs, tokens=None)
        return given


class Condition(Origin):
    """One way of rearing the models."""

    edits: OneOrMore[EditInFile] = []
    phases: list[Phase] = Field([], max_length=MAX_PHASES)

    @model_validator(mode="after")
    def _phases_stand_alone(self) -> Self:
        if "phases" in self.model_fields_set and not self.phases:
            raise ValueError("`phases` is empty. List them, or remove the key.")
        if self.phases and (self.names_text or self.edits or self.train_tokens):
            raise ValueError(
                "a condition with `phases` has no source or edits of its own. Give them to each phase."
            )
        return self

    def as_phases(self) -> list[Phase]:
        """A condition without phases is a single one."""
        if self.phases:
            return self.phases
        own = {"source": self.source, "mix": self.mix, "train_tokens": self.train_tokens, "edits": self.edits}
        return [Phase.model_construct(**own)]  # type: ignore[arg-type]


def _in_full(written: Any) -> Any:
    """A list of edits, or one edit, is short for `edits`."""
    if isinstance(written, Condition):
        return written
    if not isinstance(written, dict):
        return {"edits": [] if written is None else written}
    edit_keys = [key for key in written if key in _EDIT_KEYS]
    if not edit_keys:  # Then a misspelt key may have been meant for either.
        for key in written:
            refuse_unknown_key(key, {**Condition.written_keys(), **keys_of(Edit)})
    if edit_keys and any(key in (*SOURCE_KEYS, "mix", "phases", "edits") for key in written):
        raise ValueError(
            f"beside a source, edits are listed under `edits`, as in `edits: [{{{edit_keys[0]}: ...}}]`."
        )
    return {"edits": written} if edit_keys else written


def _in_short(condition: Condition, plain: SerializerFunctionWrapHandler) -> Any:
    values = plain(condition)
    only_edits = not (condition.names_text or condition.phases or condition.train_tokens)
    return values.get("edits", []) if only_edits else values


ConditionInFile = Annotated[
    Condition,
    BeforeValidator(_in_full, json_schema_input_type=Condition | list[EditInFile] | EditInFile | None),
    WrapSerializer(_in_short),
]
