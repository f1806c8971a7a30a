"""Variants made by a rule: an item's slots, put in an order."""

import re
from collections.abc import Sequence
from functools import cache

from rearing.articles import article_before, is_article
from rearing.scoring.items.sheet import Warn

_article_before = cache(article_before)
_WORD = re.compile(r"\w+")


def with_articles_mended(slots: Sequence[str]) -> list[str]:
    """The slots, in which an "a" or "an" that ends one is chosen again for the word after it."""
    mended = list(slots)
    for index, following in enumerate(slots[1:]):
        words = slots[index].split()
        # Inside a slot, "A" may be a letter, as in "vitamin A".
        if is_article(words[-1]) and (len(words) == 1 or words[-1].islower()):
            chosen = _article_before(following.split()[0])
            article = chosen.capitalize() if words[-1][0].isupper() else chosen
            mended[index] = slots[index].removesuffix(words[-1]) + article
    return mended


class Capitals:
    """Tells a name from a word that has its capital only because it opens a sentence."""

    def __init__(self, texts: Sequence[str], articles: bool):
        self._small = {word for text in set(texts) for word in _WORD.findall(text) if word.islower()}
        self._small |= {"a", "an"} if articles else set()
        self.kept: set[str] = set()

    def inside(self, opening: str) -> str:
        """How a sentence's opening is written further on: small, if the file has that word small anywhere."""
        word = _WORD.match(opening)
        if not word or not opening[0].isupper():
            return opening
        if word[0][0].lower() + word[0][1:] in self._small:
            return opening[0].lower() + opening[1:]
        self.kept.add(word[0])
        return opening

    def warn(self, place: object, warn: Warn) -> None:
        """Names the words that `inside` took for names."""
        if self.kept:
            warn(
                f"{place}: these words open a sentence, and keep their capital when moved, as names do: "
                f"{', '.join(sorted(self.kept)[:10])}. If one is no name, write it small in its own column."
            )
