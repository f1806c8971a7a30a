from itertools import combinations
from math import log

import numpy as np
import pytest

from rearing.errors import InputError
from rearing.inputs.presets import locate
from rearing.languages.balanced import balanced_codes
from rearing.languages.categorial.frequencies import frequencies
from rearing.languages.weighted.reading.files import read_file
from rearing.languages.weighted.reading.load import make_grammar

AGREEMENT = """\
switches: {object: 1 is VO, adjective: 1 follows, case: 1 marks objects}
rules:
  - S -> Sg VP_s | Pl VP_p
  - {rule: VP_s -> Object V_s, reversed_by: object}
  - {rule: VP_p -> Object V_p, reversed_by: object}
  - {rule: Object -> Sg | Pl, dropped_by: case}
  - {rule: Object -> Sg 'o' | Pl 'o', added_by: case}
  - {rule: Sg -> 'very' Adj N_s | N_s, reversed_by: adjective}
  - {rule: Pl -> 'very' Adj N_p | N_p, reversed_by: adjective}
  - Adj -> 'big' | 'old' | 'red'
  - N_s -> 'cat' | 'dog' | 'hen' | 'sheep'
  - N_p -> 'cats' | 'dogs' | 'hens' | 'sheep'
  - V_s -> 'sees' | 'bites'
  - V_p -> 'see' | 'bite'
sets:
  train: {sentences: 100}
  test: {sentences: 50}
"""
PAIRS = """\
pairs:
  agreement: {items: 60, replace: {V_s: V_p, V_p: V_s}}
  order: {items: 60, reverse: VP_*}
"""
QUESTIONS = locate("grammar", "relative-questions").read_text()
AUXILIARIES = ("does", "doesn't", "do", "don't")


def lines(made, name, seed=0):
    return list(made.sample(seed).sets[name].lines(made.vocabulary))


def test_each_order_has_the_same_trees(sampler):
    plain, mirrored = (lines(sampler(AGREEMENT, code), "test") for code in ("000", "110"))
    for first, second in zip(map(str.split, plain), map(str.split, mirrored), strict=True):
        subject = 3 if first[0] == "very" else 1
        assert second == first[:subject][::-1] + first[subject:][::-1]


def test_a_switch_adds_and_drops_rules(sampler):
    assert all(line.split()[-2] == "o" for line in lines(sampler(AGREEMENT, "001"), "test"))
    assert not sampler(AGREEMENT, "000").accepts(["cat", "dog", "o", "sees"])
    assert not sampler(AGREEMENT, "001").accepts(["cat", "dog", "sees"])
    assert sampler(AGREEMENT, "001").language.logprob(["cat", "dog", "o", "sees"]) == pytest.approx(-log(512))


def test_twins_are_ungrammatical_and_no_item_is_trained_on(sampler):
    made = sampler(AGREEMENT + PAIRS, "100")
    sample = made.sample(0)
    for table in sample.pairs.values():
        assert table["good"].nunique() == 60 and not set(table["good"]) & set(lines(made, "train"))
        assert all(made.accepts(line.split()) for line in table["good"])
        assert not any(made.accepts(line.split()) for line in table["bad"])
    for good, bad in sample.pairs["agreement"][["good", "bad"]].to_numpy():
        assert set(good.split()) ^ set(bad.split()) in ({"see", "sees"}, {"bite", "bites"})
    assert all(sampler(AGREEMENT, "000").accepts(line.split()) for line in sample.pairs["order"]["bad"][:5])


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        ("{replace: {Adj: Adj}}", "twin that is grammatical too"),
        ("{reverse: Adj}", "no place for the change"),
        ("{items: 500, lengths: 3, reverse: VP_*}", "in training or among the items already"),
    ],
)
def test_a_search_for_pairs_ends_with_its_cause(sampler, pairs, cause):
    with pytest.raises(InputError, match=f"line 19: pairs.p: only .* {cause}"):
        sampler(f"{AGREEMENT}pairs:\n  p: {pairs}").sample(0)


def test_held_out_keeps_the_other_sets_out_of_training_and_leaves_them_as_they_were(sampler):
    plain, held = (sampler(AGREEMENT, held_out=held, sentences={"validation": 20}) for held in (False, True))
    tested = {*lines(held, "test"), *lines(held, "validation")}
    assert tested & set(lines(plain, "train")) and not tested & set(lines(held, "train"))
    assert np.array_equal(plain.sample(0).sets["test"].logprob, held.sample(0).sets["test"].logprob)
    for before, after in zip(lines(plain, "train"), lines(held, "train"), strict=True):
        assert before == after or before in tested
    with pytest.raises(InputError, match="held out"):
        sampler("S -> 'a' | 'b'", held_out=True, sentences={"train": 10}).sample(0)


def test_validation_withholds_what_training_does(sampler):
    made = sampler(AGREEMENT.replace("sentences: 100", "withhold: Object // Adj"), sentences={"train": 9})
    assert not any("very" in line.split()[1:] for line in lines(made, "validation"))
    assert any("very" in line.split()[1:] for line in lines(made, "test"))


