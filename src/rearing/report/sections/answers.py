"""The section with which the page opens: each question, its answer, its cautions and its figure."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.questions.evaluate import SHARE
from rearing.analysis.questions.labels import labels
from rearing.analysis.questions.question import Question, on_log_scale
from rearing.analysis.tables import Tables, table
from rearing.report import results
from rearing.report.answers.amounts import axis_name
from rearing.report.answers.opening import Said, answers_table, opening
from rearing.report.answers.sentences import amounts_of, is_only_ties
from rearing.report.blocks import Answer, Block, Bullets, Picture, Text, grid
from rearing.report.figures import answers as figures
from rearing.report.figures.canvas import COLOURS, Gallery
from rearing.report.wording import number

MOST_FIGURES = 24
MOST_OVERLAID = 4  # cells whose items share a scatter plot
MOST_ROWS = 60  # cells in a figure


def answers(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """A caution that all the answers share stands once, above them."""
    opened = opening(tables, design)
    if opened.cautions:
        yield Bullets(opened.cautions, "cautions", "For all the answers")
    for index, said in enumerate(opened.shown):
        picture = _figure(said, tables, gallery) if index < MOST_FIGURES else None
        yield Answer(said.asked.answer.ask, said.short, said.rest, said.is_clear, said.cautions, picture)
    if len(opened.shown) > MOST_FIGURES:
        yield Text(f"Only the first {MOST_FIGURES} questions have figures.", "quiet")
    if opened.footnote:
        yield Text(opened.footnote, "quiet")
    if opened.answers:
        yield grid("All the answers in a table", answers_table(opened.answers), folded=True)


def _figure(said: Said, tables: Tables, gallery: Gallery) -> Picture | None:
    question, answer, cells = said.asked
    if pd.isna(answer.estimate) or len(cells) != len(question.cells) or is_only_ties(question, cells):
        return None
    scale = 100 if answer.unit == SHARE else 1
    is_accuracy = answer.unit == SHARE and not question.regress
    has_floor = answer.outcome == "loss" and answer.unit == "nats a token" and not question.regress
    has_floor = has_floor and not question.spread
    cells = cells.assign(
        label=cells["label"].mask(cells["label"].eq(""), "all items"),
        value=cells["mean"] * scale,
        low=cells["low"] * scale,
        high=cells["high"] * scale,
        chance=cells["chance"].astype(float) * scale if is_accuracy else np.nan,
        floor=cells["floor"].astype(float) if has_floor else np.nan,
        remark=results.tie_remarks(cells) if is_accuracy else "",
    )
    seeds = _own(tables, "answer_seeds", answer.question, cells)
    seeds = seeds[["label"]].assign(value=seeds["value"].astype(float) * scale)
    effect, axis = _effect(said, scale), axis_name(question, answer.outcome, answer.unit)
    name = f"answer-{answer.question if answer.listed else answer.Index + 1}"
    dots = " A dot is one seed." if len(seeds) else ""
    bars = " Bars are 95% intervals." if cells["low"].notna().any() or pd.notna(answer.low) else ""
    band = " An effect within the grey band would not matter." if pd.notna(answer.negligible) else ""

    if question.alignment:
        caption = f"A mark is one condition. Below is the rank correlation.{bars}"
        return gallery.add(name, caption, figures.over_conditions, cells, question.alignment, axis, effect)
    if question.regress and not question.slope and len(cells) <= MOST_OVERLAID:
        items = _own(tables, "answer_items", answer.question, cells)
        items = items.assign(series=items["label"], value=items["y"] * scale, slope=items["mean"] * scale)
        held = f", with {' and '.join(question.holding)} held constant" if question.holding else ""
        caption = f"A dot is one item, averaged over any seeds. A line has the fitted slope{held}."
        data = (items[["series", "x", "value", "slope"]], question.regress, axis, effect, question.two_levels)
        return gallery.add(name, caption + bars + band, figures.over_items, *data)
    if question.two_levels:
        axis = f"{axis}: {question.two_levels[1]} less {question.two_levels[0]}"
    elif question.regress:
        axis = f"slope of {axis}, against {question.regress}"
    if question.slope and len(set(series := _series(question))) <= len(COLOURS):
        doses = cells["dose"].to_numpy(float)
        cells = cells.assign(x=on_log_scale(doses) if question.log_scale else doses, series=series)
        across = question.slope + ", on a log scale" * question.log_scale
        chance = " The upper dashed line is chance." if cells["chance"].nunique() == 1 else ""
        caption = f"The line is fitted by least squares.{dots}{bars}{chance}{band}"
        return gallery.add(name, caption, figures.over_doses, cells, seeds, across, axis, effect)
    figure = "spread" if question.spread else "mean"
    if [cell.weight for cell in question.cells] == [1]:
        cells["reference"] = question.value * scale
        against = "chance" if question.against == "chance" else ""
        caption = f"The diamond is the {figure}.{dots}{bars}{band}"
        return gallery.add(name, caption, figures.one_cell, cells, seeds, axis, effect, against)
    caption = f"Above, each {figure}. Below, the estimate, which is filled if it is clear.{dots}{bars}{band}"
    if cells["floor"].notna().any():
        caption += " An orange tick is the floor."
    if len(cells) > 2:
        caption += " A number in brackets is a weight."
        weights = dict(zip(cells["label"], cells["weight"].map(number("+.2g")), strict=True))
        cells, seeds = (
            rows.assign(label=[f"{label} ({weights[label]})" for label in rows["label"]])
            for rows in (cells, seeds)
        )
    if len(cells) > MOST_ROWS:
        caption += f" Only the first {MOST_ROWS} of {len(cells):,} cells are drawn."
    return gallery.add(name, caption, figures.many_cells, cells.head(MOST_ROWS), seeds, axis, effect)


def _own(tables: Tables, name: str, question: str, cells: pd.DataFrame) -> pd.DataFrame:
    """The question's rows of a table, with their cells' `label` and `mean`."""
    rows = table(tables, name)
    known = cells[["cell", "label", "mean"]].drop_duplicates("cell")
    return rows[rows["question"].eq(question)].astype({"cell": str}).merge(known, on="cell")


def _effect(said: Said, scale: float) -> figures.Effect:
    question, answer, _ = said.asked
    weights, unit = [cell.weight for cell in question.cells], amounts_of(answer).unit_name
    label = "difference" if min(weights) < 0 and abs(sum(weights)) < 1e-9 else "estimate"
    if question.alignment:
        label, unit, scale = "ρ", "Spearman's rank correlation", 1
    elif question.slope:
        label = "slope" if [line.weight for line in question.by_side().cells] == [1] else "estimate"
        unit += f" for each {'tenfold rise' if question.log_scale else 'rise of one'}"
    elif question.regress and not question.two_levels:
        label = "slope" if weights == [1] else label
        unit += " for each rise of one"
    elif question.two_levels and weights == [1]:
        label = "difference"
    if question.value:
        label += " less chance" if question.against == "chance" else f" less {question.value * scale:g}"
    estimate, low, high = (value * scale for value in (answer.estimate, answer.low, answer.high))
    return figures.Effect(label, unit, estimate, low, high, said.is_clear, answer.negligible * scale)


def _series(question: Question) -> list[str]:
    """For each cell of a slope, what tells its line from the others."""
    lines = question.by_side()
    if len(lines.cells) == 1:
        return [""] * len(question.cells)
    names = {line.side: label for line, label in zip(lines.cells, labels(lines), strict=True)}
    return [names[cell.side] for cell in question.cells]
