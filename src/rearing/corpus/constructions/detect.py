"""Finding the instances of a construction in lines of text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import tee
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from rearing.corpus.annotation.annotate import (
    SHARD_CHARACTERS,
    Annotator,
    Crew,
    batches,
    pipeline_labels,
    pipeline_language,
)
from rearing.corpus.annotation.parser import Parser
from rearing.corpus.annotation.treebank import Treebank, write_treebank
from rearing.corpus.annotation.word_classes import ANNOTATIONS
from rearing.corpus.constructions.construction import Construction, Example
from rearing.corpus.constructions.function import function_matcher
from rearing.corpus.constructions.instances import Match, instances, mark_slots
from rearing.corpus.constructions.labels import check_labels
from rearing.corpus.constructions.pattern import Pattern
from rearing.corpus.constructions.prefilter import cheap_filter
from rearing.corpus.constructions.tree import MAX_TRIES, TooManyTries, TreePattern, Trees
from rearing.corpus.constructions.unspaced import ADVICE, UncutText, unspaced_words, warn_of_cut_words
from rearing.corpus.constructions.utterance import with_analyses
from rearing.corpus.formats.conllu import Analysis
from rearing.corpus.formats.utterances import is_treebank
from rearing.inputs.python.usercode import UserCode
from rearing.inputs.scripts import has_unspaced

__all__ = ["Detector", "Match", "checked_detectors", "mark_slots"]

_ENGLISH = "en_core_web_sm"

Item = TypeVar("Item")


class Detector:
    """Finds a construction of any kind, from `open_construction`. Call `check_examples` before long work.

    `cache` is a folder for annotations, which any constructions, corpora and processes may share.

    For CoNLL-U (`is_treebank(files)`), call `write_treebank(files, folder)` once and give that folder as
    `treebank`. Its annotations then take the place of a tagger's. They are looked up by a sentence's text, so
    the texts may be any of the treebank's, in any order. A text that it lacks, such as one injected or
    rewritten, cannot be searched for tags or trees: it is counted in `unannotated`, which the caller must
    report. A pattern of words alone, or a function that asks for no parse, searches every text.
    """

    def __init__(
        self,
        construction: Construction,
        pipeline: str = _ENGLISH,
        cache: Path | None = None,
        treebank: Path | None = None,
        crew: Crew | None = None,
    ):
        self.construction = construction
        self.unannotated = 0  # lines taken as no match, since the treebank lacks what the pattern tests
        self.ambiguous = 0  # lines that the treebank analyses in several ways, with different instances
        self.passes_filter: Callable[[str], bool] = lambda text: True
        self._pipeline, self._cache, self._crew = pipeline, cache, crew
        self._needed = construction.annotations
        self._function: Callable[[str, Callable[[], Analysis]], list[Match]] | None = None
        self._treebank: Treebank | None = None
        self._unspaced = [] if treebank else unspaced_words(construction.classes)
        pattern = construction.pattern
        if isinstance(pattern, UserCode):
            self._function = function_matcher(pattern)
            beside_treebank = "blank:en" if treebank and pipeline == _ENGLISH else pipeline
            self._parser = Parser(
                beside_treebank, cache, treebank if construction.needs_pipeline else None, crew
            )
            return
        self._pattern = TreePattern(pattern) if isinstance(pattern, Trees) else Pattern(pattern)
        if treebank is None:
            required = pattern.required if isinstance(pattern, Trees) else pattern
            self.passes_filter = cheap_filter(required, construction.filter)
        else:  # with no tagging to spare, a filter could only lose matches
            self._treebank = Treebank(treebank)

    @cached_property
    def annotator(self) -> Annotator:
        """What cuts lines into words and tags them. It loads its pipeline only when it must."""
        if not self._treebank:
            return Annotator(self._pipeline, self._needed, self._cache, self._crew)
        # Beside a treebank it only cuts words, for which the default pipeline need not be installed.
        return Annotator(
            "blank:en" if self._pipeline == _ENGLISH else self._pipeline, frozenset(), self._cache
        )

    @cached_property
    def _uncut_text(self) -> UncutText:
        language = pipeline_language(self._pipeline)
        return UncutText(self.construction.name, self._unspaced, self._pipeline, language)

    def find(self, texts: Iterable[str]) -> Iterator[tuple[int, list[Match]]]:
        """The position and the instances of each text that has any, in order."""
        for (index, _), matches in self.search(enumerate(texts), itemgetter(1)):
            yield index, matches

    def search(
        self, items: Iterable[Item], text_of: Callable[[Item], str]
    ) -> Iterator[tuple[Item, list[Match]]]:
        """As `find`, for things that have a text, such as utterances."""
        if self._function:
            items, again = tee(items)
            for item, known in zip(items, with_analyses(map(text_of, again), self._parser), strict=True):
                if matches := self._function(*known):
                    yield item, matches
            self.unannotated = self._parser.unannotated
            return
        candidates = ((item, text) for item in items if self.passes_filter(text := text_of(item)))
        for batch in batches(candidates, lambda pair: len(pair[1]) + 1, SHARD_CHARACTERS):
            for (item, text), analyses in zip(batch, self._analyses([t for _, t in batch]), strict=True):
                if matches := self.matches(text, analyses):
                    yield item, matches
                elif self._unspaced:
                    self._uncut_text.check(text, analyses[0].words)

    def matches(self, text: str, analyses: list[Analysis]) -> list[Match]:
        """The instances under the first analysis that has any, since a miss harms a study the most."""
        if self._function:
            return self._function(text, lambda: analyses[0])
        results = [self._instances(text, one) for one in analyses if self._suffices(one)]
        self.unannotated += not results
        self.ambiguous += any(result != results[0] for result in results[1:])
        return next(filter(None, results), [])

    def _analyses(self, texts: list[str]) -> list[list[Analysis]]:
        known = [self._treebank.analyses(text) if self._treebank else [] for text in texts]
        missing = [index for index, analyses in enumerate(known) if not analyses]
        if missing and not (self._treebank and self._needed):
            for index, one in zip(missing, self.annotator.annotate([texts[i] for i in missing]), strict=True):
                words = [texts[index][start:end] for start, end in zip(one.starts, one.ends, strict=True)]
                known[index].append(Analysis(words, one))
        return known

    def _suffices(self, analysis: Analysis) -> bool:
        """A treebank may leave some sentences without tags, or without a tree."""
        if not self._treebank:
            return True
        _, _, columns, heads = analysis.annotated
        tagged = all(any(columns[ANNOTATIONS.index(name)]) for name in self._needed - {"morph"})
        return tagged and bool(heads or not self.construction.tree)

    def _instances(self, text: str, analysis: Analysis) -> list[Match]:
        try:
            return instances(self._pattern, *analysis)
        except TooManyTries:
            message = (
                f"the search is over the limit of {MAX_TRIES:,} tries at one word of {text[:200]!r}. "
                "Narrow the nodes' classes, or order them with 'before' and 'after'."
            )
            raise self.construction.document.error(("tree",), message) from None

    def check_examples(self) -> None:
        """Refuse a construction whose examples come out wrong, or that tests a label the pipeline lacks.

        With a treebank, an example that needs annotations is checked only if it is a sentence there.
        """
        if self._function:
            return
        examples, error = self.construction.examples, self.construction.document.error
        if self._treebank:
            check_labels(self.construction, self._treebank.labels, "the treebank", complete=False)
        else:
            source = f"the pipeline '{self._pipeline}'"
            check_labels(self.construction, pipeline_labels(self._pipeline), source, complete=True)
            if not any(example.positive for example in examples):
                raise error(("examples",), "there is no positive example. Add `examples: {positive: [...]}`.")
        for example, analyses in zip(examples, self._analyses([one.text for one in examples]), strict=True):
            usable = next(filter(self._suffices, analyses), None)
            if usable and (fault := self._fault(example, usable)):
                raise error(example.place, fault)
        if self._unspaced:
            warn_of_cut_words(self.construction.name, self._unspaced, self.annotator)

    def _fault(self, example: Example, analysis: Analysis) -> str | None:
        text, matches = example.text, self._instances(example.text, analysis)
        slots = [slot for match in matches for slot in match.slots.items()]
        mend = f"Mend the pattern or the example. Its words are read as: {self._reading(analysis)}"
        if has_unspaced(text) and " " not in text and len(analysis.words) < len(text) / 2:
            mend += f"\n{ADVICE}"
        # A negative example is judged by the pattern alone: the filter is there for speed.
        if not example.positive:
            found = text[matches[0].start : matches[0].end] if matches else None
            return f"the pattern matches '{found}' in '{text}', and should not. {mend}" if found else None
        if not matches:
            return f"the pattern does not match '{text}'. {mend}"
        if not self.passes_filter(text):
            return f"the pattern matches '{text}', but the filter loses it. Loosen the filter."
        if not set(example.slots) <= set(slots):
            return f"the slots are not as marked, but '{mark_slots(text, slots)}'. {mend}"
        return None

    def _reading(self, analysis: Analysis) -> str:
        words, (_, _, columns, heads) = analysis
        shown = [column for name, column in zip(ANNOTATIONS, columns, strict=False) if name in self._needed]
        if self.construction.tree:
            shown.append([f"of:{words[head]}" for head in heads])
        return " ".join(map("/".join, zip(words, *shown, strict=True)))


@contextmanager
def checked_detectors(
    constructions: Sequence[Construction], files: Sequence[Path], pipeline: str, cache: Path | None = None
) -> Iterator[list[Detector]]:
    """Detectors for these `text_files`, with their examples checked. A treebank is stored for the while."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        treebank = None
        if is_treebank(files) and any(one.needs_pipeline for one in constructions):
            treebank = Path(scratch)
            write_treebank(files, treebank)
        detectors = [Detector(one, pipeline, cache, treebank) for one in constructions]
        for detector in detectors:
            detector.check_examples()
        yield detectors
