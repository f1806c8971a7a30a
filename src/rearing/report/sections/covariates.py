"""The sections that set loss against the conditions' covariates: alignment and regression."""

import re
from collections.abc import Iterator

import pandas as pd

from rearing.analysis.design import ALPHA, Design
from rearing.analysis.perplexity import EXCESS
from rearing.analysis.regression import INTERCEPT
from rearing.analysis.tables import Tables, complete_conditions, covariates, table
from rearing.report import results, wording
from rearing.report.blocks import Block, Fold, Text, grid, heading
from rearing.report.figures import plots
from rearing.report.figures import rows as figures
from rearing.report.figures.canvas import Gallery
from rearing.report.figures.rows import MOST_LABELS
from rearing.report.results import intervals_of, spread
from rearing.report.sections.contrasts import CLEAR, FILLED
from rearing.report.wording import columns, count, text


def alignment(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """The correlations of loss with the covariate, and a scatter plot for each set."""
    correlations = table(tables, "alignment")
    if correlations.empty:
        return
    yield Text(
        f"Spearman's ρ between a model's loss in each condition and {design.alignment}."
        f" Below zero is aligned: the loss falls as {design.alignment} rises."
        " Intervals are over seeds, for these conditions."
        " Conditions that share switches are not independent, so the usual p-value is only descriptive."
        " The test flips whole switches, and is one-sided."
    )
    for index, ((within, measure), part) in enumerate(
        correlations.groupby(["within", "measure"], sort=False)
    ):
        name = results.DIFFERENCES[measure][0] if measure != EXCESS else measure
        title = f"{name.capitalize()}, over {count(part['conditions'].iloc[0], 'condition')}"
        title += f" with {within}" if within else ""
        smallest = part["smallest_p"].min()
        if pd.isna(smallest):
            limit = f"No test: {part['note'].iloc[0]}."
        else:
            limit = f"With {round(1 / smallest)} flips the smallest possible p is {wording.short(smallest)}"
            limit += (
                ", so no verdict can be reached." if smallest > ALPHA else ". * is aligned after correction."
            )
        blocks: list[Block] = [
            Text(limit),
            grid("ρ, with its 95% interval", wide_alignment(part, intervals=True)),
            grid("Every correlation with its p-values", alignment_table(part), folded=True),
        ]
        if index > 0:
            yield Fold(title, blocks)
            continue
        yield heading(title)
        if part["rho"].notna().any():
            drawn = part.assign(panel=part["set"], label=part["model"], value=part["rho"], reference=0)
            drawn["clear"] = part["verdict"].isin(CLEAR)
            caption = f"The correlation of {name} with {design.alignment}. {FILLED}"
            yield gallery.add("alignment", caption, figures.estimates, drawn, "Spearman's ρ")
        yield from blocks
    yield from _scatters(tables, design, gallery)


def _scatters(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    means = results.scores(tables, design, "perplexity", averaged=False)
    means = means[means["condition"].isin(complete_conditions(tables, design))]
    known = covariates(tables).reindex(means["condition"]).set_axis(means.index)
    groups = "" if design.within is None else known[design.within].map(_level).radd(f"{design.within} = ")
    means = means.assign(x=known[design.alignment], group=groups, panel=means["model"]).dropna(subset="x")
    unit = means["unit"].iloc[0]
    yield heading(f"{unit.capitalize()} against {design.alignment}")
    for index, (name, part) in enumerate(means.groupby("set", sort=False), 1):
        caption = f"{unit.capitalize()} on {name}. A mark is one condition, averaged over seeds."
        picture = gallery.add(f"scatter-{index}", caption, plots.scatter, part, design.alignment, unit)
        yield picture if index == 1 else Fold(f"On {name}", [picture])


def _level(value: object) -> str:
    return format(value, "g") if isinstance(value, float) else str(value)


def regression(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """The formula and its coefficients."""
    terms = table(tables, "coefficients")
    if terms.empty:
        return
    yield Text(str(design.regression), "code")
    yield Text(
        f"Fitted to each test set: {wording.span(terms['runs'], wording.whole)} runs, with errors clustered"
        f" by {design.cluster} ({wording.span(terms['clusters'], wording.whole)} clusters). A term such as"
        " column[level] is that level against the one that is not listed. Where terms interact, each one"
        " alone is its effect at the other's unlisted level."
    )
    if terms["left_out"].any():
        yield Text(f"Up to {count(terms['left_out'].max(), 'run')} of a set lack a value and are left out.")
    slopes = terms[terms["term"].ne(INTERCEPT) & terms["estimate"].notna()]
    if 0 < slopes["term"].nunique() <= MOST_LABELS:
        drawn = slopes.assign(
            panel=slopes["set"], label=slopes["term"].map(_in_words), value=slopes["estimate"], reference=0
        )
        drawn["clear"] = slopes["verdict"].isin(CLEAR)
        caption = f"The coefficients with their 95% intervals. {FILLED}"
        yield gallery.add("coefficients", caption, figures.estimates, drawn, "coefficient", None, False)
    caption = "Coefficients"
    if (tested := terms["p_holm"].count()) > 1:
        caption += f". The p-values are corrected for {count(tested, 'test')}"
    yield grid(caption, coefficient_table(terms))


def _in_words(term: str) -> str:
    """As in "stack: superposition × base order", for `stack[superposition]:base_order`."""
    parts = re.findall(r"([^:\[\]]+)(?:\[(.*?)\])?(?::|$)", term)
    named = [column.replace("_", " ") + (f": {level}" if level else "") for column, level in parts]
    return " × ".join(named) or term


def main_alignment(tables: Tables) -> pd.DataFrame:
    """The rows of `alignment` that are over all conditions, with the floor left in."""
    rows = table(tables, "alignment")
    if rows.empty:
        return rows
    return rows[rows["within"].eq("") & ~rows["measure"].str.startswith("excess")]


def alignment_table(correlations: pd.DataFrame) -> pd.DataFrame:
    """A table of strings, from rows of `alignment`."""
    return columns(
        correlations.assign(interval=intervals_of(correlations, wording.two)),
        {
            "model": ("model", text),
            "set": ("set", text),
            "ρ": ("rho", wording.two),
            "95% interval": ("interval", text),
            "p (descriptive)": ("p_descriptive", wording.p_value),
            "p (flips)": ("p_flip", wording.p_value),
            "p (corrected)": ("p_corrected", wording.p_value),
            "verdict": ("verdict", text),
            "note": ("note", text),
        },
    )


def wide_alignment(correlations: pd.DataFrame, intervals: bool) -> pd.DataFrame:
    """The same with a row for each model and a column for each set. A star marks what is aligned."""
    cells = [
        wording.two(row.rho)
        + ("*" if row.verdict == "aligned" else "")
        + (f"\n{wording.interval(row.low, row.high, wording.two)}" if intervals and pd.notna(row.low) else "")
        for row in correlations.itertuples()
    ]
    return spread(correlations.assign(cell=cells), ["model"], "set")


def coefficient_table(terms: pd.DataFrame) -> pd.DataFrame:
    """A table of strings, from the table `coefficients`."""
    show = wording.number("+z.3g")
    return columns(
        terms.assign(interval=intervals_of(terms, show)),
        {
            "set": ("set", text),
            "term": ("term", text),
            "estimate": ("estimate", show),
            "95% interval": ("interval", text),
            "df": ("df", wording.number(".1f")),
            "p (Holm)": ("p_holm", wording.p_value),
            "verdict": ("verdict", text),
            "note": ("note", text),
        },
    )
