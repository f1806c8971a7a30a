"""Markers: words that an edit brings into a text, which must not have them already."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated

from pydantic import AfterValidator

from rearing.corpus.vocabulary import one_word
from rearing.errors import InputError
from rearing.inputs.scripts import is_unspaced

Marker = Annotated[str, AfterValidator(one_word)]


def without_markers(texts: Iterable[str], markers: Sequence[str]) -> Iterator[str]:
    """The texts, of which none may have a marker, in any case, except as a part of a longer word."""
    if not markers:
        yield from texts
        return
    pattern = re.compile("|".join(map(_pattern, markers)), re.IGNORECASE)
    for text in texts:
        if found := pattern.search(text):
            raise InputError(
                f"the marker '{found[0]}' is in the text already, so a model could not tell the two apart: "
                f"{text[max(0, found.start() - 60) : found.end() + 60]!r}. Choose another marker."
            )
        yield text


def _pattern(marker: str) -> str:
    before = r"(?<![^\W_])" if marker[0].isalnum() and not is_unspaced(marker[0]) else ""
    after = r"(?![^\W_])" if marker[-1].isalnum() and not is_unspaced(marker[-1]) else ""
    return before + re.escape(marker) + after
