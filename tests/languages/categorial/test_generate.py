from collections import Counter
from hashlib import sha256
from math import exp, log, prod
from random import Random

import numpy as np
import pytest

from rearing.errors import InputError
from rearing.inputs.presets import locate
from rearing.languages.categorial.load import load_grammar, recipes_of
from rearing.languages.categorial.sampling.generate import check, generate
from rearing.languages.categorial.sampling.recipes import source

PRESET = locate("grammar", "cross-serial")
TOY = r"""
atoms: [S, NP, CONJ]
classes:
  N: {words: 6, category: NP}
  ADJ: {words: 50, category: NP/NP}
  V: {words: 5, category: S\NP}
  CONJ: {words: [and], category: CONJ}
rules: {composition: {harmonic: 1}, coordination: {conjunction: CONJ}}
"""


@pytest.fixture(scope="module")
def small(cross_serial):
    sizes = {name: size // 40 for name, size in cross_serial.sets.items()} | dict.fromkeys(
        cross_serial.pairs, 48
    )
    language = load_grammar(PRESET, words={"N": 40, "VI": 20}, sentences=sizes).language("01101")
    return language, generate(language, 1)


def test_sets_are_grammatical_and_never_repeat(small):
    language, data = small
    grammar = language.grammar
    assert {name: len(own.lengths) for name, own in data.sets.items()} == grammar.sets
    sentences = [tuple(words) for own in data.sets.values() for words in own.sentences(grammar.vocabulary)]
    assert len(set(sentences)) == len(sentences)
    assert all(map(language.accepts, sentences))
    assert set(data.sets["train"].lengths) == set(range(3, 9))
    assert set(data.sets["long"].lengths) == set(range(10, 21))
    assert max(map(len, sentences)) == grammar.max_length == 20
    assert [name for name, own in data.sets.items() if not own.exact] == ["long"]


def test_log_probabilities(small):
    language, data = small
    grammar, short = language.grammar, data.sets["short"]
    size = {word: len(words) for words in grammar.classes.values() for word in words}
    expected = [
        -log(6 * len(language.templates(len(words))) * prod(size[word] for word in words))
        for words in short.sentences(grammar.vocabulary)
    ]
    assert short.logprob == pytest.approx(expected)
    assert short.floor == pytest.approx(exp(-sum(expected) / (len(short.words) + len(expected))))


def test_pairs(small):
    language, data = small
    trained = {" ".join(words) for words in data.sets["train"].sentences(language.grammar.vocabulary)}
    assert [items["template"].nunique() for items in data.pairs.values()] == [3, 6, 24, 24, 24, 24]
    for name, items in data.pairs.items():
        assert len(items) == items["item"].nunique() == items["good"].nunique() == 48
        assert not trained & set(items["good"])
        for good, bad in zip(items["good"].str.split(), items["bad"].str.split(), strict=True):
            assert language.accepts(good) and not language.accepts(bad)
            assert sum(a != b for a, b in zip(good, bad, strict=True)) == (1 if name == "case" else 2)
            assert name == "case" or sorted(good) == sorted(bad)


def test_training_sets_depend_on_the_seed_and_not_on_test_sets(load):
    def training(sets, seed):
        text = f"{TOY}sets:\n{sets}  train: &same {{sentences: 90, lengths: 3}}\n  validation: *same"
        data = generate(load(text).language("0"), seed)
        return data.sets["train"].words.tolist(), data.sets["validation"].words.tolist()

    assert training("", 1) == training("  test: {sentences: 900, lengths: 3}\n", 1) != training("", 2)


def test_strings_are_drawn_and_not_derivations(load):
    grammar = load(TOY + "sets: {train: {sentences: 3000, lengths: 5}}", words={"N": 50, "V": 50})
    language = grammar.language("0")
    sentences = generate(language, 0).sets["train"].sentences(grammar.vocabulary)
    counts = Counter(b"".join(grammar.classes_of[word] for word in words) for words in sentences)
    assert sorted(counts) == language.templates(5)
    assert list(counts.values()) == pytest.approx([3000 / len(counts)] * len(counts), rel=0.15)


