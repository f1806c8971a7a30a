"""The section that shows what each condition's corpus holds, and how it was edited."""

from collections.abc import Iterator

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.tables import Tables, table
from rearing.report import matching
from rearing.report.blocks import Block, Fold, Quotes, Text, grid, heading
from rearing.report.figures.canvas import Gallery
from rearing.report.results import spread
from rearing.report.sections.shapes import RUN, over_seeds, spans
from rearing.report.wording import columns, percent, text, whole

ACTIONS = {
    "removed": "−",
    "displaced": "−",
    "replaced": "−",
    "rewritten": "+",
    "injected": "+",
    "copied": "+",
    "cut": "−",
}
MEANINGS = {
    "displaced": "Displaced text made room for what was added.",
    "replaced": "Replaced text is the old form of what was rewritten.",
    "cut": "Cut text was dropped to match the other conditions.",
    "copied": "Copied text refills what was taken out.",
}
MOST_OPEN = 6  # conditions whose examples are listed without a fold
_CORPUS = {"condition": RUN["condition"], "seed": RUN["seed"]}  # it has a seed only under `redraw`


def corpora(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """Each condition's source and size, what its edits did, and examples of that."""
    yield from _overview(tables, design)
    edits = table(tables, "edits")
    if len(edits):
        notes = edits.groupby(list(_CORPUS), sort=False, as_index=False, dropna=False)["note"].agg(" ".join)
        yield grid(
            "Notes on edits. Plain removals are only in the counts below",
            columns(notes, {**_CORPUS, "note": ("note", text)}),
        )
    yield from _accounting(table(tables, "accounting"))
    yield from _instances(table(tables, "instances"))
    yield from _examples(table(tables, "changes"), design)


def _overview(tables: Tables, design: Design) -> Iterator[Block]:
    accounting = table(tables, "accounting")
    if accounting.empty:
        return
    yield Text(" ".join([*matching.corpus_sizes(tables, design), *matching.validation_text(tables)]))
    shown = {
        **_CORPUS,
        "source": ("source", text),
        "utterances": ("utterances", whole),
        "tokens": ("tokens_final", whole),
        "own tokens": ("tokens_own", whole),
        "unknown tokens": ("unknown_share", percent),
    }
    largest = accounting.groupby("seed", dropna=False)["tokens_final"].transform("max")
    if accounting["tokens_final"].lt(largest).any():
        accounting["size"] = accounting["tokens_final"] / largest
        shown["size against the largest"] = ("size", percent)
    if accounting["validation_left_out"].any():
        shown["validation lines left out"] = ("validation_left_out", whole)
    if accounting["unreached_share"].any():
        shown["reworded with no reach"] = ("unreached_share", percent)
    yield grid("Each condition's corpus", columns(accounting, shown))


def _accounting(accounting: pd.DataFrame) -> Iterator[Block]:
    """What came into each corpus and what left it."""
    used = [
        action
        for action in ACTIONS
        if accounting[[f"tokens_{action}", f"utterances_{action}"]].any(axis=None)
    ]
    if not used:
        return
    if meanings := [MEANINGS[action] for action in used if action in MEANINGS]:
        yield Text(" ".join(meanings))
    tokens = {**_CORPUS, "original": ("tokens_original", whole)}
    utterances = dict(_CORPUS)
    for action in used:
        tokens[f"{ACTIONS[action]}\u00a0{action}"] = (f"tokens_{action}", whole)
        utterances[action] = (f"utterances_{action}", whole)
    tokens["= final"] = ("tokens_final", whole)
    utterances["utterances"] = ("utterances", whole)
    yield grid("Tokens in each condition", columns(accounting, tokens))
    yield grid("Utterances in each condition", columns(accounting, utterances))


def _instances(instances: pd.DataFrame) -> Iterator[Block]:
    if instances.empty:
        return
    shown = {"in the corpus": ("in_corpus", whole), "seen in training": ("seen", whole)}
    ranges = spans(instances, ["construction", "condition", "model"], shown)
    caption = f"Instances of each construction{over_seeds(instances)}. Repeats count as seen"
    if len(ranges) > 26 and instances["construction"].nunique() > 1:
        cells = ranges["in the corpus"] + "\nseen " + ranges["seen in training"]
        ranges = spread(ranges.assign(cell=cells), ["condition", "model"], "construction")
    footnote = "An instance that the edge of a block of training cuts in two is not counted as seen."
    yield grid(caption, ranges, footnote=footnote)
    each = {"construction": ("construction", text), **RUN, **shown}
    yield grid("Instances that each run saw", columns(instances, each), folded=True)


def _examples(changes: pd.DataFrame, design: Design) -> Iterator[Block]:
    changes = changes[changes["action"].ne("replaced")]  # a rewritten utterance shows its old form
    if changes.empty:
        return
    yield heading("Examples of what changed")
    first = changes.index[changes["action"].isin(["removed", "rewritten"])][:1]
    many = changes["condition"].nunique() > MOST_OPEN
    opened: list[Block] = []
    rest: list[Block] = []
    for (condition, phase, action), part in changes.groupby(
        ["condition", "phase", "action"], sort=False, dropna=False
    ):
        quotes = [
            (
                *_mark(row.text, row.start, row.end),
                text(row.reason),
                "".join(_mark(text(row.before), 0, 0, 320)),
            )
            for row in part.itertuples()
        ]
        folded = not part.index.isin(first).any()
        where = (
            f"{condition}, phase {int(phase)}"
            if condition in design.phases and pd.notna(phase)
            else condition
        )
        (rest if many and folded else opened).append(Quotes(f"{where}: {action}", quotes, folded))
    yield from opened
    if rest:
        yield Fold("The other examples", rest)


def _mark(utterance: str, start: float, end: float, context: int = 160) -> tuple[str, str, str]:
    first, last = (0, 0) if pd.isna(start) or pd.isna(end) else (int(start), int(end))
    before, after = utterance[:first], utterance[last:]
    return (
        before if len(before) <= context else "…" + before[-context:],
        utterance[first:last],
        after if len(after) <= context else after[:context] + "…",
    )
