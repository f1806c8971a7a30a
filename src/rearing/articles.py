"""Choosing between English "a" and "an" after words have been moved."""

from functools import cache
from typing import Any


def is_article(word: str) -> bool:
    return word.lower() in ("a", "an")


def article_before(text: str) -> str:
    """ "a" or "an", in lower case, as the sound that `text` begins with asks."""
    return str(_engine().a(text.split()[0]).split()[0])


@cache
def _engine() -> Any:
    import inflect  # It takes over a second.

    return inflect.engine()
