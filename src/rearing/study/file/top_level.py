"""The top of a study file."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from rearing.corpus.edits import EditInFile
from rearing.inputs.names import Name, Seed
from rearing.inputs.yamlfile import OneOrMore
from rearing.scoring.measures import MeasureInFile
from rearing.study.file.analysis import Analysis
from rearing.study.file.conditions import ConditionInFile
from rearing.study.file.corpus import CorpusSection
from rearing.study.file.models import Fitting, ModelEntry
from rearing.study.file.questions import MAX_QUESTIONS, Asked
from rearing.study.file.sweep import Sweep

MAX_RUNS = 100_000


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


Seeds = Annotated[list[Seed], Field(min_length=1), BeforeValidator(_listed), AfterValidator(_distinct)]


class StudyFile(Fitting):
    """Every key of a study file."""

    name: Name
    description: str = ""
    corpus: CorpusSection | None = None
    sweep: Sweep = {}
    constructions: OneOrMore[str] = []
    start_with: OneOrMore[EditInFile] = []
    conditions: dict[Name, ConditionInFile] = {}
    models: dict[Name, ModelEntry] = Field(min_length=1)
    seeds: Seeds = [1, 2, 3]
    tests: dict[Name, MeasureInFile] = {}
    questions: Annotated[dict[Name, Asked], Field(max_length=MAX_QUESTIONS)] = {}
    contrasts: list[Annotated[list[str], BeforeValidator(_pair)]] = []
    analysis: Analysis = Analysis()
    device: Literal["auto", "cpu", "cuda"] = "auto"
    code_reads: OneOrMore[str] = []  # Files that the study's Python reads.
