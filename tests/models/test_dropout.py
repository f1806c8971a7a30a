import pytest
import torch

from rearing.models.dropout import add_dropout, dropout, dropout_mask, relu_dropout
from rearing.models.kernels.masks import split_mix


def test_the_generator_is_split_mix_64():
    state, expected = 2**63 - 2, []
    for _ in range(40):
        z = state = (state + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        expected.append(z ^ z >> 31)
    assert split_mix(2**63 - 2, 40).tolist() == expected


@pytest.mark.parametrize("p", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_masks_drop_at_the_rate_and_independently(p, dtype):
    first, second = (dropout_mask((999, 1001), p, torch.empty(0, dtype=dtype)) for _ in range(2))
    assert first.dtype == dtype
    assert float(first.max()) == pytest.approx(1 / (1 - p), rel=1e-3)
    assert float((first == 0).double().mean()) == pytest.approx(p, abs=0.002)
    for a, b in [(first, second), (first[1:], first[:-1]), (first[:, 1:], first[:, :-1])]:
        assert float(((a == 0) & (b == 0)).double().mean()) == pytest.approx(p * p, abs=0.002)


def test_nothing_is_dropped_outside_training():
    x = torch.randn(5, 7)
    assert torch.equal(dropout(x, 0.5, False), x)
    assert torch.equal(add_dropout(x, x.clone(), 0.5, False), 2 * x)
    assert torch.equal(relu_dropout(x.clone(), 0.5, False), x.relu())
