"""A short form of benchmarks/answer_rates.py."""

import runpy
from pathlib import Path

import numpy as np
import pytest

RATES = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "answer_rates.py"))


@pytest.mark.parametrize("kind", RATES["KINDS"], ids=lambda kind: kind.__name__)
def test_each_kind_of_question_covers_the_truth(kind):
    assert 0.93 <= np.mean([RATES["coverage"](kind, seeds, 300) for seeds in (3, 5, 10)]) <= 0.98


def test_an_alignment_covers_the_truth():
    assert 0.93 <= np.mean([RATES["alignment_coverage"](seeds, 1, 100) for seeds in (3, 5, 10)]) <= 0.98


@pytest.mark.parametrize("kind", ["difference_in_accuracy", "interaction", "area_under_a_curve"])
def test_the_power_that_is_stated_is_found(kind):
    found = np.mean([RATES["power_found"](RATES[kind], 3, seeds, 50) for seeds in (3, 5, 10)])
    assert found == pytest.approx(0.8, abs=0.1)
