"""Timing the corpus steps and n-grams, by really doing some of them on samples of the text.

The samples grow until the steps take a few seconds. What the last growth added to a step's time and size is
then carried on to the whole text, so that a fixed cost, such as loading a tagger, is counted once.
"""

import logging
import math
import shutil
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from rearing.corpus.split import read_lines, write_lines
from rearing.inputs.scripts import count_words
from rearing.study.costs.samples import TOKENS_A_WORD, SampledSource, StepCost
from rearing.study.engine.kinds import KINDS
from rearing.study.engine.plan import Plan, Step
from rearing.study.engine.store import Result, Store
from rearing.study.engine.worker import Job, execute
from rearing.study.steps.drawing import split_seed

# The first round only loads libraries, and is not counted.
_SAMPLE_WORDS = [2_000, 5_000, 20_000, 80_000, 320_000]
_GROWTH = 4  # From one counted round to the next.
_ENOUGH_SECONDS = 1.0  # A round that takes this much longer than the last ends the rehearsal.
_MOST_SECONDS = 45
_MOST_OF_A_KIND = 6
_HELD_OUT_EVERY = 10  # Lines.
# Under these roles a step is given something that it does not read from end to end.
_NOT_READ = ("tokenizer", "aim", "yardstick", "validation", "items", "source", "held out", "earlier")


@dataclass(frozen=True)
class _Measured:
    words: float  # Of the text that the step read.
    seconds: float
    disk: int


def steps_to_rehearse(plan: Plan) -> list[str]:
    """The steps that work on the sources' text, and neither run a network nor wait for one."""
    sources = {name for name, step in plan.steps.items() if KINDS[step.kind].source}
    reached = set(sources)
    after_a_fit: set[str] = set()
    for name, step in plan.steps.items():
        needed = {need for need, _ in step.needs.values()}
        if KINDS[step.kind].fit or needed & after_a_fit:
            after_a_fit.add(name)
        elif needed & reached:
            reached.add(name)
    return [name for name in plan.steps if name in reached and name not in sources]


def rehearse(plan: Plan, names: list[str], sources: dict[str, SampledSource]) -> dict[str, StepCost]:
    """The cost of each of the named steps. `sources` are by their steps' names. This is for a worker.

    A step that is not tried costs what the like ones did, for the size of its own text. A kind of step is
    left out if none of it could be done on a sample, as when an edit removes more than the sample has.
    """
    texts = _texts_read(plan, sources)
    whole = _whole_sizes(plan, sources)
    words = {name: sum(whole[text] for text in texts[name]) for name in plan.steps}
    words.update(_words_to_search(plan, whole))
    of_one_seed = _with_one_seed(plan, names)
    part = of_one_seed.part(_representatives(of_one_seed, sorted(names, key=lambda name: -words[name])))
    logging.disable(logging.WARNING)  # What a sample lacks is nothing to warn of.
    try:
        with tempfile.TemporaryDirectory() as folder:
            measured = _Rehearsal(part, sources, _texts_read(part, sources), Store(Path(folder))).measure()
    finally:
        logging.disable(logging.NOTSET)

    like: dict[tuple[str, str], list[list[_Measured]]] = defaultdict(list)
    for name, rounds in measured.items():
        if len(rounds) > 1 or rounds[-1].words >= words[name] / 2:
            step = plan.steps[name]
            like[step.kind, step.fingerprint].append(rounds)
            like[step.kind, split_seed(name)[0]].append(rounds)
            like[step.kind, ""].append(rounds)
    costs = {}
    for name in names:
        step = plan.steps[name]
        known = like.get((step.kind, step.fingerprint)) or like.get((step.kind, split_seed(name)[0]))
        known = known or like.get((step.kind, ""), [])
        # A step on a few sentences is all fixed costs, and says nothing of one on a corpus.
        enough = min(words[name], max((rounds[-1].words for rounds in known), default=0)) / _GROWTH
        known = [rounds for rounds in known if rounds[-1].words >= enough]
        if scaled := [_scaled(rounds, words[name], step.kind) for rounds in known]:
            kept = whole[name] / words[name] if step.kind == "sample" else 1  # On trial it keeps all.
            costs[name] = StepCost(
                fmean(one.seconds for one in scaled), kept * fmean(one.disk for one in scaled)
            )
    return costs


