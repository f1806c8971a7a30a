import numpy as np
import pytest
import torch

from rearing.models.architectures import architecture
from rearing.models.saved import save_network, weights
from rearing.training.new_words import draw_embeddings, take_with_room
from rearing.training.phases import Handover
from rearing.training.settings import Training

NETWORKS = [
    {"type": "gpt", "layers": 1, "width": 8},
    {"type": "gpt", "layers": 1, "width": 8, "objective": "masked"},
    {"type": "transformer", "layers": 1, "width": 8},
    {"type": "lstm", "layers": 1, "width": 8},
]


def stirred(keys, vocabulary):
    network = architecture(keys).build(vocabulary).eval()
    for parameter in network.parameters():
        parameter.data.normal_(0, 0.3)
    return network


@pytest.mark.parametrize("keys", NETWORKS)
def test_a_network_with_room_for_new_words_gives_the_old_logits(keys):
    old, new, inputs = stirred(keys, 10), stirred(keys, 12), torch.randint(10, (2, 6))
    take_with_room(new, weights(old), 10)
    torch.testing.assert_close(new.logits(inputs)[..., :10], old.logits(inputs))


def test_the_draw_has_the_mean_and_covariance_of_the_others_and_depends_on_seed_and_word():
    torch.manual_seed(0)
    network = stirred(NETWORKS[0], 1500)
    network.embedding.data = torch.randn(1500, 8) @ torch.randn(8, 8) + 5
    network.output.data = 2 * network.embedding.data
    known = network.embedding.data[:500].clone()
    words = {f"w{token}": token for token in range(500, 1500)}
    draw_embeddings(network, words, 1)
    drawn = network.embedding.data[500:].clone()
    assert torch.equal(network.embedding.data[:500], known)
    assert (drawn.mean(0) - known.mean(0)).norm() < 0.15 * known.std(0).norm()
    assert (drawn.T.cov() - known.T.cov()).norm() < 0.15 * known.T.cov().norm()
    torch.testing.assert_close(network.output.data[500:], 2 * drawn)
    draw_embeddings(network, dict(reversed(words.items())), 1)
    assert torch.equal(network.embedding.data[500:], drawn)
    draw_embeddings(network, words, 2)
    assert not np.isclose(network.embedding.data[500:], drawn).all(1).any()


@pytest.mark.parametrize("keys", NETWORKS)
def test_only_the_new_rows_change_and_a_resumed_run_is_the_same(keys, fit, killed, same, tmp_path):
    network = architecture(keys)
    settings = Training(sequences="sentences", batch_tokens=64, learning_rate=0.01, weight_decay=0.1)
    first = fit(network, settings)
    save_network(tmp_path, first.network, network, 10)
    teaching = {"handover": Handover(tmp_path, 2, (), {"five": 5}), "free_tokens": [5]}
    taught = fit(network, settings, **teaching)
    drawn = architecture(keys).build(10)
    drawn.load_state_dict(first.network.state_dict())
    draw_embeddings(drawn, {"five": 5}, 1)
    for name, before in weights(drawn).items():
        changed = (weights(taught.network)[name] != before).reshape(len(before), -1).any(1)
        assert changed.nonzero().flatten().tolist() == ([5] if name in drawn.embedding_names() else [])
    killed(network, settings, 3, tmp_path / "checkpoint", **teaching)
    assert same(fit(network, settings, checkpoint=tmp_path / "checkpoint", **teaching), taught)
