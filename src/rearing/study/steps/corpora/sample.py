"""One seed's sample of a text or a mixture under `redraw`, and searching only what is new in it."""

import shutil
from collections.abc import Iterable
from itertools import chain, compress
from pathlib import Path

import numpy as np
import pandas as pd

from rearing.corpus.constructions.detect import Detector
from rearing.corpus.constructions.instance_table import find_instances, join, slots_of
from rearing.corpus.split import TRAIN, choose, read_lines, word_counts, write_lines
from rearing.inputs.yamlfile import Strict
from rearing.study.engine.worker import Job
from rearing.study.steps.corpora.mix import Mix
from rearing.tokens import read_tokens

NO_NUMBER = -1


class SampledPart(Strict):
    """How one source is sampled, before any shares or tokens are counted."""

    words: int | None = None  # None for all of it.
    seed: int = 0
    generated: bool = False  # For this seed, so that no other has its lines.


class DrawSample(Mix):
    """Writes train.txt, the validation.txt of the `source`, and lines.npy.

    That gives each line's number in the sources, end to end, by which searches know the lines that seeds have
    in common. A generated line has NO_NUMBER. A sample by shares or tokens needs each source's `tokens`.
    """

    parts: list[SampledPart]

    def run(self, job: Job) -> None:
        files = [job.inputs[f"text:{number}"] / "train.txt" for number in range(len(self.parts))]
        tokens = job.inputs_of("tokens")
        lengths = [read_tokens(tokens[str(number)] / "train").lengths for number in range(len(tokens))]
        taken = []
        for number, part in enumerate(self.parts):
            if part.words:
                taken.append(
                    choose(word_counts(read_lines(files[number])), part.words, 0, part.seed) == TRAIN
                )
            else:
                taken.append(np.ones(len(lengths[number]), bool))
        if lengths:
            offered = [of_file[own] for of_file, own in zip(lengths, taken, strict=True)]
            for own, chosen in zip(taken, self.choose(offered, self.tokens), strict=True):
                own[np.flatnonzero(own)] = chosen
        each = (compress(read_lines(file), own.tobytes()) for file, own in zip(files, taken, strict=True))
        write_lines(job.out / "train.txt", chain.from_iterable(each))
        shutil.copy(job.inputs["source"] / "validation.txt", job.out)
        np.save(job.out / "lines.npy", self._numbers(taken))

    def _numbers(self, taken: list[np.ndarray]) -> np.ndarray:
        numbers, first = [], 0
        for part, own in zip(self.parts, taken, strict=True):
            if part.generated:
                numbers.append(np.full(own.sum(), NO_NUMBER))
            else:
                numbers.append(first + np.flatnonzero(own))
                first += len(own)
        return np.concatenate(numbers).astype("<i8")


def search_sample(
    detector: Detector, sample: Path, lines: Iterable[str], earlier: Path | None, out: Path
) -> None:
    """Writes found/matches.parquet, with the instances in the `lines` of the folder `sample`, and known/.

    That is what `earlier` was for the samples before this one: searched.npy, with a bit for each line of the
    sources, and matches.parquet, in which an utterance has its number in the sources.
    """
    numbers = np.load(sample / "lines.npy")
    searched, known = np.zeros(0, bool), find_instances(detector, [])
    if earlier:
        searched = np.unpackbits(np.load(earlier / "searched.npy")).astype(bool)
        known = pd.read_parquet(earlier / "matches.parquet")
    searched = np.pad(searched, (0, max(0, numbers.max() + 1 - len(searched))))
    numbered = np.flatnonzero(numbers != NO_NUMBER)
    is_new = np.ones(len(numbers), bool)
    is_new[numbered] = ~searched[numbers[numbered]]

    new = find_instances(detector, compress(lines, is_new.tobytes()))
    new["utterance"] = np.flatnonzero(is_new)[new["utterance"].to_numpy()]
    row_of = np.full(len(searched), -1)
    row_of[numbers[numbered]] = numbered
    old = known.assign(utterance=row_of[known["utterance"].to_numpy()])
    found = join([old[old["utterance"] >= 0], new]).sort_values("utterance", kind="stable", ignore_index=True)
    (out / "found").mkdir()
    _with_own_slots(found, detector).to_parquet(out / "found" / "matches.parquet")

    searched[numbers[numbered]] = True
    new["utterance"] = numbers[new["utterance"].to_numpy()]
    (out / "known").mkdir()
    np.save(out / "known" / "searched.npy", np.packbits(searched))
    join([known, new[new["utterance"] != NO_NUMBER]]).to_parquet(out / "known" / "matches.parquet")


def _with_own_slots(found: pd.DataFrame, detector: Detector) -> pd.DataFrame:
    """A detector in Python declares no slots, so the table may have some that only other samples fill."""
    declared = list(detector.construction.slots)
    filled = {slot for slot in slots_of(found) if found[f"start:{slot}"].ge(0).any()}
    columns = [name for name in found if ":" not in str(name)]
    for slot in [*declared, *sorted(filled - set(declared))]:
        columns += [f"start:{slot}", f"end:{slot}", f"filler:{slot}"]
    return found[columns]
