"""Fills templates with words, so that no sentence comes twice."""

from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from random import Random

import numpy as np
from numpy.typing import NDArray

from rearing.languages.categorial.language import Grammar, Language
from rearing.languages.categorial.sampling.phrases import Template

Sentence = bytes  # the index of each word, as WORD
WORD = np.dtype("<u2")
# After this many draws for each sentence that a template has, an unused one is missed once in e^40.
PATIENCE = 40
_MAX_DRAWS = 20_000_000


class Exhausted(Exception):
    """A template has no unused sentence, and no other template can stand in for it."""

    def __init__(self, template: Template):
        self.template = template


def streams(language: Language, seed: int, name: str) -> tuple[Random, np.random.Generator]:
    """Random numbers for templates and for words. Each set has its own, so no other set shifts them."""
    number = int.from_bytes(sha256(f"{seed} {language.code} {name}".encode()).digest()[:16])
    return Random(number), np.random.default_rng(number)


class Filler:
    """Remembers the sentences that it has given in `seen`, and the templates with no more in `used_up`."""

    def __init__(self, grammar: Grammar):
        self._grammar = grammar
        self.seen: set[Sentence] = set()
        self.used_up: set[Template] = set()
        index = {word: position for position, word in enumerate(grammar.vocabulary)}
        members = []
        for words in grammar.classes.values():
            members += [index[word] for word in words]
        # Every class's words, end to end, and where each class starts among them.
        self._members = np.array(members, WORD)
        self._sizes = np.array([len(words) for words in grammar.classes.values()])
        self._starts = np.cumsum(self._sizes) - self._sizes

    def spell(self, sentence: Sentence) -> list[str]:
        """The sentence's words."""
        return [self._grammar.vocabulary[index] for index in np.frombuffer(sentence, WORD).tolist()]

    def fill(
        self,
        templates: Sequence[Template],
        rng: np.random.Generator,
        stand_in: Callable[[int], Template],
        usable: Callable[[int, Sentence], bool] = lambda number, sentence: True,
    ) -> list[Sentence]:
        """An unseen sentence for each template. On a repeat the template is kept and the words are redrawn.

        Both functions are given the position in `templates`. `stand_in` gives another template for one that
        is used up, or raises Exhausted. `usable` can turn a sentence down.
        """
        first_draws = self._draw(b"".join(templates), rng)
        sentences: list[Sentence] = []
        end = 0
        for number, template in enumerate(templates):
            start, end = end, end + len(template) * WORD.itemsize
            sentence = first_draws[start:end]
            if sentence in self.seen or not usable(number, sentence):
                sentence = self._redraw(number, template, rng, stand_in, usable)
            self.seen.add(sentence)
            sentences.append(sentence)
        return sentences

    def _redraw(
        self,
        number: int,
        template: Template,
        rng: np.random.Generator,
        stand_in: Callable[[int], Template],
        usable: Callable[[int, Sentence], bool],
    ) -> Sentence:
        while True:  # Each turn uses up a template, and `stand_in` raises once it has no other.
            if template not in self.used_up:
                for sentence in self._draws(template, rng):
                    if sentence not in self.seen and usable(number, sentence):
                        return sentence
                self.used_up.add(template)
            template = stand_in(number)

    def _draws(self, template: Template, rng: np.random.Generator) -> Iterator[Sentence]:
        """Random sentences, until each that the template has must have come up."""
        width = len(template) * WORD.itemsize
        drawn = 1
        while drawn <= min(PATIENCE * self._grammar.capacity(template), _MAX_DRAWS):
            count = min(drawn, 4096)
            batch = self._draw(template * count, rng)
            for start in reversed(range(0, len(batch), width)):
                yield batch[start : start + width]
            drawn += count

    def _draw(self, template: Template, rng: np.random.Generator) -> Sentence:
        classes: NDArray[np.uint8] = np.frombuffer(template, np.uint8)
        return self._members[self._starts[classes] + rng.integers(self._sizes[classes])].tobytes()
