"""The sampler and the floor, against NLTK and against listing every tree."""

from collections import Counter, defaultdict
from math import exp, log
from random import Random

import nltk
import numpy as np
import pytest
from nltk.parse.generate import generate
from scipy.stats import chisquare

from rearing.languages.drawn import Sentences
from rearing.languages.weighted.grammar import Recipe
from rearing.languages.weighted.language import Language
from rearing.languages.weighted.reading.files import read_file
from rearing.languages.weighted.reading.load import make_grammar
from rearing.languages.weighted.sampling.sampler import Sampler

ATTACHMENT = """\
S -> NP VP [1.0]
VP -> V NP [0.5] | VP PP [0.2] | V [0.2] | V 'that' S [0.1]
NP -> NP PP [0.15] | N [0.75] | NP 'and' NP [0.1]
PP -> 'with' NP [1.0]
N -> 'cats' [0.7] | 'fish' [0.3]
V -> 'see' [0.6] | 'fish' [0.4]
"""
PINNED = ["cats fish that cats fish", "fish see cats", "cats see fish"]


def as_yaml(rules, rest):
    return "rules:\n" + "".join(f"  - {line}\n" for line in rules.splitlines()) + rest


def nltk_trees(rules, line):
    return list(nltk.InsideChartParser(nltk.PCFG.fromstring(rules)).parse(line.split()))


def assert_drawn_as(lines, chances):
    """A chi-squared test, in which the rare sentences are one cell."""
    counts, common = Counter(lines), [line for line in chances if chances[line] * len(lines) >= 5]
    assert set(counts) <= set(chances) and len(common) > 3
    observed, expected = [counts[line] for line in common], [chances[line] * len(lines) for line in common]
    if len(common) < len(chances):
        observed, expected = [*observed, len(lines) - sum(observed)], [*expected, len(lines) - sum(expected)]
    assert chisquare(observed, expected).pvalue > 0.001


def every_tree(grammar, symbol, length):
    """(chance, tree) for each tree of so many words, where no rule is empty and none leads back to itself."""
    if isinstance(symbol, str):
        return [(1.0, symbol)] if length == 1 else []

    def rows(parts, length):
        if not parts:
            return [] if length else [(1.0, [])]
        return [
            (first * others, [tree, *trees])
            for size in (range(1, length - len(parts) + 2) if parts[1:] else [length])
            for first, tree in every_tree(grammar, parts[0], size)
            for others, trees in rows(parts[1:], length - size)
        ]

    return [
        (rule.prob() * chance, nltk.Tree(str(symbol), children))
        for rule in grammar.productions(symbol)
        for chance, children in rows(rule.rhs(), length)
    ]


def listed_chances(lengths, takes=lambda tree: True):
    grammar, chances = nltk.PCFG.fromstring(ATTACHMENT), defaultdict(float)
    for length in lengths:
        for chance, tree in every_tree(grammar, grammar.start(), length):
            if takes(tree):
                chances[" ".join(tree.leaves())] += chance
    total = sum(chances.values())
    return {line: chance / total for line, chance in chances.items()}


def below(tree, label):
    return [one for one in tree.subtrees() if one is not tree and one.label() == label]


def test_a_sentence_has_the_probability_of_all_its_trees_in_nltk(sampler):
    made = sampler(ATTACHMENT, sentences={"train": 0, "validation": 0, "test": 60})
    drawn, ambiguous = made.sample(0).sets["test"], 0
    whole = log(made.language.chance(Recipe(())))
    for line, logprob in zip(drawn.lines(made.vocabulary), drawn.logprob, strict=True):
        if len(line.split()) <= 9:
            trees = nltk_trees(ATTACHMENT, line)
            ambiguous += len(trees) > 1
            assert logprob + whole == pytest.approx(log(sum(tree.prob() for tree in trees)), abs=1e-10)
    assert ambiguous > 5 and drawn.exact
    assert drawn.floor == pytest.approx(exp(-drawn.logprob.sum() / (len(drawn.words) + 60)))


def test_the_sentences_are_those_that_nltk_generates_and_as_frequent(sampler):
    rules = "S -> A B [0.7] | B 'x' A [0.3]\nA -> 'a' [0.2] | 'a' 'b' [0.8]\nB -> 'b' 'c' [0.4] | 'c' [0.6]"
    lines = {" ".join(words) for words in generate(nltk.PCFG.fromstring(rules))}
    chances = {line: sum(tree.prob() for tree in nltk_trees(rules, line)) for line in lines}
    made = sampler(rules)
    assert_drawn_as(list(made.sample(0).sets["train"].lines(made.vocabulary)), chances)


