"""A seeded sample of a corpus, from three strata, in one pass."""

import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rearing.corpus.formats.utterances import Utterance

if TYPE_CHECKING:
    from rearing.corpus.constructions.detect import Detector

# What the detector finds; what it does not, but a looser net catches; and everything else.
STRATA = ("hits", "net", "rest")
_CHARACTERS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Sample:
    """The utterances that were drawn, and how many they were drawn from."""

    totals: dict[str, int]  # The corpus's utterances in each stratum.
    rows: list[tuple[str, Utterance]]  # Each with its stratum, shuffled.


def stratify(
    utterances: Iterable[Utterance], detector: "Detector", net: "Detector | None" = None
) -> Iterator[tuple[str, Utterance]]:
    """Each utterance with the name of its stratum. Without `net`, the net is the detector's filter."""
    from rearing.corpus.annotation.annotate import batches

    for batch in batches(utterances, lambda utterance: len(utterance.text) + 1, _CHARACTERS_AT_ONCE):
        passed = [index for index, utterance in enumerate(batch) if detector.passes_filter(utterance.text)]
        hits = _found(detector, batch, passed)
        caught = _found(net, batch, (i for i in range(len(batch)) if i not in hits)) if net else set(passed)
        for index, utterance in enumerate(batch):
            if index in hits:
                yield "hits", utterance
            else:
                yield "net" if index in caught else "rest", utterance


def _found(detector: "Detector", batch: list[Utterance], indices: Iterable[int]) -> set[int]:
    return {index for index, _ in detector.search(indices, lambda index: batch[index].text)}


def draw_sample(stratified: Iterable[tuple[str, Utterance]], sizes: Mapping[str, int], seed: int) -> Sample:
    """Every utterance of a stratum is as likely to be drawn. A stratum within its size is taken whole."""
    generator = random.Random(seed)
    totals = dict.fromkeys(STRATA, 0)
    reservoirs: dict[str, list[Utterance]] = {stratum: [] for stratum in STRATA}
    for stratum, utterance in stratified:
        totals[stratum] += 1
        if totals[stratum] <= sizes[stratum]:
            reservoirs[stratum].append(utterance)
        elif (place := generator.randrange(totals[stratum])) < sizes[stratum]:
            reservoirs[stratum][place] = utterance
    rows = [(stratum, utterance) for stratum, kept in reservoirs.items() for utterance in kept]
    generator.shuffle(rows)
    return Sample(totals, rows)
