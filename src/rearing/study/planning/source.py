"""What the rest of a plan needs to know about its corpus, natural or generated."""

from dataclasses import dataclass, field
from pathlib import Path

from rearing.files import checksum
from rearing.inputs.text import user_path
from rearing.inputs.usercode import UserCode, read_code
from rearing.study.engine.plan import Plan
from rearing.study.file.load import Study


@dataclass(frozen=True)
class Condition:
    """Each field gives needs of steps, by role."""

    training: dict[str, list[str]]  # tokens, and the edit if those are the unedited text's.
    testing: dict[str, list[str]]
    text: list[str]
    verify: list[str] | None = None
    edit: list[str] | None = None


@dataclass(frozen=True)
class Source:
    conditions: dict[str, Condition]
    vocabulary: int
    # In tokens: the longest sequence that is trained on or tested whole. None if that is an utterance of
    # natural text, whose length only the tokenizer can tell.
    longest: int | None = None
    constructions: list[str] = field(default_factory=list)
    tokens: list[str] | None = None  # Those of the unedited text, if it is natural.


def record_files(plan: Plan, paths: list[Path]) -> tuple[list[str], list[str]]:
    """The files' absolute paths and checksums, which the manifest lists."""
    names = [str(path.absolute()) for path in paths]
    for name in names:
        if name not in plan.checksums:
            plan.checksums[name] = checksum(Path(name))
    return names, [plan.checksums[name] for name in names]


def record_code(study: Study, reference: str, plan: Plan, *place: str | int) -> UserCode:
    """Reads the user's FILE.py:FUNCTION, and lists the file in the manifest."""
    with study.at(*place):
        code = read_code(reference, study.base(reference))
    record_files(plan, [study.base(reference) / user_path(code.file)])
    return code
