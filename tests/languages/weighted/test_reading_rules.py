import re

import nltk
import pytest

from rearing.errors import InputError
from rearing.languages.weighted.reading.files import is_weighted
from rearing.languages.weighted.rules import Word

COLUMNS = "1\tROOT\tS\n2\tS\tN V\t1\n3\tN\tcats\n1\tN\tcafé\n1\tV\tsleep\n"
YAML = "rules:\n  - S -> N V | N V N\n  - N -> 'cats' | 'dogs' | N 'and' N\n  - V -> 'see'\n"


def stated(language):
    return {(rule.left, rule.right, rule.reversed_by): pytest.approx(rule.weight) for rule in language.rules}


@pytest.mark.parametrize(
    "text",
    [
        COLUMNS.replace("\n", "\r\n"),
        COLUMNS.replace("\n", "\r"),
        "\ufeff# A comment.\n\n" + COLUMNS.replace("cats", "cats  # 2 more").replace("\n", "\t\t\n \n"),
        COLUMNS.replace("é", "e\u0301").rstrip(),
        COLUMNS.replace("\t", "   ").replace("V   1", "V\t1"),
        COLUMNS.replace("3\tN\tcats", "1.5\tN\tcats\n15e-1\tN\tcats"),
    ],
)
def test_a_gr_file_is_read_alike_however_it_was_saved(sampler, text):
    assert stated(sampler(text).language) == stated(sampler(COLUMNS).language)
    assert stated(sampler(text).language)["N", (Word("cats"),), frozenset()] == 0.75


def test_nltks_text_is_read_as_nltk_reads_it(sampler):
    text = """# A comment.
    %start S
    NP -> 'a' N [.6] | "o'clock" [0.3] \\
       | NP/X '#' [0.1]
    S -> NP VP-fin [1.0]
    NP/X -> [1.0]
    N -> '|' [1.0]
    VP-fin -> '->' [1.0]
    """
    theirs, ours = nltk.PCFG.fromstring(text), sampler(text).language
    expected = {}
    for rule in theirs.productions():
        right = tuple(Word(part) if isinstance(part, str) else str(part) for part in rule.rhs())
        expected[str(rule.lhs()), right, frozenset()] = rule.prob()
    assert stated(ours) == expected and ours.grammar.start == "S"
    assert [rule.weight for rule in sampler("S -> 'a' | 'b'\n | 'c' | 'd'").language.rules] == [0.25] * 4


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (COLUMNS + "V\twalk\n", 6, "has no weight"),
        ("ROOT\tS\n1\tS\ta\n", 1, "has no weight"),
        (COLUMNS + "-1\tV\twalk\n", 6, "is negative"),
        (COLUMNS + "0,5\tV\twalk\n", 6, "decimals with a point"),
        (COLUMNS + "nan\tV\twalk\n", 6, "has no weight"),
        (COLUMNS + "#DIV/0!\tV\twalk\n", 6, "a spreadsheet's error, #DIV/0!"),
        (COLUMNS + "1e999\tV\twalk\n", 6, "is not between"),
        (COLUMNS + "1\tV\n", 6, "no right side"),
        (COLUMNS + "1\tV\tV\tN\n", 6, "the fourth column is 'N'"),
        (COLUMNS + "1 V -> N\n", 6, "no arrow"),
        (COLUMNS.replace("\t", " "), 2, "not clear what the number 1 is"),
        (COLUMNS + "1 S very N 1\n", 6, "not clear what the number 1 is"),
        (COLUMNS.replace("\t", ";"), 1, "with tabs between"),
        (COLUMNS.replace("V\t1", "V\t2"), 2, "switch 1 reverses nothing"),
        (COLUMNS.replace("ROOT", "TOP"), 1, "'ROOT', which has no rule"),
        (COLUMNS + "1\tV\tX\n1\tX\tX a\n", 7, "'X' derives nothing"),
        (COLUMNS.replace("1\tV", "0\tV"), 5, "'V' derives nothing"),
        (COLUMNS + "4\tN\tN N\n", 6, "need not end.* 1 more"),
        (COLUMNS + "9\tV\tV ROOT\n", 6, "need not end"),
        ("S -> A [1]\nA -> 'a' [0.5] | 'b'", 2, "has no weight"),
        ("S -> A [1]\nA -> 'a' [-0.5]", 2, "is negative"),
        ("S -> A\nA -> cats", 2, "'cats' derives nothing.*quotes"),
        ("S -> A\nA -> ‘cats’", 2, "curly"),
        ("S -> A\nA -> 'big cats'", 2, "not one word"),
        ("S -> A\nA -> 'cats", 2, "Close the quote"),
        ("S -> 'a' [0.5] 'b' [0.5]", 1, r"Is a \| missing"),
        ("S -> A\nA 'cats'", 2, "does not start with a symbol and an arrow"),
        ("S -> " + "'a' " * 51, 1, "at most 50"),
        (YAML + "  - V -> 'hear' [2]", 4, "has no weight"),
        (YAML + "  - {rule: V -> V V, reversed_by: verb}", 5, "not listed under `switches`"),
        (YAML + "switches: {idle: nothing}", 5, "changes nothing"),
        (YAML + "sets:\n  train:\n    withhold: V", 7, "no sentence without 'V'"),
        (YAML + "sets:\n  train:\n    require: V // N", 7, "no sentence with 'V // N'"),
        (YAML + "sets:\n  train:\n    lengths: 1", 7, "the shortest have 2, 3"),
        (YAML + "sets:\n  train: {lengths: 2-501}", 6, "limit of 500"),
        (YAML + "sets:\n  train: {require: S/N}", 6, "a space on each side"),
        (YAML + "sets:\n  train: {require: S N}", 6, "neither a symbol nor a rule"),
        (YAML + "sets:\n  train: {require: S -> V N}", 6, "there is no rule"),
        (YAML + "sets:\n  train: {require: / N}", 6, "starts at 'S'"),
        (YAML + "sets:\n  train: {transform: ask}", 6, "not listed under `transformations`"),
        (YAML + "transformations:\n  see: {}", 6, "is a word of the rules"),
        (YAML + "pairs:\n  p: {replace: {N: S}}", 6, "no rule that gives one word"),
        (YAML + "pairs:\n  p: {items: 3}", 6, "give one of"),
        ("rules_file: rules", 1, "neither a .gr file"),
        ("rules_file: data:no-such/x.gr", 1, "rearing data get no-such"),
        ("rules: |\n  S -> 'a'", 1, "each after a dash"),
    ],
)
def test_bad_input_is_refused_with_its_line(sampler, text, line, message):
    with pytest.raises(InputError) as refusal:
        sampler(text)
    assert re.search(f"rules, line {line}: .*{message}", str(refusal.value)), refusal.value


