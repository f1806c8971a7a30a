"""The report's tables as LaTeX, to be put in a paper with \\input. They need booktabs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.tables import Tables, table
from rearing.files import file_name, folded_name
from rearing.report import results
from rearing.report.answers.opening import answers_table, opening
from rearing.report.blocks import Block, Fold, Table, grid
from rearing.report.sections.covariates import alignment_table, coefficient_table

# Brackets and the star are braced because after \\ or a rule they would be read as its arguments.
_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        **{mark: f"{{{mark}}}" for mark in "[]*"},
        **dict.fromkeys(map(chr, [*range(32), 127]), " "),
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "–": "--",
        "−": "$-$",
        "×": r"$\times$",
        "≤": r"$\leq$",
        "†": r"\dag{}",
        "\u00a0": "~",
        "ρ": r"$\rho$",
    }
)


@dataclass
class LatexFiles:
    """Writes tables into a folder. One that is there already, under any name, is not written again."""

    folder: Path
    names: dict[str, str] = field(default_factory=dict)  # by their content

    def add_main_results(self, tables: Tables, design: Design) -> None:
        """Those that keep their names and their layout, however the page shows them."""
        for name, shown in _tables(tables, design):
            self._write(name, tabular(shown))

    def add_each(self, blocks: Iterable[Block]) -> list[Block]:
        """The blocks, in which each table has been written, and names its file."""
        done: list[Block] = []
        for block in blocks:
            if isinstance(block, Table):
                content = tabular(pd.DataFrame(block.rows, columns=block.heads))
                if block.left_out:
                    content += f"% {block.left_out} more rows are in the results folder.\n"
                block = replace(block, file=self._write(_name(block.caption), content))
            elif isinstance(block, Fold):
                block = replace(block, blocks=self.add_each(block.blocks))
            done.append(block)
        return done

    def _write(self, wanted: str, content: str) -> str:
        if content not in self.names:
            taken = set(map(folded_name, self.names.values()))
            names = (file_name(wanted if number == 1 else f"{wanted}-{number}") for number in count(1))
            self.names[content] = next(name for name in names if folded_name(name) not in taken)
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / f"{self.names[content]}.tex").write_text(content, encoding="utf-8")
        return self.names[content]


def _name(caption: str) -> str:
    """The first words of a caption, between hyphens."""
    words = re.findall(r"[^\W_]+", re.split(r"\. |, with |, whose ", caption)[0].replace("'", "").lower())
    while len(words) > 1 and len("-".join(words)) > 44:
        words.pop()
    return "-".join(words)


def tabular(shown: pd.DataFrame) -> str:
    """A LaTeX `tabular`, from a table of strings. No cell can become a command."""
    numeric = grid("", shown).numeric
    align = "".join("r" if is_numeric else "l" for is_numeric in numeric)
    rows = [_row(map(_on_one_line, row, numeric)) for row in shown.to_numpy()]
    lines = [rf"\begin{{tabular}}{{{align}}}", r"\toprule", _row(shown.columns), r"\midrule", *rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _on_one_line(cell: str, is_numeric: bool) -> str:
    """On the page, a figure may have its interval under it."""
    figure, _, under = cell.partition("\n")
    return f"{figure} ({under})" if is_numeric and under else cell


def _row(cells: Iterable[object]) -> str:
    return " & ".join(str(cell).translate(_ESCAPES) for cell in cells) + r" \\"


def _tables(tables: Tables, design: Design) -> Iterator[tuple[str, pd.DataFrame]]:
    if answers := opening(tables, design).answers:
        yield "answers", answers_table(answers)
    for kind in ("accuracy", "perplexity"):
        if not (rows := results.scores(tables, design, kind, results.is_large(design))).empty:
            yield kind, results.long_scores(rows)
    between_models = results.split_model_contrasts(tables)[0]
    for name, rows in (("contrasts", table(tables, "contrasts")), ("model_contrasts", between_models)):
        for measure, part in rows.groupby("measure", sort=False) if len(rows) else ():
            what = results.DIFFERENCES[str(measure)][0].replace(" ", "_")
            yield f"{name}_{what}", results.contrast_table(part, design)
    others = {
        "alignment": alignment_table,
        "coefficients": coefficient_table,
        "tokens_saved": results.savings_table,
    }
    for name, show in others.items():
        if not (rows := table(tables, name)).empty:
            yield name, show(rows)
