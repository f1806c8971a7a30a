"""The steps that make conditions by editing natural text."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rearing.corpus.annotate import pipeline_version
from rearing.corpus.construction import Construction, load_construction
from rearing.corpus.read import read_utterances, text_files
from rearing.corpus.sentences import read_sentences
from rearing.study.load import Study
from rearing.study.planning.source import Condition, Source, record_files
from rearing.study.schema.corpus import TextCorpus
from rearing.study.schema.edits import Edit
from rearing.study.steps import Plan, Step

READ_TEXT = "read text"


@dataclass(frozen=True)
class _Named:
    path: Path
    construction: Construction


def plan_text(study: Study, corpus: TextCorpus, plan: Plan) -> Source:
    text = plan.add(_text_step(study, corpus, plan))
    tokens = plan.add(Step("tokens", "tokenize", corpus.tokenizer.model_dump(), {"text": text.need()}))
    common = {"text": text.need(), "tokens": tokens.need()}
    named = _constructions(study)
    distinct = {one.construction.name: one for one in named.values()}
    searches = {
        f"search:{name}": plan.add(
            Step(
                "search",
                f"search for {name}",
                needs={"text": text.need()},
                **_detection(study, corpus, [one], plan),
            )
        ).need()
        for name, one in distinct.items()
    }
    detection = _detection(study, corpus, list(distinct.values()), plan)
    conditions = {}
    for name, edits in (study.settings.conditions or {"original": []}).items():
        described, files, gone = _edits(study, name, edits or [], named, plan)
        settings = {"edits": described, "seed": corpus.seed}
        # An unedited corpus depends on no construction.
        edit = Step("edit", f"edit {name}", settings, common)
        if edits:
            edit = Step(
                "edit",
                edit.name,
                settings | detection["settings"],
                common | searches,
                files | detection["files"],
            )
        plan.add(edit)
        training = {"tokens": tokens.need(), "edit": edit.need("corpus")}
        # Waiting for the searches means that no line is tagged twice.
        needs = common | training | searches
        verify = plan.add(
            Step(
                "verify", f"verify {name}", {"gone": gone} | detection["settings"], needs, detection["files"]
            )
        )
        plan.conditions[name] = {"edit": edit.name, "verify": verify.name}
        conditions[name] = Condition(
            training, {"tokens": tokens.need()}, text.need(), verify.need(), edit.need("corpus")
        )
    _plan_length_check(study, conditions, plan)
    return Source(conditions, corpus.tokenizer.vocabulary, constructions=list(distinct), tokens=tokens.need())


def _plan_length_check(study: Study, conditions: dict[str, Condition], plan: Plan) -> None:
    """Only the tokenizer can tell whether every utterance fits a model that reads them whole."""
    edits = {f"edit:{name}": condition.training["edit"] for name, condition in conditions.items()}
    needs = edits | {"tokens": next(iter(conditions.values())).training["tokens"]}
    for model in study.settings.models:
        training = study.training(model)
        if training.sequences == "sentences":
            settings = {"network": study.network(model).model_dump(), "batch_tokens": training.batch_tokens}
            plan.add(Step("lengths", f"check lengths for {model}", settings, needs))


def _text_step(study: Study, corpus: TextCorpus, plan: Plan) -> Step:
    settings = corpus.model_dump(include={"split_sentences", "train_words", "validation_words", "seed"})
    files = {}
    for role, given in (("text", corpus.text), ("validation", corpus.validation)):
        paths = [study.path(value, "corpus", role) for value in given]
        with study.at("corpus", role):
            found = [file for file in text_files(paths) if not _is_output(file, paths)] if paths else []
        if given and next(read_utterances(found), None) is None:
            raise study.document.error(
                ("corpus", role), f"there is no text in {', '.join(given)}. Check the path."
            )
        files[role], settings[role] = record_files(plan, found)
    for path, checksum in zip(files["validation"], settings["validation"], strict=True):
        if checksum in settings["text"] and Path(path).stat().st_size:
            fix = "Keep the two in separate folders, or leave `validation` out to have some text held out."
            raise study.document.error(("corpus", "validation"), f"{path} is also training text. {fix}")
    return Step("text", READ_TEXT, settings, files=files)


def _is_output(file: Path, given: list[Path]) -> bool:
    """A study's folder inside a folder of text holds copies of that text, the held-out part included."""
    inside = [folder for folder in file.parents if any(folder.is_relative_to(path) for path in given)]
    return any((folder / "plan.json").exists() and (folder / "steps").is_dir() for folder in inside)


def _constructions(study: Study) -> dict[str, _Named]:
    """By the way that the study file refers to each."""
    places: dict[str, tuple[str | int, ...]] = dict.fromkeys(study.settings.constructions, ("constructions",))
    for condition, edits in study.settings.conditions.items():
        for index, edit in enumerate(edits or []):
            places |= dict.fromkeys(edit.remove, ("conditions", condition, index, "remove"))
    named: dict[str, _Named] = {}
    for reference, place in places.items():
        path = study.file_or_preset("construction", reference, *place)
        new = load_construction(path)
        if any(
            o.construction.name == new.name and o.construction.fingerprint != new.fingerprint
            for o in named.values()
        ):
            raise study.document.error(
                place, f"two different constructions are named '{new.name}'. Rename one."
            )
        named[reference] = _Named(path, new)
    return named


def _detection(study: Study, corpus: TextCorpus, named: list[_Named], plan: Plan) -> dict[str, Any]:
    """The settings and files of a step that looks for these constructions."""
    if not named:
        return {"settings": {}, "files": {}}
    with study.at("corpus", "pipeline"):
        version = pipeline_version(corpus.pipeline)
    fingerprints = {one.construction.name: one.construction.fingerprint for one in named}
    return {
        "settings": {"constructions": fingerprints, "pipeline": corpus.pipeline, "pipeline_version": version},
        "files": {"constructions": record_files(plan, [one.path for one in named])[0]},
    }


def _edits(
    study: Study, condition: str, edits: list[Edit], named: dict[str, _Named], plan: Plan
) -> tuple[list[dict[str, Any]], dict[str, list[str]], dict[str, int]]:
    """The edits as settings, the files to inject, and how many lines were injected before each removal."""
    described: list[dict[str, Any]] = []
    gone: dict[str, int] = {}
    files, injected = {}, 0
    for index, edit in enumerate(edits):
        if edit.inject:
            path = study.path(edit.inject, "conditions", condition, index, "inject")
            injected += len(read_sentences(path, edit.column))
            files[f"inject:{index}"], content = record_files(plan, [path])
            if any(content[0] in plan.steps[READ_TEXT].settings[role] for role in ("text", "validation")):
                fault = f"{path} is part of the corpus, so every condition would have it. Move it out."
                raise study.document.error(("conditions", condition, index, "inject"), fault)
            described.append(
                {"inject": path.name, "content": content, "times": edit.times, "column": edit.column}
            )
        else:
            names = list(dict.fromkeys(named[reference].construction.name for reference in edit.remove))
            gone |= dict.fromkeys(names, injected)
            described.append({"remove": names})
    return described, files, gone
