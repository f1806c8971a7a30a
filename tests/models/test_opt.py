import torch
from transformers import OPTForCausalLM

from rearing.models.build import build
from rearing.models.loss import summed_loss
from rearing.tokens import BOUNDARY
from rearing.training.optimizer import Optimizer


def test_a_trained_opt_gives_the_same_logits_from_a_hugging_face_folder(network_settings, tmp_path):
    network = build(network_settings(type="opt", width=16, positions=6), 11)
    optimizer = Optimizer(network)
    inputs, targets = torch.randint(11, (2, 8, 6))
    summed_loss(network, inputs, targets).backward()
    optimizer.step(0.1)
    network.causal_lm.save_pretrained(tmp_path)
    expected = OPTForCausalLM.from_pretrained(tmp_path)(inputs).logits
    torch.testing.assert_close(network.eval().features(inputs) @ network.output_weight().T, expected)


def test_every_token_learns_as_an_input(network_settings):
    network = build(network_settings(type="opt", width=16), 3)
    network.features(torch.tensor([[BOUNDARY, 1, 2]]))[..., 0].sum().backward()
    assert network.output_weight().any(1).all()
    assert network.output_weight().grad.any(1).all()
