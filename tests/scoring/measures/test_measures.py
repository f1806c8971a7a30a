import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter

from rearing.corpus.tokenizer import train_bpe, whole_words
from rearing.errors import InputError
from rearing.inputs.keyed import keyed_settings
from rearing.inputs.references import Scope
from rearing.scoring.items.suite import read_suite, write_suite
from rearing.scoring.measures import MeasureInFile
from rearing.scoring.scorers.contract import Model

ITEMS = "item,prefix,good,bad,kind\n1,the cat,runs far,run far,x\n2,a dog,sits,sit,y\n3,,go on,on go,y\n"
measure_of = TypeAdapter(MeasureInFile).validate_python


@pytest.fixture
def checked(tmp_path):
    (tmp_path / "items.csv").write_text(ITEMS)
    (tmp_path / "more.csv").write_text("kind,weight\nx,1\ny,2\n")
    (tmp_path / "text.txt").write_text("the cat runs far\n\na dog sits\n")

    def check(**written):
        measure, scope = measure_of(written), Scope(None, tmp_path)
        return measure, measure.check(scope), scope

    return check


def uniform(max_length=None):
    def logprobs(sequences):
        assert max_length is None or max(map(len, sequences)) <= max_length + 1
        return [np.full(len(sequence) - 1, -2.0) for sequence in sequences]

    return Model(train_bpe(["the cat runs far", "a dog sits"] * 2, 300, False), logprobs, (0,), 0, max_length)


@pytest.mark.parametrize(
    "written",
    [
        {"items": "items.csv", "join": {"m": {"table": "more.csv", "on": "kind"}}, "groups": "weight"},
        {"perplexity": "text.txt"},
    ],
)
def test_a_worker_reads_what_the_plan_checked_and_no_path_is_in_the_key(checked, tmp_path, written):
    measure, suite, scope = checked(**written)
    again = measure_of(measure.model_dump(mode="json"))
    assert again == measure
    write_suite(tmp_path / "stored", again.read(scope.resolved()))
    pd.testing.assert_frame_equal(read_suite(tmp_path / "stored").items, suite.items)
    assert not any(ending in str(keyed_settings(measure)) for ending in (".csv", ".txt"))


def test_groups_change_the_facts_and_nothing_that_is_scored(checked):
    plain, suite, _ = checked(items="items.csv")
    grouped, _, _ = checked(items="items.csv", groups="kind")
    assert plain.for_scoring(suite) == grouped.for_scoring(suite)
    facts = grouped.facts("t", suite)["t"]
    assert (facts.items, facts.chance, facts.groups) == (3, 0.5, ("kind",))
    tables = grouped.for_scoring(suite).measure("t", uniform(), suite)
    assert (len(tables["scores"]), list(tables["items"]["test"])) == (6, ["t"] * 3)


def test_a_perplexity_set_scores_each_line_with_its_end_in_any_window(checked):
    measure, suite, _ = checked(perplexity="text.txt")
    for window in (None, 2):
        losses = measure.measure("p", uniform(window), suite)["losses"]
        assert losses.to_numpy().tolist() == [["p", "1", 5, 10.0, 17], ["p", "2", 4, 8.0, 11]]
    assert measure.facts("p", suite) == {}
    with pytest.raises(InputError, match="line 2 has the word 'a'"):
        measure.check_scorable(suite, whole_words(["the", "cat", "runs", "far"]), {})


def test_what_gives_an_item_away(checked):
    lines = ["So the cat runs far!", "he sits", "a dog sits"]

    def found(**written):
        measure, suite, _ = checked(**written)
        return [(item, line) for item, _, line in measure.found_in(suite, iter(lines))]

    assert found(items="items.csv") == [("1", 0), ("2", 2)]
    assert found(items="items.csv", search="phrase") == [("1", 0), ("2", 1), ("2", 2)]
    assert found(items="items.csv", search="none") == []
    assert found(perplexity="text.txt") == [("2", 2)]


def test_a_prefix_is_kept_only_if_every_wording_keeps_it(checked):
    measure, suite, _ = checked(items="items.csv")

    def unchanged(texts, leaders):
        return texts

    def capitals(texts, leaders):
        return [None if text == "on go" else text.upper() for text in texts]

    def cats_backwards(texts, leaders):
        return [" ".join(text.split()[::-1]) if "cat" in text else text for text in texts]

    (same,), dropped = measure.reword(suite, [unchanged])
    pd.testing.assert_frame_equal(same.items, suite.items)
    suites, dropped = measure.reword(suite, [unchanged, capitals, cats_backwards])
    assert (dropped, list(suites[0].stimuli["item"])) == (["3"], ["1", "2"])
    assert [one.items[one.items["good"]][["prefix", "target"]].to_numpy().tolist() for one in suites] == [
        [["", "the cat runs far"], ["a dog", "sits"]],
        [["", "THE CAT RUNS FAR"], ["A DOG", "SITS"]],
        [["", "far runs cat the"], ["a dog", "sits"]],
    ]


def test_naming_a_measure_needs_no_torch():
    code = "import sys, rearing.scoring.measures; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
