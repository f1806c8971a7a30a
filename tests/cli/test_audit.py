import csv
import json
import re

import pandas as pd
import pytest

from rearing.inputs.tables.spreadsheet import write_sheet

CONSTRUCTION = """
name: let-alone
pattern: [{link: word=let word=alone}]
examples: {positive: [not one let alone two]}
"""
# By stratum: 4 true hits and a false one; 2 misses among 6 that pass the filter; 1 miss among 9 others.
TRUE = [f"=not {n}, let alone more" for n in range(4)] + ["let  -  alone", '- "let; alone"', "much less é"]
FALSE = ["he was let alone"] + [f"let {n} be alone" for n in range(4)] + [f"plain {n}" for n in range(8)]


@pytest.fixture
def draw(tmp_path, cli):
    (tmp_path / "c.yaml").write_text(CONSTRUCTION)
    (tmp_path / "t.txt").write_text("\n".join(TRUE + FALSE), encoding="utf-8")

    def call(name, *options):
        sources = (tmp_path / "c.yaml", tmp_path / "t.txt", "--pipeline", "blank:en")
        return cli("audit", "draw", *sources, "--out", tmp_path / name, *options)

    return call


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def save(path, rows, separator=","):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    return path


@pytest.fixture
def filled(draw, tmp_path):
    assert draw("s.csv")[0] == 0
    header, *rows = rows_of(tmp_path / "s.csv")
    return lambda yes="yes", no="no": [
        header,
        *([id_, yes if text.lstrip("'") in TRUE else no, text, ""] for id_, _, text, _ in rows),
    ]


def figures(out):
    return re.findall(r"^(?:precision|recall|missed).*?  +(\S+)   (\S+) to (\S+)$", out, re.MULTILINE)


CENSUS = [(figure,) * 3 for figure in ["80.0%", "66.7%", "2", "57.1%", "3"]]
CENSUS[1], CENSUS[3] = ("66.7%", "66.6%", "66.7%"), ("57.1%", "57.1%", "57.2%")


def test_the_sheet_is_seeded_and_blind(draw, tmp_path):
    sizes = ("--from-hits", 2, "--from-net", 3, "--from-rest", 4)
    assert "5 hits, 6 others in the net, 9 outside" in draw("a.csv", *sizes)[2]
    draw("b.csv", *sizes), draw("c.csv", *sizes, "--seed", 2)
    a, b, c = (rows_of(tmp_path / f"{name}.csv") for name in "abc")
    assert a == b and [row[2] for row in a] != [row[2] for row in c]
    assert a[0] == ["id", "instance", "text", "note"] and len(a) == 10
    assert [row[0][-4:] for row in a[1:]] == [f"{n:04}" for n in range(1, 10)]
    assert "exists already" in draw("a.csv")[2] and "a.key.json" in draw("a.xlsx")[2]


@pytest.mark.parametrize("name", ["s.csv", "s.key.json"])
def test_a_draw_never_replaces_someones_file(draw, tmp_path, name):
    (tmp_path / name).write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert draw("s.csv")[0] == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_draw_keeps_its_tags_in_the_cache(draw, tmp_path):
    assert draw("s.csv", "--cache", tmp_path / "tags")[0] == 0
    assert list((tmp_path / "tags").rglob("*.arrow"))


def test_a_second_column_of_labels_and_an_idle_option_are_named(filled, cli, tmp_path):
    header, *rows = filled()
    sheet = save(tmp_path / "s.csv", [[*header, "instance 2"], *([*row, "no"] for row in rows)])
    _, out, err = cli("audit", "score", sheet, "--unlabelled", "no")
    assert figures(out) == CENSUS and "not from: instance 2" in err and "--unlabelled has no effect" in err


def test_a_net_of_ones_own(draw, tmp_path):
    (tmp_path / "net.py").write_text("def loose(text):\n    return 'less' in text or 'not' in text\n")
    assert draw("s.xlsx", "--net", f"{tmp_path / 'net.py'}:loose")[0] == 0
    assert json.loads((tmp_path / "s.key.json").read_text("utf-8"))["totals"] == {
        "hits": 5,
        "net": 1,
        "rest": 14,
    }


