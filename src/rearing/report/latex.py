"""The main results as LaTeX tables, to be put in a paper with \\input. They need booktabs."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.tables import Tables, table
from rearing.files import file_name
from rearing.report import results
from rearing.report.blocks import grid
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
        "≤": r"$\leq$",
        "ρ": r"$\rho$",
    }
)


def write_latex(folder: Path, tables: Tables, design: Design) -> None:
    """Writes a .tex file into the folder for each of the main results that the study has."""
    for name, shown in _tables(tables, design):
        folder.mkdir(exist_ok=True)
        (folder / f"{file_name(name)}.tex").write_text(tabular(shown), encoding="utf-8")


def tabular(shown: pd.DataFrame) -> str:
    """A LaTeX `tabular`, from a table of strings. No cell can become a command."""
    align = "".join("r" if numeric else "l" for numeric in grid("", shown).numeric)
    head, *rows = map(_row, [shown.columns, *shown.to_numpy()])
    lines = [rf"\begin{{tabular}}{{{align}}}", r"\toprule", head, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _row(cells: Iterable[object]) -> str:
    return " & ".join(str(cell).translate(_ESCAPES) for cell in cells) + r" \\"


def _tables(tables: Tables, design: Design) -> Iterator[tuple[str, pd.DataFrame]]:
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
