"""Fills templates with words, so that no sentence comes twice."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from math import prod
from random import Random

import numpy as np
from numpy.typing import NDArray

from rearing.languages.categorial.language import Grammar, Language
from rearing.languages.categorial.sampling.phrases import Template

Sentence = bytes  # the index of each word, as WORD
WORD = np.dtype("<u2")
# After this many draws for each sentence that a template has, an unused one is missed once in e^40.
_PATIENCE = 40
_MAX_DRAWS = 20_000_000


class Exhausted(Exception):
    def __init__(self, template: Template):
        self.template = template


def streams(language: Language, seed: int, name: str) -> tuple[Random, np.random.Generator]:
    """Random numbers for templates and for words. Each set has its own, so no other set shifts them."""
    number = int.from_bytes(sha256(f"{seed} {language.code} {name}".encode()).digest()[:16])
    return Random(number), np.random.default_rng(number)


class Filler:
    def __init__(self, grammar: Grammar):
        index = {word: position for position, word in enumerate(grammar.vocabulary)}
        self.vocabulary = grammar.vocabulary
        self.sizes = np.array([len(words) for words in grammar.classes.values()])
        self._sizes: list[int] = self.sizes.tolist()
        self._starts = np.cumsum(self.sizes) - self.sizes
        self._members = np.array([index[word] for words in grammar.classes.values() for word in words], WORD)

    def capacity(self, template: Template) -> int:
        return prod([self._sizes[index] for index in template])

    def spell(self, sentence: Sentence) -> list[str]:
        return [self.vocabulary[index] for index in np.frombuffer(sentence, WORD).tolist()]

    def fill(
        self,
        templates: Sequence[Template],
        rng: np.random.Generator,
        seen: set[Sentence],
        usable: Callable[[int, Sentence], bool] = lambda number, sentence: True,
    ) -> list[Sentence]:
        """A sentence outside `seen` for each template, added to it. A repeat keeps its template."""
        drawn = self._draw(b"".join(templates), rng)
        sentences: list[Sentence] = []
        end = 0
        for number, template in enumerate(templates):
            width = len(template) * WORD.itemsize
            sentence, end = drawn[end : end + width], end + width
            spare: list[Sentence] = []
            tried = 1
            while sentence in seen or not usable(number, sentence):
                if not spare:
                    if tried > min(_PATIENCE * self.capacity(template), _MAX_DRAWS):
                        raise Exhausted(template)
                    batch = self._draw(template * min(tried, 4096), rng)
                    spare = [batch[start : start + width] for start in range(0, len(batch), width)]
                    tried += len(spare)
                sentence = spare.pop()
            seen.add(sentence)
            sentences.append(sentence)
        return sentences

    def _draw(self, template: Template, rng: np.random.Generator) -> Sentence:
        classes: NDArray[np.uint8] = np.frombuffer(template, np.uint8)
        return self._members[self._starts[classes] + rng.integers(self.sizes[classes])].tobytes()
