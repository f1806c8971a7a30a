"""The constructions that a study names."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rearing.corpus.annotate import pipeline_version
from rearing.corpus.construction import Construction, load_construction
from rearing.inputs.yamlfile import Place
from rearing.study.load import Study
from rearing.study.planning.source import record_files
from rearing.study.schema.corpus import TextCorpus
from rearing.study.schema.edits import Edit
from rearing.study.steps import Plan

_NAMING_KEYS = ("remove", "reorder", "balance", "keep", "against", "sparing", "where")


@dataclass(frozen=True)
class Named:
    path: Path
    construction: Construction


def placed_edits(study: Study, condition: str | None) -> list[tuple[Place, Edit]]:
    """A condition's own edits, or those of `start_with`, each with its place in the study file."""
    if condition is None:
        return [(("start_with", index), edit) for index, edit in enumerate(study.settings.start_with)]
    edits = study.settings.conditions.get(condition) or []
    return [(("conditions", condition, index), edit) for index, edit in enumerate(edits)]


def _references(study: Study) -> Iterator[tuple[str, Place]]:
    yield from ((reference, ("constructions",)) for reference in study.settings.constructions)
    for condition in (None, *study.settings.conditions):
        for place, edit in placed_edits(study, condition):
            for key in _NAMING_KEYS:
                value = getattr(edit, key) or []
                yield from ((one, (*place, key)) for one in ([value] if isinstance(value, str) else value))


def named_constructions(study: Study) -> dict[str, Named]:
    """By the way that the study file refers to each."""
    named: dict[str, Named] = {}
    for reference, place in _references(study):
        if reference in named:
            continue
        path = study.file_or_preset("construction", reference, *place)
        new = load_construction(path)
        others = (other.construction for other in named.values())
        if any(other.name == new.name and other.fingerprint != new.fingerprint for other in others):
            fault = f"two different constructions are named '{new.name}'. Rename one."
            raise study.document.error(place, fault)
        named[reference] = Named(path, new)
    return named


def detection(
    study: Study, corpus: TextCorpus, named: Iterable[Named], plan: Plan
) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """The settings and files of a step that looks for these constructions."""
    named = list(named)
    if not named:
        return {}, {}
    with study.at("corpus", "pipeline"):
        version = pipeline_version(corpus.pipeline)
    fingerprints = {one.construction.name: one.construction.fingerprint for one in named}
    return (
        {"constructions": fingerprints, "pipeline": corpus.pipeline, "pipeline_version": version},
        {"constructions": record_files(plan, [one.path for one in named])[0]},
    )
