import os
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from rearing.corpus.annotation import shards
from rearing.corpus.annotation.annotate import Annotator, pipeline_version
from rearing.corpus.annotation.shards import Shards
from rearing.corpus.annotation.tagger_input import calm, spaced
from rearing.errors import InputError

LINES = [
    "We saw her duck.",
    "Time flies like an arrow.",
    "Go.",
    "They can fish, and we can too. " * 9 + "No.",
]
TAG = frozenset({"tag"})


@pytest.fixture(scope="module")
def tagger(english_pipeline):
    return Annotator(english_pipeline, TAG)


@pytest.fixture(scope="module")
def tokenizer():
    return Annotator("blank:en", frozenset())


def test_tags_equal_the_whole_pipelines_whatever_the_batch(tagger, english_pipeline):
    together = tagger.annotate(LINES)
    assert tagger._nlp.pipe_names == ["tok2vec", "tagger"]
    nlp = spacy.load(english_pipeline)
    for line, annotated in zip(LINES, together, strict=True):
        assert [annotated] == tagger.annotate([line])
        assert annotated.starts == [token.idx for token in nlp(line)]
        assert annotated.columns == [[token.tag_ for token in nlp(line)]]


def test_only_lines_never_seen_are_tagged(tagger, english_pipeline, tmp_path):
    assert Annotator(english_pipeline, TAG, tmp_path).annotate(LINES[:3]) == tagger.annotate(LINES[:3])
    edited = [LINES[2], LINES[3], LINES[0], LINES[3]]
    second = Annotator(english_pipeline, TAG, tmp_path)
    assert second.annotate(edited) == tagger.annotate(edited)
    assert second.lines_annotated == 1
    third = Annotator(english_pipeline, TAG, tmp_path)
    assert third.annotate(LINES) == tagger.annotate(LINES)
    assert third._nlp is None


def test_pipelines_and_depths_do_not_share_annotations(english_pipeline, tmp_path):
    for pipeline, annotations in [("blank:en", ()), ("blank:de", ()), (english_pipeline, TAG)]:
        annotator = Annotator(pipeline, frozenset(annotations), tmp_path)
        annotator.annotate(LINES[:1])
        assert annotator.lines_annotated == 1


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
def test_a_truncated_shard_is_redone(tmp_path, kept, indexed):
    cache = Shards(tmp_path)
    cache.put({"a": 1, "b": 2})
    [file] = tmp_path.iterdir()
    cache.put({"c": 3})
    if indexed:
        cache.get(["a"])
    os.truncate(file, int(file.stat().st_size * kept))
    assert cache.get(["a", "b", "c"]) == {"c": 3}
    cache.put({"a": 1, "b": 2})
    assert cache.get(["a", "b", "c"]) == Shards(tmp_path).get(["a", "b", "c"]) == {"a": 1, "b": 2, "c": 3}


def test_writers_can_share_a_folder(tmp_path):
    def work(offset):
        cache = Shards(tmp_path)
        for start in range(offset, 200, 20):
            records = {f"line {n}": n for n in range(start, start + 30)}
            assert cache.get(list(records)).items() <= records.items()
            cache.put(records)
            assert cache.get(list(records)) == records

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert [file.suffix for file in tmp_path.iterdir()] == [".arrow"] * 40


def test_lines_with_one_key_are_not_confused(tmp_path, monkeypatch):
    keys = shards.text_keys
    monkeypatch.setattr(shards, "text_keys", lambda texts: keys("same" for _ in texts))
    Shards(tmp_path).put({"a": 1})
    assert "b" not in Shards(tmp_path).get(["b"])


PIECES = ["a", "I", "WE", "İß", "can't", "-", "--", "—", ".", '"', " ", " ", "  ", "\t", "\xa0", "\u200b"]


@given(st.lists(st.sampled_from(PIECES), min_size=8).map("".join))
def test_offsets_point_into_the_text_as_given(tokenizer, text):
    [(starts, ends, *_)] = tokenizer.annotate([text])
    words = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    assert "".join(words) == "".join(text.replace("\u200b", " ").split())


def test_shouting_is_calmed_and_dashes_are_set_apart():
    assert calm("A BIG 10 DAYS") == "a big 10 days"
    assert calm("He said A BIG 10 DAYS at the US NAVY.") == "He said a big 10 days at the US NAVY."
    assert spaced("-A so,--an  old-time\xa0-5") == "- A so, -- an old-time -5"


def test_a_missing_pipeline_says_how_to_get_it():
    with pytest.raises(InputError, match="python -m spacy download xx_none_sm"):
        pipeline_version("xx_none_sm")


def test_a_pipeline_in_a_folder_is_known_by_its_content(tmp_path):
    nlp = spacy.blank("en")
    nlp.to_disk(tmp_path)
    before = pipeline_version(str(tmp_path))
    nlp.tokenizer.add_special_case("gimme", [{"ORTH": "gim"}, {"ORTH": "me"}])
    nlp.to_disk(tmp_path)
    assert pipeline_version(str(tmp_path)) != before
    assert Annotator(str(tmp_path), frozenset()).annotate(["gimme"])[0].starts == [0, 3]


def test_a_pipeline_without_the_annotation_is_refused():
    with pytest.raises(InputError, match="tests 'tag', which the pipeline 'blank:en' does not give"):
        Annotator("blank:en", TAG).annotate(["Go on."])
