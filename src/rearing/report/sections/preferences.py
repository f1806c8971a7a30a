"""The section on tests that have no right answer."""

from collections.abc import Iterator

from rearing.analysis.design import Design
from rearing.analysis.tables import Tables, table
from rearing.report import results, wording
from rearing.report.blocks import Block, Text, grid
from rearing.report.figures import rows as figures
from rearing.report.figures.canvas import Gallery
from rearing.report.sections.details import MOST_SERIES
from rearing.report.sections.shapes import bars, first_few, items_alone, metric_note
from rearing.report.wording import text


def preferences(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """Each such test's mean preference, on all its items and by each of its `groups`."""
    everything = table(tables, "preferences")
    if everything.empty:
        return
    yield Text("A preference is the first variant's score less the other's, in nats.")
    for (test, group), means in everything.groupby(["test", "group"], sort=False):
        title = f"Preference on {test}" + (f" by {group}" if group else "")
        means = means.assign(interval=results.intervals_of(means, wording.three))
        if group and means["value"].nunique() <= figures.MOST_LABELS:
            drawn = means.assign(label=means["value"], value=means["preference"], panel=means["model"])
            drawn = drawn.assign(series=drawn["condition"].replace("", "baseline"), reference=0)
            drawn, some = first_few(drawn, "series", MOST_SERIES, "conditions")
            caption = f"{title}.{bars(drawn)}{some}{metric_note(drawn)}{items_alone(drawn)}"
            file, axis = f"preference-{test}-{group}", "preference, nats"
            yield gallery.add(file, caption, figures.estimates, drawn, axis)
        shown = {
            **{name: (name, text) for name in ("condition", "model", "value", "metric")},
            "preference": ("preference", wording.three),
            "95% interval": ("interval", text),
            "items": ("items", wording.whole),
            "note": ("note", text),
        }
        yield grid(title, wording.columns(means, shown), folded=len(means) > 12)
