import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from rearing.models.architectures import architecture
from rearing.models.network import rereading
from rearing.models.networks.huggingface import stepper_of

NINE = [
    {"type": kind, "stack": stack, "layers": 2, "width": 8}
    | ({"stack_layers": [1]} if kind == "transformer" and stack != "none" else {})
    for kind in ("rnn", "lstm", "transformer")
    for stack in ("none", "superposition", "nondeterministic")
]
OTHERS = [{"type": kind, "layers": 2, "width": 8, "heads": 2} for kind in ("gpt", "opt")]


@torch.no_grad()
def assert_alike(fast, plain, first):
    for new in torch.randint(11, (3, first + 5)).split([first, 1, 1, 2, 1], 1):
        torch.testing.assert_close(fast(new), plain(new), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("keys", NINE + OTHERS, ids=lambda keys: f"{keys['type']}-{keys.get('stack')}")
def test_a_network_that_keeps_its_state_gives_the_logits_of_reading_all_again(keys):
    network = architecture(keys).build(11).eval()
    for parameter in network.parameters():
        parameter.data.normal_(0, 0.3)
    assert "rereading" not in network.stepper().__qualname__
    for first in (1, 4):
        assert_alike(network.stepper(), rereading(network.logits), first)


@pytest.mark.parametrize(
    ("kind", "more"),
    [("gpt2", {}), ("mistral", {"sliding_window": 3, "num_key_value_heads": 1}), ("openai-gpt", {})],
)
def test_so_does_a_hugging_face_model_with_a_cache_or_without(kind, more):
    sizes = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 8}
    config = AutoConfig.for_model(kind, vocab_size=11, initializer_range=0.5, **sizes, **more)
    model = AutoModelForCausalLM.from_config(config).eval()
    assert_alike(stepper_of(model), rereading(lambda inputs: model(input_ids=inputs).logits), 4)
    widths, step = [], stepper_of(model)
    model.get_input_embeddings().register_forward_hook(lambda layer, ids, rows: widths.append(rows.shape[1]))
    step(torch.tensor([[1, 2, 3]])), step(torch.tensor([[4]]))
    assert widths == [3, 4 if kind == "openai-gpt" else 1]
