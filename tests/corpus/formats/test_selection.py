import json

import pandas as pd
import pytest

from rearing.corpus.formats.utterances import Reading
from rearing.errors import InputError

ROWS = [
    {"age": 2, "speaker_code": "MOT", "gloss": "look, a cafe\u0301", "stem": "look a cafe"},
    {"age": 2, "speaker_code": "CHI", "gloss": "more", "stem": "more"},
    {"age": 3, "speaker_code": "FAT", "gloss": 'say "hi"', "stem": "say hi"},
]
TEXTS = ["look, a café", "more", 'say "hi"']


def save(path):
    if path.suffix == ".parquet":
        pd.DataFrame(ROWS).to_parquet(path)
    elif path.suffix == ".jsonl":
        path.write_text("\n".join(map(json.dumps, ROWS)))
    else:
        pd.DataFrame(ROWS).to_csv(path, sep="\t" if ".tsv" in path.name else ",")
    return path


def read(path, **settings):
    return [utterance.text for utterance in Reading(column="gloss", **settings).utterances([path])]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv.bz2", "a.jsonl", "a.parquet"])
def test_the_column_alone_is_read_from_the_rows_that_the_filters_keep(tmp_path, name):
    path = save(tmp_path / name)
    assert read(path) == TEXTS
    assert read(path, speakers=["mot", "CHI"]) == read(path, where={"age": "2"}) == TEXTS[:2]
    assert read(path, except_speakers="CHI", where={"age": ["2", "4"]}) == TEXTS[:1]
    with pytest.raises(InputError, match="no column 'agee'. Did you mean 'age'"):
        read(path, where={"agee": "2"})


def test_a_table_as_a_spreadsheet_saves_it(tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(
        '\ufeffMy corpus;\r\n\r\nID;Gloss\r\n1;"One, two.\nThree."\r\n;\r\n2;\r\n3;4\r\n'.encode()
    )
    found = [(line, text) for _, line, text in Reading(column="gloss").utterances([path])]
    assert found == [(4, "One, two."), (4, "Three."), (8, "4")]
    with pytest.raises(
        InputError, match="no column 'text'. Give the one with the text as `column`.*id, gloss"
    ):
        Reading().utterances([path])


def test_a_column_of_speakers_may_be_named_in_words(tmp_path):
    (tmp_path / "a.csv").write_text("Speaker Role,gloss\nMother,one\nFather,two\n")
    assert read(tmp_path / "a.csv", speakers="father") == ["two"]


def test_a_stray_quote_in_a_corpus_is_refused(tmp_path):
    (tmp_path / "a.tsv").write_text('id\tgloss\n1\t"one\n2\ttwo"\n')
    with pytest.raises(InputError, match="line 2: a quote mark opens a cell"):
        read(tmp_path / "a.tsv")


def test_a_missing_value_of_r_is_left_out_and_named_wherever_it_is(tmp_path, monkeypatch, caplog):
    path = tmp_path / "a.csv"
    path.write_text('"","gloss"\n"1","one"\n"2",NA\n')
    assert read(path) == ["one"] and not caplog.text
    assert "line 3: NA is R's mark" in Reading(column="gloss").notes([path])[0]
    monkeypatch.setattr("rearing.corpus.formats.utterances.ROWS_SEEN", 1)
    assert read(path) == ["one"] and "line 3: NA is R's mark" in caplog.text


def test_a_setting_that_does_nothing_is_named(tmp_path):
    table, text = save(tmp_path / "a.csv"), tmp_path / "b.txt"
    text.write_text("A line.\n")
    every = Reading(column="gloss", speakers="MOT", except_speakers="CHI", where={"age": "2"})
    assert every.notes([table]) == Reading().notes([text]) == []
    keys = ["`column`", "`where`", "`speakers`", "`except_speakers`"]
    assert [note.partition(" has no effect,")[0] for note in every.notes([text])] == keys
    assert [note.partition(" has no effect on b.txt,")[0] for note in every.notes([table, text])] == keys[1:]
    assert (
        "`split_sentences` has no effect" in Reading(split_sentences=True).notes([tmp_path / "a.conllu"])[0]
    )


def test_a_speaker_or_a_value_that_never_occurs_is_named(tmp_path):
    reading = Reading(column="gloss", except_speakers="Child", where={"age": "20"})
    speaker, value = reading.notes([save(tmp_path / "a.csv")])
    assert "'Child', but there is no such speaker. Did you mean 'CHI'?" in speaker
    assert "'20', which is not in the column 'age'" in value
