"""The section on what the switches of word order do to each model's loss."""

from collections.abc import Iterator

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.perplexity import BITS_PER_BYTE, EXCESS
from rearing.analysis.tables import Tables, table
from rearing.report import wording
from rearing.report.blocks import Block, Fold, Text, grid, heading
from rearing.report.figures import rows as figures
from rearing.report.figures.canvas import Gallery
from rearing.report.results import intervals_of
from rearing.report.sections.contrasts import CLEAR, FILLED
from rearing.report.sections.shapes import first_few
from rearing.report.wording import columns, count, text

MOST_PANELS = 9
_SIZE, _SIGNED = wording.number("z.4f"), wording.number("+z.4f")


def switches(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """Whether the conditions differ at all, and then each switch and each pair of them."""
    spreads, effects = table(tables, "switch_spreads"), table(tables, "switch_effects")
    if spreads.empty:
        return
    said = (
        f"A mixed model of each sentence's loss, over {count(spreads['conditions'].max(), 'condition')}."
        " Seeds and sentences are random, and every effect may differ by seed and by sentence."
    )
    if design.parallel:
        said += " The languages are parallel, so each sentence is set against itself in the other orders."
    if not design.draws_in(design.conditions):
        said += " All seeds share one corpus in each condition, so this holds for these corpora only."
    yield Text(said)
    yield from _spreads(spreads, gallery)
    yield heading("Each switch, and each pair")
    yield Text(
        "A switch's effect is the loss where it is 1 less the loss where it is 0, so above zero 1 is the"
        " harder. For a × b it is a's effect where b is 1 less a's effect where b is 0. The p-values are"
        " corrected within each model and set."
    )
    yield from _confounds(effects.drop_duplicates("term"))
    for index, (name, own) in enumerate(effects.groupby("set", sort=False)):
        blocks = list(_effects(str(name), own, gallery))
        yield from blocks if index == 0 else [Fold(f"On {name}", blocks)]


def _axis(rows: pd.DataFrame) -> str:
    measures = set(rows["measure"])
    if BITS_PER_BYTE in measures:
        return BITS_PER_BYTE if len(measures) == 1 else "loss"
    return f"loss{' over the floor' * (measures == {EXCESS})}, nats a token"


def _spreads(spreads: pd.DataFrame, gallery: Gallery) -> Iterator[Block]:
    yield heading("Do the conditions differ at all?")
    caption = (
        "The spread is the standard deviation of a model's loss over the conditions, less what noise adds to"
        f" it. A spread of 0.01 nats a token is 1% of perplexity. {FILLED}"
    )
    drawn = spreads.assign(
        panel=spreads["set"], label=spreads["model"], value=spreads["estimate"], reference=0
    )
    drawn, few = first_few(drawn.assign(clear=spreads["verdict"].isin(CLEAR)), "panel", MOST_PANELS, "sets")
    axis = f"spread of {_axis(spreads)}"
    yield gallery.add("switch-spreads", caption + few, figures.estimates, drawn, axis, None, False)
    shown = {
        **{name: (name, text) for name in ("set", "model")},
        "spread": ("estimate", _SIZE),
        "95% interval": ("interval", text),
        "p (Holm)": ("p_holm", wording.p_value),
        "verdict": ("verdict", lambda verdict: "they differ" if verdict == "higher" else verdict),
        **{name: (name, text) for name in ("easiest", "hardest", "note")},
    }
    yield grid(
        "Spread over the conditions", columns(spreads.assign(interval=intervals_of(spreads, _SIZE)), shown)
    )


def _confounds(terms: pd.DataFrame) -> Iterator[Block]:
    terms = terms[terms["confounded"].ne("") | terms["partly_confounded"].ne("")]
    if terms.empty:
        return
    yield Text(
        "These conditions are not all the settings of the switches, so some estimates hold the effects of"
        " other terms too. Of terms that cannot be told apart, only the first has a row. A dagger marks an"
        " estimate that holds another switch or pair, and not only an interaction of three."
    )
    shown = {
        "term": ("term", text),
        "cannot be told from": ("confounded", text),
        "holds a part of": ("partly_confounded", text),
    }
    yield grid("What is confounded, among terms of up to three switches", columns(terms, shown))


def _marked(effects: pd.DataFrame) -> pd.Series:
    def holds_a_pair(others: str) -> bool:
        return any(other and other.count("×") < 2 for other in others.split(", "))

    holds = effects["confounded"].map(holds_a_pair) | effects["partly_confounded"].map(holds_a_pair)
    return effects["term"].mask(holds, effects["term"] + " †")


def _effects(name: str, effects: pd.DataFrame, gallery: Gallery) -> Iterator[Block]:
    effects = effects.assign(label=_marked(effects), interval=intervals_of(effects, _SIGNED))
    drawn = effects.assign(panel=effects["model"], value=effects["estimate"], reference=0)
    drawn, few = first_few(drawn.assign(clear=effects["verdict"].isin(CLEAR)), "panel", MOST_PANELS, "models")
    caption = f"The effects on {name}, with their 95% intervals. {FILLED}{few}"
    yield gallery.add(
        f"switch-effects-{name}", caption, figures.estimates, drawn, f"effect on {_axis(effects)}"
    )
    shown = {
        "model": ("model", text),
        "term": ("label", text),
        "effect": ("estimate", _SIGNED),
        "95% interval": ("interval", text),
        "p (Holm)": ("p_holm", wording.p_value),
        "verdict": ("verdict", text),
        "note": ("note", text),
    }
    yield grid(f"Effects of the switches on {name}", columns(effects, shown), folded=True)
