import gzip

import pytest

from rearing.corpus.formats.utterances import Reading, read_utterances
from rearing.errors import InputError


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.XML", "an XML file"),
        ("a.html.gz", "a web page"),
        ("a.TextGrid", "a Praat TextGrid"),
        ("a.eaf", "an ELAN"),
        ("a.docx", "a document"),
        ("a.pdf", "a document"),
        ("a.xlsx", "a workbook.*CSV"),
        ("a.mrg", "a file of bracketed trees"),
        ("a.zip", "an archive.*Unpack"),
        ("a.jsonl.zst", "an archive.*Unpack"),
    ],
)
def test_a_name_that_shows_structure_is_refused_before_anything_is_read(tmp_path, name, message):
    (tmp_path / "first.txt").write_text("Prose.")
    (tmp_path / name).write_text("Prose.")
    with pytest.raises(InputError, match=f"{name}: this is {message}"):
        read_utterances([tmp_path / "first.txt", tmp_path / name])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xef\xbb\xbf@UTF8\r\n@Begin\r\n*MOT:\thi .\r\n", r"CHAT.*\.cha"),
        (b"# text = Hi\n1\tHi\thi\tX\t_\t_\t0\troot\t_\t_\n", r"CoNLL-U.*\.conllu"),
        (b'<?xml version="1.0"?>\n<text>Hi</text>', "XML"),
        (b'<doc id="12" title="A">\nHi\n</doc>', "XML"),
        (b'File type = "ooTextFile"\n', "TextGrid"),
        (b"( (S\n    (NP-SBJ (DT The) (NN dog))\n", "bracketed trees"),
        (b"(ROOT (S (NP (PRP It)) (VP (VBZ is))))", "bracketed trees"),
        (b"1\n00:00:01,000 --> 00:00:02,000\nHi\n", "subtitles"),
        (b'{"text": "Hi"}\n', r"JSON.*\.jsonl"),
        (b'id,text\n1,"Well, hi"\n', r"a table.*\.csv"),
        (b"speaker\ttext\nMOT\thi there\n", r"a table.*\.tsv"),
        (b"1\tHi there.\n2\tGo.\n3\tNo.\n", r"a table.*\.tsv"),
        (b"The\tDT\tthe\ndog\tNN\tdog\n\n.\t.\t.\n", r"a table.*\.tsv"),
        (b"%PDF-1.7\n", "a PDF"),
        (b"PK\x03\x04\x00\x00", "zip archive"),
        (gzip.compress(b"Hi", mtime=0), r"gzip. End its name in \.gz"),
    ],
    ids=range(16),
)
def test_structure_under_the_name_of_plain_text_is_refused(tmp_path, content, message):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(InputError, match=f"a.txt: this is .*{message}"):
        read_utterances([tmp_path / "a.txt"])


@pytest.mark.parametrize(
    "text",
    [
        "*MOT:\tmore juice?\n*CHI:\tno.\n*MOT:\tall right.",
        "A:\tYes\nB:\tNo way\nA:\tWell, yes",
        "( ( [ ] ) )\n(1 (2 2) 1)",
        "(A (B B) A)\n(A A)",
        "<s> the <unk> barked </s>\n<s> yes </s>",
        "Yes, no\nWell, I never\nOh, dear me",
        "a,b,a\nb,b,a\na,a,b",
        "(LAUGHTER) (APPLAUSE) Thank you.\n[music]",
        "@Begin_again thanks\n{sic} so",
    ],
)
def test_text_that_only_looks_a_little_structured_is_read(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    assert [utterance.text for utterance in read_utterances([tmp_path / "a.txt"])] == text.split("\n")


def test_labels_before_a_tab_are_pointed_out(tmp_path):
    (tmp_path / "a.txt").write_text("A:\tYes\nB:\tNo\n")
    assert "a.txt all hold a tab" in Reading().notes([tmp_path / "a.txt"])[0]
