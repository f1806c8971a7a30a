import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rearing.corpus.choosing.matching import common_size, rows_of_size


@given(st.integers(0, 1000), st.integers(0, 8))
def test_corpora_that_differ_by_a_few_tokens_can_be_cut_to_one_size(seed, more):
    smaller = np.random.default_rng(seed).integers(5, 40, 300)
    larger = smaller + np.where(np.arange(300) == 7, more, 0)
    size = common_size([smaller, larger])
    assert smaller.sum() - size == (0 if more == 0 or more in larger else 5)
    for lengths in (smaller, larger):
        assert lengths[rows_of_size(np.arange(300), lengths, 300, size, seed)].sum() == size
