"""The keys of a study file."""

from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    NonNegativeInt,
    PositiveInt,
    Tag,
    model_validator,
)

from rearing.inputs.yamlfile import OneOrMore, Strict
from rearing.models.settings import OptSettings, RecurrentSettings, StackSettings, TransformerSettings
from rearing.scoring.settings import Column, Test
from rearing.training.settings import Training, Tuning

MAX_RUNS = 100_000
Name = Annotated[str, Field(min_length=1, max_length=100)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]


class Bpe(Strict):
    vocabulary: int = Field(8192, ge=257, le=500_000)
    lowercase: bool = False


class TextCorpus(Strict):
    text: OneOrMore[str] = Field(min_length=1)
    validation: OneOrMore[str] = []
    split_sentences: bool = False
    train_words: PositiveInt | None = None
    validation_words: PositiveInt = 100_000
    tokenizer: Bpe = Bpe()
    pipeline: str = "en_core_web_sm"
    seed: Seed = 0


class GrammarCorpus(Strict):
    grammar: str
    languages: OneOrMore[str] = Field(["all"], min_length=1)
    words: dict[str, PositiveInt] = {}
    sentences: dict[str, NonNegativeInt] = {}
    seed: Seed = 0


class Edit(Strict):
    remove: OneOrMore[str] = []
    inject: str | None = None
    times: int = Field(1, ge=0, le=1_000_000)
    column: Column | None = None

    @model_validator(mode="after")
    def _one_edit(self) -> "Edit":
        if bool(self.remove) == bool(self.inject):
            raise ValueError("an edit is either `remove: CONSTRUCTION` or `inject: FILE`. Give one of them.")
        if self.remove and self.model_fields_set & {"times", "column"}:
            raise ValueError("`times` and `column` go with `inject`, not with `remove`.")
        return self


class Fitting(Strict):
    """Said of the whole study, and of any model that differs."""

    training: Training = Training()
    tuning: Tuning | None = None


class _StackKeys(StackSettings):
    @model_validator(mode="after")
    def _has_its_stack(self) -> "_StackKeys":
        """Otherwise a forgotten `stack:` would train a plain model under a stack model's name."""
        unused = {"none": {"stack_width", "short_circuit", "stack_layers"}}.get(self.stack, set())
        unused |= set() if self.stack == "nondeterministic" else {"states", "symbols"}
        for key in sorted(unused & self.model_fields_set):
            raise ValueError(
                f"`{key}` means nothing with `stack: {self.stack}`. Set `stack`, or remove the key."
            )
        return self


class RecurrentModel(RecurrentSettings, _StackKeys, Fitting):
    pass


class TransformerModel(TransformerSettings, _StackKeys, Fitting):
    pass


class OptModel(OptSettings, Fitting):
    pass


class Wals(Strict):
    table: str | None = None
    count: Literal["spread", "complete"] = "spread"


class Regression(Strict):
    formula: str = "default"
    cluster: str = "condition"


class Analysis(Strict):
    covariates: str | None = None
    wals: Wals | None = None
    switches: OneOrMore[str] | None = None
    alignment: str | None = None
    within: str | None = None
    regression: Annotated[
        Regression | None, BeforeValidator(lambda v: {"formula": v} if isinstance(v, str) else v)
    ] = None


def _corpus_kind(value: Any) -> str:
    generated = "grammar" in value if isinstance(value, dict) else isinstance(value, GrammarCorpus)
    return "generated" if generated else "natural"


def _listed(seeds: Any) -> Any:
    if isinstance(seeds, str):
        raise ValueError(f"list the seeds in brackets, as in [1, 2, 3], not '{seeds}'.")
    return seeds


def _pair(names: Any) -> Any:
    if not isinstance(names, list) or len(names) != 2:
        raise ValueError("each contrast is a pair in brackets of its own, as in [[a, b], [a, c]].")
    return names


def _distinct(seeds: list[int]) -> list[int]:
    if len(set(seeds)) < len(seeds):
        raise ValueError("a seed is listed twice, which would count one run as two. List each once.")
    return seeds


ModelEntry = Annotated[RecurrentModel | TransformerModel | OptModel, Field(discriminator="type")]
Corpus = Annotated[
    Annotated[TextCorpus, Tag("natural")] | Annotated[GrammarCorpus, Tag("generated")],
    Discriminator(_corpus_kind),
]


class StudyFile(Fitting):
    name: Name
    description: str = ""
    corpus: Corpus
    constructions: OneOrMore[str] = []
    conditions: dict[Name, OneOrMore[Edit] | None] = {}
    models: dict[Name, ModelEntry] = Field(min_length=1)
    seeds: Annotated[list[Seed], Field(min_length=1), BeforeValidator(_listed), AfterValidator(_distinct)] = [
        1,
        2,
        3,
    ]
    tests: dict[Name, Test] = {}
    contrasts: list[Annotated[list[str], BeforeValidator(_pair)]] = []
    analysis: Analysis = Analysis()
