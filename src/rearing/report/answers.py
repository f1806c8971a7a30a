"""The sections that give results."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rearing.analysis.design import ALPHA, Design
from rearing.analysis.perplexity import EXCESS, LOG_PERPLEXITY, PARTS
from rearing.analysis.regression import INTERCEPT
from rearing.analysis.tables import Tables, complete_conditions, covariates, table
from rearing.report import figures, results, words
from rearing.report.blocks import Block, Fold, Text, grid, heading
from rearing.report.canvas import Gallery
from rearing.report.words import count

MOST_LABELS = 80  # a figure with more rows than this is left to its table
CLEAR = ["higher", "lower", "aligned"]
FILLED = "A mark is filled if it passes its test after correction."


def accuracy(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    yield from _scores(tables, design, gallery, "accuracy")
    yield from _contrasts(tables, design, gallery, "accuracy")
    yield from _by_condition(tables, design, gallery, "accuracy")


def perplexity(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    yield from _scores(tables, design, gallery, "perplexity")
    yield from _contrasts(tables, design, gallery, "perplexity")
    yield from _by_condition(tables, design, gallery, "perplexity")
    found = results.scores(tables, design, "perplexity", results.is_large(design))
    lengths = table(tables, "loss_by_length")
    if not found.empty and np.isfinite(found[PARTS]).all(axis=None):
        yield heading("Where the loss comes from")
        caption = (
            "The loss split into ending the sentence, choosing the class, and choosing the word within it."
            " A loss on endings comes from unfamiliar lengths, which is not syntax."
        )
        yield gallery.add("loss-parts", caption, figures.loss_parts, found, PARTS)
        shown = {name: (name, words.text) for name in ("set", "condition", "model")}
        shown |= {name: (name, words.three) for name in [*PARTS, "excess"]}
        yield grid(
            "The parts, and the excess over the floor, in nats per token", words.columns(found, shown), True
        )
    if not lengths.empty and not found.empty and found["one_tokenizer"].all():
        caption = (
            f"Loss by sentence length, over {count(len(complete_conditions(tables, design)), 'condition')}."
        )
        lengths = lengths.assign(panel=lengths["set"])
        yield gallery.add("loss-by-length", caption, figures.by_length, lengths, design.models)


def _scores(tables: Tables, design: Design, gallery: Gallery, kind: str) -> Iterator[Block]:
    averaged = results.is_large(design)
    found = results.scores(tables, design, kind, averaged)
    if found.empty:
        return
    unit = found["unit"].iloc[0]
    title = unit.capitalize()
    if averaged:
        title += f", averaged over {count(found['conditions'].iloc[0], 'condition')}"

    runs = table(tables, "accuracy_runs" if kind == "accuracy" else "perplexity")
    runs = runs.assign(
        panel=runs["test" if kind == "accuracy" else "set"], value=runs[unit.replace(" ", "_")]
    )
    runs = runs[runs["seed"].notna()].astype({"value": float})
    if averaged:
        mean = (lambda values: np.exp(np.log(values).mean())) if unit == "perplexity" else "mean"
        runs = runs[runs["condition"].isin(complete_conditions(tables, design))]
        runs = runs.groupby(["panel", "model", "seed"], as_index=False)["value"].agg(mean)
    keys = [name for name in ("panel", "condition", "model") if name in found]
    dots = runs[[*keys, "value"]].merge(found[[*keys, "label"]], on=keys)

    caption = f"{title}. A diamond is the mean, a dot is one seed, and a bar is the 95% interval over seeds"
    if kind == "accuracy":
        drawn = found.assign(reference=found["chance"])
        drawn[["value", "low", "high", "reference"]] *= 100
        dots["value"] *= 100
        caption += " and items. The dashed line is chance."
        if found["note"].eq("items alone").any():
            caption += " A model without seeds has an interval over items alone."
        axis = "accuracy, %"
    else:
        drawn, axis = found, f"{unit} (lower is better)"
        caption += "."
        if found["floor"].notna().any():
            caption += " The orange tick is the floor, the perplexity of the process that made the sentences."
            caption += (
                "" if found["floor_exact"].all() else " Where the table has ≤, it is only an upper bound."
            )
    if found["label"].nunique() <= MOST_LABELS:
        yield gallery.add(kind, caption, figures.estimates, drawn, axis, dots, kind == "accuracy")
    yield _score_table(title, found)


def _score_table(title: str, found: pd.DataFrame, folded: bool = False) -> Block:
    if len(found) > 12 and 1 < found["panel"].nunique() <= 10:
        return grid(f"{title}, with 95% intervals", results.wide_scores(found, intervals=True), folded)
    return grid(title, results.long_scores(found), folded)


def _by_condition(tables: Tables, design: Design, gallery: Gallery, kind: str) -> Iterator[Block]:
    """Whichever view the answer did not take."""
    large = results.is_large(design)
    found = results.scores(tables, design, kind, averaged=not large)
    if found.empty or len(design.models) == 1:
        return
    unit = found["unit"].iloc[0]
    if not large:
        over = count(found["conditions"].iloc[0], "condition")
        yield _score_table(f"{unit.capitalize()}, averaged over {over}", found, folded=True)
        return
    yield heading("Each condition")
    caption = (
        f"Mean {unit} of each model in each condition, over the seeds that finished. Each panel has its own"
        " scale. A white cell has no finished run."
    )
    drawn, axis = (
        (found.assign(value=found["value"] * 100), "accuracy, %") if kind == "accuracy" else (found, unit)
    )
    if len(design.conditions) <= 2 * MOST_LABELS:
        yield gallery.add(
            f"{kind}-map", caption, figures.heat_map, drawn, design.conditions, design.models, axis
        )
    yield _score_table(f"{unit.capitalize()} in each condition", found, folded=True)


def _contrasts(tables: Tables, design: Design, gallery: Gallery, kind: str) -> Iterator[Block]:
    def of_kind(found: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
        parts = [] if found.empty else found.groupby("measure", sort=False)
        return [(measure, part) for measure, part in parts if (measure == "accuracy") == (kind == "accuracy")]

    pooled, within = results.split_model_contrasts(tables)
    for between, contrasts in (("conditions", table(tables, "contrasts")), ("models", pooled)):
        for measure, found in of_kind(contrasts):
            name = results.DIFFERENCES[measure][0]
            over = f", over {count(found['conditions'].iloc[0], 'condition')}" if "pooled" in found else ""
            yield heading(f"Contrasts between {between}{over}")
            drawn = found.assign(panel=found["test"], label=found["a"] + " − " + found["b"], reference=0)
            drawn = drawn.assign(value=found["estimate"], clear=found["verdict"].isin(CLEAR))
            if between == "conditions" and len(design.models) > 1:
                drawn["label"] += " · " + found["model"]
            if drawn["panel"].nunique() > drawn["label"].nunique():  # few tall panels read better than many
                drawn = drawn.assign(panel=drawn["label"], label=drawn["panel"])
            ends, axis = ["value", "low", "high"], f"difference in {name}"
            if measure == "accuracy":
                drawn[ends], axis = drawn[ends] * 100, f"{axis}, points"
            elif measure == LOG_PERPLEXITY:
                drawn[ends], axis = np.expm1(drawn[ends]) * 100, f"{axis}, %"
            if drawn["value"].notna().any() and drawn["label"].nunique() <= MOST_LABELS:
                caption = f"Each difference in {name}, paired by seed, with its 95% interval. {FILLED}"
                file = f"{name.replace(' ', '-')}-contrasts-{between}"
                yield gallery.add(file, caption, figures.estimates, drawn, axis, None, measure == "accuracy")
            family = count(found["family_size"].iloc[0], "test")
            caption = f"Differences in {name}. The p-values are corrected for {family}; the intervals are not"
            yield grid(caption, results.contrast_table(found, design))
            if "floor_difference" in found and found["floor_difference"].abs().gt(1e-9).any():
                floors = words.span(found["floor_difference"], words.change)
                yield Text(f"The conditions' own floors differ by {floors}.")
    for _, found in of_kind(within):
        yield grid(
            "Contrasts between models within each condition", results.contrast_table(found, design), True
        )


def alignment(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    found = table(tables, "alignment")
    if found.empty:
        return
    yield Text(
        f"Spearman's ρ between a model's loss in each condition and {design.alignment}."
        f" Below zero is aligned: the loss falls as {design.alignment} rises."
        " Intervals are over seeds, for these conditions."
        " Conditions that share switches are not independent, so the usual p-value is only descriptive."
        " The test flips whole switches, and is one-sided."
    )
    for index, ((within, measure), part) in enumerate(found.groupby(["within", "measure"], sort=False)):
        name = results.DIFFERENCES[measure][0] if measure != EXCESS else measure
        title = f"{name.capitalize()}, over {count(part['conditions'].iloc[0], 'condition')}"
        title += f" with {within}" if within else ""
        smallest = part["smallest_p"].min()
        if pd.isna(smallest):
            limit = f"No test: {part['note'].iloc[0]}."
        else:
            limit = f"With {round(1 / smallest)} flips the smallest possible p is {words.short(smallest)}"
            limit += (
                ", so no verdict can be reached." if smallest > ALPHA else ". * is aligned after correction."
            )
        blocks: list[Block] = [
            Text(limit),
            grid("ρ, with its 95% interval", results.wide_alignment(part, intervals=True)),
            grid("Every correlation with its p-values", results.alignment_table(part), folded=True),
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
    found = results.scores(tables, design, "perplexity", averaged=False)
    found = found[found["condition"].isin(complete_conditions(tables, design))]
    known = covariates(tables).reindex(found["condition"]).set_axis(found.index)
    groups = "" if design.within is None else known[design.within].map(_level).radd(f"{design.within} = ")
    found = found.assign(x=known[design.alignment], group=groups, panel=found["model"]).dropna(subset="x")
    unit = found["unit"].iloc[0]
    yield heading(f"{unit.capitalize()} against {design.alignment}")
    for index, (name, part) in enumerate(found.groupby("set", sort=False), 1):
        caption = f"{unit.capitalize()} on {name}. A mark is one condition, averaged over seeds."
        picture = gallery.add(f"scatter-{index}", caption, figures.scatter, part, design.alignment, unit)
        yield picture if index == 1 else Fold(f"On {name}", [picture])


def _level(value: object) -> str:
    return format(value, "g") if isinstance(value, float) else str(value)


def regression(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    found = table(tables, "coefficients")
    if found.empty:
        return
    yield Text(str(design.regression), "code")
    yield Text(
        f"Fitted to each test set: {words.span(found['runs'], words.whole)} runs, with errors clustered by"
        f" {design.cluster} ({words.span(found['clusters'], words.whole)} clusters). A term such as"
        " column[level] is that level against the one that is not listed. Where terms interact, each one"
        " alone is its effect at the other's unlisted level."
    )
    if found["left_out"].any():
        yield Text(f"Up to {count(found['left_out'].max(), 'run')} of a set lack a value and are left out.")
    slopes = found[found["term"].ne(INTERCEPT) & found["estimate"].notna()]
    if 0 < slopes["term"].nunique() <= MOST_LABELS:
        drawn = slopes.assign(
            panel=slopes["set"], label=slopes["term"], value=slopes["estimate"], reference=0
        )
        drawn["clear"] = slopes["verdict"].isin(CLEAR)
        caption = f"The coefficients with their 95% intervals. {FILLED}"
        yield gallery.add("coefficients", caption, figures.estimates, drawn, "coefficient", None, False)
    caption = f"Coefficients. The p-values are corrected for {count(found['p_holm'].count(), 'test')}"
    yield grid(caption, results.coefficient_table(found))
