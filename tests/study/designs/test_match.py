"""The four ways to make conditions equal."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rearing.corpus.choosing.matching import rows_of_size
from rearing.errors import InputError

EDITED = {
    "original": "[]",
    "no-big": "[{remove: 'mine.py:big'}]",
    "no-owls": "[{rewrite: 'mine.py:no_owls'}]",
    "more": "[{inject: new.txt, times: 7}]",
}
TWO = {"talk": "{text: talk.txt}", "books": "{text: books.txt}"}


@pytest.fixture(autouse=True)
def new_lines(project):
    Path("new.txt").write_text("a wug saw two wugs\n")


def test_downsampling_cuts_all_to_the_smallest_with_no_copies(run, stored):
    tables = run("text: books.txt, match: downsample", conditions=EDITED)
    accounts = tables["accounting"].set_index("condition")
    whole = Counter(stored("original")[0] + list(tables["changes"].query("condition == 'original'")["text"]))
    assert accounts["tokens_final"].nunique() == 1 and not accounts["tokens_copied"].any()
    assert (accounts["tokens_cut"] > 0).to_dict() == {
        "original": True,
        "no-big": True,
        "no-owls": False,
        "more": True,
    }
    lines = {name: Counter(stored(name)[0]) for name in EDITED}
    assert lines["more"].pop("a wug saw two wugs") == 7
    assert all(own <= whole for own in lines.values())
    # The cut is blind to the constructions, and the samples nest, but for the lines that close the count.
    with_big = sum(count for line, count in lines["original"].items() if "big" in line)
    assert with_big / lines["original"].total() == pytest.approx(0.25, abs=0.04)
    assert (lines["more"] - lines["original"]).total() <= 2
    assert (lines["original"] - lines["no-big"]).total() <= with_big + 2


@given(st.lists(st.integers(1, 9), min_size=60, max_size=200), st.integers(0, 5), st.data())
def test_a_sample_has_exactly_its_size_or_is_refused(lengths, seed, data):
    lengths, origins = np.array(lengths), np.arange(len(lengths))
    size = data.draw(st.integers(1, int(lengths.sum())))
    try:
        rows = rows_of_size(origins, lengths, len(lengths), size, seed)
    except InputError:
        assert size < 30 or (lengths == 1).sum() < 9 or size > lengths.sum() - 30
    else:
        assert lengths[rows].sum() == size and list(rows) == sorted(set(rows))


def test_sentences_keeps_the_same_utterances_in_all(run, stored):
    conditions = {
        "original": "[]",
        "no-owls": EDITED["no-owls"],
        "shouted": "[{rewrite: 'mine.py:shout_dogs'}]",
    }
    tables = run(
        "text: books.txt, match: sentences", conditions=conditions, start_with="[{inject: new.txt, times: 3}]"
    )
    lines = stored("original")[0]
    assert stored("no-owls")[0] == lines == [line.lower() for line in stored("shouted")[0]]
    assert lines.count("a wug saw two wugs") == 3 and not any("owl" in line for line in lines)
    assert tables["accounting"]["tokens_final"].nunique() == 2


def test_none_leaves_each_as_its_edits_made_it(run, stored):
    run("text: books.txt, match: none", conditions=EDITED)
    lines = stored("original")[0]
    assert stored("no-big")[0] == [line for line in lines if "big" not in line]
    assert [line for line in stored("more")[0] if "wug" not in line] == lines


def test_refill_fills_a_smaller_source_with_its_own_neutral_lines(run, stored, caplog):
    tables = run("", conditions=TWO, constructions="['mine.py:big']")
    accounts = tables["accounting"].set_index("condition")
    assert list(accounts["tokens_final"]) == [accounts["tokens_original"]["books"]] * 2
    copied = tables["changes"].query("action == 'copied'")
    assert set(copied["condition"]) == {"talk"} and not copied["text"].str.contains("big|lady").any()
    assert "`match: downsample`" in caplog.text


def test_downsampling_matches_sources(run):
    accounts = run("match: downsample", conditions=TWO)["accounting"].set_index("condition")
    assert list(accounts["tokens_final"]) == [accounts["tokens_original"]["talk"]] * 2


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        (TWO, "line 1: corpus.match: 'talk' and 'books' have different sources.*`match: downsample`"),
        ({"a": "[]", "b": EDITED["more"]}, "line 6: conditions.b: .*cannot gain some.*`start_with`"),
    ],
)
def test_a_match_that_cannot_be_met_is_refused_by_plan(plan, conditions, message):
    with pytest.raises(InputError, match=message):
        plan("text: talk.txt, match: sentences", conditions=conditions)


def test_a_removal_that_all_would_share_is_pointed_out(plan):
    planned = plan("text: talk.txt, match: sentences", conditions={"a": "[]", "b": EDITED["no-big"]})
    assert any("makes no difference" in warning for warning in planned.warnings)
