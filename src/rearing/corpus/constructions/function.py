"""Running a detector that the user wrote in Python."""

import re
from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from typing import Any

import numpy as np

from rearing.corpus.constructions.instances import Match
from rearing.corpus.constructions.utterance import Utterance, Word, takes_utterance
from rearing.corpus.formats.conllu import Analysis
from rearing.errors import InputError
from rearing.inputs.python.usercode import UserCode

MAX_RESULTS = 200_000  # for one utterance, so that an endless generator is stopped


def function_matcher(code: UserCode) -> Callable[[str, Callable[[], Analysis]], list[Match]]:
    """Runs the user's file, and gives a function from an utterance and its analysis to its instances."""
    function = code.load()
    takes_two = takes_utterance(function)

    def matches(text: str, analysis: Callable[[], Analysis]) -> list[Match]:
        doing = f"on the utterance {text[:200]!r}"
        try:
            with code.errors(doing):
                value = function(text, Utterance(text, analysis, {})) if takes_two else function(text)
                many = isinstance(value, list | tuple | Iterator)
                results = list(islice(value, MAX_RESULTS + 1)) if many else [value]
        except InputError:
            raise
        except Exception as error:  # raised outside the user's file, as by a wrong number of arguments
            fix = "A detector is called with one text, or with a text and what is known of it."
            raise code.fault(f"{type(error).__name__}: {error} ({doing}). {fix}") from None
        try:
            if len(results) > MAX_RESULTS:
                raise ValueError(f"over the limit of {MAX_RESULTS:,} results")
            found = {(m.start, m.end): m for result in results if (m := _match(result, text))}
        except ValueError as error:
            raise code.fault(f"{code.name} returned {error} ({doing}).") from None
        return [found[span] for span in sorted(found)]

    return matches


def _match(result: Any, text: str) -> Match | None:
    if result is None or isinstance(result, bool | np.bool_):
        return Match(0, len(text), {}) if result else None
    if isinstance(result, dict) and (slots := _slots_of_words(result)):
        in_order = list(slots.values())
        return Match(in_order[0][0], in_order[-1][1], slots)
    if not isinstance(result, re.Match):
        raise ValueError(
            f"{repr(result)[:80]}, but must return None, False, True, an re.Match or a list of those. "
            "With a second argument it may also return a dict from slots to words"
        )
    if len(result.string) != len(text) or result.string.lower() != text.lower():
        raise ValueError("a match in another string, whose offsets would be wrong. Search the text itself")
    spans = sorted((result.span(name), name) for name, words in result.groupdict().items() if words)
    _refuse_overlap(spans, "Name only one of the groups")
    # A group in a look-ahead lies outside the match, and a match made of look-aheads covers nothing.
    edges = [*result.span(), *(edge for span, _ in spans for edge in span)]
    start, end = (min(edges), max(edges)) if min(edges) < max(edges) else (0, len(text))
    return Match(start, end, {name: span for span, name in spans})


def _slots_of_words(result: dict[Any, Any]) -> dict[str, tuple[int, int]]:
    """From a word or a list of words for each slot. It is empty if the dict is of anything else."""
    spans = []
    for name, filler in result.items():
        words = filler if isinstance(filler, list | tuple) else [] if filler is None else [filler]
        if not isinstance(name, str) or not all(isinstance(word, Word) for word in words):
            return {}
        if words:
            spans.append(((min(word.start for word in words), max(word.end for word in words)), name))
    _refuse_overlap(sorted(spans), "Give each word to one slot")
    return {name: span for span, name in sorted(spans)}


def _refuse_overlap(spans: list[tuple[tuple[int, int], str]], fix: str) -> None:
    for ((_, end), first), ((start, _), second) in pairwise(spans):
        if start < end:
            raise ValueError(f"the slots '{first}' and '{second}', which overlap. {fix}")