@pytest.mark.parametrize(
    "recipe", ["join: CONJ, parts: 2-4", "grow: 2-3, phrases: 3", "expand: N, templates: N CONJ N V"]
)
def test_built_templates_are_as_likely_as_their_bound_says(load, recipe):
    grammar = load(f"{TOY}sets: {{long: {{sentences: 1, lengths: 6-7, {recipe}}}}}")
    language = grammar.language("0")
    ((place, own),) = recipes_of(grammar.spec, "long").items()
    draw, random = source(language, own, place).draw, Random(0)
    drawn = [draw(random) for _ in range(6000)]
    counts = Counter(template for template, _ in drawn)
    assert all(language.derives(template) for template in counts)
    assert all(
        counts[template] / len(drawn) > 0.7 * exp(logprob) for template, logprob in drawn if logprob > -5
    )
    assert Counter(map(len, counts.elements()))[6] == pytest.approx(3000, rel=0.06)
    if "grow" not in recipe:
        # In this grammar nearly every template has one path, so the bound must also be close.
        entropy = -np.mean([log(counts[template] / len(drawn)) for template, _ in drawn])
        assert -0.01 < -np.mean([logprob for _, logprob in drawn]) - entropy < 0.4


def test_a_template_can_be_used_up_but_not_overdrawn(load):
    text = TOY + "sets: {train: {sentences: 20, lengths: 2}, test: {sentences: 10, lengths: 2}}"
    grammar = load(text)
    data = generate(grammar.language("0"), 0)
    assert len({tuple(s) for own in data.sets.values() for s in own.sentences(grammar.vocabulary)}) == 30
    with pytest.raises(InputError, match=r"line 9: sets.train: the template 'N V' .* has 30 .*train, test"):
        check(load(text, sentences={"test": 11}).language("0"))
    with pytest.raises(InputError, match="by chance may be too many"):
        check(load(TOY + "sets: {train: {sentences: 56, lengths: 2-3}}").language("0"))


def test_templates_that_share_their_sentences_run_out_without_hanging(load):
    text = TOY.replace("N: {words: 6,", "M: {words: [a, b], category: NP}\n  N: {words: [a, b],")
    sets = "sets: {one: {sentences: 10, templates: N V}, two: {sentences: 1, templates: M V}}"
    with pytest.raises(InputError, match="'M V' .* ran out"):
        generate(load(text + sets).language("0"), 0)


def test_a_word_of_two_classes(load, agreement):
    text = agreement.replace("pigs]", "sheep]").replace("pig]", "sheep]")
    grammar = load(text.replace("\nsets:\n", "\nsets:\n  test: {sentences: 40, lengths: 3}\n"))
    language = grammar.language("0")
    block = dict(zip(grammar.vocabulary, grammar.word_classes, strict=True))
    assert block["cat"] == block["dog"] and len({block["cat"], block["cats"], block["sheep"]}) == 3
    assert not any(language.accepts(bad.split()) for bad in generate(language, 0).pairs["agreement"]["bad"])

    text = TOY.replace("N: {words: 6,", "M: {words: [a, b], category: NP}\n  N: {words: [a, c, d],")
    grammar = load(text + "sets: {test: {sentences: 100, lengths: 3}}", words={"V": 50})
    own = generate(grammar.language("0"), 0).sets["test"]
    chances = {"a": 1 / 4 + 1 / 6, "b": 1 / 4, "c": 1 / 6, "d": 1 / 6}
    assert own.logprob == pytest.approx(
        [log(chances[s[1]] / 2500) for s in own.sentences(grammar.vocabulary)]
    )
    assert not own.exact


