"""The preset with one relativizer against the one with three, and the doses of its set `four-np`."""

import hashlib
import re
from math import log

import numpy as np
import pytest

from rearing.errors import InputError
from rearing.inputs.presets import locate
from rearing.languages.categorial.load import load_grammar, recipes_of
from rearing.languages.categorial.sampling.generate import check, generate, redraw_training, words_drawn
from rearing.languages.categorial.sampling.recipes import source

PRESET = locate("grammar", "cross-serial-one-rel")
WORDS = {"N": 30, "VI": 20, "VT": 4, "VC": 2, "ADJ": 3, "P": 2, "CAUS_ga": 2, "CAUS_o": 2, "CAUS_ni": 2}
UNUSED = ["medium", "long", "conj1", "conj2", "crossing-rel", "crossing-conj1", "crossing-conj2"]
SIZES = {"train": 1000, "validation": 100, "short": 100, "rel": 60, "nested": 60, "four-np": 50, "case": 6}
SIZES |= {"crossing-plain": 24, "crossing-nested": 0, **dict.fromkeys(UNUSED, 0)}


def small(path=PRESET, **doses):
    sizes = SIZES if path == PRESET else {name: SIZES[name] for name in SIZES.keys() - {"four-np"}}
    return load_grammar(path, WORDS, sizes, {name.replace("_", "-"): size for name, size in doses.items()})


def chances(language, name):
    ((place, recipe),) = recipes_of(language.grammar.spec, name).items()
    found = source(language, recipe, place).probabilities
    return [(re.sub(r"REL_\w+", "REL", language.grammar.show(one)), p) for one, p in found.items()]


def lines(grammar, sentences):
    return [" ".join(words) for words in sentences.sentences(grammar.vocabulary)]


def test_the_old_preset_is_unchanged_since_its_checksum_is_in_stored_keys():
    text = locate("grammar", "cross-serial").read_text(encoding="utf-8")
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "ede08f2884a878a6"


@pytest.mark.parametrize("code", ["00000", "10101"])
def test_its_templates_and_their_chances_are_those_of_three_relativizers(cross_serial, code):
    one, three = load_grammar(PRESET).language(code), cross_serial.language(code)
    for name in ("short", "medium", "rel", "conj1", "conj2", "nested"):
        assert sorted(chances(one, name)) == sorted(chances(three, name))


def test_a_word_of_three_categories_leaves_the_floors_exact():
    grammar = small()
    nested = generate(grammar.language("01001"), 0).sets["nested"]
    sizes = {word: len(words) for words in grammar.classes.values() for word in words}
    expected = [-log(45) - sum(log(sizes[word]) for word in line.split()) for line in lines(grammar, nested)]
    assert nested.exact and list(nested.logprob) == pytest.approx(expected)


def test_only_the_old_form_tests_words_that_training_lacks():
    def lacking(grammar):
        drawn = dict(words_drawn(grammar.language("00000"), 0))
        trained = lines(grammar, generate(grammar.language("00000"), 0).sets["train"])
        assert drawn["train"] == set(" ".join(trained).split())
        return set().union(*drawn.values()) - drawn["train"]

    old = small(locate("grammar", "cross-serial"))
    assert lacking(old) == {*old.classes["REL_o"], *old.classes["REL_ni"]}
    assert lacking(small()) == set()


def test_a_dose_replaces_so_many_training_sentences_and_changes_nothing_else():
    grammar = small()
    plain, dosed = (generate(one.language("00000"), 3) for one in (grammar, small(four_np=200)))
    before, after = (lines(grammar, data.sets["train"]) for data in (plain, dosed))
    new = [line for line, old in zip(after, before, strict=True) if line != old]
    assert len(set(new)) == 200 and {len(line.split()) for line in new} == {11}
    assert all(grammar.language("00000").accepts(line.split()) for line in new[:10])
    for name in plain.sets.keys() - {"train"}:
        assert np.array_equal(plain.sets[name].words, dosed.sets[name].words)
    assert all(plain.pairs[name].equals(dosed.pairs[name]) for name in plain.pairs)


def test_a_dose_has_no_sentence_of_a_test(load):
    """Here the tests take most of the sentences that there are, so chance would not do it."""
    text = """
atoms: [S, N]
classes: {A: {words: 8, category: N}, V: {words: 8, category: S\\N}, W: {words: 4, category: N/N}}
sets:
  train: {sentences: 60, templates: W W A V}
  validation: {sentences: 5, templates: W W A V}
  two: {sentences: 20, templates: A V}
pairs: {order: {items: 20, from: two, exchange: [A, V]}}
"""
    grammar = load(text, doses={"two": 24})
    data = generate(grammar.language("0"), 0)
    tested = {*lines(grammar, data.sets["two"]), *data.pairs["order"]["good"]}
    for train in (data.sets["train"], redraw_training(grammar.language("0"), 1, map(str.split, tested))):
        assert (train.lengths == 2).sum() == 24 and tested.isdisjoint(lines(grammar, train))
    with pytest.raises(InputError, match="A dose avoids every set and pair"):
        check(load(text, doses={"two": 25}).language("0"))


@pytest.mark.parametrize(
    ("doses", "message"),
    [
        ({"four_NP": 1}, "'four-NP' is none.*four-np"),
        ({"train": 1}, "'train' is none"),
        ({"rel": 1001}, "1,000"),
    ],
)
def test_a_dose_that_cannot_be_given_is_refused(doses, message):
    with pytest.raises(InputError, match=message):
        small(**doses)
