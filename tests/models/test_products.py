import pytest
import torch

from rearing.models import products
from rearing.models.device import choose_precision
from rearing.models.loss import summed_loss


@pytest.fixture
def processor(monkeypatch):
    def having(*instructions):
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(instructions, True))
        products.onednn_wins.cache_clear()

    yield having
    products.onednn_wins.cache_clear()


@pytest.mark.parametrize(("route", "least", "most"), [("onednn", 0, 1e-5), ("bfloat16", 1e-4, 0.05)])
@pytest.mark.parametrize(
    "kind",
    [
        {"type": "gpt"},
        {"type": "opt"},
        {"type": "transformer"},
        {"type": "lstm"},
        {"type": "rnn", "stack": "superposition"},
    ],
    ids=lambda kind: kind["type"],
)
def test_each_route_comes_near_the_standard_one(kind, route, least, most, network_settings, monkeypatch):
    monkeypatch.setattr(products, "LEAST_FOR_ONEDNN", 0)
    if route == "onednn" and not torch.backends.mkldnn.is_available():
        pytest.skip("this PyTorch has no oneDNN")
    network = network_settings(**kind, layers=2, width=16, dropout=0).build(23)
    for parameter in network.parameters():
        parameter.data.normal_(0, 0.2)
    inputs, targets = torch.randint(23, (2, 5, 7))

    def gradient(way):
        with products.taking(way):
            loss = summed_loss(network, inputs, targets)
        return torch.cat([part.flatten() for part in torch.autograd.grad(loss, network.parameters())])

    exact = gradient("standard")
    assert least <= (gradient(route) - exact).norm() / exact.norm() < most


def test_only_large_products_go_to_onednn(monkeypatch):
    taken = []
    monkeypatch.setattr(products, "_onednn_product", lambda x, y: taken.append(len(x)) or x @ y)
    with products.taking("onednn"):
        for rows in (511, 512):
            products.matmul(torch.ones(rows, 256), torch.ones(256, 256))
    assert taken == [512]


def test_the_route_and_the_precision_follow_the_processor(processor, monkeypatch):
    monkeypatch.setattr(products, "onednn_works", lambda: True)
    found = []
    for instructions in (["sse4a"], ["avx512_f", "amx_bf16"], ["sse4a", "avx512_f", "avx512_bf16"]):
        processor(*instructions)
        found.append((products.fastest_route("float32"), choose_precision("auto", "cpu", fastest=True)))
        assert choose_precision("auto", "cpu") == "float32"
    assert found == [("standard", "float32"), ("standard", "bfloat16"), ("onednn", "bfloat16")]


@pytest.mark.parametrize("operator", [lambda left, right: left @ right + 1, lambda: None])
def test_onednn_is_not_used_if_its_operator_is_wrong_or_changed(operator, processor, monkeypatch):
    processor("sse4a", "avx512_f")
    monkeypatch.setattr(products, "_onednn_product", operator)
    assert products.fastest_route("float32") == "standard"
