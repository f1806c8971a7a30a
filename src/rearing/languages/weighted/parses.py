"""A sentence's likeliest trees, for people to read."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from math import exp, inf, log

from rearing.errors import InputError
from rearing.languages.weighted import limits
from rearing.languages.weighted.language import Language
from rearing.languages.weighted.productions import NONE, TOP, Production

_Phrase = tuple[float, int, int, str]  # Its negative log-probability, start, end and brackets.


def explain(language: Language, words: Sequence[str], most: int) -> str:
    """The sentence's probability and up to `most` of its trees, or else the longest phrases in it."""
    logprob, search = language.logprob(words), _Search(language, words, most + 1)
    trees = list(islice(search.trees(), most + 1))
    if logprob == -inf:
        pieces = "\n".join(search.pieces())
        return f"Not a sentence of language {language.code}. Its longest phrases are:\n\n{pieces}"
    parses = "1 parse" if len(trees) == 1 else f"{len(trees)} parses"
    if len(trees) > most:
        parses = f"more than {most} parse{'s' * (most > 1)}"
    lines = [f"A sentence of language {language.code}, with {parses}. Its log-probability is {logprob:.6f}."]
    for cost, brackets in trees[:most]:
        lines.append(f"\n{brackets}\nlog-probability {-cost:.6f}, or {exp(-cost - logprob):.1%} of the whole")
    return "\n".join(lines)


class _Search:
    """Builds phrases from the likeliest down, and keeps the first few of each symbol and span."""

    def __init__(self, language: Language, words: Sequence[str], kept: int):
        self.language, self.words, self.kept = language, words, kept
        self.waiting: list[tuple[_Phrase, int]] = []
        self.taken: dict[tuple[int, int, int], int] = defaultdict(int)
        self.starting: dict[tuple[int, int], list[_Phrase]] = defaultdict(list)  # By symbol and place.
        self.ending: dict[tuple[int, int], list[_Phrase]] = defaultdict(list)
        self.uses: dict[int, list[Production]] = defaultdict(list)
        self.longest: dict[int, tuple[int, str]] = {}  # By start: the end and brackets of a whole phrase.
        self.work = 0
        places = defaultdict(list)
        for place, word in enumerate(words):
            places[language.grammar.word_numbers[word]].append(place)
        for production in language.productions():
            for child in set(production.children):
                self.uses[child].append(production)
            for place in places.get(production.word, ()):
                self._offer(production, [(0.0, place, place + 1, words[place])])
            if production.word == NONE and not production.children:
                for place in range(len(words) + 1):
                    self._offer(production, [(0.0, place, place, "")])

    def trees(self) -> Iterator[tuple[float, str]]:
        """Those of the whole sentence, each after its negative log-probability."""
        while self.waiting:
            phrase, symbol = heapq.heappop(self.waiting)
            cost, start, end, brackets = phrase
            self.taken[symbol, start, end] += 1
            if self.taken[symbol, start, end] > self.kept:
                continue
            if (symbol, start, end) == (TOP, 0, len(self.words)):
                yield cost, brackets
            self.starting[symbol, start].append(phrase)
            for production in self.uses[symbol]:
                left, right = production.children[0], production.children[-1]
                if len(production.children) == 1:
                    self._offer(production, [phrase])
                    continue
                for other in self.starting[right, end] if left == symbol else ():
                    self._offer(production, [phrase, other])
                for other in self.ending[left, start] if right == symbol else ():
                    self._offer(production, [other, phrase])
            self.ending[symbol, end].append(phrase)  # Only now, or an empty phrase would join itself twice.

    def pieces(self) -> Iterator[str]:
        """From the left, the longest phrase that starts at each next word."""
        start = 0
        while start < len(self.words):
            start, brackets = self.longest.get(start, (start + 1, self.words[start]))
            yield brackets

    def _offer(self, production: Production, children: list[_Phrase]) -> None:
        self.work += 1
        if self.work > limits.SEARCH_WORK:
            raise InputError("the sentence has too many phrases to list its trees. Judge it with --file.")
        cost = sum(child[0] for child in children) - log(production.chance)
        start, end = children[0][1], children[-1][2]
        brackets = " ".join(child[3] for child in children)
        if production.rule != NONE:
            brackets = f"({self.language.rules[production.rule].left} {brackets})"
            if end > self.longest.get(start, (start, ""))[0]:
                self.longest[start] = (end, brackets)
        heapq.heappush(self.waiting, ((cost, start, end, brackets), production.parent))
