"""Draws one set of sentences, and works out the probability of each."""

from dataclasses import dataclass, replace
from math import log

import numpy as np

from rearing.languages.drawn import MOST_WORDS, Sentences, seed_of
from rearing.languages.weighted.grammar import Recipe
from rearing.languages.weighted.language import Language
from rearing.languages.weighted.trees import Trees

_AT_ONCE = 20_000  # Trees, whose nodes take more memory than their words.
_SAME = 1e-9  # Nats.
Row = dict[str, list[int]]  # A prompt, its target and its rivals.


@dataclass(frozen=True)
class DrawnSet:
    """`rows` has an entry for each line that a transformation made, by the line's number from 1."""

    sentences: Sentences
    rows: dict[int, Row]


class SetDrawer:
    """An endless stream of one set's sentences. Each takes a recipe at random, so all are independent."""

    def __init__(self, language: Language, name: str, seed: int):
        self.language, self.name, self.recipes = language, name, language.grammar.sets[name]
        self._choosing = np.random.default_rng(seed_of(seed, name))
        self._rngs = [np.random.default_rng(seed_of(seed, name, part)) for part in range(len(self.recipes))]

    def draw(self, count: int) -> Sentences:
        """The next sentences, without their probabilities."""
        return self.draw_set(count, scored=False).sentences

    def draw_set(self, count: int, scored: bool) -> DrawnSet:
        """The next sentences. If they are `scored`, they come with their probabilities and their rows."""
        shares = np.cumsum([recipe.share for recipe in self.recipes])
        chosen = np.searchsorted(shares[:-1], self._choosing.random(count), side="right")
        rows: dict[int, Row] = {}
        parts, words = [], 0
        logprobs, exact = np.empty(count), True
        for which, (recipe, rng) in enumerate(zip(self.recipes, self._rngs, strict=True)):
            own = np.flatnonzero(chosen == which)
            for numbers in np.split(own, range(_AT_ONCE, len(own), _AT_ONCE)) if len(own) else ():
                trees = self.language.draw(recipe, rng, len(numbers))
                made = rows_of(self.language, recipe, trees, with_rivals=scored)
                parts.append(
                    Sentences.of([row["prompt"] + row["target"] for row in made]) if made else trees.sentences
                )
                words += len(parts[-1].words)
                if words > MOST_WORDS:
                    message = (
                        f"the set has over {MOST_WORDS:,} words, which is the limit. Draw fewer sentences."
                    )
                    raise self.language.grammar.document.error(("sets", self.name), message)
                if scored:
                    rows.update(zip((numbers + 1).tolist(), made, strict=False))
                    logprobs[numbers], is_exact = self._logprobs(recipe, trees)
                    exact = exact and is_exact
        sentences = Sentences.join(parts)
        if len(self.recipes) > 1:
            sentences = sentences.take(np.argsort(np.argsort(chosen, kind="stable")))
        if scored:
            sentences = replace(sentences, logprob=logprobs, exact=exact)
        return DrawnSet(sentences, dict(sorted(rows.items())))

    def _logprobs(self, recipe: Recipe, trees: Trees) -> tuple[np.ndarray, bool]:
        """A line's chance is the sum over every recipe and tree that gives it. Also says if all are exact."""
        language = self.language
        alike = [other for other in self.recipes if other.transform is recipe.transform]
        each = [log(other.share) + language.logprobs(trees.sentences, other) for other in alike]
        summed = np.logaddexp.reduce(each, axis=0)
        if not recipe.transform or not recipe.transform.target.path:
            return summed, True
        # Another tree of the same source may have another target, so then only the drawn tree is counted.
        is_ambiguous = language.logprobs(trees.sentences) - trees.logprobs > _SAME
        own = log(recipe.share) + trees.logprobs - log(language.chance(recipe))
        return np.where(is_ambiguous, own, summed), not is_ambiguous.any()


def rows_of(language: Language, recipe: Recipe, trees: Trees, with_rivals: bool) -> list[Row]:
    """What the recipe's transformation makes of each tree. There are none if it has no transformation."""
    transform = recipe.transform
    if transform is None:
        return []
    separator = language.grammar.word_numbers[transform.name]
    movements = {"target": transform.target, **(transform.rivals if with_rivals else {})}
    rows = []
    for tree in trees:
        outputs = {name: movement.apply(tree) for name, movement in movements.items()}
        rows.append({"prompt": [*tree.words, separator], **outputs})
    return rows
