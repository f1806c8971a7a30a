import re
from base64 import b64decode
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest

from rearing.analysis.analyse import analyse
from rearing.report import figures
from rearing.report.blocks import Picture
from rearing.report.canvas import Gallery
from rearing.report.page import write_report
from rearing.report.summary import summary

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


class Page(HTMLParser):
    def __init__(self, folder, tables, design, name="study", notes=()):
        super().__init__()
        self.tags, self.links, self.pieces = set(), [], []
        tables = tables | analyse(tables, design)
        self.feed(write_report(folder, name, tables, design, notes).read_text("utf-8"))
        self.text = " ".join(" ".join(self.pieces).split())
        self.summary = dict(summary(tables, design))
        self.pdfs = {path.stem for path in folder.glob("figures/*")}

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.pieces.append(data)

    def labels(self):
        images = [link.partition(",")[2] for link in self.links if link.startswith("data:image")]
        return {text for image in images for text in ElementTree.fromstring(b64decode(image)).itertext()}


@pytest.fixture
def drawn(monkeypatch):
    """What each figure was given, without the time that drawing takes."""
    calls = {}

    def add(self, name, caption, draw, *data):
        calls[name] = data
        return Picture(name, caption, "data:,", 400)

    monkeypatch.setattr(Gallery, "add", add)
    return calls


def fail(tables, lost, status="failed"):
    tables["runs"].loc[lost(tables["runs"]), ["status", "error"]] = status, "the loss is not finite"
    for name in ("items", "curves", "perplexity", "lengths", "instances"):
        if name in tables:
            tables[name] = tables[name][~lost(tables[name])]


def test_it_opens_with_the_answer_and_needs_no_network(tmp_path, text_study):
    tables, design = text_study()
    page = Page(tmp_path, tables, design)
    accuracy = tables["items"].groupby("condition")["correct"].mean() * 100
    answer = f"Accuracy on pairs: higher ({accuracy['enriched'] - accuracy['original']:+.1f} points"
    assert (
        page.text.index(answer) < page.text.index(f"{accuracy['original']:.1f}%") < page.text.index("4,321")
    )
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert page.pdfs == {"accuracy", "accuracy-contrasts-conditions", "loss-curves"}
    assert (tmp_path / "figures/accuracy.pdf").read_bytes().startswith(b"%PDF")
    assert "a fine five days" in page.pieces  # the match is marked
    assert list(page.summary["Contrasts between conditions: accuracy"]["verdict"]) == ["unclear", "higher"]


def test_names_stay_text(tmp_path, text_study):
    names = ["<script>", "=1+1", "$x_1$", "_5% ../up", "日本語", "{{ 7*7 }}"]
    study = text_study(names, model="$\\nonsense{$", test="</td><b>")
    page = Page(tmp_path / "out", *study, name="</title><script>", notes=["<i>"])
    assert not page.tags & {"script", "b", "i"}
    assert {*names, "$\\nonsense{$", "</td><b>"} <= page.labels() & set(page.pieces)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert all(re.fullmatch("[a-z-]+", name) for name in page.pdfs)


def test_the_figure_has_a_dot_for_each_seed_and_the_chance_line(tmp_path, text_study, drawn):
    tables, design = text_study()
    tables["tests"]["chance"] = 0.2
    Page(tmp_path, tables, design)
    lines = figures.estimates(*drawn["accuracy"]).axes[0].lines
    dots = next(line for line in lines if line.get_marker() == "o")
    runs = tables["items"].groupby(["condition", "seed"])["correct"].mean()
    rows = [design.conditions[int(y)] for y in dots.get_ydata()]
    assert sorted(zip(rows, dots.get_xdata(), strict=True)) == sorted(
        (c, 100 * a) for (c, _), a in runs.items()
    )
    assert list(next(line for line in lines if line.get_linestyle() == "--").get_xdata()) == [20, 20]


def test_a_grid_of_languages_has_every_figure_and_names_its_gaps(tmp_path, language_study):
    tables, design = language_study(digits=4, sets=1)
    fail(tables, lambda rows: rows["condition"].eq("01010") & rows["model"].eq("rnn"))
    tables["runs"].loc[0, "still_improving"] = True
    page = Page(tmp_path, tables, design)
    wanted = "perplexity perplexity-map loss-parts loss-by-length alignment scatter-1 coefficients tuning"
    assert set(wanted.split()) <= page.pdfs
    assert set(design.conditions) <= page.labels()
    assert "3 of 96 runs failed: 01010 · rnn · seed 1" in page.text
    assert "the loss is not finite" in page.text
    assert "use the 15 of 16 that every model finished. Left out: 01010." in page.text
    assert re.search("1 of 93 fits stopped while still improving[^.]*00000 · rnn · seed 1", page.text)
    assert "Perplexity, averaged over 15 conditions" in page.summary


@pytest.mark.parametrize("digits", [1, 4])
@pytest.mark.parametrize(
    ("lost", "said"),
    [
        (lambda rows: rows["seed"].gt(0), "no run has been scored yet"),
        (lambda rows: rows["seed"].eq(3), "no condition has all its runs finished"),
        (lambda rows: rows["model"].eq("rnn"), "no condition has all its runs finished"),
        (lambda rows: rows["condition"].ne("00000"), "use the 1 of"),
    ],
)
def test_an_unfinished_study_says_what_is_absent(tmp_path, language_study, drawn, digits, lost, said):
    tables, design = language_study(digits)
    fail(tables, lost, "pending")
    page = Page(tmp_path, tables, design)
    assert said in page.text
    assert said in " ".join(page.summary["Cautions"]["caution"])
    assert not re.search(r"\bnan\b|<NA>|None", page.text)


def test_what_differs_between_conditions_is_shown(tmp_path, text_study, drawn):
    tables, design = text_study()
    assert "conditions are equal in: parameters, learning rate" in Page(tmp_path, tables, design).text
    tables["runs"].loc[:2, ["learning_rate", "updates"]] = 0.0125, 799
    text = Page(tmp_path, tables, design).text
    assert "conditions differ in: learning rate; updates." in text
    assert "original opt 250,000 0.0125 1,024 799" in text


def test_a_model_without_seeds_is_marked(tmp_path, text_study, drawn):
    tables, design = text_study(seeds=[None])
    page = Page(tmp_path, tables, replace(design, seeds=[1]))
    assert re.search(r"higher \([^)]*items alone\)", page.text)
    assert not page.summary["Cautions"]["caution"].str.contains("seed").any()


def test_different_tokenizers_show_no_perplexity(tmp_path, language_study, drawn):
    tables, design = language_study()
    runs = tables["perplexity"]
    runs[["floor", "ending", "class", "word"]] = np.nan
    runs["tokens"] += runs["condition"].eq("00000")
    page = Page(tmp_path, tables, design)
    assert "Bits per byte" in page.summary
    assert "Perplexity" not in page.summary
    assert drawn["perplexity"][2]["value"].max() == runs["bits_per_byte"].max()


def test_a_perplexity_below_the_floor_is_called_a_leak(tmp_path, language_study, drawn):
    tables, design = language_study(sets=3)
    tables["perplexity"].loc[lambda runs: runs["set"].eq("long"), "floor"] = 99  # only a bound
    assert "leak" not in Page(tmp_path, tables, design).text
    tables["perplexity"]["floor"] = 99.0
    assert "leak" in Page(tmp_path, tables, design).text
