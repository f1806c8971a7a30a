import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rearing.files import file_name
from rearing.tokens import Tokens, read_tokens, write_tokens

utterances = st.lists(st.lists(st.integers(1, 9), min_size=1, max_size=6), min_size=1, max_size=12)


@given(utterances, utterances, st.data())
def test_an_edited_view_reads_as_a_plain_copy_would(own, added, data):
    both = own + added
    order = data.draw(st.lists(st.integers(0, len(both) - 1), min_size=1))
    view = Tokens.from_lists(own).edited(Tokens.from_lists(added), np.array(order))
    plain = [token for number in order for token in [*both[number], 0]]
    assert view.at(np.arange(view.size)).tolist() == plain
    assert view.counts(10).tolist() == np.bincount(plain, minlength=10).tolist()


def test_both_ends_are_targets_and_padding_is_not():
    tokens = Tokens.from_lists([[1], [1, 2, 3]])
    inputs, targets = tokens.batch(tokens.starts, tokens.lengths)
    assert inputs.tolist() == [[0, 1, 0, 0], [0, 1, 2, 3]]
    assert targets.tolist() == [[1, 0, -1, -1], [1, 2, 3, 0]]


def test_token_files_are_memory_mapped(tmp_path):
    write_tokens(tmp_path / "t", [Tokens.from_lists([[70_000]]), Tokens.from_lists([[2, 3]])])
    tokens = read_tokens(tmp_path / "t")
    assert isinstance(tokens.stored.base, np.memmap)
    assert (tokens.stored.tolist(), tokens.lengths.tolist()) == ([70_000, 0, 2, 3, 0], [2, 3])


def test_names_become_distinct_harmless_file_names():
    names = ["no-aann", "../x", "..", "a/b", "a_b", "a b", "-rf", "日本語", "x" * 300]
    made = [file_name(name) for name in names]
    assert len(set(made)) == len(names)
    assert (made[0], made[-2]) == ("no-aann", "日本語")
    assert not any("/" in name or "." in name or len(name) > 60 for name in made)
