import re

import pytest

from rearing.corpus.annotation.annotate import Annotated
from rearing.corpus.formats.conllu import Analysis
from rearing.corpus.translation.hops import Marked, with_markers


def marked(text, lemmas, after):
    """`lemmas` has each word to mark, and what takes its place."""
    words = list(re.finditer(r"n't|'s|\w+?(?=n't)|\w+|\S", text))
    starts, ends = [word.start() for word in words], [word.end() for word in words]
    analysis = Analysis([word[0] for word in words], Annotated(starts, ends, [], []))
    slots = [Marked(word.end(), "M", *word.span(), lemmas[word[0]]) for word in words if word[0] in lemmas]
    return with_markers(text, analysis, slots, after, None)


@pytest.mark.parametrize(
    ("text", "lemmas", "after", "expected"),
    [
        (
            "She thinks it's a good idea.",
            {"thinks": "think", "'s": "be"},
            3,
            "She think it be a M good idea M.",
        ),
        ("She says it isn't so, a b", {"says": "say", "is": "be"}, 3, "She say it be n't M so, a M b"),
        ("She thinks it's a good idea.", {"thinks": ""}, 2, "She thinks it's a M good idea."),
        ("It isn't so bad.", {"is": ""}, 1, "It isn't so M bad."),
        ("It isn't so bad.", {"is": ""}, 0, "It is M n't so bad."),
        ("It isn't.", {"is": ""}, 1, None),
    ],
)
def test_a_marker_stands_as_many_words_on_as_the_new_line_shows(text, lemmas, after, expected):
    assert marked(text, lemmas, after) == expected