def test_a_switch_that_takes_a_symbols_last_rule_is_refused_in_that_language(sampler):
    text = "switches: {bare: no verbs}\n" + YAML.replace(
        "- V -> 'see'", "- {rule: V -> 'see', dropped_by: bare}"
    )
    assert sampler(text, "0").accepts(["cats", "see"])
    with pytest.raises(InputError, match="line 3: 'V' derives nothing in language 1"):
        sampler(text, "1")


def test_what_is_not_used_or_may_be_misspelt_is_named(load, sampler):
    notes = load(COLUMNS + "0\tV\twalk\n1\tAdj\tbig\n1\tS\tN Vt N\n").notes
    assert [
        re.search(r"line (\d).*(weight 0|leads to it|so it is a word)", note).groups() for note in notes
    ] == [
        ("6", "weight 0"),
        ("7", "leads to it"),
        ("8", "so it is a word"),
    ]
    assert not load(COLUMNS + "1\tN\tMary\n").notes
    assert "25.0% of the rules' sentences" in sampler("S -> 'a' [3] | [1]").check()[0]


def test_fewer_words_leave_the_other_rules_their_probabilities(sampler):
    rules = stated(sampler(YAML, words={"N": 1}).language)
    assert rules["N", (Word("cats"),), frozenset()] == 2 / 3 and len(rules) == 5


def test_a_categorial_grammar_is_not_taken_for_weighted_rules(tmp_path):
    (tmp_path / "g.gr").write_text(
        "description: a -> b\natoms: [S]\nclasses:\n\tA: {words: 1, category: S}\n"
    )
    assert not is_weighted(tmp_path / "g.gr")
