"""The models of a study, and how they are fitted."""

from typing import Annotated, Any, Literal, Union, get_args

from pydantic import BeforeValidator, ConfigDict, Field, create_model, model_validator

from rearing.inputs.names import Name, Seed
from rearing.inputs.yamlfile import OneOrMore, Strict
from rearing.models.architectures import FromScratch
from rearing.models.ngram import MAX_ORDER
from rearing.models.objectives import Way
from rearing.scoring.items.settings import Column
from rearing.study.file.new_words import Learns, NewWords
from rearing.training.settings import Training, Tuning


class Fitting(Strict):
    """Said of the whole study, and of any model that differs."""

    training: Training = Training()
    tuning: Tuning | None = None


class NetworkKeys(Fitting):
    """What any network may say beside its own keys. `scored_as` is in no key of its training."""

    scored_as: Way | None = None


class ContinuedModel(NetworkKeys):
    """A network that starts from a run of another study, or from a causal Hugging Face model."""

    model_config = ConfigDict(serialize_by_alias=True)

    type: Literal["continued"]
    earlier: str = Field(min_length=1, alias="from")
    new_words: NewWords = []
    learns: Learns = "all"
    run_code: bool = False  # Whether that run may be a network of a user's own, whose Python then runs.


class NgramModel(Strict):
    """An n-gram model, estimated on each condition."""

    type: Literal["ngram"]
    order: int = Field(4, ge=1, le=MAX_ORDER)

    def describe(self) -> str:
        """A phrase for the methods text."""
        return f"a {self.order}-gram with interpolated modified Kneser-Ney smoothing"


class PretrainedModel(Strict):
    """A Hugging Face model, which takes the tests once."""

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
    """Scores that another program made."""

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


# In a study file, a network's own keys stand beside `training` and `tuning`.
_NETWORKS = [
    create_model(f"{one.__name__}Model", __base__=(one, NetworkKeys)) for one in get_args(FromScratch)
]
_KINDS: Any = Union[(*_NETWORKS, ContinuedModel, NgramModel, PretrainedModel, ScoresModel)]  # noqa: UP007
ModelEntry = Annotated[_KINDS, Field(discriminator="type")]


def is_baseline(model: ModelEntry) -> bool:
    """Whether it was reared on none of the study's conditions."""
    scores = isinstance(model, ScoresModel) and model.files[0].condition is None
    return scores or isinstance(model, PretrainedModel)
