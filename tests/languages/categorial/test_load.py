import re
from copy import deepcopy

import pytest

from rearing.errors import InputError
from rearing.inputs.presets import locate
from rearing.languages.categorial.frequencies import frequencies
from rearing.languages.categorial.load import load_grammar
from rearing.languages.categorial.sampling.generate import check

TEXT = r"""atoms: [S, NP_SUBJ, CONJ]
switches:
  order: 0 is SV
classes:
  N: {words: [no, null, nan, 007], category: NP_SUBJ}
  V: {words: 50, category: S\NP_SUBJ, flipped_by: order}
  W: {words: 50, category: S\NP_SUBJ, flipped_by: order}
  CONJ: {words: 1, category: CONJ}
rules: {coordination: {conjunction: CONJ}}
sets:
  train: {sentences: 10, lengths: 2}
pairs:
  twins: {items: 4, templates: N V, replace: [V, N]}
frequencies:
  features: {order: {feature: 82A, 0: SV, 1: VS}}
"""
V = r"V: {words: 50, category: S\NP_SUBJ,"


def test_words_and_names_stay_text(load):
    grammar = load(TEXT)
    assert grammar.vocabulary[:4] == ["no", "null", "nan", "007"]
    assert grammar.language("1").accepts([grammar.classes["V"][0], "null"])
    check(grammar.language("1"))


@pytest.mark.parametrize(
    "old, new, line, message",
    [
        (V, V.replace("S\\", "(S\\"), 6, r"malformed: expected a slash or '\)', but found the end"),
        (V, V.replace("S\\", "S\\/"), 6, "malformed: expected an atom or .*'/' at character 3"),
        (V, V.replace("S\\", "S "), 6, "malformed: expected a slash"),
        (V, V.replace("NP_SUBJ", "NP_SBJ"), 6, "'NP_SBJ' .* is not defined.*Did you mean 'NP_SUBJ'"),
        (V, V.replace("S\\", "S" + "/S" * 8 + "\\"), 6, "limit of 8 levels"),
        (V, V.replace("S\\NP_SUBJ", "'S\\{ordre}NP_SUBJ'"), 6, "'ordre' .* is not a switch"),
        (V, V.replace("50", "70000"), 4, "limit of 60,000"),
        (", flipped_by: order", "", 3, "flips nothing"),
        ("flipped_by: order", "flipped_by: ordre", 6, "not a switch"),
        ("null,", "no,", 5, "'no' is listed twice"),
        ("null,", "New York,", 5, "not one word"),
        ("sets:", "languages: [0, 01]\nsets:", 10, "'01' is not a language code"),
        ("lengths: 2", "lengths: 2-65", 11, "limit of 64"),
        ("lengths: 2", "lengths: 8-3", 11, "range such as 3-8"),
        ("lengths: 2", "lengths: 3", 11, "no sentence of these lengths"),
        ("lengths: 2", "lengths: 40", 11, "goes over the limit"),
        ("lengths: 2", "lengths: 2, templates: N V", 11, "no meaning beside"),
        ("lengths: 2", "lengths: 5, join: CONJ", 11, "needs `parts`"),
        ("lengths: 2", "lengths: 5, join: N, parts: 2", 11, "not a sentence"),
        ("lengths: 2", "lengths: 5, expand: N, templates: N V", 11, "reaches no template of 5 words"),
        ("sentences: 10", "sentences: 500", 11, "2 templates .* have 400 sentences"),
        ("templates: N V", "templates: V N", 13, "not a sentence of language 0"),
        ("templates: N V", "templates: N $K", 13, "'K' is not in `variables`"),
        ("templates: N V", "templates: N VT", 13, "'VT' is not a word class"),
        ("templates: N V", "templates: '[N V'", 13, "brackets do not match"),
        ("templates: N V", "templates: 'N CONJ [N V]'", 13, "do not enclose constituents"),
        ("templates: N V", "templates: N V, rewrite: {W: V}", 13, "matches nothing"),
        ("templates: N V", "from: trian", 13, "Did you mean 'train'"),
        ("[V, N]", "[V, W]", 13, "a twin of 'N V', is a sentence"),
        ("replace: [V, N]", "exchange: [V, W]", 13, "no template has an ungrammatical twin"),
        ("items: 4", "items: 201", 13, "has 200 sentences"),
        ("frequencies:", "frequencies:\n  spread: {0: 3}", 15, "language 1 has no count"),
    ],
)
def test_faults_are_given_with_their_line(load, old, new, line, message):
    assert old in TEXT
    with pytest.raises(InputError, match=rf"grammar.yaml, line {line}: .*{message}"):
        check(load(TEXT.replace(old, new)).language("0"))


@pytest.mark.parametrize("code", ["0010", "001010", "00201", "", 101])
def test_bad_codes(cross_serial, code):
    with pytest.raises(InputError, match="each of the 5 switches"):
        cross_serial.language(code)


