import numpy as np
import pytest

from rearing.training.schedule import Progress
from rearing.training.settings import UNTIL_CONVERGED, Training, Tuning
from rearing.training.tuning import trials


def test_the_rate_warms_up_and_decays():
    settings = Training(learning_rate=1, warmup=2)
    rates = [Progress(1, updates=done).learning_rate(settings, total=6) for done in range(6)]
    assert rates == [0.5, 1, 1, 0.75, 0.5, 0.25]


def follow(losses):
    progress, states = Progress(1), []
    for loss in losses:
        progress.count_update(1, 1, 1.0)
        progress.count_validation(UNTIL_CONVERGED, loss)
        states.append(
            (progress.learning_rate(UNTIL_CONVERGED, 99) * 1000, progress.stopped_early(UNTIL_CONVERGED))
        )
    return progress, states


def test_the_rate_halves_at_the_second_miss_and_the_run_stops_at_the_third():
    _, states = follow([5, 5, 6, 4, 4, 4, 4])
    assert [rate for rate, _ in states] == [1, 1, 0.5, 0.5, 0.5, 0.25, 0.25]
    assert [stopped for _, stopped in states] == [False] * 6 + [True]


@pytest.mark.parametrize(
    ("losses", "flag"), [([5, 4.9, 4.8], True), ([5, 4, 3.999, 3.998], False), ([5], True)]
)
def test_still_improving(losses, flag):
    assert follow(losses)[0].still_improving() == flag


def test_a_grid_has_every_combination():
    tuning = Tuning(search="grid", learning_rate=["1e-3", "1e-4"], batch_tokens=["8", "16"])
    assert [tuple(trial.values()) for trial in trials(tuning)] == [
        (1e-3, 8),
        (1e-3, 16),
        (1e-4, 8),
        (1e-4, 16),
    ]


def test_random_rates_are_log_uniform_and_sizes_uniform():
    space = {"learning_rate": {"between": ["1e-5", "1e-3"]}, "batch_tokens": {"between": ["512", "2048"]}}
    many = trials(Tuning(trials=1000, **space))
    rates, sizes = (np.array([trial[key] for trial in many]) for key in space)
    assert np.quantile(np.log10(rates), [0, 0.5, 1]) == pytest.approx([-5, -4, -3], abs=0.1)
    assert np.quantile(sizes, [0, 0.5, 1]) == pytest.approx([512, 1280, 2048], abs=60)
    assert trials(Tuning(trials=3, **space)) == many[:3] != trials(Tuning(trials=3, seed=1, **space))
