import gzip
import json

import pandas as pd
import pytest

from rearing.corpus.formats.utterances import Reading, read_utterances, text_format


def save(path, text):
    if path.suffix == ".parquet":
        pd.DataFrame({"text": [text], "other": ["x"]}).to_parquet(path)
    elif path.suffix == ".jsonl":
        path.write_text(json.dumps({"text": text}))
    elif path.suffix == ".conllu":
        path.write_text(f"1\t{text}\t_\t_\t_\t_\t_\t_\t_\t_\n", encoding="utf-8")
    else:
        path.write_bytes(gzip.compress(text.encode()))
    return path


@pytest.mark.parametrize(
    ("name", "label"),
    [("a.txt.gz", "text"), ("a.jsonl", "json"), ("a.parquet", "parquet"), ("a.conllu", "conllu")],
)
def test_only_a_file_that_normalising_changes_has_a_new_label(tmp_path, name, label):
    composed, decomposed = save(tmp_path / name, "mangé"), save(tmp_path / f"b{name}", "mange\u0301")
    assert [utterance.text for utterance in read_utterances([composed, decomposed])] == ["mangé"] * 2
    assert (text_format(composed), text_format(decomposed)) == (label, f"{label}+normalised")


def test_the_label_follows_the_settings(tmp_path):
    assert Reading(column="other").label(save(tmp_path / "a.parquet", "e\u0301")) == "parquet"
    chinese = save(tmp_path / "a.txt.gz", "我来了。你呢？")
    assert [Reading(split_sentences=split).label(chinese) for split in (False, True)] == [
        "text",
        "text+unspaced",
    ]
    assert Reading(split_sentences=True).label(save(tmp_path / "b.txt.gz", "我来了。\n你呢？")) == "text"


def test_files_that_were_read_as_prose_have_labels_of_their_own(tmp_path):
    assert [text_format(tmp_path / name) for name in ("a.CSV", "a.tsv.gz", "a.cha")] == [
        "table",
        "table",
        "chat",
    ]
