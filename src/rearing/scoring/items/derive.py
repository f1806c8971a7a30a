"""Variants made by a rule: an item's slots, put in an order."""

import logging
import re
from collections.abc import Sequence
from functools import cache

from rearing.articles import article_before, is_article

_article_before = cache(article_before)
_WORD = re.compile(r"\w+")


def arrange(slots: Sequence[str], articles: bool) -> str:
    """The slots' words in a row. An "a" or "an" that ends a slot is chosen again for the word after it."""
    parts = [slot.split() for slot in slots]
    for part, following in zip(parts, parts[1:], strict=False):  # noqa: RUF007
        # Inside a slot, "A" may be a letter, as in "vitamin A".
        if articles and is_article(part[-1]) and (len(part) == 1 or part[-1].islower()):
            chosen = _article_before(following[0])
            part[-1] = chosen.capitalize() if part[-1][0].isupper() else chosen
    return " ".join(word for part in parts for word in part)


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

    def warn(self, place: object) -> None:
        if self.kept:
            logging.getLogger("rearing").warning(
                "%s: these words open a sentence, and keep their capital when moved, as names do: %s. "
                "If one is no name, write it small in its own column.",
                *(place, ", ".join(sorted(self.kept)[:10])),
            )