def test_long_sentences_and_exploding_charts_are_refused(load):
    text = r"{atoms: [S], classes: {A: {words: [a], category: [S, S/S/S, S\S\S, S/S\S]}}, rules: %s}"
    language = load(text % "{composition: {harmonic: 2, crossed: 2}, permutation: free}").language("0")
    with pytest.raises(InputError, match="limit of 64"):
        language.accepts(["a"] * 65)
    with pytest.raises(InputError, match="pairs of categories"), pytest.MonkeyPatch.context() as patch:
        patch.setattr("rearing.languages.categorial.limits.CHART_WORK", 10_000)
        language.accepts(["a"] * 64)


def test_overrides(cross_serial):
    path = locate("grammar", "cross-serial")
    drop = dict.fromkeys([*cross_serial.sets, *cross_serial.pairs], 0)
    cut = load_grammar(path, words={"N": 10, "P": 12}, sentences=drop | {"train": 5, "crossing-rel": 7})
    assert len(cross_serial.vocabulary) == 1368 and len(cut.vocabulary) == 1368 - 390 + 2
    assert (
        cut.classes["N"] == cross_serial.classes["N"][:10] and cut.classes["VT"] == cross_serial.classes["VT"]
    )
    assert (cut.sets, cut.pairs, cut.max_length) == ({"train": 5}, {"crossing-rel": 7}, 15)
    for overrides in (
        {"words": {"NN": 3}},
        {"words": {"ga": 2}},
        {"words": {"N": 0}},
        {"sentences": {"dev": 1}},
    ):
        with pytest.raises(InputError):
            load_grammar(path, **overrides)


def test_copied_categories_are_still_equal(cross_serial):
    language = cross_serial.language("00000")
    assert deepcopy(language.lexicon) == language.lexicon


def test_counting_a_table(load, tmp_path):
    grammar, table = load(TEXT), tmp_path / "wals.csv"
    assert frequencies(grammar) == {}
    table.write_text("id,82A\na,SV\nb,sv\nc,VS\nd,\ne,No dominant order\n")
    assert frequencies(grammar, table) == {"0": 3, "1": 2}
    assert frequencies(grammar, table, "complete") == {"0": 2, "1": 1}
    faults = {"id,82A\na,1\n": "by name", "id,82A\na,SV\na,SV\n": "line 3", "id,81A\na,SOV\n": "no column"}
    for text, message in faults.items():
        table.write_text(text)
        with pytest.raises(InputError, match=message):
            frequencies(grammar, table)


@pytest.mark.parametrize(
    "text, kind",
    [
        ("<s> ::= <np> <vp>\n<np> ::= cats\n  | dogs\n", "phrase-structure rules"),
        (":- S, NP\ncats => NP\n", "NLTK's format"),
        ("atoms: [S]\nclasses:\n\tA: {words: 1, category: S}\n", "tabs"),
    ],
)
def test_another_kind_of_grammar_is_called_what_it_is(load, text, kind):
    with pytest.raises(InputError, match=kind):
        load(text)


@pytest.mark.parametrize(
    "recipe, key",
    [
        ("lengths: 2-{}", "lengths"),
        ("lengths: 5, join: CONJ, parts: 2-{}", "parts"),
        ("lengths: 5, grow: 2-{}, phrases: 3", "grow"),
        ("lengths: {}, expand: V, templates: N V", "lengths"),
    ],
)
def test_too_many_templates_names_a_length_that_fits(load, monkeypatch, recipe, key):
    monkeypatch.setattr("rearing.languages.categorial.limits.TEMPLATES", 50)

    def check_up_to(length):
        check(load(TEXT.replace("lengths: 2", recipe.format(length))).language("0"))

    with pytest.raises(InputError, match=rf"sets.train.{key}: .*at most (\d+) words") as refusal:
        check_up_to(40)
    fits = int(re.search(r"at most (\d+) words", str(refusal.value))[1])
    check_up_to(fits)
    with pytest.raises(InputError, match="over the limit"):
        check_up_to(fits + 2)


def test_one_value_and_a_list_of_one_are_the_same(load):
    single = r"""
    atoms: S
    switches: {order: ''}
    languages: 1
    classes:
      A: {words: a, category: S}
      B: {words: b, category: S/S, flipped_by: order, swapped_by: order}
    rules: {coordination: {conjunction: S}}
    variables: {K: A}
    sets:
      one: {sentences: 1, mix: {lengths: 3, join: A, parts: 1}}
      two: {sentences: 1, lengths: 3, expand: A, templates: $K B}
    pairs: {p: {items: 1, from: one, exchange: [A, B]}}
    """
    keys = "atoms|languages|words|flipped_by|swapped_by|conjunction|K|join|expand|from"
    listed = re.sub(rf"\b({keys}): (\w+)", r"\1: [\2]", single)
    assert listed.count("[") == 12
    assert load(single).spec == load(listed).spec


def test_words_are_the_same_in_either_unicode_form(load):
    composed, decomposed = "mang\u00e9", "mange\u0301"
    grammar = load(TEXT.replace("null", decomposed))
    verb = grammar.classes["V"][0]
    assert composed in grammar.vocabulary
    assert grammar.language("0").accepts([composed, verb]) and grammar.language("0").accepts(
        [decomposed, verb]
    )