class _Rehearsal:
    def __init__(
        self, plan: Plan, sources: dict[str, SampledSource], texts: dict[str, set[str]], store: Store
    ):
        self.plan, self.sources, self.texts, self.store = plan, sources, texts, store
        self.deadline = time.monotonic() + _MOST_SECONDS
        self._counted = 0  # Bytes of annotations.
        self.generated: dict[str, Result] = {}  # The sources that cannot be sampled are made whole, once.

    def measure(self) -> dict[str, list[_Measured]]:
        """What each step took, in each round in which it could be done."""
        measured: dict[str, list[_Measured]] = defaultdict(list)
        self._round(_SAMPLE_WORDS[0])
        sampled = [one for name, one in self.sources.items() if one.lines and name in self.plan.steps]
        seconds_before = math.inf
        for size in _SAMPLE_WORDS[1:]:
            found = self._round(size)
            # A tagger is loaded only once a line needs it, so a round that is oddly slow is done again.
            if _seconds(found) > _GROWTH * seconds_before:
                found.update(self._round(size))
            for name, one in found.items():
                measured[name].append(one)
            seconds = _seconds(found)
            is_enough = seconds - seconds_before > _ENOUGH_SECONDS
            if is_enough or all(one.sizes.train <= size for one in sampled):
                break
            seconds_before = seconds
        return measured

    def _round(self, size: int) -> dict[str, _Measured]:
        results, measured = dict(self.generated), {}
        sample_words = {name: self.sources[name].sizes.train for name in self.generated}
        for name, planned in self.plan.steps.items():
            step = _for_a_sample(planned)
            key = self.store.key(step, results)
            if name in results or key is None or time.monotonic() > self.deadline:
                continue
            source, started = self.sources.get(name), time.process_time()
            if source and source.lines:
                _write_sample(self.store.begin(key), source.lines, min(size, source.sizes.train))
                self.store.finish(key, step)
            elif not source or source.cost.seconds < _MOST_SECONDS / 3:
                inputs = {role: results[need].folder / part for role, (need, part) in step.needs.items()}
                execute(
                    Job(
                        step, key, self.store, inputs, {}, threads=1, parses=self.store.folder / "annotations"
                    )
                )
            seconds = time.process_time() - started
            if (result := self.store.result(key)) is None:
                continue
            results[name] = result
            if source and not source.lines:
                self.generated[name], sample_words[name] = result, source.sizes.train
            elif step.kind == "regenerate":
                sample_words[name] = sample_words[step.needs["made"][0]]
            elif source or _makes_text(step):
                sample_words[name] = sum(map(count_words, read_lines(result.folder / "train.txt")))
            disk = sum((result.folder / file).stat().st_size for file in result.checksums)
            if step.kind in ("search", "edit"):
                disk += self._new_annotations()
            measured[name] = _Measured(sum(sample_words[text] for text in self.texts[name]), seconds, disk)
        for name in results.keys() - self.generated.keys():
            shutil.rmtree(results[name].folder, ignore_errors=True)
        shutil.rmtree(self.store.folder / "annotations", ignore_errors=True)
        self._counted = 0
        return measured

    def _new_annotations(self) -> int:
        """The bytes that the cache of tagged lines has gained since this was last called."""
        before = self._counted
        self._counted = sum(path.stat().st_size for path in self.store.folder.glob("annotations/**/*.arrow"))
        return self._counted - before


def _seconds(measured: dict[str, _Measured]) -> float:
    return sum(one.seconds for one in measured.values())


def _with_one_seed(plan: Plan, names: list[str]) -> Plan:
    """Under `redraw`, the plan with only one seed's corpora, which stand for the others'."""
    seeds = [seed for _, seed in map(split_seed, names) if seed is not None]
    if not plan.redrawn:
        return plan
    kept = (None, seeds[0] if seeds else int(next(iter(plan.redrawn))))
    steps: dict[str, Step] = {}
    for name, step in plan.steps.items():
        if split_seed(name)[1] in kept or not KINDS[step.kind].preparation:
            needs = {
                role: need for role, need in step.needs.items() if need[0] in steps and role != "earlier"
            }
            if KINDS[step.kind].preparation or needs == step.needs:
                steps[name] = replace(step, needs=needs)
    return replace(plan, steps=steps)


def _words_to_search(plan: Plan, whole: dict[str, float]) -> dict[str, float]:
    """For each search of a seed's sample, the words in it that no earlier one is likely to have had."""
    words = {}
    unsearched: dict[str, float] = {}  # The share of the sources that is left after each.
    for name, step in plan.steps.items():
        if step.kind == "search" and step.settings.get("sample"):
            sample = plan.steps[step.needs["text"][0]]
            share = unsearched[step.needs["earlier"][0]] if "earlier" in step.needs else 1.0
            words[name] = share * whole[sample.name]
            unsearched[name] = share * (1 - whole[sample.name] / sum(_part_sizes(sample, whole)))
    return words


