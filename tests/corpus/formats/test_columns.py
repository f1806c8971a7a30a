import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rearing.corpus.formats import columns
from rearing.corpus.formats.utterances import MAX_LINE, read_utterances, text_files
from rearing.errors import InputError

NAMES = ["a.jsonl", "a.json.gz", "a.parquet"]


def save(path, cells):
    records = [{"id": n, "body": cell} for n, cell in enumerate(cells)]
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(records), path, row_group_size=2)
    else:
        data = "".join(json.dumps(record) + "\r\n" for record in records).encode("utf-8-sig")
        path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def read(path, column="body"):
    return [(line, text) for _, line, text in read_utterances([path], column=column)]


@pytest.mark.parametrize("name", NAMES)
def test_each_line_of_a_cell_is_an_utterance_with_its_records_number(tmp_path, name):
    path = save(tmp_path / name, [" 猫 \n", None, "", "One.\r\n\nTwo.", "null"])
    assert read(path) == [(1, "猫"), (4, "One."), (4, "Two."), (5, "null")]


@pytest.mark.parametrize("name", NAMES)
def test_a_wrong_column_and_a_long_line_are_refused(tmp_path, name):
    path = save(tmp_path / name, ["x" * MAX_LINE + "\nfine", "x" * (MAX_LINE + 1)])
    with pytest.raises(InputError, match="no column 'Body'.*Did you mean 'body'"):
        read(path, "Body")
    with pytest.raises(InputError, match="line 1: the column 'id' holds 0"):
        read(path, "id")
    utterances = read_utterances([path], column="body")
    assert [len(next(utterances).text) for _ in range(2)] == [MAX_LINE, 4]  # so the file is streamed
    with pytest.raises(InputError, match="line 2: the line is over the limit of 100,000"):
        next(utterances)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '[{"body": "a"}]', "line 1: this is not JSON lines"),
        ("a.jsonl", '{"body": "a"}\n\n{"body": "cut', "line 3: this is not JSON lines"),
        ("a.jsonl", "[" * 50_000, "line 1: this is not JSON lines"),
        ("a.jsonl", " " * 60_001, "line 1: the line is over the limit of 60,000"),
        ("a.jsonl", r'{"body": "\ud800"}', "line 1: this is not UTF-8"),
        ("a.parquet", "version 1", "cannot read this as Parquet"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(columns, "MAX_RECORD", 60_000)
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(tmp_path / name)


def test_a_data_sets_folder_gives_only_its_data(tmp_path):
    for name in ("README.md", "LICENSE.txt", "dataset_infos.json", "a.parquet"):
        (tmp_path / name).touch()
    assert text_files([tmp_path]) == [tmp_path / "a.parquet"]
    (tmp_path / "a.jsonl").touch()
    with pytest.raises(InputError, match="mixes formats, as in a.jsonl and a.parquet"):
        text_files([tmp_path])
