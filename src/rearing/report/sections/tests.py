"""The section that describes the tests, and lists the items that were set aside."""

from collections.abc import Iterator

from rearing.analysis.design import Design
from rearing.analysis.tables import Tables, flags, table
from rearing.report import results, wording
from rearing.report.blocks import Block, Text, grid
from rearing.report.figures.canvas import Gallery
from rearing.report.sections.shapes import over_seeds, spans
from rearing.report.wording import columns, listing, text, whole


def tests(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """Each test's size, metric and ties; then what was set aside, from perplexity sets too."""
    yield from _described(tables)
    for name, counted in design.test_wording.items():
        yield Text(f"In {name}, {counted}.")
    aside = results.set_aside(tables)
    if len(aside):
        names = ["test", "item", "text", "reason"]
        listed = aside.groupby(names, sort=False, as_index=False, dropna=False)["condition"].agg(
            lambda conditions: listing(conditions.dropna())
        )
        shown = {name: (name, text) for name in names}
        shown["because of"] = ("condition", text)
        yield grid("Items that were set aside for every condition", columns(listed, shown), folded=True)


def _described(tables: Tables) -> Iterator[Block]:
    described, runs, aside = (table(tables, name) for name in ("tests", "accuracy_runs", "set_aside"))
    if described.empty:
        return
    gone = described["test"].map(aside.groupby("test")["item"].nunique()).fillna(0)
    described = described.assign(aside=gone, items=(described["items"] - gone).map(whole))
    counts = {name: (name, whole) for name in ("items", "ties", "identical")}
    if len(runs):
        counted = spans(runs, ["test"], counts).set_index("test")
        for name in counts:
            described[name] = described["test"].map(counted[name]).fillna(described.get(name, ""))
    yield Text(
        "An item is correct when its good variant scores above every bad one or, in a suite, when the"
        " prediction holds. A tie earns nothing, and neither does an item whose good"
        " variant is identical to a bad one. Counts are for one run."
    )
    if len(unjudged := described["test"][described["judged"].notna() & ~flags(described["judged"])]):
        yield Text(f"Only scored, with no accuracy: {listing(unjudged)}.")
        described[["alternatives", "chance"]] = described[["alternatives", "chance"]].drop(unjudged.index)
    shown = {
        **{name: (name, text) for name in ("test", "metric", "items")},
        "alternatives": ("alternatives", wording.short),
        "chance": ("chance", wording.percent),
        "clustered by": ("cluster", lambda name: text(name) or "item"),
        "ties": ("ties", text),
        "identical": ("identical", text),
        "set aside": ("aside", whole),
    }
    yield grid("The tests", columns(described, shown))
    if runs["ties"].any():
        with_ties = runs[runs["ties"].groupby(runs["test"]).transform("any")]
        ties = spans(with_ties, ["test", "condition", "model"], counts)
        yield grid(f"Ties in each condition{over_seeds(runs)}", ties, folded=True)
