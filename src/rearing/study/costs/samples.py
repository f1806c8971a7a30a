"""How large each corpus will be, told from its sources before any of it is made."""

from dataclasses import dataclass, replace

import numpy as np

from rearing.sources.checked import Sizes
from rearing.study.file.recipes import Corpora, Recipe

TOKENS_AN_ITEM = 12
_TOKENS_A_WORD = 1.45  # English, under a BPE of some thousands of types.


@dataclass(frozen=True)
class Sample:
    """One corpus. All counts are in tokens."""

    vocabulary: int
    lengths: np.ndarray  # Of a sample of its utterances.
    train: float
    validation: float
    tested: float  # All that a run on it is scored on.
    seconds: float  # To generate its source.
    disk: int


def sample_corpora(corpora: Corpora, item_rows: int) -> dict[Recipe, Sample]:
    """A sample for each corpus. `item_rows` is the number of variants in all the tests."""
    sizes: dict[str, Sizes] = {}
    for ingredient in corpora.ingredients:
        # One language of a grammar stands for all.
        lexicon = ingredient.checked.lexicon
        alike = lexicon.id if lexicon else ingredient.id
        if alike not in sizes:
            sizes[alike] = ingredient.checked.sizes()
        sizes[ingredient.id] = sizes[alike]
    samples, stored = {}, set()
    for recipe in corpora.recipes:
        parts = [sizes[ingredient.id] for ingredient in recipe.unedited.ingredients]
        sample = _sample(corpora, recipe, parts, item_rows)
        # Corpora of one text share its files, and each adds only its order.
        own = 4 * sample.train / sample.lengths.mean() + (0 if recipe.unedited in stored else sample.disk)
        samples[recipe] = replace(sample, disk=int(own))
        stored.add(recipe.unedited)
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
        a_word = _TOKENS_A_WORD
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
        seconds=sum(part.seconds for part in parts),
        disk=int(9 * (train + validation + own_sets)),
    )
