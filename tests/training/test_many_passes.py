"""The settings that follow a run's length: its batch, its cooldown, its blocks' edges and its average."""

import numpy as np
import pytest
import torch

from rearing.errors import InputError
from rearing.models.architectures import architecture
from rearing.models.saved import snapshot_path, weights
from rearing.models.tensor_file import read_tensors
from rearing.tokens import Tokens
from rearing.training.batches import Batches
from rearing.training.schedule import Progress
from rearing.training.settings import Training, check_training, for_corpus

GPT = architecture({"type": "gpt", "layers": 1, "width": 8})
NUMBERED = Tokens.of(np.arange(53), np.array([53]))  # Each token is its own position.
MOVING = Training(block_length=8, batch_tokens=16, new_edges=True)


def test_each_pass_has_other_edges_and_still_every_target_once():
    batches, edges = Batches(NUMBERED, MOVING), set()
    for number in range(5):
        targets = np.concatenate([batches.arrays(each)[1].ravel() for each in batches.epoch(1, number)])
        assert sorted(targets[targets >= 0]) == list(range(53))
        edges.add(frozenset(batches.arrays(np.concatenate(batches.epoch(1, number)))[1][:, 0]))
    assert len(edges) == 5


@pytest.mark.parametrize("updates", [0, 3, 4, 18])
def test_exposure_and_budgets_follow_the_moving_edges(updates):
    batches = Batches(NUMBERED, MOVING)
    rows = [row for each in batches.stream(1, 0, updates) for row in batches.arrays(each)[1]]
    spans = np.array([(start, start + length) for start in range(50) for length in (1, 3)])
    expected = [sum(set(range(*span)) <= set(row) for row in rows) for span in spans]
    assert batches.times_seen(1, updates, spans).tolist() == expected
    if updates:
        assert batches.updates_to_reach(1, sum((row >= 0).sum() for row in rows)) == updates


def test_the_rate_rises_stays_and_cools():
    def rates(total):
        settings = Training(learning_rate=1, warmup=2, cooldown=0.4)
        return [Progress(1, updates=done).learning_rate(settings, total) for done in range(total)]

    assert rates(10) == pytest.approx([0.5, 1, 1, 1, 1, 1, 1, 0.75, 0.5, 0.25])
    assert rates(1) == [0.5]


def test_the_batch_is_halved_until_there_are_enough_updates():
    def batch(size, **keys):
        return for_corpus(Training(batch_tokens=8192, updates_wanted=100, **keys), size).batch_tokens

    assert [batch(10), batch(300_000), batch(10**7)] == [1024, 2048, 8192]
    assert [batch(300_000, epochs=2), batch(10, tokens=500_000), batch(10, block_length=2048)] == [
        4096,
        4096,
        2048,
    ]


def test_the_kept_weights_are_the_mean_of_the_last_updates(fit, tmp_path):
    settings = Training(block_length=8, batch_tokens=64, learning_rate=0.02, decay="none")
    plain = fit(GPT, settings.model_copy(update={"snapshots": [6, 7]}), snapshots=tmp_path)
    assert plain.progress.updates == 8
    late = [read_tensors(snapshot_path(tmp_path, update))[0] for update in (6, 7)] + [weights(plain.network)]
    averaged = fit(GPT, settings.model_copy(update={"average": 0.3}))
    for name, found in weights(averaged.network).items():
        torch.testing.assert_close(found, sum(each[name] for each in late) / 3)
    assert averaged.validation_loss != plain.validation_loss


def test_a_run_with_no_known_end_cannot_average():
    with pytest.raises(InputError, match="Remove `average`"):
        check_training(Training(average=0.1, stop_after=3))
