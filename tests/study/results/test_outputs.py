"""What a study gives to other programs, with names that those programs would like to interpret."""

from pathlib import Path

import pandas as pd
import pytest

import rearing
from rearing.analysis.analyse import analyse
from rearing.analysis.columns.derived import DERIVED
from rearing.analysis.design import Design
from rearing.files import read_json
from rearing.report.latex import tabular
from rearing.study.results import publish, spool

NAMES = ["<script>alert(1)</script>", "=1+1", "$x_1$", "100%", "../../up", "日本語"]


@pytest.fixture
def hostile(study, done):
    rows = [(name, "we saw", f"very big {name}", f"big very {name}", name) for name in NAMES]
    pd.DataFrame(rows, columns=["item", "prefix", "good", "bad", "kind"]).to_csv("items.csv", index=False)
    overrides = {
        "name": NAMES[0],
        "conditions": {
            name: [{"inject": str(study.parent / "extra.txt"), "times": n}] for n, name in enumerate(NAMES)
        },
        "models": {"../$m$": {"type": "ngram", "order": 2}},
        "tests": {"../t_%": {"items": "items.csv", "groups": "kind"}},
        "contrasts": [NAMES[:2], NAMES[2:4], NAMES[4:]],
    }
    return rearing.run(study, "deep/out", overrides=overrides)


def test_names_stay_text_everywhere(hostile, tmp_path):
    out = Path("deep/out")
    assert {path.name for path in tmp_path.iterdir()} == {"project", "items.csv", "deep"}
    assert [path.name for path in out.parent.iterdir()] == ["out"]
    assert len(list(out.glob("runs/*/*/model/run.json"))) == len(NAMES)
    assert "<script>" not in (out / "report.html").read_text()
    latex = (out / "tables/accuracy.tex").read_text()
    for escaped in (r"\textless{}script\textgreater{}", r"\$x\_1\$", r"100\%", "日本語", "=1+1"):
        assert escaped in latex
    tidy = pd.read_csv(out / "results/items.csv", dtype=str, keep_default_na=False)
    assert list(tidy["condition"].unique()) == list(tidy["item"].unique()) == NAMES
    assert ", ".join(NAMES) in (out / "methods.txt").read_text()


def test_the_long_table_and_the_methods_say_what_was_done(study, done, no_page):
    second = {"items": str(study.parent / "items.csv"), "groups": "prefix"}
    tables = rearing.run(study, "out", overrides={"seeds": [1, 2], "tests.again": second})
    long = tables["long"]
    assert list(long["correct"]) == list(tables["items"]["correct"])
    assert long["run"].nunique() == 6
    # The two tests use the same ids, which a random effect must not take for the same items.
    assert {"order:007", "again:007"} <= set(long["item"])
    assert set(long.query("item == 'again:nan'")["prefix"]) == {"we fed"}

    methods, run = Path("out/methods.txt").read_text(), tables["runs"].iloc[0]
    for fact in (
        f"each of {run['tokens_trained']:,} tokens",
        f"{run['parameters']:,} parameters",
        f"from 2 seeds, for {run['updates']} updates on blocks of 16",
        "learning rate of 0.02",
        "'order' had 3 items, after 1 that occurred in training text was set aside, scored by SLOR",
    ):
        assert fact in methods


def test_tables_that_wait_on_disk_come_out_as_those_held_in_memory(study, done, monkeypatch):
    def run():
        tables = rearing.run(study, "out", overrides=overrides)
        return tables, {path.name: path.read_bytes() for path in Path("out/results").iterdir()}

    pages = []
    monkeypatch.setattr(publish, "write_report", lambda folder, name, tables, *rest: pages.append(tables))
    Path("lines.txt").write_text("we fed old fish\nthey saw hens\n")
    overrides = {
        "conditions.enriched": {
            "phases": [{"tokens": 1000, "test": True}, {"edits": {"remove": str(study.parent / "very.yaml")}}]
        },
        "models.bi": {"type": "ngram", "order": 2},
        "training.snapshots": 1,
        "tests.order.groups": "prefix",
        "tests.lines": {"perplexity": str(Path("lines.txt").resolve())},
        "contrasts": [["original", "enriched"]],
    }
    held, files = run()
    assert {"scores", "long", "losses", "snapshots", "phase_items", "changes", "tokens_saved"} <= set(held)
    assert {f"{name}.csv" for name in held} == set(files)
    monkeypatch.setattr(spool, "BATCH_ROWS", 5)
    spooled, spooled_files = run()
    assert spooled_files == files
    for name, table in held.items():
        pd.testing.assert_frame_equal(spooled[name], table, obj=name)
    pd.testing.assert_frame_equal(*(page["changes"].reset_index(drop=True) for page in pages))
    assert not {"scores", "items", "long", "losses"} & set(pages[0])
    assert len(pages[0]["changes"]) < len(held["changes"])

    # Publishing gave the analysis only some columns, as categories.
    raw = {name: table for name, table in held.items() if name not in DERIVED}
    for name, table in analyse(raw, Design(**read_json(Path("out/plan.json"))["design"])).items():
        pd.testing.assert_frame_equal(held[name][table.columns], table, obj=name)


def test_a_latex_cell_cannot_become_a_command():
    table = pd.DataFrame({"condition": ["[1cm]", "* a\\b{c}~^&#\n"], "points": ["−1.0", "<0.001"]})
    assert tabular(table).splitlines()[:6] == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"condition & points \\",
        r"\midrule",
        r"{[}1cm{]} & $-$1.0 \\",
        r"{*} a\textbackslash{}b\{c\}\textasciitilde{}\textasciicircum{}\&\#  & \textless{}0.001 \\",
    ]
