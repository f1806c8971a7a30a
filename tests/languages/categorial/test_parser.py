from itertools import product
from random import Random

import pytest
from nltk.ccg import api, chart, lexicon

from rearing.errors import InputError
from rearing.inputs.presets import locate
from rearing.languages.categorial.chart import Item
from rearing.languages.categorial.drawing import explain
from rearing.languages.categorial.load import load_grammar

FREE = "{composition: {harmonic: 2, crossed: 2}, permutation: free, coordination: {conjunction: C}}"
RESTRICTED = "{composition: {harmonic: 1}, extraction: {of: A, from: S}, coordination: {conjunction: C}}"
BOTH_HAVE = "{composition: {harmonic: 1, crossed: 1}}"


def strings(language, length):
    return map(bytes, product(range(len(language.lexicon)), repeat=length))


def derivations(language, sentence):
    words = sentence.split()
    filled = language.parse(words)
    return [d for c in filled.categories(0, len(words)) for d in filled.derivations(Item(0, len(words), c))]


def steps(derivation):
    own = [f"{derivation.rule} {derivation.item.category}"] if derivation.parts else []
    return [step for part in derivation.parts for step in steps(part)] + own


@pytest.mark.parametrize(
    "sentence, expected",
    [
        ("Bart met Lisa", [r"> S\NP", "< S"]),
        ("the_children in the_park played", [r"> NP\NP", r"<B S\NP", "< S"]),
        ("Bart and Lisa watched television", ["<Φ> NP", r"> S\NP", "< S"]),
        ("Bart whom Lisa met", [r"<P> (S/NP)\NP", "< S/NP", r"> NP\NP", "< NP"]),
    ],
)
def test_the_papers_worked_derivations(english, sentence, expected):
    assert expected in [steps(derivation) for derivation in derivations(english, sentence)]


def test_drawing(english):
    assert explain(english, ["Bart", "whom", "Lisa", "met", "played"]).splitlines() == [
        r"Bart       whom       Lisa     met     played",
        r" NP   (NP\NP)/(S/NP)   NP   (S\NP)/NP   S\NP",
        r"                            ------<P>",
        r"                            (S/NP)\NP",
        r"                      --------------<",
        r"                           S/NP",
        r"      ------------------------------>",
        r"                   NP\NP",
        r"------------------------------------<",
        r"                 NP",
        r"--------------------------------------------<",
        r"                      S",
    ]


def test_a_non_sentence_shows_its_largest_pieces(english):
    assert "2 largest pieces: NP, NP." in explain(english, ["old", "Bart", "Lisa", "and", "Kim"])


def test_an_unknown_word_is_named(english):
    with pytest.raises(InputError, match="'Lea' is not in the lexicon"):
        english.accepts(["Kim", "met", "Lea"])


def test_derivations_explode_but_the_chart_does_not(english):
    assert [len(derivations(english, "old " * n + "Kim")) for n in range(5)] == [1, 1, 2, 5, 14]
    long = ["old"] * 62 + ["Kim", "played"]
    assert max(len(cell) for column in english.parse(long).cells for cell in column.values()) == 1
    assert explain(english, long).endswith(" S")


@pytest.mark.parametrize(
    "left, right, rules, result",
    [
        ("A/B", "B/C", "{}", None),
        ("A/B", "B/C", "{harmonic: 1}", "A/C >B"),
        ("A/B", r"B\C", "{harmonic: 2}", None),
        ("A/B", r"B\C", "{crossed: 1}", r"A\C >Bx"),
        ("B/C", r"A\B", "{crossed: 1}", "A/C <Bx"),
        ("A/B", "B/C/S", "{harmonic: 1}", None),
        (r"B\C\S", r"A\B", "{harmonic: 2}", r"(A\C)\S <B2"),
        ("A/xB", r"B\C/xS", "{}", r"(A\C)/xS >B2x"),
        ("A/xB", "B/C/S/S", "{}", None),
        ("A/*B", "B/C", "{harmonic: 2}", None),
        ("A/xB", "B/*C", "{harmonic: 2}", None),
        ("A/B", "B^C", "{}", "A^C >B"),
        ("A/*B", "B^C", "{}", None),
        ("A/xB", "B^C/S", "{}", None),
        ("A^C/B", "B^C", "{}", None),
        ("A^B", "B", "{}", None),
    ],
)
def test_composition_slash_by_slash(load, left, right, rules, result):
    classes = f"{{L: {{words: [l], category: {left}}}, R: {{words: [r], category: {right}}}}}"
    language = load(f"atoms: [A, B, C, S]\nclasses: {classes}\nrules: {{composition: {rules}}}").language("0")
    assert [f"{d.item.category} {d.rule}" for d in derivations(language, "l r")] == [result] * bool(result)


