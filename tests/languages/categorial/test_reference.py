"""The presets against check data that was computed independently."""

import csv
from collections import defaultdict
from math import exp, log, prod

import pytest

from rearing.inputs.presets import locate
from rearing.languages.categorial.frequencies import frequencies
from rearing.languages.categorial.load import load_grammar, recipes_of
from rearing.languages.categorial.sampling.recipes import source
from rearing.languages.categorial.sampling.reorder import listed_templates


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


def distribution(language, name):
    ((place, recipe),) = recipes_of(language.grammar.spec, name).items()
    return source(language, recipe, place).probabilities


def expected_floor(language, name):
    sizes = [len(words) for words in language.grammar.classes.values()]
    chances = distribution(language, name)
    entropy = sum(p * log(prod(sizes[i] for i in template) / p) for template, p in chances.items())
    return exp(entropy / sum(p * (len(template) + 1) for template, p in chances.items()))


def test_counts_and_floors_of_all_languages(cross_serial, shared_data):
    expected = rows(shared_data / "languages" / "counts.csv")
    assert [row["language"] for row in expected] == cross_serial.codes
    for row in expected:
        language = cross_serial.language(row["language"])
        for length in range(10, 2, -1):
            assert len(language.templates(length)) == int(row[f"length_{length}"])
        for name in ("short", "medium"):
            assert f"{expected_floor(language, name):.3f}" == row[f"floor_{name}"]


@pytest.mark.parametrize("code", ["00000", "01001", "10110"])
def test_floors_of_the_targeted_sets(cross_serial, code):
    language = cross_serial.language(code)
    floors = [round(expected_floor(language, name), 3) for name in ("rel", "conj1", "conj2", "nested")]
    assert floors == [27.458, 25.342, 21.629, 25.342]


def test_template_lists(cross_serial, shared_data):
    expected = defaultdict(set)
    for row in rows(shared_data / "languages" / "templates.tsv"):
        expected[row["language"], row["set"]].add(row["template"])
    assert len(expected) == 21
    for (code, name), templates in expected.items():
        language = cross_serial.language(code)
        plain = ("pairs", "crossing-plain")
        found = listed_templates(language, plain) if name == "plain" else distribution(language, name)
        assert {cross_serial.show(template) for template in found} == templates


def test_judgements(cross_serial, shared_data):
    languages = {code: cross_serial.language(code) for code in cross_serial.codes}
    for row in rows(shared_data / "languages" / "judgements.tsv"):
        accepted = languages[row["language"]].accepts(row["template"].split(), classes=True)
        assert accepted == (row["grammatical"] == "yes"), row


@pytest.mark.parametrize("count", ["spread", "complete"])
def test_wals_counts(cross_serial, shared_data, count):
    table = shared_data / "wals" / "wals_word_order.csv"
    expected = {
        r["language"]: float(r[f"{count}_count"]) for r in rows(table.with_name("expected_counts.csv"))
    }
    assert frequencies(cross_serial, table, count) == expected == frequencies(cross_serial, count=count)
    six = load_grammar(locate("grammar", "six-orders"))
    assert frequencies(six, table, count) == frequencies(six, count=count)
