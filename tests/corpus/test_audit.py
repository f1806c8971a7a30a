from collections import Counter
from dataclasses import astuple
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import hypergeom

from rearing.corpus.audit.estimates import Estimate, Tally, estimate
from rearing.corpus.audit.sample import STRATA, draw_sample
from rearing.corpus.formats.utterances import Utterance

EMPTY = Tally(0, 0, 0)


def estimated(*tallies, **options):
    return estimate(dict(zip(STRATA, tallies, strict=True)), **options)


def test_every_utterance_is_as_likely_to_be_drawn():
    stream = [(STRATA[line % 2], Utterance(Path("a"), line, "")) for line in range(20)]
    samples = [draw_sample(stream, {"hits": 3, "net": 15, "rest": 2}, seed) for seed in range(2000)]
    assert samples[0].totals == {"hits": 10, "net": 10, "rest": 0}
    drawn = Counter(utterance.line for sample in samples for _, utterance in sample.rows)
    assert [drawn[line] / 2000 for line in range(20)] == pytest.approx([0.3, 1] * 10, abs=0.04)
    assert np.mean([sample.rows[0][0] == "hits" for sample in samples]) == pytest.approx(3 / 13, abs=0.04)


def test_strata_are_weighted_by_their_size():
    found = estimated(Tally(200, 100, 80), Tally(4000, 400, 4), Tally(20_000, 100, 1), draws=1000)
    assert [one[0] for one in astuple(found)] == pytest.approx([0.8, 160 / 200, 40, 160 / 400, 240])


@pytest.mark.parametrize(
    "tally", [Tally(60, 20, 0), Tally(60, 20, 9), Tally(60, 20, 20), Tally(9000, 400, 0)]
)
def test_one_stratum_has_the_exact_interval(tally):
    counts = np.arange(tally.total + 1)
    chance = hypergeom(tally.total, counts, tally.labelled)
    kept = counts[(chance.cdf(tally.instances) > 0.025) & (chance.sf(tally.instances - 1) > 0.025)]
    found = estimated(tally, tally, EMPTY)
    assert (found.missed.low, found.missed.high) == pytest.approx((kept[0], kept[-1]), rel=0.015)
    assert found.precision.high == pytest.approx(kept[-1] / tally.total, rel=0.015)


def test_a_census_is_certain_and_no_labels_say_nothing():
    found = estimated(Tally(10, 10, 6), Tally(5, 5, 2), Tally(1000, 0, 0), draws=100)
    assert found.precision == Estimate(0.6, 0.6, 0.6) and found.recall_in_net == Estimate(0.75, 0.75, 0.75)
    assert found.missed == Estimate(None, 2, 1002) and found.recall == Estimate(None, 6 / 1008, 0.75)
    assert estimated(EMPTY, Tally(5, 5, 0), EMPTY, draws=100).recall == Estimate(None, 0, 1)


@pytest.mark.parametrize(
    "instances",
    [(280, 12, 0), (396, 10, 300), (200, 900, 9000)],
    ids=["often no miss seen", "misses outside the net", "a poor detector"],
)
def test_intervals_cover_the_truth(instances):
    totals, sizes, (found, net, rest) = (400, 6000, 90_000), (100, 400, 100), instances
    truths = [found / 400, found / (found + net), net, found / sum(instances), net + rest]
    samples = np.random.default_rng(1).hypergeometric(
        instances, np.subtract(totals, instances), sizes, (400, 3)
    )

    @cache
    def covers(seen):
        limits = astuple(estimated(*map(Tally, totals, sizes, seen), draws=1500))
        return [low <= truth <= high for (_, low, high), truth in zip(limits, truths, strict=True)]

    assert np.mean([covers(tuple(seen)) for seen in samples.tolist()], axis=0).min() >= 0.94
