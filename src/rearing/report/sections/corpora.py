"""The section that shows what each condition's corpus holds, and how it was edited."""

from collections.abc import Iterator

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.tables import Tables, table
from rearing.report.blocks import Block, Fold, Quotes, Text, grid, heading
from rearing.report.figures.canvas import Gallery
from rearing.report.results import spread
from rearing.report.sections.controls import RUN, over_seeds, spans
from rearing.report.wording import columns, text, whole

ACTIONS = {
    "removed": "−",
    "displaced": "−",
    "replaced": "−",
    "rewritten": "+",
    "injected": "+",
    "copied": "+",
}
MEANINGS = {
    "displaced": "Displaced text made room for what was added.",
    "replaced": "Replaced text is the old form of what was rewritten.",
    "copied": "Copied text refills what was taken out.",
}
MOST_OPEN = 6  # conditions whose examples are listed without a fold


def corpora(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    edits = table(tables, "edits")
    if len(edits):
        notes = edits.groupby("condition", sort=False, as_index=False)["note"].agg(" ".join)
        yield grid(
            "Notes on edits. Plain removals are only in the counts below", notes[["condition", "note"]]
        )
    yield from _accounting(table(tables, "accounting"))
    yield from _instances(table(tables, "instances"))
    yield from _examples(table(tables, "changes"))


def _accounting(found: pd.DataFrame) -> Iterator[Block]:
    if found.empty:
        return
    shown = {"condition": RUN["condition"], "tokens": ("tokens_final", whole)}
    if "tokens_original" in found:
        used = [one for one in ACTIONS if found.filter([f"tokens_{one}", f"utterances_{one}"]).any(axis=None)]
        if meanings := [MEANINGS[one] for one in used if one in MEANINGS]:
            yield Text(" ".join(meanings))
        shown = {"condition": RUN["condition"], "original": ("tokens_original", whole)}
        shown |= {f"{ACTIONS[one]}\u00a0{one}": (f"tokens_{one}", whole) for one in used}
        yield grid("Tokens in each condition", columns(found, shown | {"= final": ("tokens_final", whole)}))
        shown = {"condition": RUN["condition"], **{one: (f"utterances_{one}", whole) for one in used}}
    yield grid("Utterances in each condition", columns(found, shown | {"utterances": ("utterances", whole)}))


def _instances(found: pd.DataFrame) -> Iterator[Block]:
    if found.empty:
        return
    shown = {"in the corpus": ("in_corpus", whole), "seen in training": ("seen", whole)}
    ranges = spans(found, ["construction", "condition", "model"], shown)
    caption = f"Instances of each construction{over_seeds(found)}. Repeats count as seen"
    if len(ranges) > 26 and found["construction"].nunique() > 1:
        cells = ranges["in the corpus"] + "\nseen " + ranges["seen in training"]
        ranges = spread(ranges.assign(cell=cells), ["condition", "model"], "construction")
    yield grid(caption, ranges)
    each = {"construction": ("construction", text), **RUN, **shown}
    yield grid("Instances that each run saw", columns(found, each), folded=True)


def _examples(changes: pd.DataFrame) -> Iterator[Block]:
    changes = changes[changes["action"].ne("replaced")]  # a rewritten utterance shows its old form
    if changes.empty:
        return
    yield heading("Examples of what changed")
    first = changes.index[changes["action"].isin(["removed", "rewritten"])][:1]
    many = changes["condition"].nunique() > MOST_OPEN
    opened: list[Block] = []
    rest: list[Block] = []
    for (condition, action), part in changes.groupby(["condition", "action"], sort=False):
        quotes = [
            (
                *_mark(row.text, row.start, row.end),
                text(row.reason),
                "".join(_mark(text(row.before), 0, 0, 320)),
            )
            for row in part.itertuples()
        ]
        folded = not part.index.isin(first).any()
        (rest if many and folded else opened).append(Quotes(f"{condition}: {action}", quotes, folded))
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
