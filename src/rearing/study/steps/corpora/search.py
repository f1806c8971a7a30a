"""Searching a source's training text for a construction, once for all the conditions that use it."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import pandas as pd
from tokenizers import Tokenizer

from rearing.corpus.annotation.annotate import pipeline_version
from rearing.corpus.annotation.parser import Parser, user_cache
from rearing.corpus.checked_edit import CheckedEdit
from rearing.corpus.constructions.construction import Construction, open_construction
from rearing.corpus.constructions.detect import Detector
from rearing.corpus.constructions.instance_table import find_instances
from rearing.corpus.editing.readers import Readers
from rearing.corpus.texts import Lines
from rearing.files import current_checksum, read_json, write_json
from rearing.inputs.keyed import Reference
from rearing.inputs.python.usercode import names_code
from rearing.inputs.references import Scope
from rearing.inputs.yamlfile import Strict
from rearing.study.engine.plan import Need
from rearing.study.engine.worker import Job
from rearing.study.file.corpus import CorpusSection
from rearing.study.file.recipes import SHARED, Corpora, Recipe
from rearing.study.steps.corpora.sample import search_sample
from rearing.study.steps.corpora.unedited import PlannedText
from rearing.study.steps.drawing import Drawing


class Sought(Strict):
    """A construction: a hash of what decides its matches, and the files to read it from, its own first."""

    fingerprint: str
    files: list[Reference]
    reads: list[Reference] = []  # A process runs a user's file afresh when one of these has changed.


class Detection(Strict):
    """How a step finds constructions, and parses. It is empty if the step does neither."""

    constructions: dict[str, Sought] = {}
    pipeline: Reference = ""
    pipeline_version: str = ""
    parses: bool = False

    def paths(self) -> list[str]:
        """The user's files that it reads."""
        return [file for sought in self.constructions.values() for file in sought.files]

    def readers(self, job: Job, text: Path | None = None, tokenizer: Tokenizer | None = None) -> Readers:
        """A detector for each construction, and a parser if one is needed.

        `text` is a source's folder, with any trees. By default it is the job's `source`, or else its `text`.
        """
        text = text or job.inputs.get("source", job.inputs["text"])
        cache = job.parses or user_cache()
        trees = text / "treebank" if (text / "treebank").exists() else None
        detectors = {}
        for name, sought in self.constructions.items():
            file, reads = sought.files[0], [Path(path) for path in sought.reads]
            construction = open_construction(f"{file}:{name}" if names_code(file) else file, reads=reads)
            detectors[name] = Detector(construction, self.pipeline, cache, trees, job.crew)
        return Readers(
            detectors, Parser(self.pipeline, cache, trees, job.crew) if self.parses else None, tokenizer
        )


def plan_detection(
    constructions: Collection[Construction],
    corpus: CorpusSection,
    scope: Scope,
    treebank: bool,
    parses: bool = False,
) -> Detection:
    """The settings with which to look for these constructions in a text, which may be a `treebank`."""
    if not constructions and not parses:
        return Detection()
    needed = parses or any(construction.needs_pipeline for construction in constructions)
    # Beside a treebank a pipeline only cuts added lines into words, so the default need not be installed.
    blank = not needed or (treebank and "pipeline" not in corpus.model_fields_set)
    pipeline = "blank:en" if blank else scope.folder_or_name(corpus.pipeline)
    with scope.at("pipeline"):
        version = pipeline_version(pipeline)
    sought = {}
    for construction in constructions:
        files = [str(file.absolute()) for file in construction.files]
        scope.checksums.update({file: current_checksum(Path(file)) for file in files})
        reads = [str(path.absolute()) for path in scope.code_reads] if construction.is_code else []
        sought[construction.name] = Sought(fingerprint=construction.fingerprint, files=files, reads=reads)
    return Detection(constructions=sought, pipeline=pipeline, pipeline_version=version, parses=parses)


class Search(Strict):
    """Writes matches.parquet, as `find_instances` gives it, and notes.json if a treebank left doubts.

    For a seed's `sample`, the table is in found/, and is the same whatever other seeds there are. Lines that
    the `earlier` search knew are not searched again, and known/ hands them on with the new ones.
    """

    detection: Detection
    sample: bool = False

    def run(self, job: Job) -> None:
        (detector,) = self.detection.readers(job).detectors.values()
        lines = _with_progress(job, Lines(job.inputs["text"] / "train.txt"))
        if self.sample:
            search_sample(detector, job.inputs["text"], lines, job.inputs.get("earlier"), job.out)
            return
        found = find_instances(detector, lines)
        found.to_parquet(job.out / "matches.parquet")
        if notes := doubts(detector, "the corpus's utterances"):
            write_json(job.out / "notes.json", {"notes": notes})


