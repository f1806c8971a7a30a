import numpy as np
import pandas as pd
import pytest

from rearing.analysis.questions.grids import Grid, add_up


def all_won(sample):
    items = np.arange(60)
    return Grid((1, 2, 3), pd.Index(items.astype(str)), (items % 6).astype(str), np.ones((3, 60)), sample)


@pytest.mark.parametrize("tests", ["a", "abc"])
def test_six_templates_that_are_all_won_beat_chance_and_count_once(tests):
    total = add_up([(all_won(name), 1 / len(tests)) for name in tests], bounded=True, less=0.5)
    assert total.figure.low + 0.5 == pytest.approx(0.025 ** (1 / 6))
    assert total.figure.p < 0.05
