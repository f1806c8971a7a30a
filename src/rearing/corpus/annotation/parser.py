"""Whole analyses of lines, for edits and users' functions: a treebank's own, or else a pipeline's."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from rearing.corpus.annotation.annotate import SHARD_CHARACTERS, Annotator, Crew, batches, pipeline_labels
from rearing.corpus.annotation.treebank import Treebank
from rearing.corpus.annotation.word_classes import ANNOTATIONS
from rearing.corpus.formats.conllu import Analysis
from rearing.errors import InputError
from rearing.inputs.text import user_path

_LEAST_SHARED = 0.8  # Of a treebank's relations, by a pipeline that may stand in for it.


def user_cache() -> Path:
    """Where all of a user's studies keep their parses: $REARING_PARSES, or else the system's cache."""
    if chosen := os.environ.get("REARING_PARSES"):
        return user_path(chosen).absolute()
    import pooch

    return Path(pooch.os_cache("rearing-parses"))


class Parser:
    """Gives each line all the annotations that there are. A pipeline may give none but the words."""

    def __init__(
        self, pipeline: str, cache: Path | None = None, treebank: Path | None = None, crew: Crew | None = None
    ):
        self.pipeline, self._cache, self._crew = pipeline, cache, crew
        self.treebank = Treebank(treebank) if treebank else None
        self.unannotated = 0  # lines that got only their words, since the treebank lacks them

    @cached_property
    def _annotator(self) -> Annotator:
        if self.treebank:
            self._check_alike(self.treebank.labels["dep"], pipeline_labels(self.pipeline).get("dep", []))
        return Annotator(self.pipeline, frozenset(), self._cache, self._crew, everything=True)

    def _check_alike(self, of_treebank: list[str], of_pipeline: list[str]) -> None:
        """Lines that a treebank lacks must not be parsed by other conventions than its own."""
        own, other = (
            {label.lower().partition(":")[0] for label in labels} for labels in (of_treebank, of_pipeline)
        )
        if other and len(own & other) < _LEAST_SHARED * len(own):
            raise InputError(
                f"some lines are not in the treebank, and the pipeline '{self.pipeline}' would parse them "
                f"with other relations: it lacks {', '.join(sorted(own - other)[:5])}. Name a pipeline that "
                "has the treebank's, or narrow the edit's `reach`."
            )

    def parse(self, texts: Iterable[str]) -> Iterator[tuple[str, Analysis]]:
        """Each text with its analysis, in order. A text that a treebank has twice gets the first."""
        for batch in batches(texts, lambda text: len(text) + 1, SHARD_CHARACTERS):
            known: dict[str, Analysis] = {}
            for text in batch if self.treebank else ():
                if self.treebank and (analyses := self.treebank.analyses(text)):
                    known[text] = analyses[0]
            missing = [text for text in batch if text not in known]
            for text, one in zip(missing, self._annotator.annotate(missing) if missing else [], strict=True):
                words = [text[start:end] for start, end in zip(one.starts, one.ends, strict=True)]
                known[text] = Analysis(words, one)
                self.unannotated += bool(self.treebank) and not any(map(any, one.columns))
            yield from ((text, known[text]) for text in batch)


def column(analysis: Analysis, annotation: str) -> list[str]:
    """One annotation of each word."""
    return analysis.annotated.columns[ANNOTATIONS.index(annotation)]


def has_tree(analysis: Analysis) -> bool:
    """A pipeline without a parser gives none, and a treebank may leave a sentence without one."""
    return bool(analysis.annotated.heads) and any(column(analysis, "dep"))
