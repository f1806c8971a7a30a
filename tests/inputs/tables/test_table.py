import datetime
import gzip
import io
import re
import zipfile

import openpyxl
import pytest

from rearing.errors import InputError
from rearing.inputs.tables.table import read_table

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
        ("item,good\n1,é\n".encode("cp1252"), "line 2: this is not UTF-8.*Windows-1252"),
        (CLEAN.encode("utf-16"), "UTF-16, which Excel calls"),
        (CLEAN.encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_faults_are_named_with_their_line(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def workbook(**sheets):
    """A cell is a value, or a value and its format."""
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for line, row in enumerate(rows, 1):
            for column, cell in enumerate(row, 1):
                value, style = cell if isinstance(cell, tuple) else (cell, None)
                written = sheet.cell(line, column, value)
                written.number_format = style or written.number_format
    book.save(file)
    return file.getvalue()


def rewritten(content, old, new):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(file, "w") as target:
        assert any(old in source.read(name) for name in source.namelist())
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return file.getvalue()


HEADER, DAY = ["Item", "good"], datetime.date(2026, 1, 2)


def test_excel_gives_the_same_text_from_the_sheet_that_fits(tmp_path):
    rows = [["My items", DAY], [], [*HEADER, "bad"], [(7, "000"), "Yes, no", "NA"], [], ["nan", "null", "é "]]
    content = workbook(notes=[["item", DAY]], hidden=[HEADER, [1, "old"]], items=rows)
    table = read(tmp_path, rewritten(content, b'ref="A1:C6"', b'ref="A1:B4"'), "t.XLSX")
    assert (table.to_dict("records"), list(table.index)) == (ROWS, [4, 6])


def test_excel_numbers_keep_their_zeros_and_lose_no_digit(tmp_path):
    cells = {2.0: "2", True: "TRUE", 0.1 + 0.2: "0.3", (1.1, "0.00"): "1.10", (-9.0226, "0.0"): "-9.0226"}
    cells |= {(0.07, "0%"): "7%", 1e-20: "1e-20", 100: "100", 0: "0"}
    content = workbook(items=[HEADER, *(["x", cell] for cell in cells)])
    assert list(read(tmp_path, content, "t.xlsx")["good"]) == list(cells.values())


@pytest.mark.parametrize("value", ["ab", ""])
def test_a_formula_gives_its_saved_value(tmp_path, value):
    saved = f'<c r="B2" t="str"><f>A1</f><v>{value}</v>'.encode()
    content = workbook(items=[HEADER, [1, "=A1"]])
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unsaved = re.search(rb'<c r="B2">.*?(?=</c>)', archive.read("xl/worksheets/sheet2.xml"))[0]
    assert list(read(tmp_path, rewritten(content, unsaved, saved), "t.xlsx")["good"]) == [value]


@pytest.mark.parametrize(
    ("sheets", "name", "message"),
    [
        ({"s": [HEADER, [DAY, "a"]]}, "t.xlsx", "line 2: cell A2 of 's' is a date"),
        ({"s": [HEADER, [1, "=1+1"]]}, "t.xlsx", "B2 of 's' is a formula with no saved value"),
        ({"s": [HEADER, [1, "#NAME?"]]}, "t.xlsx", "holds the error #NAME"),
        ({"s": [HEADER], "t": [HEADER]}, "t.xlsx", "the sheets 's', 't' all have the columns"),
        ({"s": [["x"]], "t": [["item", "god"]]}, "t.xlsx", "Did you mean 'god'"),
        ({"s": [HEADER, *[[1, 2]] * 20]}, "t.xlsx", "over the limit of 20 cells"),
        ({}, "t.xlsx", "is empty"),
        ({}, "t.csv", "this is a workbook"),
        ({}, "t.ods", r"Save it as \.xlsx"),
    ],
)
def test_faults_in_a_workbook_are_named(tmp_path, monkeypatch, sheets, name, message):
    monkeypatch.setattr("rearing.inputs.tables.workbook.MAX_CELLS", 20)
    with pytest.raises(InputError, match=message):
        read(tmp_path, workbook(**sheets), name)


def test_a_damaged_workbook(tmp_path):
    whole = workbook(s=[HEADER, [1, "a"]])
    for content in (CLEAN, whole[:-100], rewritten(whole, b"</sheetData>", b"")):
        with pytest.raises(InputError, match="damaged"):
            read(tmp_path, content, "t.xlsx")


@pytest.mark.parametrize(
    "content",
    [
        'item,good,bad\n1,"Go,Og\n2,home",emoh\n3,c,d\n',
        'item,good,bad\n1,"Go,Og\n2,b,c\n3,he is 6,he is 6"\n',
        'item,good,bad\n1,a,"Go\n2,home",b\n',
        'item,good,note\n1,"Go,\n2,home",\n',
        'item\tgood\n1\t"Go, now\n2\thome"\n',
        'item; good\n1; "Go\n2; home"\n',
    ],
)
def test_a_stray_quote_never_merges_rows(tmp_path, content):
    with pytest.raises(InputError, match="line 2: a quote mark opens a cell that closes on line [34]"):
        read(tmp_path, content)


@pytest.mark.parametrize("cell", ["A: Well, hi.\nB: Yes, 1,000 times.", "Tiger,\ntiger", "a\n\nb"])
def test_a_cell_may_hold_line_breaks(tmp_path, cell):
    assert list(read(tmp_path, f'item,good\n1,"{cell}"\n2,b\n')["good"]) == [cell, "b"]


def test_cells_and_names_are_normalised_after_they_are_cut(tmp_path):
    # The Greek question mark becomes a semicolon.
    table = read(tmp_path, "item;good;re\u0301ponse\n1;mange\u0301;τι\u037e\n")
    assert table.to_dict("records") == [{"item": "1", "good": "mangé", "réponse": "τι;"}]
    assert list(read(tmp_path, workbook(s=[HEADER, [1, "mange\u0301"]]), "t.xlsx")["good"]) == ["mangé"]


def test_other_sheets_and_columns_with_no_name_are_named(tmp_path, caplog):
    read(tmp_path, workbook(s=[HEADER, [1, "a"]], fillers=[["id"], [1]]), "t.xlsx")
    read(tmp_path, ",item,,good\n0,1,lost,a\n")
    assert "only the sheet 's' is read, and not 'fillers'" in caplog.text
    assert "line 2: column 3 has no name" in caplog.text and "column 1" not in caplog.text