def _with_progress(job: Job, lines: Lines) -> Iterator[str]:
    for done, line in enumerate(lines):
        if done % 1000 == 0:
            job.progress(done, len(lines))
        yield line


def doubts(detector: Detector, which: str) -> list[str]:
    """Notes on what a treebank left open among the lines that a detector has searched."""
    name, notes = detector.construction.name, []
    if detector.unannotated:
        notes.append(
            f"Of {which}, {detector.unannotated:,} lack the annotations to be searched for {name}, and count "
            "as having none."
        )
    if detector.ambiguous:
        notes.append(
            f"Of {which}, {detector.ambiguous:,} have several analyses that disagree on {name}, and count as "
            "having it."
        )
    return notes


def read_notes(folder: Path) -> list[str]:
    """The notes that a search or an edit left for the report."""
    return list(read_json(folder / "notes.json")["notes"]) if (folder / "notes.json").exists() else []


def stored_instances(job: Job) -> dict[str, pd.DataFrame]:
    """What the searches that a step needs have found, by construction."""
    return {name: pd.read_parquet(path / "matches.parquet") for name, path in job.inputs_of("search").items()}


def lines_and_trees(recipe: Recipe, text: PlannedText) -> dict[str, Need]:
    """What a step needs to search a text. A seed's sample of a treebank leaves its trees with the source."""
    source = recipe.unedited.single
    if source and source.treebank and text.source != text.text:
        return {"text": text.text, "source": text.source}
    return {"text": text.text}


class SearchPlanner:
    """Plans the searches of one study. Corpora that have one text share them."""

    def __init__(self, corpora: Corpora):
        self._corpora = corpora
        self._added: dict[tuple[str, int | None], Need] = {}  # By the step's name and the seed.
        self._latest: dict[tuple[str, ...], Need] = {}  # Of a sample, by its construction and its sources.
        self._detections: dict[tuple[bool, tuple[str, ...], bool], Detection] = {}

    def sought(self, recipe: Recipe) -> list[str]:
        """All the study's constructions, except in a grammar's language that is only an unedited prelude."""
        is_prelude = recipe.vocabulary != SHARED and recipe.unedited.language and not recipe.own_edits
        return [] if is_prelude else list(self._corpora.constructions.by_name)

    def add(self, drawing: Drawing, recipe: Recipe, text: PlannedText) -> dict[str, Need]:
        """Adds the searches of a corpus's text that the plan lacks, and gives all of them by role."""
        where = f" in the text{text.label}" if text.label else ""
        needs = {}
        for name in self.sought(recipe):
            step = f"search for {name}{where}"
            if (step, drawing.seed) not in self._added:
                self._added[step, drawing.seed] = self._add_one(drawing, step, name, recipe, text)
            needs[f"search:{name}"] = self._added[step, drawing.seed]
        return needs

    def _add_one(self, drawing: Drawing, step: str, name: str, recipe: Recipe, text: PlannedText) -> Need:
        detection, needs = self.detection(recipe, [name]), lines_and_trees(recipe, text)
        # A treebank is only looked up, and what it leaves in doubt is counted for the whole sample.
        if not text.numbered_in or "source" in needs:
            return drawing.add("search", step, Search(detection=detection), needs, detection.paths()).need()
        chain = (name, *text.numbered_in)
        if chain in self._latest:
            needs["earlier"] = self._latest[chain]
        search = drawing.add(
            "search", step, Search(detection=detection, sample=True), needs, detection.paths()
        )
        self._latest[chain] = search.need("known")
        return search.need("found")

    def detection(self, recipe: Recipe, names: Iterable[str], edits: Iterable[CheckedEdit] = ()) -> Detection:
        """How to find these constructions in a corpus, and to parse it if one of the edits needs that."""
        source, corpora = recipe.unedited.single, self._corpora
        treebank, wanted = bool(source and source.treebank), tuple(names)
        parses = any(edit.facts.parses for edit in edits)
        if (treebank, wanted, parses) not in self._detections:
            constructions = [corpora.constructions.by_name[name] for name in wanted]
            detection = plan_detection(constructions, corpora.settings, corpora.scope, treebank, parses)
            self._detections[treebank, wanted, parses] = detection
        return self._detections[treebank, wanted, parses]