def _representatives(plan: Plan, names: list[str]) -> list[str]:
    """The first few of the named steps of each kind that differ in their settings."""
    chosen: dict[tuple[str, str], str] = {}
    taken: Counter[str] = Counter()
    for name in filter(plan.steps.__contains__, names):
        step = plan.steps[name]
        if (step.kind, step.fingerprint) not in chosen and taken[step.kind] < _MOST_OF_A_KIND:
            chosen[step.kind, step.fingerprint] = name
            taken[step.kind] += 1
    return list(chosen.values())


def _for_a_sample(step: Step) -> Step:
    """A mixture takes whatever the samples have. An n-gram takes the unedited text, in case an edit fails."""
    step = replace(step, former=None)
    if step.kind == "mix":
        return replace(step, settings={**step.settings, "tokens": None})
    if step.kind == "sample":
        parts = [{**part, "words": part["words"] and _SAMPLE_WORDS[-1]} for part in step.settings["parts"]]
        return replace(step, settings={**step.settings, "tokens": None, "parts": parts})
    if KINDS[step.kind].preparation:
        return step
    needs = {role: need for role, need in step.needs.items() if role not in ("edit", "validation")}
    return replace(step, needs=needs)


def _write_sample(folder: Path, lines: list[str], words: int) -> None:
    training, validation, taken = [], [], 0
    for number, line in enumerate(lines):
        if number % _HELD_OUT_EVERY == 1:
            validation.append(line)
        elif taken < words:
            training.append(line)
            taken += count_words(line)
        else:
            break
    write_lines(folder / "train.txt", training)
    write_lines(folder / "validation.txt", validation)


def _makes_text(step: Step) -> bool:
    """Whether it makes a training text from those of sources."""
    return step.kind in ("mix", "sample", "regenerate") and step.settings.get("with_training", True)


def _texts_read(plan: Plan, sources: dict[str, SampledSource]) -> dict[str, set[str]]:
    """For each step, the sources and mixtures with whose size its work grows."""
    texts: dict[str, set[str]] = {}
    for name, step in plan.steps.items():
        texts[name] = set()
        for role, (need, _) in step.needs.items():
            if not role.startswith(_NOT_READ):
                is_text = need in sources or _makes_text(plan.steps[need])
                texts[name] |= {need} if is_text else texts[need]
    return texts


def _whole_sizes(plan: Plan, sources: dict[str, SampledSource]) -> dict[str, float]:
    """The words of each source and mixture."""
    sizes: dict[str, float] = {name: source.sizes.train for name, source in sources.items()}
    for name, step in plan.steps.items():
        if step.kind == "regenerate":
            sizes[name] = sizes[step.needs["made"][0]]
        elif _makes_text(step):
            offered = _part_sizes(step, sizes)
            for number, part in enumerate(step.settings.get("parts", [])):
                offered[number] = min(offered[number], part["words"] or math.inf)
            most = min(size / share for size, share in zip(offered, step.settings["shares"], strict=True))
            sizes[name] = min(most, (step.settings.get("tokens") or math.inf) / TOKENS_A_WORD)
    return sizes


def _part_sizes(step: Step, sizes: dict[str, float]) -> list[float]:
    return [sizes[step.needs[f"text:{number}"][0]] for number in range(len(step.settings["shares"]))]


def _scaled(rounds: list[_Measured], words: float, kind: str) -> StepCost:
    """What a step that was measured so would cost on a text of so many words."""
    last = rounds[-1]
    smaller = [one for one in rounds if 0 < one.words < last.words]
    if not smaller or words <= last.words:
        ratio = words / last.words if last.words else 1
        return StepCost(last.seconds * ratio, last.disk * ratio)
    earlier = smaller[-1]
    growths = (words - last.words) / (last.words - earlier.words)
    seconds = last.seconds + growths * max(0, last.seconds - earlier.seconds)
    if kind != "ngram":
        return StepCost(seconds, last.disk + growths * max(0, last.disk - earlier.disk))
    # N-grams recur more often in a longer text, so their number grows as a power of its length.
    power = math.log(last.disk / earlier.disk) / math.log(last.words / earlier.words)
    return StepCost(seconds, last.disk * (words / last.words) ** min(1, power))
