import bz2
import gzip
import lzma
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rearing.corpus.formats.sentencize import sentence_splitter
from rearing.corpus.formats.utterances import MAX_LINE, passed_over, read_utterances, text_files
from rearing.errors import InputError

PACKERS = {"": bytes, ".gz": gzip.compress, ".xz": lzma.compress, ".bz2": bz2.compress}


def read(path, data, **options):
    path.write_bytes(data)
    return [(line, text) for _, line, text in read_utterances([path], **options)]


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_lines_are_stripped_and_keep_their_numbers(tmp_path, suffix, ending):
    data = ending.join(["\ufeff café ", "", " \t\xa0", "null", "no\u2028end"]).encode()
    found = read(tmp_path / f"a.txt{suffix}", PACKERS[suffix](data))
    assert found == [(1, "café"), (4, "null"), (5, "no\u2028end")]


def test_a_folder_gives_its_text_files_in_order_and_each_once(tmp_path):
    wanted = ["B.TXT", "a.train", "b.dev.gz", "c/d.txt.xz"]
    for name in [*wanted[::-1], "SOURCES.md", "e.csv.gz", "._a.train", ".hidden/f.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    files = text_files([tmp_path, tmp_path / "c/../a.train", tmp_path / "SOURCES.md"])
    assert files == [tmp_path / name for name in [*wanted, "SOURCES.md"]]


def test_all_that_a_folder_leaves_unread_is_named(tmp_path):
    folder = tmp_path / "corpus"
    for name in [
        "corpus/a.txt",
        "corpus/b.csv",
        "corpus/c.txt.bz2",
        "corpus/d/e.cha",
        "corpus/.f",
        "far/g.txt",
    ]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (folder / "link").symlink_to(tmp_path / "far")
    assert text_files([folder]) == [folder / "a.txt"]
    (sentence,) = passed_over([folder])
    assert "not read: b.csv; c.txt.bz2; d/e.cha; link/ (a link to a folder). " in sentence
    assert passed_over([folder, *(folder / name for name in ("b.csv", "c.txt.bz2", "d", "link"))]) == []


def test_a_folder_of_tables_is_read_but_for_an_audits_sheet(tmp_path):
    for name in ("a.csv", "b.tsv", "sheet.csv", "sheet.key.json"):
        (tmp_path / name).touch()
    assert text_files([tmp_path]) == [tmp_path / "a.csv", tmp_path / "b.tsv"]


def test_a_studys_results_inside_a_folder_of_transcripts_change_nothing(tmp_path):
    (tmp_path / "out/steps").mkdir(parents=True)
    for name in ("a.cha", "out/plan.json", "out/steps/train.txt", "out/runs.csv"):
        (tmp_path / name).touch()
    assert (text_files([tmp_path]), passed_over([tmp_path])) == ([tmp_path / "a.cha"], [])


def test_missing_text_is_refused_before_reading_starts(tmp_path):
    for paths, message in [
        ([], "no text"),
        ([tmp_path], "no text files"),
        ([tmp_path / "x"], "no such file"),
    ]:
        with pytest.raises(InputError, match=message):
            read_utterances(paths)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.txt", b"fine\n" * 5000 + b"caf\xe9\n", "a.txt, line 5001: this is not UTF-8"),
        ("a.txt", "text".encode("utf-16-le"), "a.txt, line 1: this is not UTF-8"),
        ("a.txt", b"fine\n" + b"x" * (MAX_LINE + 1) + b"\n", "a.txt, line 2: the line is over the limit"),
        ("a.txt.gz", gzip.compress(b"fine\n" * 9)[:-6], r"a.txt.gz, line \d+: the archive is cut short"),
        ("a.txt.xz", lzma.compress(b"fine\n" * 9)[:-6], r"a.txt.xz, line \d+: the archive is cut short"),
        ("a.txt.gz", b"not packed at all", "a.txt.gz, line 1: the archive"),
        ("a.txt.bz2", b"not packed at all", "a.txt.bz2, line 1: the archive"),
    ],
    ids=["latin-1", "utf-16", "long", "cut gzip", "cut xz", "not gzip", "not bzip2"],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, name, data, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / name, data)


def test_a_line_at_the_limit_is_read_whole(tmp_path):
    assert read(tmp_path / "a.txt", b"x" * MAX_LINE + b"\r\ny") == [(1, "x" * MAX_LINE), (2, "y")]


def test_sentences_keep_their_line_and_their_quotes(tmp_path):
    data = b'\nMr. Lee ran 2.5 miles.  He said, "Stop." "Why?" -No.\nno stop here'
    assert read(tmp_path / "a.txt", data, split_sentences=True) == [
        (2, "Mr. Lee ran 2.5 miles."),
        (2, 'He said, "Stop."'),
        (2, '"Why?"'),
        (2, "-No."),
        (3, "no stop here"),
    ]


@pytest.fixture(scope="module")
def split():
    return sentence_splitter()


@pytest.mark.parametrize(
    "sentences",
    [
        ["我来了。", "“你呢？！”", "他没来!", "3.5个小时。"],
        ["「はい。」と言った。", "「いいえ。」", "猫だ"],
        ["ខ្ញុំទៅ។", "គាត់មក។"],
    ],
)
def test_sentences_end_with_no_space_in_scripts_that_have_none(split, sentences):
    assert split("".join(sentences)) == sentences


@given(
    st.lists(st.sampled_from(["Go", "on", ".", "?", '"', "(", " ", "  ", "\xa0", "。", "猫", "」"])).map(
        "".join
    )
)
def test_splitting_loses_nothing_but_spaces(split, middle):
    text = f"Go{middle}on"
    sentences = split(text)
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(sentence and sentence == sentence.strip() for sentence in sentences)


def test_reading_and_preparing_a_search_import_no_spacy(tmp_path, english_pipeline):
    (tmp_path / "a.txt").write_text("A line.")
    code = f"""
import pathlib, sys
import rearing.cli.find
from rearing.corpus.constructions import construction
from rearing.corpus.constructions import detect
from rearing.corpus.formats import utterances as read
from rearing.inputs.presets import locate
list(read.read_utterances([pathlib.Path({str(tmp_path)!r})]))
detect.Detector(construction.load_construction(locate("construction", "aann")))
sys.exit("spacy" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "mange\u0301"),
        ("a.jsonl", '{"text": "mange\\u0301"}'),
        ("a.csv", "text\nmange\u0301"),
        ("a.conllu", "1\tmange\u0301\t_\t_\t_\t_\t_\t_\t_\t_\n"),
    ],
)
def test_an_accent_is_read_alike_however_it_is_encoded(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert [utterance.text for utterance in read_utterances([tmp_path / name])] == ["mang\u00e9"]