@pytest.mark.parametrize("code, verb", [("0", -1), ("1", 0)])
def test_the_agreement_example(load, agreement, code, verb):
    items = generate(load(agreement).language(code), 0).pairs["agreement"]
    assert items["template"].nunique() == 4
    for good, bad, template in zip(*(items[c].str.split() for c in ("good", "bad", "template")), strict=True):
        assert template[verb].startswith("VI_")
        forms = good.pop(verb), bad.pop(verb)
        assert good == bad and max(forms) == min(forms) + "s"


def test_marks_follow_their_words_and_swapped_arguments_keep_their_roles(load):
    text = r"""
    atoms: [S, NP, OBJ]
    switches: {swap: '', flip: ''}
    classes:
      N: {words: 30, category: [NP, OBJ]}
      ADJ: {words: 30, category: NP/NP}
      V: {words: 30, category: S\NP\OBJ, swapped_by: swap, flipped_by: flip}
      NOISE: {words: 30, category: S}
    pairs: {subject: {items: 5, templates: ADJ N! N V, replace: [N, NOISE]}}
    """
    grammar = load(text)
    for code, twin in {"00": "ADJ NOISE N V", "10": "N ADJ NOISE V", "01": "V N ADJ NOISE"}.items():
        for bad in generate(grammar.language(code), 0).pairs["subject"]["bad"]:
            assert grammar.show(b"".join(grammar.classes_of[word] for word in bad.split())) == twin


def test_an_ambiguous_template_needs_brackets_or_a_list_of_its_own(load):
    text = TOY.replace("NP/NP}", "NP/NP, flipped_by: after}") + "switches: {after: ''}\n"

    def drawn(recipe):
        grammar = load(f"{text}sets: {{test: {{sentences: 1, {recipe}}}}}")
        words = generate(grammar.language("1"), 0).sets["test"].sentences(grammar.vocabulary)[0]
        return grammar.show(b"".join(grammar.classes_of[word] for word in words))

    with pytest.raises(InputError, match="line 10: .* is ambiguous"):
        drawn("templates: ADJ N CONJ N V")
    assert drawn("templates: '[ADJ N] CONJ N V'") == "N ADJ CONJ N V"
    assert drawn("templates: 'ADJ [N CONJ N] V'") == "N CONJ N ADJ V"
    assert drawn("templates: ADJ N CONJ N V, templates_in: {1: N ADJ V}") == "N ADJ V"


def test_six_orders_generates():
    grammar = load_grammar(locate("grammar", "six-orders"))
    for code in grammar.codes:
        check(grammar.language(code))


def test_a_seed_gives_the_sentences_that_release_1_gave(small):
    language, data = small
    digest = sha256()
    for own in data.sets.values():
        digest.update(str(own.sentences(language.grammar.vocabulary)).encode())
    for items in data.pairs.values():
        digest.update(str(items.to_numpy().tolist()).encode())
    assert digest.hexdigest()[:16] == "b328b70eb2a5f4d9"


BRACKETS = r"""
atoms: [S, R, Q]
classes:
  OR: {words: ["<"], category: [S/R, (S/R)/S, (S/S)/R, ((S/S)/R)/S]}
  CR: {words: [">"], category: R}
  OQ: {words: ["{"], category: [S/Q, (S/Q)/S, (S/S)/Q, ((S/S)/Q)/S]}
  CQ: {words: ["}"], category: Q}
"""


def spelled(language, data, *names):
    return [
        " ".join(words) for name in names for words in data.sets[name].sentences(language.grammar.vocabulary)
    ]


def test_few_words_and_many_templates(load):
    # There are 224 sentences of 8 words, each with a template of its own.
    sets = "sets: {train: {sentences: 100, lengths: 8}, test: {sentences: 124, lengths: 8}}\n"
    pairs = "pairs: {closing: {items: 30, from: test, replace: [CR, CQ]}}"
    language = load(BRACKETS + sets + pairs).language("0")
    check(language, 0)
    data = generate(language, 0)
    assert len(set(spelled(language, data, "train", "test"))) == 224 == len(language.templates(8))
    assert data.sets["test"].logprob == pytest.approx([-log(224)] * 124)
    items = data.pairs["closing"]
    assert len(set(items["good"]) & set(spelled(language, data, "test"))) == 30
    assert not any(language.accepts(bad.split()) for bad in items["bad"])
    with pytest.raises(InputError, match="224 templates .* have 224 sentences, .* about 225 would"):
        check(load(BRACKETS + sets, sentences={"test": 125}).language("0"))


