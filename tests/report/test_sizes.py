"""The page stays under 10 MB, and a figure fits a journal's page, whatever the study's size."""

import re

import numpy as np
import pandas as pd

from rearing.report.blocks import Picture
from rearing.report.figures import canvas, curves, maps, rows
from rearing.report.figures.canvas import Gallery

MB = 1_000_000


def test_a_huge_study_has_a_small_page_that_says_what_it_lacks(page_of, text_study, moved, monkeypatch):
    def heavy(self, name, caption, *data):
        return Picture(name, caption, "data:," + "x" * 2 * MB, 400)

    monkeypatch.setattr(Gallery, "add", heavy)
    tables, design = text_study()
    tables |= moved("enriched", "original", ["<" * 40] * 60, comparisons=4, items=20, variants="abcd")
    tables["set_aside"] = pd.DataFrame({"item": map(str, range(600))}).assign(
        test="pairs", text="語" * 9000, condition="original"
    )
    page = page_of(tables, design, name="n" * 11 * MB, notes=["note " * 2000] * 2000, methods="m" * 11 * MB)
    assert 5 * MB < page.path.stat().st_size < 10 * MB
    assert "Yes. Accuracy on pairs" in page.text
    for said in (
        "no room for this figure, so open its PDF. figures/answer-1.pdf",
        r"5\d\d more rows are in the results folder",
        r"this list leaves out 1,\d\d\d more",
        r"this list leaves out \d\d? more",
        "this section leaves out 1 paragraph",
    ):
        assert re.search(said, page.text), said


def test_a_figure_of_many_marks_is_a_png_on_the_page(tmp_path, monkeypatch):
    monkeypatch.setattr(canvas, "MOST_SVG", 100)
    picture = Gallery(tmp_path).add("many", "", lambda: canvas.panels(["a"], 1)[0])
    assert picture.source.startswith("data:image/png") and (tmp_path / "many.pdf").is_file()


def test_a_figure_that_is_taller_than_a_page_is_continued(tmp_path):
    def draw(*data):
        figures.append(rows.estimates(*data))
        return figures[-1]

    figures = []
    means = pd.DataFrame({"label": [f"c{n}" for n in range(40)], "value": range(40)})
    means = means.assign(panel="t", low=np.nan, high=np.nan)
    picture = Gallery(tmp_path).add("tall", "", draw, means, "x", means)
    assert [picture.name, *(part.name for part in picture.continued)] == ["tall", "tall-2"]
    whole, *halves = figures
    assert whole.get_figheight() > 9 > max(half.get_figheight() for half in halves)
    for half, values in zip(halves, (range(20), range(20, 40)), strict=True):
        assert [list(line.get_xdata()) for line in half.axes[0].lines] == [list(values)] * 2


def test_a_heat_map_has_each_number_in_its_cell(page_of, language_study, drawn):
    tables, design = language_study()
    page_of(tables, design)
    ax = maps.one_scale(*drawn["accuracy-by-test"]).axes[1]
    means = 100 * tables["items"].groupby(["model", "condition", "test"])["correct"].mean()[ax.get_title()]
    columns = [tick.get_text() for tick in ax.get_xticklabels()]
    shades = ax.collections[0].get_array()
    assert len(ax.texts) == 4
    for text in ax.texts:
        column, row = map(int, text.get_position())
        mean = means[ax.get_yticklabels()[row].get_text()[:5], columns[column]]
        assert abs(float(text.get_text()) - mean) <= 0.5 and np.isclose(shades[row, column], mean - 50)


def test_a_run_that_stops_does_not_move_the_mean_curve():
    runs = pd.DataFrame({"seed": [1, 1, 2, 2, 2], "tokens": [1, 2, 1, 2, 3], "value": [5, 4, 3, 2, 1]})
    runs = runs.assign(panel="m", model="m", condition="c", series="c", phase=1)
    ax = curves.losses(runs, ["c"]).axes[0]
    assert [line.get_xydata().tolist() for line in ax.lines] == [[[1, 4], [2, 3]], [[2, 2], [3, 1]]]
    assert set(map(tuple, ax.collections[0].get_paths()[0].vertices)) == {(1, 3), (1, 5), (2, 2), (2, 4)}
