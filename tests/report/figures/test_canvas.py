from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from rearing.report.figures.canvas import COLOURS, Gallery, breadth, mark_style, wrap
from rearing.report.figures.plots import trend

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "typical": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
APART = 15  # in CIELAB


def nearest(colours, vision):
    rgb = np.array([to_rgb(colour) for colour in colours])
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    xyz = np.clip(linear @ np.transpose(VISION[vision]), 0, 1) @ TO_XYZ.T / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    lab = np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])
    return min(np.linalg.norm(a - b) for a, b in combinations(lab, 2))


@pytest.mark.parametrize("vision", VISION)
def test_the_colours_stay_apart_from_each_other_and_the_page(vision):
    assert nearest([*COLOURS, "white"], vision) > APART


def test_the_simulation_confuses_red_and_green():
    pair = ["tab:red", "tab:green"]
    assert nearest(pair, "deutan") < APART < nearest(pair, "typical")


def test_each_colour_has_its_own_shape():
    assert len({mark_style(index)["marker"] for index in range(len(COLOURS))}) == len(COLOURS)


@pytest.mark.parametrize(
    ("label", "lines"),
    [
        (
            "architecture[transformer]:stack[superposition]",
            ["architecture[transformer]:", "stack[superposition]"],
        ),
        ("architecture[a_very_long_name_of_a_level]", ["architecture[a_very_long_name_of_a_", "level]"]),
        ("no-measure-phrases − no-random-utterances", ["no-measure-phrases −", "no-random-utterances"]),
        ("語" * 20, ["語" * 18, "語" * 2]),
        ("a\0b", ["a b"]),
    ],
)
def test_labels_wrap_between_words(label, lines):
    assert wrap(label, 36).split("\n") == lines


def test_wrapping_loses_nothing_and_always_fits():
    rng = np.random.default_rng(0)
    for _ in range(200):
        label = "".join(rng.choice(list("aaaaaaaa語 :-["), rng.integers(80)))
        assert breadth(wrap(label, 12)) <= 12
        assert "".join(wrap(label, 12).split()) == "".join(label.split())


def test_figures_with_like_names_get_their_own_files(tmp_path):
    gallery = Gallery(tmp_path)
    assert len({gallery.add(name, "", Figure).name.lower() for name in ("a", "A", "a")}) == 3


@pytest.mark.parametrize(
    ("values", "scale", "ticks"),
    [
        ([0, 10, 100, 1000], "symlog", [0, 10, 100, 1000]),
        ([10, 100, 1000, 1024], "log", [10, 100, 1000]),
        ([0, 0.25, 0.5, 0.75, 1], "linear", [0, 0.25, 0.5, 0.75, 1]),
        ([-100, 0, 100], "linear", [-100, 0, 100]),
        ([100, 200, 300, 400, 500, 600, 700, 800, 900], "linear", None),
        ([5], "linear", [5]),
    ],
)
def test_a_trend_has_an_axis_that_fits_its_values(values, scale, ticks):
    found = pd.DataFrame({"x": values}).assign(panel="t", series="m", value=50, low=40, high=60, reference=20)
    ax = trend(found, "dose", "accuracy").axes[0]
    assert ax.get_xscale() == scale
    assert ticks is None or list(ax.get_xticks()) == ticks


def test_the_labels_of_six_doses_do_not_touch():
    doses = pd.DataFrame({"x": [0, 30, 100, 300, 1000, 3000]})
    found = pd.concat(doses.assign(panel=panel) for panel in "abc")
    figure = trend(found.assign(series="m", value=50, low=40, high=60, reference=20), "dose", "accuracy")
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in figure.axes[0].get_xticklabels()]
    assert len(boxes) == 6 and all(boxes[at].x1 + 1 < boxes[at + 1].x0 for at in range(5))
