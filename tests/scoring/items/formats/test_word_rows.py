import pytest
from openpyxl import Workbook

from rearing.errors import InputError
from rearing.scoring.items.formats.sentences import read_sentence_table, read_sentences
from rearing.scoring.items.formats.word_rows import read_word_rows


@pytest.fixture
def rows(tmp_path):
    def read(text, groups=(), position=None, name="words.tsv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        read.notes = []
        return read_word_rows(tmp_path / name, "word", list(groups), position, read.notes.append)

    return read


def test_rows_are_gathered_into_texts_and_keep_their_columns_as_typed(rows, tmp_path):
    found = rows("My study\nStory;Word;RT\nb;Hens;007\na;NA;1.50\n;;\nb;lay.;\n", ["story"], name="w.csv")
    assert (found.texts, found.places) == ([["Hens", "lay."], ["NA"]], [0, 2, 1])
    assert list(found.table["RT"]) == ["007", "1.50", ""]
    book = Workbook()
    book.active.append(["Word", "RT"])
    book.active.append(["Hens", 300])
    book.save(tmp_path / "w.xlsx")
    assert list(read_word_rows(tmp_path / "w.xlsx", "word", [], None, print).table) == ["Word", "RT"]


def test_several_readers_of_one_text_share_its_words(rows):
    text = "word\tzone\treader\nlay\t2\tx\nHens\t1\tx\nHens\t1\ty\nlay\t2\ty\neggs\t10\ty\n"
    found = rows(text, position="zone")
    assert (found.texts, found.places) == ([["Hens", "lay", "eggs"]], [1, 0, 0, 1, 2])
    assert "'zone' skips numbers, first before 10" in rows.notes[0]
    rows(text)
    assert "'zone' does not rise on line 3" in rows.notes[0]
    with pytest.raises(InputError, match="line 4: the word is 'Cats', but 'Hens' earlier"):
        rows(text.replace("Hens\t1\ty", "Cats\t1\ty"), position="zone")


@pytest.mark.parametrize(
    "text",
    [
        'word\tn\n"Go\t1\nhome,"\t2\n"word"\t3\n',
        'word\tn\n"""Go"\t1\n"home,"""\t2\n"""word"""\t3\n',
        '"word"\t"n"\n"""Go"\t1\n"home,"""\t2\n"""word"""\t3\n',
    ],
)
def test_a_words_own_quote_marks_merge_no_rows(rows, text):
    assert rows(text).texts == [['"Go', 'home,"', '"word"']]


def test_a_word_may_be_the_columns_name(rows):
    assert rows("word\na\nword\n").texts == [["a", "word"]]


def test_sentences_come_from_lines_or_from_a_column(tmp_path):
    text, table, lines = tmp_path / "a.txt", tmp_path / "a.csv", tmp_path / "a.jsonl"
    text.write_bytes("\ufeffNA\r\n\r\nb, c\r".encode())
    table.write_text("My items\nid;Text\n1;NA\n;\n2;b, c\n")
    lines.write_text('{"text": "NA"}\n{"text": "b, c"}\n')
    assert read_sentences(text) == ["NA", "b, c"]
    text.write_text("Hens\t1\nlay\t2\n")
    for path in (table, lines):
        assert list(read_sentence_table(path, "Text")["text"]) == ["NA", "b, c"]
    for path in (text, table, lines):
        with pytest.raises(InputError, match="--column"):
            read_sentences(path)
    table.write_text("id,text\n1,a\n2,\n")
    with pytest.raises(InputError, match="line 3: the row has an empty 'text'"):
        read_sentence_table(table, "text")
