"""`permute`: puts each utterance's words or tokens in another order, by their places alone."""

import random
from collections.abc import Callable
from functools import lru_cache
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from rearing.corpus.editing.checking import PARTS, EditContext, EditFacts, Reach
from rearing.corpus.editing.draft import Draft
from rearing.corpus.editing.readers import Readers
from rearing.corpus.editing.rewording import HeldOut
from rearing.corpus.editing.rewriting import as_answer, rewrite_utterances
from rearing.corpus.translation.markers import Marker, without_markers
from rearing.corpus.translation.pieces import Pieces
from rearing.errors import InputError
from rearing.inputs.names import Seed
from rearing.inputs.yamlfile import Strict

_DONE = {
    "reverse": "reversed",
    "reverse-after-marker": "reversed after the marker",
    "shuffle": "shuffled afresh",
    "fixed-shuffle": "shuffled in one way for each length",
    "even-odd": "ordered with the even places, counted from 0, before the odd",
    "none": "left in their order",
}


class Permute(Strict):
    """A `marker` goes in first, at a random place, and is then moved like any other word."""

    permute: Literal["reverse", "reverse-after-marker", "shuffle", "fixed-shuffle", "even-odd", "none"]
    unit: Literal["words", "tokens"] = "words"
    window: int | None = Field(None, ge=2, le=100_000)
    marker: Marker | None = None
    seed: Seed = 0
    reach: Reach | None = None

    @model_validator(mode="after")
    def _makes_a_language(self) -> Self:
        if self.permute == "none" and not self.marker:
            raise ValueError(
                "`permute: none` changes nothing. As a control for a reversal, give it a `marker`."
            )
        if self.permute == "reverse-after-marker" and not self.marker:
            raise ValueError('give the `marker` after which to reverse, as in `marker: "<R>"`.')
        if self.window and self.permute in ("none", "reverse-after-marker"):
            raise ValueError(f"`window` does not go with `permute: {self.permute}`. Remove it.")
        if self.window == 2 and self.permute == "even-odd":
            raise ValueError("`even-odd` changes nothing in a window of 2. Widen it.")
        if self.seed and not self.marker and "shuffle" not in self.permute:
            raise ValueError(f"`permute: {self.permute}` draws nothing, so it has no use for a `seed`.")
        order = _fixed_order(self.window, self.seed) if self.window else []
        if self.permute == "fixed-shuffle" and order and order == sorted(order):
            raise ValueError("by chance, this shuffle leaves a window as it is. Give another `seed`.")
        return self

    def check(self, context: EditContext) -> EditFacts:
        if self.permute == "shuffle":
            context.scope.warn(
                "`permute: shuffle` adds chance that no model can predict. So a higher loss there is partly "
                "the language's own, and does not show that it is harder to learn."
            )
        window = f" in windows of {self.window}" if self.window else ""
        change = "marker among" if self.permute == "none" else f"{self.permute} of"
        return EditFacts(
            reach=self.reach or list(PARTS),
            rewords_as=f"{change} {self.unit}{window}",
            counts_tokens=self.unit == "tokens",
            markers=[self.marker] if self.marker else [],
            translates=True,
            certain=self.permute != "shuffle" and not self.marker,
        )

    def apply(self, draft: Draft, facts: EditFacts) -> list[str]:
        numbers, units_of = np.unique(draft.editor.order), self._cutter(draft.readers)
        # Two generators, so that conditions have their markers in the same places whatever else they draw.
        placing, shuffling = (
            random.Random(f"{use} {draft.seed} {self.seed}") for use in ("place", "shuffle")
        )
        texts = without_markers(draft.read(numbers), facts.markers)
        answers = (as_answer(text, self._permuted(text, units_of, placing, shuffling)) for text in texts)
        done = rewrite_utterances(draft, numbers, answers, facts.rewords_as, translates=True)
        if not done.changed:
            fix = "In a script without spaces, give `unit: tokens`."
            raise InputError(
                f"`permute: {self.permute}` changed none of the {len(numbers):,} utterances. {fix}"
            )
        changed = (
            f"Utterances changed by the {facts.rewords_as}: {done.changed:,} of {len(draft.editor.order):,}."
        )
        return [changed, self._information()]

    def _information(self) -> str:
        if self.permute == "shuffle":
            return "The shuffle loses the order, and adds chance that no model can predict."
        if self.marker:
            return "No information is lost, but the marker's random place adds some."
        return "The permutation can be undone, so it neither loses nor adds information."

    def reword(self, text: HeldOut, facts: EditFacts) -> list[str | None]:
        units_of = self._cutter(text.readers)
        lines: list[str | None] = []
        for line, leader in zip(without_markers(text.lines, facts.markers), text.leaders, strict=True):
            drawn_for = f"{self.seed} {text.lines[leader]}"
            placing, shuffling = (random.Random(f"{use} {drawn_for}") for use in ("place", "shuffle"))
            lines.append(self._permuted(line, units_of, placing, shuffling))
        return lines

    def _cutter(self, readers: Readers) -> Callable[[str], list[str]]:
        return Pieces(readers.tokenizer).of_text if self.unit == "tokens" else str.split

    def _permuted(
        self,
        text: str,
        units_of: Callable[[str], list[str]],
        placing: random.Random,
        shuffling: random.Random,
    ) -> str:
        units, start = units_of(text), 0
        if self.marker:
            place = int(placing.random() * (len(units) + 1))
            units.insert(place, self.marker)
            start = place + 1 if self.permute == "reverse-after-marker" else 0
        size = self.window or max(1, len(units))
        for first in range(start, len(units), size):
            units[first : first + size] = self._in_order(units[first : first + size], shuffling)
        return " ".join(units)

    def _in_order(self, units: list[str], shuffling: random.Random) -> list[str]:
        if self.permute in ("reverse", "reverse-after-marker"):
            return units[::-1]
        if self.permute == "even-odd":
            return units[::2] + units[1::2]
        if self.permute == "fixed-shuffle":
            return [units[place] for place in _fixed_order(len(units), self.seed)]
        if self.permute == "shuffle":
            shuffling.shuffle(units)
        return units

    def describe(self, facts: EditFacts) -> str:
        marker = (
            f"the marker {self.marker} was put at a random place in each utterance, and "
            if self.marker
            else ""
        )
        window = f", within windows of {self.window}" if self.window else ""
        return f"{marker}the {self.unit} of each utterance were {_DONE[self.permute]}{window}"


@lru_cache(1_000)
def _fixed_order(length: int, seed: int) -> list[int]:
    """It follows the edit's own seed alone, since the study's seeds share their validation text and tests."""
    order = list(range(length))
    random.Random(f"{seed} {length}").shuffle(order)
    return order
