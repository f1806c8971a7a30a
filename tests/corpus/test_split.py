import pytest

from rearing.corpus.split import read_lines, write_split
from rearing.errors import InputError

LINES = [f"line\u2028number {number}" for number in range(500)]


def split(folder, texts=LINES, validation=None, train_words=None, validation_words=60, seed=0):
    write_split(
        folder, lambda: texts, validation and (lambda: validation), train_words, validation_words, seed
    )
    return [list(read_lines(folder / f"{part}.txt")) for part in ("train", "validation")]


def test_each_line_goes_to_one_part_in_its_order(tmp_path):
    train, validation = split(tmp_path)
    assert len(validation) == 20
    assert train == [line for line in LINES if line not in validation]
    assert split(tmp_path)[1] == validation != split(tmp_path, seed=1)[1]


def test_a_sample_meets_its_budget_and_keeps_the_validation_text(tmp_path):
    train, validation = split(tmp_path, train_words=300)
    assert len(train) == 100
    assert not set(train) & set(validation)
    assert validation == split(tmp_path)[1]


def test_own_validation_text_holds_nothing_out(tmp_path):
    assert split(tmp_path, validation=["a b", "c"]) == [LINES, ["a b", "c"]]


def test_a_small_corpus_keeps_most_of_its_text(tmp_path):
    assert len(split(tmp_path, validation_words=10**6)[0]) == 400
    with pytest.raises(InputError, match="no text is left"):
        split(tmp_path, texts=["only line"])
