import random
import re

import pytest

from rearing.corpus.annotation.word_classes import WordTest
from rearing.corpus.constructions.expression import Chain, Slot, fewest_words, parse_expression
from rearing.corpus.constructions.pattern import Pattern
from rearing.corpus.constructions.prefilter import cheap_filter, required_words

# Words are single letters here, so Python's `re` can say what a pattern means.
CLASSES = {"a": "a", "b": "b", "c": "c", "[ab]": "ab", ".": None}


def parse(text):
    return parse_expression(
        text, lambda name: (WordTest((("word", tuple(CLASSES[name])),) if CLASSES[name] else ()),)
    )


def spans(expression, letters):
    pattern = Pattern(expression)
    return list(pattern.spans([pattern.mask(letter) for letter in letters]))


def random_expression(rng, depth=2):
    if depth == 0 or rng.random() < 0.3:
        text = rng.choice(list(CLASSES))
    else:
        text = f"({rng.choice([' ', ' | ']).join(random_expression(rng, depth - 1) for _ in range(2))})"
    return text + rng.choice(["", "", "", "?", "*", "+", "{2}", "{0,2}", "{1,}"])


def plain_spans(regex, letters):
    found, start = [], 0
    while start < len(letters):
        ends = [end for end in range(start + 1, len(letters) + 1) if re.fullmatch(regex, letters[start:end])]
        found += [(start, ends[-1])] if ends else []
        start = ends[-1] if ends else start + 1
    return found


def test_matches_and_filters_agree_with_trying_every_stretch():
    rng, matched = random.Random(1), 0
    for _ in range(400):
        texts = {name: random_expression(rng) for name in "xy"}
        expression = Chain(tuple(Slot(name, parse(text)) for name, text in texts.items()))
        if not fewest_words(expression):
            continue
        regexes = {name: text.replace(" ", "") for name, text in texts.items()}
        for letters in ("".join(rng.choices("abcd", k=rng.randrange(8))) for _ in range(3)):
            found, line = spans(expression, letters), " ".join(letters)
            assert [span[:2] for span in found] == plain_spans("".join(regexes.values()), letters)
            for span in found:
                filled = {name: letters[slice(*span.slots.get(name, (0, 0)))] for name in "xy"}
                assert "".join(filled.values()) == letters[span.start : span.end]
                assert all(re.fullmatch(regexes[name], filled[name]) for name in "xy")
            assert cheap_filter(expression, expression)(line) == bool(found)
            assert cheap_filter(expression, None)(line) or not found
            matched += len(found)
    assert matched > 300


def test_a_word_that_fits_two_slots_goes_to_the_earlier():
    expression = Chain((Slot("x", parse("[ab]+")), Slot("y", parse("b+")), Slot("z", parse("c?"))))
    assert spans(expression, "abbb") == [(0, 4, {"x": (0, 3), "y": (3, 4)})]


def test_a_pattern_that_would_stall_a_backtracking_search_ends():
    assert [span[:2] for span in spans(parse("((a*)* | [ab])+ c"), "a" * 2000 + "dac")] == [(2001, 2003)]


def test_the_derived_filter_asks_for_the_words_that_no_match_can_lack():
    assert required_words(parse("a .* (b | c)+ [ab]? (a | .)")) == [("a",), ("b", "c")]
    passes = cheap_filter(parse("a . b"), None)
    assert passes("A x B") and not passes("a x c")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(a b", "never closed"),
        ("a b)", "closes no bracket"),
        ("a | ", "empty"),
        ("a ()", "empty"),
        ("a+?", "must follow a class"),
        ("a{3,1}", "not a count"),
        ("a{", "not a count"),
        ("(" * 500 + "a" + ")" * 500, "nested over the limit"),
    ],
    ids=range(8),
)
def test_a_malformed_expression_is_explained(text, message):
    with pytest.raises(ValueError, match=message):
        parse(text)
