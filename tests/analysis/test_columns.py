import runpy
from pathlib import Path

import pandas as pd
import pytest

from rearing.analysis.columns import TABLES, check_columns
from rearing.analysis.columns.declaration import SHARED
from rearing.analysis.tables import READ_OF_ITEMS, table


def test_the_manual_lists_every_table_as_it_is_declared():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts/list_columns.py"))
    listed = script["PAGE"].read_text(encoding="utf-8").partition(script["START"])[2]
    assert listed == script["listing"](), "Run scripts/list_columns.py."
    assert [name for name in TABLES if f"### {name}\n" not in listed] == []


@pytest.mark.parametrize("name", TABLES)
def test_each_column_has_one_meaning_and_the_analysis_can_read_it(name):
    declared = TABLES[name]
    assert set(declared.shared.split()) <= set(SHARED)
    assert len(set(declared.names)) == len(declared.names)
    assert set(declared.names) >= set(table({}, name)) == set(READ_OF_ITEMS.get(name, declared.names))


def test_a_table_that_is_not_as_declared_fails_any_test_that_publishes_it():
    edits = pd.DataFrame({"condition": ["a"], "note": ["Reordered."]})
    check_columns("edits", edits)
    check_columns("covariates", edits.rename(columns={"note": "dose"}))
    for name, frame, fault in (
        ("edit", edits, "is not declared"),
        ("edits", edits[["note"]], "lacks the column 'condition'"),
        ("edits", edits.assign(size=1), "undeclared column 'size'"),
    ):
        with pytest.raises(UserWarning, match=fault):
            check_columns(name, frame)
