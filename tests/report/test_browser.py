"""scripts/check_report.py passes a report, and fails a page for each kind of fault."""

import subprocess
import sys
from base64 import b64encode
from pathlib import Path

import pytest

from rearing.analysis.analyse import analyse
from rearing.report.page import write_report

SCRIPT = Path(__file__).parents[2] / "scripts/check_report.py"
pytestmark = pytest.mark.usefixtures("chromium")


def check(page):
    return subprocess.run([sys.executable, SCRIPT, page], capture_output=True, text=True)


def test_a_report_with_long_and_odd_names_passes(tmp_path, text_study):
    tables, design = text_study(["<script>alert(1)</script>", "日本語" * 9, "w" * 90], test="$x_1$ 5% ../")
    found = check(write_report(tmp_path, "n" * 90, tables | analyse(tables, design), design))
    assert found.returncode == 0, found.stdout + found.stderr
    for view in ("wide", "narrow"):
        assert (tmp_path / f"screenshots/{view}-01.png").read_bytes().startswith(b"\x89PNG")


def test_each_fault_is_found(tmp_path):
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" width="40"><text y="20">a long label</text></svg>'
    (tmp_path / "page.html").write_text(
        f"""<!doctype html><script>console.error("said"); missing()</script>
        <img src="beside.png" alt="lost"><img src="data:image/svg+xml;base64,{b64encode(svg).decode()}">
        <details><p style="width: 600px">too wide for a phone</p></details>
        <p style="width: 20px; overflow: hidden">unbreakable</p>"""
    )
    found = check(tmp_path / "page.html")
    assert found.returncode == 1
    for fault in (
        "wide: console error: said",
        "wide: console error: ReferenceError",
        "wide: request: file:",
        "wide: broken image: <img> lost",
        "wide: cut off: <p> unbreakable",
        'wide: cut off in a figure: "a long label"',
        "narrow: overflow",
    ):
        assert fault in found.stdout
    assert "wide: overflow" not in found.stdout
