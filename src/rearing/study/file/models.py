"""The models of a study, and how they are fitted."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from rearing.inputs.yamlfile import OneOrMore, Strict
from rearing.models.ngram import MAX_ORDER
from rearing.models.settings import OptSettings, RecurrentSettings, StackSettings, TransformerSettings
from rearing.scoring.items.settings import Column
from rearing.study.file.names import Name, Seed
from rearing.training.settings import Training, Tuning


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


class PythonModel(Fitting):
    type: Literal["python"]
    code: str
    options: dict[str, Any] = {}


class NgramModel(Strict):
    type: Literal["ngram"]
    order: int = Field(4, ge=1, le=MAX_ORDER)


class PretrainedModel(Strict):
    type: Literal["pretrained"]
    name: str = Field(min_length=1)
    optional: bool = False
    bos: bool = True


def _by_seed(tables: Any) -> Any:
    return {"": tables} if isinstance(tables, str) else tables


class ScoreFiles(Strict):
    """One test's scores from the models of one condition. A baseline has no condition."""

    test: str
    condition: Name | None = None
    tables: Annotated[dict[Seed | Literal[""], str], BeforeValidator(_by_seed), Field(min_length=1)]
    unigram: str | None = None


class ScoresModel(Strict):
    type: Literal["scores"]
    files: OneOrMore[ScoreFiles] = Field(min_length=1)
    id: Column = "item"
    columns: str = "{variant}"
    # No defaults: a wrong guess about another program's numbers would go unnoticed.
    values: Literal["sum", "mean"]
    base: Literal["e", "2", "10"]

    @model_validator(mode="after")
    def _all_alike(self) -> "ScoresModel":
        if len({one.condition is None for one in self.files}) > 1:
            raise ValueError("give every file a `condition`, or none if this is a baseline.")
        seeded = {seed != "" for one in self.files for seed in one.tables}
        if len(seeded) > 1:
            raise ValueError("give every table a seed, as in `tables: {1: FILE}`, or none.")
        if seeded == {True} and self.files[0].condition is None:
            raise ValueError("a baseline has no seeds. Name the `condition` that these models saw.")
        return self


ModelEntry = Annotated[
    RecurrentModel | TransformerModel | OptModel | PythonModel | NgramModel | PretrainedModel | ScoresModel,
    Field(discriminator="type"),
]


def is_baseline(model: ModelEntry) -> bool:
    """Whether it was reared on none of the study's conditions."""
    scores = isinstance(model, ScoresModel) and model.files[0].condition is None
    return scores or isinstance(model, PretrainedModel)
