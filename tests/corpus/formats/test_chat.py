import pytest

from rearing.corpus.formats import chat
from rearing.corpus.formats.utterances import MAX_LINE, Reading, text_files
from rearing.errors import InputError

TRANSCRIPT = """\
@UTF8
@Begin
@Participants:\tCHI Ada Target_Child,
\tFAT Father
@Comment:\tthe tape was copied
*FAT:\tthe door was
\tpainted . \x151200_3400\x15
%mor:\tdet|the n|door aux|be
\tpart|paint .
*CHI:\t<I want> [/] I want &-um ice+cream (be)cause dat [: that] no: +...
*CHI:\txxx .
@Comment:\ta cup is dropped
*FAT:\tAda ‡ who was at the cafe\u0301 +/?
@End
"""
FATHER = [(6, "the door was painted."), (13, "Ada, who was at the café?")]
CHILD = [(10, "I want ice cream because that no...")]


def read(tmp_path, text=TRANSCRIPT, **settings):
    (tmp_path / "a.cha").write_bytes(text.encode())
    return [(line, text) for _, line, text in Reading(**settings).utterances([tmp_path / "a.cha"])]


@pytest.mark.parametrize(
    "text", [TRANSCRIPT, "\ufeff" + TRANSCRIPT.replace("\n", "\r\n"), TRANSCRIPT.expandtabs()]
)
@pytest.mark.parametrize("batch", [1, 500])
def test_only_the_speakers_words_are_read(tmp_path, monkeypatch, text, batch):
    monkeypatch.setattr(chat, "_BATCH_TURNS", batch)
    assert read(tmp_path, text) == sorted(FATHER + CHILD)


def test_speakers_are_chosen_by_code_or_role_in_any_case(tmp_path):
    assert read(tmp_path, speakers="fat") == read(tmp_path, except_speakers="target child") == FATHER
    assert read(tmp_path, speakers=["CHI", "Father"], except_speakers="*FAT") == CHILD


def test_joined_transcripts_each_have_their_own_roles(tmp_path):
    second = TRANSCRIPT.replace("FAT Father", "FAT Uncle")
    assert read(tmp_path, TRANSCRIPT + second, speakers="Father") == FATHER


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\tpainted", "painted", "line 7: a line of CHAT starts with"),
        ("xxx", "]", "line 11: a square bracket has no partner"),
        ("*CHI:\txxx", "*CHI xxx", "line 11: a turn must start with its speaker"),
        ("\tpainted", f"\t{'a' * (MAX_LINE // 2)}\n" * 2 + "\t", "line 6: the turn is over the limit"),
    ],
    ids=range(4),
)
def test_a_fault_is_named_with_its_line(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, TRANSCRIPT.replace(old, new))


def test_a_folder_of_transcripts_gives_neither_its_notice_nor_its_table_of_children(tmp_path):
    for name in ("a.cha", "README.txt", "children.csv"):
        (tmp_path / name).touch()
    assert text_files([tmp_path]) == [tmp_path / "a.cha"]
