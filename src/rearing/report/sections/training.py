"""The section that shows how each model was trained and tuned."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.tables import Tables, flags, table
from rearing.report import results, wording
from rearing.report.blocks import Block, Text, grid, heading
from rearing.report.figures import plots
from rearing.report.figures.canvas import COLOURS, Gallery
from rearing.report.figures.curves import losses
from rearing.report.sections.shapes import BAND, RUN, first_few, over_seeds, spans
from rearing.report.wording import columns, count, listing, text, whole

MOST_PANELS = 6
SETTINGS = {
    "parameters": ("parameters", whole),
    "learning rate": ("learning_rate", wording.number(".4g")),
    "tokens a batch": ("batch_tokens", whole),
    "updates": ("updates", whole),
    "tokens trained on": ("tokens_trained", whole),
}


def training(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """The curves, the settings that each run had, the runs that are missing, and the tuning."""
    runs = table(tables, "runs")
    done = runs[runs["status"].eq("done")]
    yield from _curves(tables, design, gallery)
    # Baselines and scores made elsewhere were not trained here.
    trained = done[done["condition"].ne("") & done[["updates", "validation_loss"]].notna().any(axis=1)]
    if len(trained):
        yield from _settings(trained, design)
    if len(done):
        early = done.assign(flag=np.where(flags(done["still_improving"]), "yes", ""))
        shown = {
            **RUN,
            **SETTINGS,
            "validation loss": ("validation_loss", wording.three),
            "stopped": ("stopped", text),
            "still improving": ("flag", text),
        }
        if early["flag"].any():
            yield grid(
                "Fits that stopped while still improving", columns(early[early["flag"].ne("")], shown), True
            )
        shown.update({name: (name, whole) for name in ("seconds", "threads")})
        shown.update({name: (name, text) for name in ("device", "precision")})
        yield grid("Every finished run", columns(early, shown), folded=True)
    for status, caption in (("failed", "Runs that failed"), ("pending", "Runs that have not finished")):
        part = runs[runs["status"].eq(status)]
        if len(part):
            yield grid(caption, columns(part, {**RUN, "error": ("error", text)}))
    yield from _tuning(tables, gallery)


def _curves(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    curves = table(tables, "curves")
    kind = "validation" if curves["validation_loss"].notna().any() else "train"
    drawn = curves.assign(panel=curves["model"], value=curves[f"{kind}_loss"].astype(float))
    drawn = drawn.dropna(subset="value").sort_values("tokens")
    if len(drawn):
        drawn = drawn.sort_values("model", key=pd.Index(design.models).get_indexer, kind="stable")
        text_name = "validation" if kind == "validation" else "training"
        caption = f"Loss on the {text_name} text. {BAND}"
        if drawn["phase"].gt(1).any():
            caption += " A dotted upright line ends a phase. Each phase's loss is on its own text."
        if kind == "validation" and "validation" in results.different_texts(tables, design):
            caption += " The conditions do not all have the same validation text."
        by_condition = drawn.assign(series=drawn["condition"])
        yield gallery.add("loss-curves", caption, losses, by_condition, design.conditions)
        if 1 < drawn["model"].nunique() <= len(COLOURS):
            by_model = results.by_condition(
                drawn.assign(panel=drawn["condition"], series=drawn["model"]), design
            )
            by_model, few = first_few(by_model, "panel", MOST_PANELS, "conditions")
            caption = f"The same, with the models on shared axes.{few}"
            yield gallery.add("loss-curves-models", caption, losses, by_model, list(drawn["model"].unique()))


def _settings(done: pd.DataFrame, design: Design) -> Iterator[Block]:
    """What each model was given in each condition, and whether that was the same in all."""
    differing = []
    # An n-gram model's size follows from its corpus, and is nothing that it was given.
    given = done.assign(parameters=done["parameters"].where(done["updates"].notna()))
    for name, (column, _) in {**SETTINGS, "threads, which change rounding": ("threads", whole)}.items():
        ranges = given.groupby(["model", "condition"], sort=False)[column].agg(["min", "max"])
        unequal = ranges.groupby("model", sort=False).nunique().max(axis=1).gt(1)
        if unequal.any():
            differing.append(name + ("" if unequal.all() else f" ({listing(unequal.index[unequal])})"))
    if not design.one_tokenizer:
        differing.append("tokenizer")
    same = [name for name, (column, _) in SETTINGS.items() if given[column].notna().any()]
    if differing:
        yield Text(f"Besides their corpora, the conditions differ in: {'; '.join(differing)}.")
    elif same and done["condition"].nunique() > 1:
        yield Text(f"For each model, the conditions are equal in: {', '.join(same)}.")

    shown = {**SETTINGS, "validation loss": ("validation_loss", wording.three)}
    views = [(["condition", "model"], f"Training in each condition{over_seeds(done)}")]
    if len(done.drop_duplicates(["condition", "model"])) > 26:
        views.insert(0, (["model"], "Training of each model, with the range over conditions and seeds"))
    for keys, caption in views:
        yield grid(caption, spans(done, keys, shown))


def _tuning(tables: Tables, gallery: Gallery) -> Iterator[Block]:
    trials = table(tables, "trials")
    if trials.empty:
        return
    trials = trials.astype({"learning_rate": float, "validation_loss": float})
    trials = trials.assign(chosen=flags(trials["chosen"]), panel=trials["model"])
    scored = trials[np.isfinite(trials["validation_loss"]) & trials["learning_rate"].notna()]
    yield heading("Tuning")
    failed = trials["status"].isin(["failed", "diverged"]).sum()
    yield Text(
        f"{count(len(trials), 'trial')}{f', of which {failed:,} failed or diverged' if failed else ''}."
        " The choice is made on validation loss alone, and the study's seeds are then trained afresh."
    )
    if len(scored):
        yield gallery.add("tuning", "Validation loss of each trial.", plots.trials, scored)
    shown = {
        **{name: (name, text) for name in ("condition", "model", "trial")},
        **SETTINGS,
        "validation loss": ("validation_loss", wording.number(".4f")),
        "status": ("status", text),
    }
    if trials["chosen"].any():
        yield grid("The chosen trials", columns(trials[trials["chosen"]].drop(columns="status"), shown))
    shown["chosen"] = ("chosen", lambda chosen: "yes" if chosen else "")
    yield grid("Every trial", columns(trials, shown), folded=True)
