"""Rewrites the end of docs/results.md, which lists every table's columns, from rearing/analysis/columns/."""

import textwrap
from pathlib import Path

from rearing.analysis.columns.answers import ANSWERS
from rearing.analysis.columns.close_up import CLOSE_UP
from rearing.analysis.columns.declaration import SHARED, Declared
from rearing.analysis.columns.derived import DERIVED
from rearing.analysis.columns.raw import RAW
from rearing.analysis.columns.switches import SWITCHES

PAGE = Path(__file__).parent.parent / "docs" / "results.md"
PARTS = {"The answers": ANSWERS, "What the runs gave": RAW, "What the analysis derives": DERIVED}
PARTS["Switches of word order"] = SWITCHES
PARTS["Regions, items and words"] = CLOSE_UP
START = "<!-- scripts/list_columns.py writes the rest of this page. -->"


def listing() -> str:
    """All that follows START."""
    lines = ["", "", "## Columns that many tables share", "", *_columns(SHARED, {})]
    for title, tables in PARTS.items():
        lines += ["", f"## {title}"]
        for name, declared in tables.items():
            lines += ["", f"### {name}", "", textwrap.fill(_about(declared), 120)]
            if declared.own or declared.optional:
                lines += ["", *_columns(declared.own, declared.optional)]
    return "\n".join(lines) + "\n"


def _about(declared: Declared) -> str:
    sentences = [f"It has a row for each {declared.row}."]
    if shared := declared.shared.split():
        sentences.append(f"Of the shared columns it has {', '.join(f'`{name}`' for name in shared)}.")
    if declared.users:
        sentences.append(f"It also has {declared.users}.")
    return " ".join(sentences)


def _columns(always: dict[str, str], optional: dict[str, str]) -> list[str]:
    rows = [f"| `{name}` | {meaning} |" for name, meaning in always.items()]
    rows += [f"| `{name}` (optional) | {meaning} |" for name, meaning in optional.items()]
    return ["| column | holds |", "|---|---|", *rows]


if __name__ == "__main__":
    by_hand = PAGE.read_text(encoding="utf-8").partition(START)[0]
    PAGE.write_text(by_hand + START + listing(), encoding="utf-8")
