"""What the readers promise, seen through a whole study."""

import pandas as pd
import pytest

import rearing
from rearing.study.file.load import load_study

DETECTOR = """\
from pathlib import Path
from words import ALSO

LISTED = (Path(__file__).parent / "list.txt").read_text().split()


def listed(text):
    return any(word in text for word in [*LISTED, *ALSO])
"""
STUDY = """\
code_reads: list.txt
corpus: {text: talk, except_speakers: Target_Child, validation_words: 30, tokenizer: {vocabulary: 300}}
conditions:
  removed: [{remove: "mine.py:listed"}]
models:
  counts: {type: ngram, order: 2}
"""


def test_a_transcript_is_searched_again_when_a_word_list_or_a_module_changes(tmp_path, done, no_page):
    (tmp_path / "talk").mkdir()
    words = ["cats", "dogs", "hens", *["fish"] * 27]
    turns = [f"*MOT:\tsee {n} {word} .\n*CHI:\tgaga {n} .\n" for n, word in enumerate(words * 10)]
    (tmp_path / "talk/a.cha").write_text("@Participants:\tMOT Mother, CHI Target_Child\n" + "".join(turns))
    (tmp_path / "mine.py").write_text(DETECTOR)
    (tmp_path / "study.yaml").write_text(STUDY)

    def removed(listed, also):
        (tmp_path / "list.txt").write_text(listed)
        (tmp_path / "words.py").write_text(f"ALSO = {also!r}")
        done.clear()
        rearing.run(tmp_path / "study.yaml", tmp_path / "out")
        newest = max((tmp_path / "out").rglob("matches.parquet"), key=lambda path: path.stat().st_mtime_ns)
        return len(pd.read_parquet(newest))

    # Only the child says gaga.
    assert 0 < removed("gaga cats", []) < removed("cats hens", []) < removed("cats hens", ["dogs"]) <= 30
    assert removed("cats hens", ["dogs"]) and not done


def test_what_is_set_from_outside_is_read_as_the_file_is(study):
    (study.parent / "te\u0301moin").symlink_to(study.parent / "text")
    loaded = load_study(study, {"corpus.text": study.parent / "te\u0301moin", "name": "e\u0301te\u0301"})
    assert loaded.settings.name == "été" and loaded.corpora
    with pytest.raises(rearing.InputError, match="--set: corpus.train_words: .*Write 100000 or 100"):
        assert load_study(study, {"corpus.train_words": "100.000"}).corpora
    with pytest.raises(rearing.InputError, match="--set: training.batch_tokens: .*Write 4000 or 4"):
        assert load_study(study, {"training.batch_tokens": "4.000"}).networks
    with pytest.raises(rearing.InputError, match="'NGRAM'.* Did you mean 'ngram'"):
        assert load_study(study, {"models.rnn": {"type": "NGRAM"}}).networks


def test_a_missing_value_of_r_is_never_injected(study):
    (study.parent / "extra.csv").write_text("id,line\n1,very big\n2,NA\n")
    with pytest.raises(rearing.InputError, match="extra.csv, line 3: NA is R's mark"):
        assert load_study(
            study, {"conditions.enriched": [{"inject": study.parent / "extra.csv", "column": "line"}]}
        ).corpora
