"""Running a rewrite that the user wrote in Python."""

import re
from collections.abc import Callable
from itertools import count

from rearing.corpus.formats.lines import MAX_LINE
from rearing.inputs.usercode import UserCode

_TRIED_TWICE = 1_000
_UNSTORABLE = re.compile("[\r\n\0\ud800-\udfff]")


def rewriter(code: UserCode) -> Callable[[str], str | None]:
    function = code.load()

    calls = count()

    def rewrite(text: str) -> str | None:
        new = once(text)
        if next(calls) < _TRIED_TWICE and once(text) != new:
            fix = "Nobody could repeat the study. For chance, use random.Random(text)."
            raise code.fault(f"{code.name} gave two different answers to {text[:200]!r}. {fix}")
        return new

    def once(text: str) -> str | None:
        doing = f"on the utterance {text[:200]!r}"
        try:
            with code.errors(doing):
                new = function(text)
        except TypeError as error:  # raised outside the user's file, by a wrong number of arguments
            raise code.fault(f"{error}. A rewrite is called with one text.") from None
        if new is None:
            return None
        if (
            not isinstance(new, str)
            or not 0 < len(new.strip()) <= MAX_LINE
            or _UNSTORABLE.search(new.strip())
        ):
            fix = f"Return one line of 1 to {MAX_LINE:,} characters, or None to drop the utterance."
            raise code.fault(f"{code.name} returned {repr(new)[:80]} {doing}. {fix}")
        return new.strip()

    return rewrite
