"""`mark`: puts a marker at a slot of each instance of a construction, or some words or tokens after it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from rearing.corpus.annotation.annotate import pipeline_labels
from rearing.corpus.annotation.parser import column
from rearing.corpus.annotation.word_classes import ANNOTATIONS, fold
from rearing.corpus.constructions.instance_table import matches_in, require_slots
from rearing.corpus.constructions.instances import Match
from rearing.corpus.editing.checking import PARTS, EditContext, EditFacts, Reach
from rearing.corpus.editing.draft import Draft
from rearing.corpus.editing.readers import Readers
from rearing.corpus.editing.rewording import HeldOut
from rearing.corpus.editing.rewriting import as_answer, rewrite_utterances
from rearing.corpus.formats.conllu import Analysis
from rearing.corpus.translation.hops import Marked, with_markers
from rearing.corpus.translation.markers import Marker, without_markers
from rearing.corpus.translation.pieces import Pieces
from rearing.errors import InputError, choices
from rearing.inputs.keyed import Reference
from rearing.inputs.yamlfile import OneOrMore, Strict

_FEATURES = ("word", "lemma", "tag", "pos", "dep")
_UNMARKED = ""  # In the tally: slots whose value has no marker.


class Mark(Strict):
    """With `by`, the marker is chosen by a feature of the slot's head word. A line too short is dropped."""

    mark: Reference = Field(min_length=1)
    slot: OneOrMore[str] = Field(min_length=1)
    marker: Marker | None = None
    by: str | None = Field(None, min_length=1)
    markers: dict[str, Marker] = Field({}, max_length=100)
    after: int = Field(0, ge=0, le=1_000)
    unit: Literal["words", "tokens"] = "words"
    lemma: bool = False
    reach: Reach | None = None

    @model_validator(mode="after")
    def _has_markers(self) -> Self:
        if bool(self.marker) == bool(self.markers) or bool(self.by) != bool(self.markers):
            raise ValueError("give one `marker`, or else a feature as `by` and the `markers` for its values.")
        if (
            self.by
            and self.by not in _FEATURES
            and (not self.by[0].isupper() or self.by.lower() in _FEATURES)
        ):
            fix = f"{choices(self.by, _FEATURES)} A morphological feature has a capital, as Number has."
            raise ValueError(f"a marker cannot be chosen by '{self.by}'. {fix}")
        if len({marker.lower() for marker in self._all_markers}) < len(self._all_markers):
            raise ValueError("two markers differ only in case, which a tokenizer may ignore. Change one.")
        if self.unit == "tokens" and not self.after:
            raise ValueError("`unit` says what `after` counts. Give `after`, or remove `unit`.")
        return self

    @property
    def _all_markers(self) -> list[str]:
        return [self.marker] if self.marker else list(dict.fromkeys(self.markers.values()))

    def check(self, context: EditContext) -> EditFacts:
        construction = context.construction("mark", self.mark)
        context.check_slots("slot", construction, self.slot)
        if context.pipeline and self.by:
            with context.scope.at():
                labels = pipeline_labels(context.pipeline).get(self.by)
            for value in self.markers if labels else ():
                if labels and value not in labels:
                    fault = f"the pipeline has no {self.by} '{value}'. {choices(value, labels)}"
                    raise context.scope.error(fault, "markers", value)
        return EditFacts(
            named=context.scope.resolved(),
            reach=self.reach or list(PARTS),
            rewords_as=f"marking {construction.name}",
            parses=True,
            counts_tokens=self.unit == "tokens",
            markers=self._all_markers,
            translates=True,
            certain=True,
        )

    def apply(self, draft: Draft, facts: EditFacts) -> list[str]:
        (name,) = facts.names("mark")
        for _ in without_markers(draft.texts.take(draft.editor.order), facts.markers):
            pass
        found = draft.present(name)
        require_slots(found, self.slot)
        numbers = np.unique(found["utterance"])
        tally: Counter[str] = Counter()
        marked = self._marked(
            draft.read(numbers), matches_in(draft.instances[name], numbers), draft.readers, tally
        )
        answers = (as_answer(old, new) for old, new, _ in marked)
        done = rewrite_utterances(draft, numbers, answers, facts.rewords_as, name, translates=True)
        if not done.changed:
            cause = (
                f"no slot has a value of {self.by} that `markers` lists"
                if not done.dropped
                else "none has room"
            )
            raise InputError(f"no instance of '{name}' got a marker, since {cause}. Mend the edit.")
        counts = ", ".join(f"{tally[marker]:,} of {marker}" for marker in facts.markers)
        notes = [f"Markers put into {done.changed:,} utterances: {counts}."]
        if tally[_UNMARKED]:
            notes.append(f"Slots left alone, since their {self.by} has no marker: {tally[_UNMARKED]:,}.")
        if self.after:
            notes.append(f"Utterances dropped, since they end before a marker's place: {done.dropped:,}.")
        if self.lemma:
            return [*notes, "A lemma loses whatever its form told that the marker does not."]
        return [*notes, "The markers can be taken out again, so no information is lost."]

    def reword(self, text: HeldOut, facts: EditFacts) -> list[str | None]:
        lines: list[str | None] = list(without_markers(text.lines, facts.markers))
        found = text.instances(facts.names("mark")[0])
        marked = self._marked(
            (text.lines[position] for position in found), found.values(), text.readers, Counter()
        )
        counts = [0] * len(lines)
        for position, (_, new, count) in zip(found, marked, strict=True):
            lines[position], counts[position] = new, count
        # If a tagger misses the instance in one variant, the marker alone would tell the variants apart.
        return [line if counts[at] == counts[text.leaders[at]] else None for at, line in enumerate(lines)]

    def _marked(
        self, texts: Iterable[str], found: Iterable[list[Match]], readers: Readers, tally: Counter[str]
    ) -> Iterator[tuple[str, str | None, int]]:
        """Each text, its new form, and its number of markers. `tally` counts each marker that went in."""
        pieces = Pieces(readers.tokenizer) if self.unit == "tokens" else None
        for (text, analysis), matches in zip(readers.parser.parse(texts), found, strict=True):
            spans = {match.slots[slot] for match in matches for slot in self.slot if slot in match.slots}
            each = [self._slot(analysis, start, end) for start, end in sorted(spans)]
            slots = list({slot.head_start: slot for slot in each if slot.marker}.values())
            new = with_markers(text, analysis, slots, self.after, pieces)
            tally.update(slot.marker for slot in slots if new)
            tally[_UNMARKED] += sum(not slot.marker for slot in each)
            yield text, new, len(slots)

    def _slot(self, analysis: Analysis, start: int, end: int) -> Marked:
        starts, ends, _, heads = analysis.annotated
        within = [word for word in range(len(starts)) if starts[word] < end and ends[word] > start]
        if not within:  # A detector in Python may take white space for a slot.
            return Marked(end, _UNMARKED, start, end, "")
        tops = [word for word in within if not heads or heads[word] == word or heads[word] not in within]
        head, lemma = tops[-1], ""
        if self.lemma:
            lemma = self._annotation(analysis, "lemma")[head]
            if analysis.words[head][0].isupper():
                lemma = lemma[:1].upper() + lemma[1:]
        return Marked(max(end, ends[head]), self._marker(analysis, head), starts[head], ends[head], lemma)

    def _marker(self, analysis: Analysis, word: int) -> str:
        if self.marker or not self.by:
            return self.marker or _UNMARKED
        if self.by in ("word", "lemma"):
            value = analysis.words[word] if self.by == "word" else self._annotation(analysis, "lemma")[word]
            return next(
                (marker for key, marker in self.markers.items() if fold(key) == fold(value)), _UNMARKED
            )
        if self.by in ANNOTATIONS:
            return self.markers.get(self._annotation(analysis, self.by)[word], _UNMARKED)
        features = dict(one.partition("=")[::2] for one in column(analysis, "morph")[word].split("|"))
        return self.markers.get(features.get(self.by, ""), _UNMARKED)

    def _annotation(self, analysis: Analysis, name: str) -> list[str]:
        values = column(analysis, name)
        if not any(values):
            fix = "Name a `pipeline` that gives it, or use a treebank that has it."
            raise InputError(
                f"`mark` needs the {name} of the words of {' '.join(analysis.words)[:200]!r}. {fix}"
            )
        return values

    def describe(self, facts: EditFacts) -> str:
        slot = f"the slot {' and '.join(self.slot)} of each instance of {facts.names('mark')[0]}"
        choice = ", ".join(f"{marker} for {value}" for value, marker in self.markers.items())
        marker = f"the marker {self.marker}" if self.marker else f"a marker of its {self.by} ({choice})"
        lemma = ", whose head became its lemma" if self.lemma else ""
        if not self.after:
            return f"{marker} was put after {slot}{lemma}"
        room = "and utterances with no room for it were dropped"
        return f"{marker} was put {self.after} {self.unit} after {slot}{lemma}, {room}"
