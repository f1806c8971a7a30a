"""The cautions on tuning and on the trigram, the references in the tables, and the least dose."""

import numpy as np
import pandas as pd
import pytest

from rearing.analysis.analyse import analyse
from rearing.analysis.design import Design
from rearing.analysis.items.trends import least_doses
from rearing.report import results
from rearing.report.cautions import cautions


@pytest.mark.parametrize(
    ("winners", "edge"), [((3, 3, 2), "highest"), ((1, 1, 1), "lowest"), ((3, 2, 1), ""), ((2, 2, 2), "")]
)
def test_a_rate_at_the_edge_is_named_if_most_searches_end_there(language_study, winners, edge):
    tables, design = language_study()
    tables["trials"] = pd.DataFrame(
        {"condition": str(search), "model": "m", "learning_rate": rate / 100, "chosen": rate == winner}
        for search, winner in enumerate(winners)
        for rate in (1, 2, 3)
    )
    said = [one for one in cautions(tables | analyse(tables, design), design) if "Tuning" in one]
    assert [one.split(". ")[0] for one in said] == [
        f"Tuning chose the {edge} learning rate that it tried for m"
    ] * bool(edge)


def test_a_network_behind_the_trigram_is_named_with_its_set(language_study):
    tables, design = language_study()
    runs = tables["perplexity"]
    behind = runs["set"].iloc[-1]
    runs["unigram"], runs["trigram"] = 9000.0, np.where(runs["set"].eq(behind), 2.0, 5000.0)
    tables |= analyse(tables, design)
    (said,) = [one for one in cautions(tables, design) if "trigram" in one]
    assert said.endswith(f"{', '.join(design.models)} on {behind}.")
    wide = results.wide_scores(results.scores(tables, design, "perplexity", averaged=True), intervals=False)
    assert list(wide["model"][-3:]) == ["unigram", "trigram", "floor"]
    assert list(wide[behind][-3:-1]) == ["9,000.00", "2.00"]


@pytest.mark.parametrize(
    ("lows", "least"),
    [
        ((0.4, 0.4, 0.6, 0.7), 100),
        ((0.6, 0.4, 0.4, 0.7), 1000),
        ((0.6,) * 4, 0),
        ((0.6, 0.6, 0.6, 0.5), np.nan),
    ],
)
def test_the_least_dose_is_above_chance_and_so_are_all_higher_ones(lows, least):
    swept = pd.DataFrame({"value": [0, 10, 100, 1000], "low": lows, "condition": list("abcd")})
    swept = swept.assign(sweep="dose", model="m", test="t", chance=0.5)
    found = least_doses(swept, Design(list("abcd"), ["m"], [1]))
    assert list(found["least"]) == pytest.approx([least], nan_ok=True)
