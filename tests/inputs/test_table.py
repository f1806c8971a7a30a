import gzip

import pytest

from rearing.errors import InputError
from rearing.inputs.table import read_table

CLEAN = 'item,good,bad\n007,"Yes, no",NA\nnan,null,é\n'
ROWS = [{"item": "007", "good": "Yes, no", "bad": "NA"}, {"item": "nan", "good": "null", "bad": "é"}]


def read(tmp_path, content, name="t.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(tmp_path / name, ["item", "good"])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "item;good;bad\n007;Yes, no;NA\nnan;null;é",
        "sep=;\nitem;good;bad;;\n007;Yes, no;NA;;\n;;;;\nnan;null;é;;\n",
        "Item\t GOOD \tBad\n007\tYes, no\tNA\n\nnan\tnull\té\n",
        "My items, 2026,\n\n" + CLEAN,
        'item, good, bad\n007, "Yes, no", NA\nnan, null, é\n',
    ],
)
def test_every_way_of_saving_gives_the_same_text(tmp_path, content):
    assert read(tmp_path, content).to_dict("records") == ROWS


def test_gzip(tmp_path):
    assert read(tmp_path, gzip.compress(CLEAN.encode()), "t.csv.gz").to_dict("records") == ROWS
    with pytest.raises(InputError, match="cut short"):
        read(tmp_path, gzip.compress(CLEAN.encode())[:-12], "t.csv.gz")


def test_rows_are_indexed_by_their_line(tmp_path):
    assert list(read(tmp_path, 'title\nitem,good\n\n1,"a\nb"\n2,c\n').index) == [4, 6]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("item,god\n1,a\n", "line 1: there is no column 'good'. Did you mean 'god'"),
        ("item,good\n1,Yes, no\n", "line 2: the row has more cells"),
        ('item,good\n1,a\n2,"Go," I said\n', "line 3: cannot read the row"),
        ('item,good\n1,"open\n2,b\n', "line 2: cannot read the row"),
        ("item,good,Good\n1,a,b\n", "two columns are named 'good'"),
        ("item,good\n", "no rows"),
        ("\n", "is empty"),
        ("item,good\n1,é\n".encode("cp1252"), "line 2: this is not UTF-8"),
        (CLEAN.encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_faults_are_named_with_their_line(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)
