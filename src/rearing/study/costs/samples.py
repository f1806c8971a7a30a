"""How large each corpus will be, told from its sources before any of it is made."""

import time
from dataclasses import dataclass, replace

import numpy as np

from rearing.inputs.scripts import count_words
from rearing.sources.checked import CheckedSource, Sizes
from rearing.study.file.recipes import Corpora, Recipe
from rearing.study.steps.corpora.source import source_step_name

TOKENS_AN_ITEM = 12
TOKENS_A_WORD = 1.45  # English, under a BPE of some thousands of types.
_SAMPLE_WORDS = 400_000
_READINGS = 3  # A text is read to count its words, and then for each of its two parts.
_BYTES_A_WORD = 6
_BYTES_A_WORD_WITH_TOKENS = 11


@dataclass(frozen=True)
class StepCost:
    """What one step will take: seconds of one worker, and bytes of disk."""

    seconds: float
    disk: float


@dataclass(frozen=True)
class SampledSource:
    """One source: its sizes, what it costs to make, and its first lines if they are quick to come by."""

    sizes: Sizes
    cost: StepCost
    lines: list[str]


@dataclass(frozen=True)
class Sample:
    """One corpus. All counts are in tokens."""

    vocabulary: int
    lengths: np.ndarray  # Of a sample of its utterances.
    train: float
    validation: float
    tested: float  # All that a run on it is scored on.
    item_rows: int  # The variants in all the tests. This alone is not in tokens.


def sample_sources(corpora: Corpora, with_lines: bool) -> dict[str, SampledSource]:
    """Each of a study's sources, by the name of its step."""
    known: dict[str, SampledSource] = {}
    sources = {}
    for ingredient in corpora.ingredients:
        lexicon = ingredient.checked.lexicon
        alike = lexicon.id if lexicon else ingredient.id  # One language of a grammar stands for all.
        if alike not in known:
            known[alike] = _sample_source(ingredient.checked, with_lines, corpora.settings.redraw)
        sources[source_step_name(ingredient, corpora)] = known[alike]
    return sources


def _sample_source(source: CheckedSource, with_lines: bool, redraw: bool) -> SampledSource:
    started = time.perf_counter()
    sizes = source.sizes()
    if redraw and source.sample_words:  # Then its step stores all of the text.
        sizes = replace(sizes, train=sizes.unsampled)
    seconds = sizes.seconds or _READINGS * (time.perf_counter() - started)
    lines, words = [], 0
    for line in source.lines() if source.lines and with_lines and not source.lexicon else ():
        lines.append(line)
        words += count_words(line)
        if words > _SAMPLE_WORDS:
            break
    if lines:
        bytes_a_word = sum(len(line.encode()) + 1 for line in lines) / words
    else:
        bytes_a_word = _BYTES_A_WORD_WITH_TOKENS if source.lexicon else _BYTES_A_WORD
    disk = bytes_a_word * (sizes.train + sizes.validation + sizes.tested)
    return SampledSource(sizes, StepCost(seconds, disk), lines)


def sample_corpora(
    corpora: Corpora, sources: dict[str, SampledSource], item_rows: int
) -> dict[Recipe, Sample]:
    """A sample for each corpus. `item_rows` is the number of variants in all the tests."""
    sizes = {}
    for one in corpora.ingredients:
        stored = sources[source_step_name(one, corpora)].sizes
        sizes[one] = replace(stored, train=min(stored.train, one.checked.sample_words or stored.train))
    samples = {}
    for recipe in corpora.recipes:
        parts = [sizes[ingredient] for ingredient in recipe.unedited.ingredients]
        samples[recipe] = _sample(corpora, recipe, parts, item_rows)
    if corpora.conditions and corpora.match in ("refill", "downsample"):
        size = (max if corpora.match == "refill" else min)(samples[recipe].train for recipe in corpora.last)
        samples.update({recipe: replace(samples[recipe], train=size) for recipe in corpora.last})
    return samples


def _sample(corpora: Corpora, recipe: Recipe, parts: list[Sizes], item_rows: int) -> Sample:
    shares = recipe.unedited.shares
    if corpora.lexicon_of(recipe):
        lengths = parts[0].lengths + 1
        a_word = lengths.sum() / parts[0].lengths.sum()
    else:
        a_word = TOKENS_A_WORD
        lengths = np.ceil(np.concatenate([part.lengths for part in parts]) * a_word).astype(int)
    train = a_word * min(part.train / share for part, share in zip(parts, shares, strict=True))
    validation = a_word * min(part.validation / share for part, share in zip(parts, shares, strict=True))
    own_sets = a_word * parts[0].tested if len(parts) == 1 else 0
    train = min(train, recipe.unedited.tokens or train)
    return Sample(
        vocabulary=corpora.vocabulary_size(recipe),
        lengths=lengths,
        train=train,
        validation=validation,
        tested=own_sets + TOKENS_AN_ITEM * item_rows,
        item_rows=item_rows,
    )