def test_enumeration_and_parser_agree_on_all_short_strings(cross_serial):
    language = cross_serial.language("01001")
    for length in range(1, 5):
        assert language.templates(length) == [t for t in strings(language, length) if language.derives(t)]


def plain_categories(language, template):
    """The rules applied by bare recursion: no chart and no table."""
    rules = language.table.rules
    found = set(language.lexicon[template[0]]) if len(template) == 1 else set()
    for middle in range(1, len(template)):
        parts = plain_categories(language, template[:middle]), plain_categories(language, template[middle:])
        found |= {result for pair in product(*parts) for result, _ in rules.combine(*pair)}
    while new := {rules.permute(category) for category in found} - found - {None}:
        found |= new
    return found


@pytest.mark.parametrize("rules", [FREE, RESTRICTED])
def test_enumeration_and_parser_agree_on_random_grammars(random_grammar, rules):
    random, accepted = Random(1), 0
    for _ in range(10):
        language = random_grammar(random, rules, nested=0.3, marks=("", "", "*", "x"), conjunction=True)
        for length in (5, 3, 4, 2):
            charts = {template: language.chart(template) for template in strings(language, length)}
            found = {template: filled.categories(0, length) for template, filled in charts.items()}
            some = sorted(
                {category for own in found.values() for category in own if category.arity < 3}, key=str
            )
            for category in [language.start, *some[:3]]:
                assert language.phrases.of(category, length) == [t for t in found if category in found[t]]
            accepted += len(language.templates(length))
            for template in random.sample(list(charts), 20):
                assert set(charts[template].cells[-1].get(0, ())) == plain_categories(language, template)
    assert accepted > 100


def nltk_parser(language):
    entries = zip(language.grammar.classes, language.lexicon, strict=True)
    lines = [f"{'w' + 'abcde'[i]} => {c}" for i, (_, categories) in enumerate(entries) for c in categories]
    rules = chart.ApplicationRuleSet + chart.CompositionRuleSet
    parser = chart.CCGChartParser(lexicon.fromstring("\n".join([":- S, A", *lines])), rules)
    return lambda template: any(True for _ in parser.parse(["w" + "abcde"[i] for i in template]))


@pytest.mark.parametrize("nested", [0, 0.4])
def test_verdicts_equal_nltks(random_grammar, monkeypatch, nested):
    if nested:
        # The one difference, shown in the next test. With it mended, nothing else may differ.
        unify = api.Direction.can_unify
        mended = lambda self, other: unify(self, other) if self.dir() == other.dir() else None  # noqa: E731
        monkeypatch.setattr(api.Direction, "can_unify", mended)
    random, verdicts = Random(2), []
    for _ in range(15):
        language = random_grammar(random, BOTH_HAVE, nested)
        nltk_accepts = nltk_parser(language)
        longer = [*language.templates(5)[:10], *(bytes(random.choices(range(4), k=5)) for _ in range(20))]
        for template in [*strings(language, 2), *strings(language, 3), *longer]:
            verdicts.append(language.derives(template))
            assert verdicts[-1] == nltk_accepts(template), (language.lexicon, template)
    assert 50 < sum(verdicts) < len(verdicts) / 2


def test_nltk_ignores_the_direction_of_a_slash_inside_an_argument(english):
    text = "\n".join([":- NP, S", "Bart => NP", r"whom => (NP\NP)/(S/NP)", r"played => S\NP"])
    parser = chart.CCGChartParser(lexicon.fromstring(text), chart.ApplicationRuleSet)
    tree = next(iter(parser.parse(["Bart", "whom", "played"])))
    # By application alone, (NP\NP)/(S/NP) has taken an S\NP.
    assert (tree[1].label()[1], tree[1].leaves()) == (">", ["whom", "played"])
    assert "NP" not in [str(found.item.category) for found in derivations(english, "Bart whom played")]


def test_six_orders():
    grammar = load_grammar(locate("grammar", "six-orders"))
    parts = {"S": "N ga", "O": "N o", "V": "VT"}
    orders = {"000": "SOV", "001": "OSV", "010": "SVO", "100": "OVS", "110": "VOS", "111": "VSO"}
    assert grammar.codes == list(orders)
    for code, order in orders.items():
        clauses = [shown for t in grammar.language(code).templates(5) if "VT" in (shown := grammar.show(t))]
        assert clauses == [" ".join(parts[letter] for letter in order)]
