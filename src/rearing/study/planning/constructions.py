"""The constructions that a study names."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from rearing.corpus.annotation.annotate import pipeline_version
from rearing.corpus.constructions.construction import Construction, load_construction, open_construction
from rearing.corpus.formats.utterances import is_treebank
from rearing.inputs.usercode import names_code
from rearing.inputs.yamlfile import Place
from rearing.study.engine.plan import Plan, Step
from rearing.study.file.corpus import TextCorpus
from rearing.study.file.edits import Edit
from rearing.study.file.load import Study
from rearing.study.planning.source import record_files

_NAMING_KEYS = ("remove", "reorder", "balance", "keep", "against", "sparing", "where")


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


def named_constructions(study: Study) -> dict[str, Construction]:
    """By the way that the study file refers to each."""
    named: dict[str, Construction] = {}
    for reference, place in _references(study):
        if reference in named:
            continue
        if names_code(reference):
            with study.at(*place):
                new = open_construction(reference, study.base(reference))
        else:
            new = load_construction(study.file_or_preset("construction", reference, *place))
        if any(other.name == new.name and other.fingerprint != new.fingerprint for other in named.values()):
            fault = f"two different constructions are named '{new.name}'. Rename one."
            raise study.document.error(place, fault)
        named[reference] = new
    return named


def detection(
    study: Study, corpus: TextCorpus, text: Step, constructions: Collection[Construction], plan: Plan
) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """The settings and files of a step that looks for these constructions."""
    if not constructions:
        return {}, {}
    treebank = is_treebank([Path(file) for file in text.files["text"]])
    needed = any(one.needs_pipeline for one in constructions)
    # Beside a treebank a pipeline only cuts added lines into words, so the default need not be installed.
    blank = not needed or (treebank and "pipeline" not in corpus.model_fields_set)
    pipeline = "blank:en" if blank else study.folder_or_name(corpus.pipeline)
    with study.at("corpus", "pipeline"):
        version = pipeline_version(pipeline)
    fingerprints = {one.name: one.fingerprint for one in constructions}
    return (
        {"constructions": fingerprints, "pipeline": pipeline, "pipeline_version": version},
        {f"construction:{one.name}": record_files(plan, list(one.files))[0] for one in constructions},
    )
