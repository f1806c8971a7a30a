"""Finding the instances of a construction in lines of text."""

from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

from rearing.corpus.annotate import Annotated, Annotator, batches, pipeline_labels
from rearing.corpus.construction import Construction, Example
from rearing.corpus.instances import Match as Match
from rearing.corpus.instances import instances
from rearing.corpus.instances import mark_slots as mark_slots
from rearing.corpus.pattern import Pattern
from rearing.corpus.prefilter import cheap_filter
from rearing.corpus.tree import TreePattern
from rearing.errors import choices

_SHARD_CHARACTERS = 500_000

Item = TypeVar("Item")


class Detector:
    """`cache` is a folder for annotations, which any constructions, corpora and processes may share."""

    def __init__(
        self, construction: Construction, pipeline: str = "en_core_web_sm", cache: Path | None = None
    ):
        self.construction = construction
        self.annotator = Annotator(pipeline, construction.annotations, cache)
        self.passes_filter = cheap_filter(construction.pattern, construction.filter)
        self._pattern = (TreePattern if construction.tree else Pattern)(construction.pattern)

    def find(self, texts: Iterable[str]) -> Iterator[tuple[int, list[Match]]]:
        """The position and the instances of each text that has any, in order."""
        for (index, _), matches in self.search(enumerate(texts), itemgetter(1)):
            yield index, matches

    def search(
        self, items: Iterable[Item], text_of: Callable[[Item], str]
    ) -> Iterator[tuple[Item, list[Match]]]:
        """As `find`, for things that have a text, such as utterances."""
        candidates = ((item, text) for item in items if self.passes_filter(text := text_of(item)))
        for batch in batches(candidates, lambda pair: len(pair[1]) + 1, _SHARD_CHARACTERS):
            annotations = self.annotator.annotate([text for _, text in batch])
            for (item, text), annotated in zip(batch, annotations, strict=True):
                if matches := self._matches(text, annotated):
                    yield item, matches

    def _matches(self, text: str, annotated: Annotated) -> list[Match]:
        words = [text[start:end] for start, end in zip(annotated.starts, annotated.ends, strict=True)]
        return instances(self._pattern, words, annotated)

    def check_examples(self) -> None:
        """Refuse a construction whose examples come out wrong, or that tests a label the pipeline lacks."""
        error, pipeline = self.construction.document.error, self.annotator.pipeline
        known = pipeline_labels(pipeline)
        for (annotation, value), (document, place) in self.construction.labels.items():
            if annotation in known and value not in (*known[annotation], *self.construction.optional_labels):
                advice = choices(value, known[annotation])
                raise document.error(
                    place, f"the pipeline '{pipeline}' has no {annotation} '{value}'. {advice}"
                )
        examples = self.construction.examples
        annotations = self.annotator.annotate([example.text for example in examples])
        for example, annotated in zip(examples, annotations, strict=True):
            if fault := self._fault(example, annotated):
                raise error(example.place, fault)

    def _fault(self, example: Example, annotated: Annotated) -> str | None:
        text, matches = example.text, self._matches(example.text, annotated)
        slots = [slot for match in matches for slot in match.slots.items()]
        mend = f"Mend the pattern or the example. Its words are read as: {self._reading(text, annotated)}"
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

    def _reading(self, text: str, annotated: Annotated) -> str:
        columns = zip(self.annotator.made, annotated.columns, strict=True)
        tested = [column for name, column in columns if name in self.construction.annotations]
        rows = zip(annotated.starts, annotated.ends, *tested, strict=True)
        return " ".join("/".join([text[start:end], *values]) for start, end, *values in rows)