@pytest.mark.parametrize(
    ("yes", "no", "name"), [("Y", "n", "s.csv"), ("TRUE", "FALSE", "back.csv"), (1, 0, "s.xlsx")]
)
def test_sheets_as_spreadsheets_save_them(filled, cli, tmp_path, yes, no, name):
    header, *rows = filled(yes, no)
    rows = sorted(([id_, mark, text.lstrip("'"), ""] for id_, mark, text, _ in rows), key=lambda row: row[2])
    if name.endswith(".xlsx"):
        write_sheet(pd.DataFrame(rows, columns=header), tmp_path / name)
    else:
        save(tmp_path / name, [["My audit"], [], [h.title() for h in header], *rows, ["", "7"]], ";")
    status, out, err = cli("audit", "score", tmp_path / name)
    assert (status, figures(out), err) == (0, CENSUS, "")
    assert f"False alarms:\n  he was let alone  ({tmp_path / 't.txt'}:8)\n\nMisses:" in out


def test_blank_rows_are_never_guessed(filled, cli, tmp_path):
    stray = filled("x", "")
    next(row for row in stray if not row[1])[1] = "no"
    for rows in (filled("x", ""), stray, [row for row in filled() if row[1] != "no"]):
        sheet = save(tmp_path / "s.csv", rows)
        assert "--unlabelled no" in cli("audit", "score", sheet)[2]
        assert figures(cli("audit", "score", sheet, "--unlabelled", "no")[1]) == CENSUS
    assert "x could mean" in cli("audit", "score", save(sheet, filled("✓", "x")))[2]
    assert "no row is labelled." in cli("audit", "score", save(sheet, filled("", "")))[2]


def test_rows_left_out_widen_the_interval(filled, cli, tmp_path):
    rows = [row for row in filled() if row[2] != "plain 0"]
    for row in rows:
        row[1] = {"plain 1": "", "plain 2": "?"}.get(row[2], row[1])
    out = cli("audit", "score", save(tmp_path / "s.csv", rows), "--unlabelled", "skip")[1]
    # Of the rest, 1 yes in 6 rows of 9 allows 4, since then P(at most 1) = 4/84. The net has 2 more.
    assert figures(out)[:3] == CENSUS[:3] and figures(out)[4] == ("4", "3", "6") and "3 of 20 rows" in out


def test_mismatches_are_refused(filled, draw, cli, tmp_path):
    def refusal(rows, *options):
        status, _, err = cli("audit", "score", save(tmp_path / "s.csv", rows), *options)
        assert status == 2
        return err

    header, *rows = filled()
    assert "line 22: the id" in refusal([header, *rows, rows[0]])
    assert "line 2: the label 'maybe'" in refusal(filled("maybe", "maybe"))
    assert "NA is R's mark" in refusal(filled("yes", "NA"))
    assert "lost its id" in refusal([header, ["", *rows[0][1:]], *rows[1:]])
    assert "sorted" in refusal([header, *([a[0], *b[1:]] for a, b in zip(rows, rows[::-1], strict=True))])
    draw("other.csv", "--seed", 2)
    assert "not in the key" in refusal(filled(), "--key", tmp_path / "other.key.json")
    assert "not an audit's key" in refusal(filled(), "--key", tmp_path / "t.txt")
    (tmp_path / "s.key.json").unlink()
    assert "no key in its folder" in refusal(filled())


def test_a_key_that_lies_elsewhere_gives_the_same_figures(filled, cli, tmp_path):
    sheet = save(tmp_path / "filled.csv", filled())
    status, beside, _ = cli("audit", "score", sheet)
    (tmp_path / "keys").mkdir()
    key = (tmp_path / "s.key.json").rename(tmp_path / "keys/mine.json")
    assert (status, cli("audit", "score", sheet)[0]) == (0, 2)
    assert cli("audit", "score", sheet, "--key", key)[:2] == (0, beside)


def test_the_pipeline_is_the_one_that_is_named(draw):
    status, _, errors = draw("s.csv", "--pipeline", "xx_none_sm")
    assert (status, "xx_none_sm" in errors) == (2, True)
