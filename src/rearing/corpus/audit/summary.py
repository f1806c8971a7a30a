"""An audit's result, as text."""

import math

from rearing.corpus.audit.estimates import Estimate, estimate
from rearing.corpus.audit.sheet import Labels


def summarize(labels: Labels) -> str:
    """The counts, the estimates with their intervals, and the rows that the detector got wrong."""
    key, tallies = labels.key, labels.tallies()
    found = estimate(tallies)
    most = math.ceil(found.missed.high)
    net = f"'{key.net}'" if key.net else "the detector's filter"
    names = {"hits": "the detector's hits", "net": "others in the net", "rest": "outside the net"}
    lines = [
        f"Audit of '{key.construction}', seed {key.seed}. The looser net is {net}.",
        "",
        f"{'':20}{'utterances':>12}{'labelled':>10}{'yes':>7}",
        *(f"{names[s]:20}{t.total:>12,}{t.labelled:>10,}{t.instances:>7,}" for s, t in tallies.items()),
        "",
        f"{'':28}{'estimate':>10}   95% interval",
        _share("precision", found.precision),
        _share("recall, within the net", found.recall_in_net),
        _count("missed, within the net", found.missed_in_net),
        _share("recall, whole corpus", found.recall),
        _count("missed, whole corpus", found.missed),
        "",
        f"With every hit removed, the corpus may still hold up to {most:,} "
        f"utterance{'' if most == 1 else 's'} with an instance.",
    ]
    if rest := tallies["rest"].total:
        lines.append(
            "The figures within the net say nothing of the utterances outside it "
            f"({rest:,}, with {tallies['rest'].labelled:,} labelled)."
        )
    if left_out := len(key.rows) - len(labels.instance):
        lines.append(
            f"Left out as blank, deleted or unsure: {left_out:,} of {len(key.rows):,} rows. "
            "The figures hold only if those are like the others."
        )
    for title, yes in {"False alarms": False, "Misses": True}.items():
        rows = [key.rows[id_] for id_, given in labels.instance.items() if given == yes]
        if wrong := [row for row in rows if (row.stratum == "hits") != yes]:
            lines += ["", f"{title}:", *(f"  {row.text}  ({row.file}:{row.line})" for row in wrong)]
    # A corpus may hold control characters, which a terminal would obey.
    return "\n".join("".join(letter if letter.isprintable() else " " for letter in line) for line in lines)


def _share(name: str, share: Estimate) -> str:
    """Limits are rounded outwards, so that none claims 100% or 0% falsely."""
    low, high = math.floor(round(share.low * 1000, 6)) / 1000, math.ceil(round(share.high * 1000, 6)) / 1000
    return (
        f"{name:28}{'unknown' if share.value is None else f'{share.value:.1%}':>10}   {low:.1%} to {high:.1%}"
    )


def _count(name: str, count: Estimate) -> str:
    value = "unknown" if count.value is None else f"{count.value:,.0f}"
    return f"{name:28}{value:>10}   {math.floor(count.low):,} to {math.ceil(count.high):,}"