@pytest.mark.parametrize(
    ("recipe", "takes"),
    [
        ("", lambda tree: True),
        ("withhold: PP", lambda tree: not below(tree, "PP")),
        ("require: VP -> VP PP", lambda tree: any(one[0].label() == "VP" for one in below(tree, "VP"))),
        ("withhold: / S / NP // PP", lambda tree: not below(tree[0], "PP")),
        (
            "require: S / NP / N -> fish",
            lambda t: any(s[0].leaves() == ["fish"] for s in t.subtrees(is_clause)),
        ),
        (
            "require: [PP, V* -> 'see'], withhold: PP // NP // NP",
            lambda tree: (
                below(tree, "PP")
                and "see" in tree.leaves()
                and not any(below(one[1], "NP") for one in below(tree, "PP"))
            ),
        ),
    ],
)
def test_a_cap_and_structures_leave_the_sampler_and_the_floor_exact(sampler, recipe, takes):
    sets = f"sets:\n  test: {{sentences: 4000, lengths: 3-6, {recipe}}}"
    made = sampler(as_yaml(ATTACHMENT, sets), sentences={"train": 0, "validation": 0})
    drawn, chances = made.sample(1).sets["test"], listed_chances(range(3, 7), takes)
    lines = list(drawn.lines(made.vocabulary))
    assert np.exp(drawn.logprob) == pytest.approx([chances[line] for line in lines], rel=1e-9)
    assert_drawn_as(lines, chances)


def is_clause(tree):
    return tree.label() == "S"


def test_a_mixed_set_has_the_probabilities_of_the_mixture(sampler):
    mix = "[{lengths: 2-4, share: 3}, {lengths: 4-5, require: PP}]"
    made = sampler(as_yaml(ATTACHMENT, f"sets:\n  test: {{sentences: 4000, mix: {mix}}}"))
    first, second = listed_chances([2, 3, 4]), listed_chances([4, 5], lambda tree: below(tree, "PP"))
    chances = {line: 0.75 * first.get(line, 0) + 0.25 * second.get(line, 0) for line in first | second}
    drawn = made.sample(0).sets["test"]
    lines = list(drawn.lines(made.vocabulary))
    assert np.exp(drawn.logprob) == pytest.approx([chances[line] for line in lines], rel=1e-9)
    assert_drawn_as(lines[:2000], chances)


def test_empty_rules_and_circles_of_single_symbols_are_summed(sampler):
    # T ends in x with chance 0.5 / (1 - 0.25), and A gives n a's with chance 0.6 * 0.4 ** n.
    rules = "S -> A T A [1]\nA -> 'a' A [0.4] | [0.6]\nT -> U [0.5] | 'x' [0.5]\nU -> T [0.5] | 'y' [0.5]"
    made = sampler(rules, lengths=(1, 4), sentences={"test": 4000})
    chances = {}
    for before, after in np.ndindex(4, 4):
        for word, chance in (("x", 2 / 3), ("y", 1 / 3)) if before + after < 4 else ():
            chances[" ".join("a" * before + word + "a" * after)] = chance * 0.36 * 0.4 ** (before + after)
    assert exp(made.language.logprob(["a", "y"])) == pytest.approx(chances["a y"])
    chances = {line: chance / sum(chances.values()) for line, chance in chances.items()}
    drawn = made.sample(0).sets["test"]
    lines = list(drawn.lines(made.vocabulary))
    assert np.exp(drawn.logprob) == pytest.approx([chances[line] for line in lines])
    assert_drawn_as(lines, chances)


@pytest.mark.parametrize("seed", range(6))
def test_under_random_rules_the_strings_of_a_length_add_up_to_its_chance(sampler, seed):
    random, parts = Random(seed), ["S", "A", "B", "'a'", "'b'"]
    rules = ""
    for left in "SAB":
        rights = [" ".join(random.choices(parts, k=size)) for size in (0, 1, 2, 3)]
        rules += f"{left} -> 'a' [2] | 'b' [1] | {' [0.5] | '.join(rights)} [0.5]\n"
    language = sampler(rules).language
    for length in (1, 2, 3):
        logprobs = language.logprobs(Sentences.of(list(np.ndindex(*[2] * length))))
        assert np.exp(logprobs).sum() == pytest.approx(language.chance(Recipe((), (length, length))))


