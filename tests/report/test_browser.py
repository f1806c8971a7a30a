"""The page in Chromium, and scripts/check_report.py, which must fail a page for each kind of fault."""

import runpy
from base64 import b64encode
from pathlib import Path
from types import SimpleNamespace

import pytest

NAMES = ["<script>alert(1)</script>", "日本語" * 9, "w" * 90]
WORDS = ["We", "<img src=x>", "&amp;", "w" * 90, "$x$"]


@pytest.fixture(scope="module")
def script(chromium):
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "scripts/check_report.py")))


@pytest.fixture(scope="module")
def browser(script):
    with script.chromium() as started:
        yield started


def test_a_reader_meets_the_answer_first_and_can_open_an_item(
    page_of, tmp_path, text_study, moved, script, browser
):
    tables, design = text_study(NAMES, test="$x_1$ 5% ../")
    report = page_of(tables | moved(NAMES[2], NAMES[0], WORDS), design, name="n" * 90)
    assert report.misfits() == []
    assert script.check(browser, report.path) == []

    with script.opened(browser, report.path, 1280, []) as page:
        answer = page.locator(".answer").first
        assert answer.locator("strong").inner_text() == "Yes."
        figure = answer.locator("img").bounding_box()
        assert figure["y"] + figure["height"] < page.viewport_size["height"]

        page.get_by_role("link", name="Items").click()
        item = page.locator(".item").last
        readings = [line.locator("[dir] > span") for line in item.locator(".reading").all()]
        assert not readings[0].first.is_visible()
        item.locator("summary").click()
        shown = [text.split("\n") for text in readings[0].all_inner_texts()]
        assert shown[:3] == [["We", "2.0"], ["<img src=x>", "4.0"], ["&amp;", "6.0"]]
        blue = "word => +getComputedStyle(word).backgroundColor.match(/\\d+/g)[2]"
        assert readings[1].nth(1).evaluate(blue) < readings[0].nth(1).evaluate(
            blue
        )  # 13 bits are darker than 4.

    script.save_opening(browser, report.path, tmp_path / "opening.png", answers=1)
    assert (tmp_path / "opening.png").read_bytes().startswith(b"\x89PNG")


def test_each_fault_is_found(tmp_path, script, browser):
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" width="40"><text y="20">a long label</text></svg>'
    (tmp_path / "page.html").write_text(
        f"""<!doctype html><script>console.error("said"); missing()</script>
        <img src="beside.png" alt="lost"><img src="data:image/svg+xml;base64,{b64encode(svg).decode()}">
        <details><p style="width: 600px">too wide for a phone</p></details>
        <p style="width: 20px; overflow: hidden">unbreakable</p>"""
    )
    found = "\n".join(script.check(browser, tmp_path / "page.html", tmp_path))
    assert (tmp_path / "wide-01.png").is_file() and (tmp_path / "narrow-01.png").is_file()
    for fault in (
        "wide: console error: said",
        "wide: console error: ReferenceError",
        "wide: request: file:",
        "wide: broken image: <img> lost",
        "wide: cut off: <p> unbreakable",
        'wide: cut off in a figure: "a long label"',
        "narrow: overflow",
    ):
        assert fault in found
    assert "wide: overflow" not in found