@pytest.mark.parametrize("recipe", ["", ", grow: 2-4, phrases: 6"])
def test_a_template_that_is_used_up_gives_way_to_one_of_its_length(load, recipe):
    text = f"{BRACKETS}sets: {{train: {{sentences: 90, lengths: [8, 10]{recipe}}}}}"
    language = load(text).language("0")
    data = generate(language, 0)
    sentences = spelled(language, data, "train")
    assert len(set(sentences)) == 90 and all(language.accepts(line.split()) for line in sentences)
    # With words enough no template gives way, and the same seed draws the same lengths.
    roomy = load(text.replace('["<"]', "900").replace('["{"]', "900")).language("0")
    assert generate(roomy, 0).sets["train"].lengths.tolist() == data.sets["train"].lengths.tolist()
    assert not data.sets["train"].exact


def test_a_template_is_not_asked_for_more_than_it_has_even_beside_a_rich_one(load):
    text = BRACKETS.replace('["<"]', "900") + "sets: {train: {sentences: 20, lengths: 2}}"
    with pytest.raises(InputError, match="'OQ CQ' .* has 1 sentence, .* about 10 would"):
        check(load(text).language("0"))


@pytest.mark.parametrize("nouns", [3, 50_000])
def test_twins_that_are_always_grammatical_are_refused_with_the_cause(load, nouns):
    text = rf"""
    atoms: [S, NP]
    classes:
      N: {{words: {nouns}, category: NP}}
      V_last: {{words: [ran, sat], category: S\NP}}
      V_first: {{words: [ran, sat], category: S/NP}}
    pairs: {{order: {{items: 2, templates: N V_last, exchange: [N, V_last]}}}}
    """
    language = load(text).language("0")
    for attempt in (check, generate):
        with pytest.raises(
            InputError, match="every twin .* is grammatical .* is in V_last and V_first"
        ) as refusal:
            attempt(language, 0)
        assert "more words" not in str(refusal.value)


def test_keys_that_name_one_thing_also_take_several(load):
    text = r"""
    atoms: [S, NP, AND, OR]
    switches: {one: '', other: ''}
    classes:
      N: {words: 20, category: NP}
      V: {words: 20, category: S\NP, flipped_by: [one, other]}
      AND: {words: and, category: AND}
      OR: {words: or, category: OR}
    rules: {coordination: {conjunction: [AND, OR]}}
    sets:
      joined: {sentences: 20, lengths: 5, join: [AND, OR], parts: 2}
      expanded: {sentences: 40, lengths: 4, expand: [N, V], templates: N V}
      short: {sentences: 1, lengths: 2}
      listed: {sentences: 1, templates: N OR N V}
    pairs: {order: {items: 2, from: [short, listed], exchange: [N, V]}}
    """
    grammar = load(text)
    verb_last = [grammar.language(code).accepts(["N", "V"], classes=True) for code in grammar.codes]
    assert verb_last == [True, False, False, True]
    data = generate(grammar.language("00"), 0)

    def templates(name):
        sentences = data.sets[name].sentences(grammar.vocabulary)
        return {grammar.show(b"".join(grammar.classes_in(words))) for words in sentences}

    assert templates("joined") == {"N V AND N V", "N V OR N V"}
    assert data.sets["joined"].logprob == pytest.approx([-log(2 * 20**4)] * 20)
    assert templates("expanded") == {"N AND N V", "N OR N V", "N V AND V", "N V OR V"}
    assert set(data.pairs["order"]["template"]) == {"N V", "N OR N V"}