def test_the_longest_sentence_does_not_underflow(sampler):
    words = " | ".join(f"'w{number}'" for number in range(100))
    language = sampler(f"S -> W S | W\nW -> {words}").language
    assert language.logprob(["w7"] * 500) == pytest.approx(500 * log(0.005))


def test_the_trees_that_parse_shows_are_nltks_likeliest(sampler):
    line = "cats see fish with cats with fish"
    theirs = nltk_trees(ATTACHMENT, line)
    text = sampler(ATTACHMENT).explain(line.split(), 10)
    ours = [nltk.Tree.fromstring(row) for row in text.splitlines() if row.startswith("(")]
    by_tree = {str(nltk.Tree.convert(tree)): tree.prob() for tree in theirs}
    assert f"with {len(theirs)} parses" in text and len(theirs) == 5
    assert [by_tree[str(tree)] for tree in ours] == pytest.approx(sorted(by_tree.values(), reverse=True))
    assert "more than 2 parses" in sampler(ATTACHMENT).explain(line.split(), 2)


def test_a_seed_always_gives_the_same_sentences_and_a_smaller_set_is_the_start_of_a_larger(sampler):
    few, many = (sampler(ATTACHMENT, sentences={"train": size}) for size in (3, 25_000))
    first, larger = few.sample(0).sets, many.sample(0).sets
    assert list(first["train"].lines(few.vocabulary)) == list(larger["train"].lines(few.vocabulary))[:3]
    assert list(first["train"].lines(few.vocabulary)) == PINNED
    assert np.array_equal(first["test"].words, larger["test"].words)
    assert not np.array_equal(first["test"].lengths, few.sample(1).sets["test"].lengths)


def test_the_published_grammar_has_one_floor_in_all_64_orders_wherever_a_parse_is_unique(shared_data):
    written = read_file(shared_data / "pcfg" / "base-grammar.gr")
    grammar = make_grammar(written, sentences={"train": 0, "validation": 0, "test": 80}, lengths=(1, 30))
    assert len(grammar.codes) == 64 and not grammar.notes
    texts, logprobs, unique = set(), [], []
    for code in grammar.codes:
        language = Language(grammar, code)
        trees = language.draw(grammar.sets["test"][0], np.random.default_rng(0), 80)
        lines = list(trees.sentences.lines(list(grammar.classes)))
        if not texts:
            bags = [sorted(line.split()) for line in lines]
        assert [sorted(line.split()) for line in lines] == bags
        texts.add(tuple(lines))
        logprobs.append(language.logprobs(trees.sentences))
        assert (logprobs[-1] > trees.logprobs - 1e-9).all()
        if code in ("000000", "011101"):  # The search for trees is a second opinion on which are unique.
            for line, gain in list(zip(lines, logprobs[-1] - trees.logprobs, strict=True))[:15]:
                assert ("with 1 parse" in Sampler(language).explain(line.split(), 1)) == (gain < 1e-9)
        unique.append(logprobs[-1] - trees.logprobs < 1e-9)
    everywhere, spread = np.all(unique, axis=0), np.ptp(logprobs, axis=0)
    assert len(texts) == 64 and everywhere.sum() > 20
    assert spread[everywhere].max() < 1e-9 < spread[~everywhere].max()


def test_the_published_grammars_sentences_have_their_expected_length(shared_data):
    grammar = make_grammar(read_file(shared_data / "pcfg" / "base-grammar.gr"))
    language = Language(grammar, "000000")
    numbers = {left: number for number, left in enumerate({rule.left for rule in language.rules})}
    children, words = np.zeros((len(numbers), len(numbers))), np.zeros(len(numbers))
    for rule in language.rules:
        words[numbers[rule.left]] += rule.weight * (len(rule.right) - len(rule.symbols))
        for symbol in rule.symbols:
            children[numbers[rule.left], numbers[symbol]] += rule.weight
    expected = np.linalg.solve(np.eye(len(numbers)) - children, words)[numbers["ROOT"]]
    lengths = Sampler(language).sample(0).sets["train"].lengths
    assert len(lengths) == 10_000 and expected == pytest.approx(10.767, abs=0.001)
    assert abs(lengths.mean() - expected) < 3 * lengths.std() / 100