def fronted(words, place):
    return " ".join([words[place], *words[:place], *words[place + 1 :]])


def test_questions_follow_both_rules_in_training_and_tell_them_apart_in_the_test(sampler):
    made = sampler(
        QUESTIONS, sentences={"train": 400, "validation": 9, "withheld": 99, "deciding": 99, "taught": 9}
    )
    sample = made.sample(0)
    training = list(sample.sets["train"].lines(made.vocabulary))
    copied = [line.split(" decl ") for line in training if " decl " in line]
    assert 150 < len(copied) < 250 and all(source == target for source, target in copied)
    assert any(source.split()[2] in ("that", "who") for source, _ in copied)
    for source, target in (line.split(" quest ") for line in training if " quest " in line):
        words = source.split()
        assert target == fronted(words, [word in AUXILIARIES for word in words].index(True))

    table = sample.tables["deciding"]
    assert list(table) == ["item", "prompt", "target", "linear"] and len(table) == 99
    for _, prompt, target, linear in table.to_numpy():
        *words, separator = prompt.split()
        first, main = [place for place, word in enumerate(words) if word in AUXILIARIES][:2]
        assert (separator, target, linear) == ("quest", fronted(words, main), fronted(words, first))
        assert words[2] in ("that", "who") and words[first] != words[main]
    starts = [f"{prompt} {linear.split()[0]}" for prompt, linear in table[["prompt", "linear"]].to_numpy()]
    assert sample.pairs["deciding"]["bad"].tolist() == starts and "deciding" in sample.unended
    assert set(table["prompt"] + " " + table["target"]) < set(sample.kept_out)

    familiar = sample.tables["familiar"]
    assert (familiar["prompt"] + " " + familiar["target"]).tolist() == lines(made, "familiar")
    assert set(familiar["linear"][familiar["prompt"].str.endswith("decl")]) == {""}
    assert sample.sets["familiar"].exact and sample.sets["withheld"].exact


def test_each_rival_gives_a_test_of_whole_lines(sampler):
    text = QUESTIONS + "  both: {items: 9, transform: quest}"
    sample = sampler(
        text, sentences=dict.fromkeys(["train", "familiar", "withheld", "taught", "deciding"], 0)
    ).sample(0)
    table = sample.tables["both"]
    for rival in ("linear", "last"):
        assert sample.pairs[f"both-{rival}"]["bad"].equals(table["prompt"] + " " + table[rival])
        assert (table[rival] != table["target"]).all() and not sample.unended


@pytest.mark.parametrize(
    ("change", "target"),
    [
        ("{}", "a b c d"),
        ("{move: X}", "b c a d"),
        ("{move: X / Y}", "c a b d"),
        ("{move: Y, pick: last}", "d a b c"),
        ("{move: / S / Y}", "d a b c"),
        ("{copy: X, to: end}", "a b c d b c"),
    ],
)
def test_a_transformation_moves_or_copies(sampler, change, target):
    rules = "rules: [S -> 'a' X Y, X -> 'b' Y, Y -> 'c' | 'd']\n"
    made = sampler(
        f"{rules}transformations: {{to: {change}}}\nsets: {{test: {{sentences: 30, transform: to}}}}"
    )
    assert f"a b c d to {target}" in lines(made, "test")
    assert made.sample(0).sets["test"].logprob == pytest.approx([log(0.25)] * 30)


def test_the_floor_of_pairs_is_only_a_bound_if_a_source_is_ambiguous(sampler):
    rules = "rules: [S -> A 'b' | 'a' B, A -> X, B -> X, X -> 'a' | 'b']\ntransformations: {to: {move: X}}\n"
    made = sampler(rules + "sets: {test: {sentences: 40, transform: to}}")
    drawn = made.sample(0).sets["test"]
    assert {"a b to a b", "a b to b a"} < set(lines(made, "test"))
    assert not drawn.exact and drawn.logprob == pytest.approx([log(0.25)] * 40)


@pytest.mark.parametrize(
    ("switches", "count", "clear"), [(6, 16, 3), (5, 8, 2), (5, 16, 4), (6, 32, 5), (3, 8, 3)]
)
def test_balanced_languages_have_every_setting_of_any_few_switches_equally_often(switches, count, clear):
    codes = balanced_codes(switches, count)
    assert len(set(codes)) == count and "0" * switches in codes
    for places in combinations(range(switches), clear):
        _, counts = np.unique(
            ["".join(code[place] for place in places) for code in codes], return_counts=True
        )
        assert counts.tolist() == [count // 2**clear] * 2**clear
    with pytest.raises(InputError, match="Choose from: 8, 16, 32, 64"):
        balanced_codes(6, 4)


def test_the_presets_frequencies_are_those_of_wals(shared_data):
    written = read_file(locate("grammar", "white-cotterell"), shared_data / "pcfg" / "base-grammar.gr")
    grammar, table = make_grammar(written), shared_data / "wals" / "wals_word_order.csv"
    for count in ("spread", "complete"):
        assert frequencies(grammar, None, count) == pytest.approx(frequencies(grammar, table, count))
