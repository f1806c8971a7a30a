from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rearing.corpus.choosing.exact_sample import pick_exactly
from rearing.corpus.editing.editor import Editor
from rearing.errors import InputError


@given(st.lists(st.integers(2, 9), min_size=1, max_size=8), st.integers(1, 40), st.integers(0, 99))
def test_picking_succeeds_exactly_when_brute_force_does(lengths, total, seed):
    possible = any(sum(some) == total for size in range(9) for some in combinations(lengths, size))
    chosen = pick_exactly(np.array(lengths), total, np.random.default_rng(seed))
    assert (chosen is not None) == possible
    if possible:
        assert len(set(chosen)) == len(chosen)
        assert np.array(lengths)[chosen].sum() == total


def corpus(seed, size=400, added=5):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(2, 30, size + added)
    neutral = (rng.random(size + added) > 0.2) & (np.arange(size + added) < size)
    return lengths, neutral, size


@given(st.integers(0, 999), st.integers(0, 6))
def test_edits_keep_the_token_count_and_put_back_only_neutral_lines(seed, times):
    lengths, neutral, size = corpus(seed)
    unwanted, added = np.flatnonzero(~neutral[:size])[::2], np.arange(size, size + 5)
    editor = Editor(lengths, neutral, size, seed)
    editor.remove(unwanted, "c")
    editor.inject(added, times, "f")
    editor.refill()
    counts = np.bincount(editor.order, minlength=len(lengths))
    assert lengths[editor.order].sum() == lengths[:size].sum()
    assert not counts[unwanted].any()
    assert (counts[added] == times).all()
    assert (counts[np.flatnonzero(~neutral[:size])[1::2]] == 1).all()
    expected = (np.arange(len(lengths)) < size).astype(int)
    for change in editor.changes:
        np.add.at(expected, change.utterances, 1 if change.action in ("injected", "copied") else -1)
        assert change.action != "displaced" or not counts[change.utterances].any()
    assert counts.tolist() == expected.tolist()


def test_copies_stand_where_the_removed_lines_stood():
    editor = Editor(np.full(10, 3), ~np.isin(np.arange(10), [2, 7]), 10, seed=0)
    editor.remove(np.array([2, 7]), "c")
    editor.refill()
    assert np.flatnonzero(editor.order != np.arange(10)).tolist() == [2, 7]


def test_copies_are_seeded_and_come_from_the_whole_corpus():
    def copies(seed):
        lengths, neutral, size = corpus(0, size=3000)
        editor = Editor(lengths, neutral, size, seed)
        editor.remove(np.flatnonzero(~neutral), "c")
        editor.refill()
        return editor.changes[-1].utterances.tolist()

    assert copies(1) == copies(1) != copies(2)
    assert len(set(copies(1))) == len(copies(1))
    assert np.mean(copies(1)) == pytest.approx(1500, abs=120)


def test_removing_most_of_a_corpus_copies_lines_more_than_once():
    editor = Editor(np.array([3, 4, 50]), np.array([True, True, False]), 3, seed=0)
    editor.remove(np.array([2]), "c")
    editor.refill()
    assert editor.lengths[editor.order].sum() == 57


@pytest.mark.parametrize(("neutral", "message"), [(True, "adds up to the 7 tokens"), (False, "no neutral")])
def test_a_count_that_cannot_be_met_is_refused(neutral, message):
    editor = Editor(np.array([5, 5, 7]), np.array([neutral, neutral, False]), 3, seed=0)
    editor.remove(np.array([2]), "c")
    with pytest.raises(InputError, match=message):
        editor.refill()


def test_injecting_more_than_there_is_room_for_is_refused():
    with pytest.raises(InputError, match="cannot make room for the 50 tokens"):
        Editor(np.array([5, 5, 5]), np.array([True, True, False]), 2, seed=0).inject(np.array([2]), 10, "f")
