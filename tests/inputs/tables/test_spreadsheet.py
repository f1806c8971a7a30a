import csv

import pandas as pd
import pytest
from openpyxl import load_workbook

from rearing.errors import InputError
from rearing.inputs.tables.spreadsheet import write_sheet

TEXTS = ["=1+1", "- Yes", "@x", "#N/A", "007", 'a;=b,"c"', "bell\x07"]
FRAME = pd.DataFrame({"=text": TEXTS, "number": [-1.5, 2, 3, 4, 5, 6, None]})


def test_excel_text_is_typed_as_text(tmp_path):
    write_sheet(FRAME, tmp_path / "s.XLSX")
    with (tmp_path / "s.XLSX").open("rb") as file:
        texts, numbers = load_workbook(file).active.columns
    assert [cell.value for cell in texts] == ["=text", *TEXTS[:-1], "bell\ufffd"]
    assert {cell.data_type for cell in texts} == {"s"}
    assert [cell.value for cell in numbers] == ["number", -1.5, 2, 3, 4, 5, 6, None]


def test_csv_guards_formulas_and_leaves_numbers(tmp_path):
    write_sheet(FRAME, tmp_path / "s.csv")
    text = (tmp_path / "s.csv").read_text(encoding="utf-8")
    assert text.startswith("\ufeff")
    texts, numbers = zip(*csv.reader(text[1:].splitlines()), strict=True)
    assert texts == ("'=text", "'=1+1", "'- Yes", "'@x", "#N/A", "007", 'a;=b,"c"', "bell\ufffd")
    assert (numbers[1], numbers[-1]) == ("-1.5", "")


@pytest.mark.parametrize(
    ("name", "message"), [("s.ods", ".csv or .xlsx"), ("no/s.csv", "folder"), ("s.xlsx", "32,767")]
)
def test_refusals_leave_nothing(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        write_sheet(pd.DataFrame({"text": ["a" * 40_000]}), tmp_path / name)
    assert not list(tmp_path.iterdir())
