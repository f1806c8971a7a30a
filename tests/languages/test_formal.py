import re
from collections import Counter
from itertools import product
from math import exp, inf, log
from random import Random

import pytest
from scipy.stats import chisquare

from rearing.errors import InputError
from rearing.inputs.yamlfile import parse_yaml
from rearing.languages.formal.sampler import LANGUAGES, FormalSettings, Sampler


def settings(text):
    return parse_yaml(f"{{formal: {text}}}", "study.yaml").validate(FormalSettings)


def depths(words, kinds="12"):
    steps = [{"(": 1, ")": -1}[word[0]] if word[1] in kinds else 0 for word in words]
    return [sum(steps[: end + 1]) for end in range(len(words))]


def is_shuffled(words):
    each = [depths(words, kind) for kind in "12"]
    return all(min(own) >= 0 == own[-1] for own in each) and max(depths(words)) <= 2


def is_nested(words):
    text = "".join(words)
    for _ in words:
        text = re.sub(r"\((.)\)\1", "", text)
    return not text and max(depths(words)) <= 2


def is_runs(words, letters):
    return "".join(words) == "".join(letter * (len(words) // len(letters)) for letter in letters)


DEFINITIONS = {
    "dyck, types: 2, depth: 2": is_nested,
    "shuffled-dyck, types: 2, depth: 2": is_shuffled,
    "copy, types: 2": lambda words: words == words[: len(words) // 2] * 2,
    "copy, types: 2, marked: true": lambda words: bool(re.fullmatch(r"([^#]+)#\1", "".join(words))),
    "reversal, types: 3": lambda words: words == words[::-1] and len(words) % 2 == 0,
    "anbn": lambda words: is_runs(words, "ab"),
    "anbncn": lambda words: is_runs(words, "abc"),
    "uniform, types: 2": lambda words: True,
    "zipf, types: 2, exponent: 2": lambda words: True,
}


@pytest.mark.parametrize("text", DEFINITIONS)
def test_the_recogniser_the_sampler_and_the_floor_agree_with_the_definition(text):
    made = Sampler(settings(f"{text}, lengths: 1-6, sentences: {{train: 0, validation: 0, test: 3000}}"))
    lengths, chances = made.settings.lengths_of("test"), {}
    for length in range(1, 7):
        for numbers in product(range(len(made.vocabulary)), repeat=length):
            words = [made.vocabulary[number] for number in numbers]
            assert made.accepts(words) == DEFINITIONS[text](words), words
            if (logprob := made.language.logprob(numbers)) > -inf:
                chances[" ".join(words)] = exp(logprob) / len(lengths)
    assert sum(chances.values()) == pytest.approx(1)
    drawn = made.sample(0).sets["test"]
    lines = list(drawn.lines(made.vocabulary))
    assert drawn.logprob == pytest.approx([log(chances[line]) for line in lines]) and drawn.exact
    counts, common = Counter(lines), [line for line in chances if chances[line] > 5 / 3000]
    observed, expected = [counts[line] for line in common], [3000 * chances[line] for line in common]
    if len(common) < len(chances):
        observed, expected = [*observed, 3000 - sum(observed)], [*expected, 3000 - sum(expected)]
    assert chisquare(observed, expected).pvalue > 0.001


def test_every_language_has_a_definition_here():
    assert {text.split(",")[0] for text in DEFINITIONS} == set(LANGUAGES)


def test_known_probabilities():
    assert exp(settings("zipf, types: 3").language.logprob([0, 2])) == pytest.approx(6 / 11 * 2 / 11)
    # The second and fourth brackets could have done otherwise; the third is at the greatest depth.
    dyck = settings("dyck, types: 3, depth: 2").language
    assert exp(dyck.logprob([0, 1, 4, 3, 2, 5])) == pytest.approx(1 / 27 / 4)
    assert dyck.draw(Random(0).random, 6) == [2, 0, 3, 5, 1, 4]


def test_a_longer_set_has_its_own_lengths():
    sets = Sampler(settings("anbn, lengths: 2-6, longer: 7-10, sentences: 50")).sample(0).sets
    assert (set(sets["train"].lengths), len(sets["train"])) == ({2, 4, 6}, 50)
    assert set(sets["longer"].lengths) == {8, 10} and set(sets["longer"].logprob) == {-log(2)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Dyck", "Did you mean 'dyck'"),
        ("anbn, types: 3", "`types` goes with dyck"),
        ("copy, depth: 3", "not with copy"),
        ("dyck, lengths: 7", "no string of 7 words"),
        ("dyck, lengths: 2-9999", "limit of 500"),
        ("dyck, depth: 0", "depth"),
        ("dyck, longer: 10-99", "must start above 64"),
        ("dyck, sentences: {tests: 4}", "Did you mean 'test'"),
        ("dyck, sentences: 10.000", "10.000"),
        ("dyck, sentences: 1900000", "over 50,000,000 words"),
    ],
)
def test_bad_settings_are_refused(text, message):
    with pytest.raises(InputError, match=f"line 1: .*{message}"):
        settings(text)
