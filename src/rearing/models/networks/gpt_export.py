"""A trained gpt as a `NanoChatForCausalLM`."""

import math
from typing import Any

import torch
from torch import Tensor
from transformers import NanoChatConfig, NanoChatForCausalLM, PreTrainedModel

from rearing.models.architectures.gpt import ROTARY_BASE
from rearing.models.kernels.rms import EPSILON
from rearing.tokens import BOUNDARY

# NanoChat's name for each matrix of a layer.
_NAMES = {
    "query": "self_attn.q_proj",
    "key": "self_attn.k_proj",
    "value": "self_attn.v_proj",
    "mix": "self_attn.o_proj",
    "widen": "mlp.fc1",
    "narrow": "mlp.fc2",
}
_TRACE = 1e-6  # Too small a feature to change any norm.
_NEVER = -1e18  # Times what the norms leave of _TRACE, a logit whose probability is zero.


def export(network: Any, positions: int, add_padding: bool) -> PreTrainedModel:
    """See `Exporter`."""
    weights = dict(network.state_dict())
    if add_padding:
        weights = _with_impossible_token(weights)
    vocabulary, width = weights["embedding"].shape
    settings: dict[str, Any] = {
        "vocab_size": vocabulary,
        "hidden_size": width,
        "intermediate_size": network.shape.feed_forward,
        "num_hidden_layers": network.shape.layers,
        "num_attention_heads": network.shape.heads,
        "head_dim": network.shape.head_size,
        "max_position_embeddings": positions,
        "hidden_act": "relu2",
        "rms_norm_eps": EPSILON,
        "rope_parameters": {"rope_type": "default", "rope_theta": ROTARY_BASE},
        "final_logit_softcapping": None,
        "tie_word_embeddings": False,
        "bos_token_id": BOUNDARY,
        "eos_token_id": BOUNDARY,
        "pad_token_id": None,
    }
    renamed = {"model.embed_tokens.weight": weights["embedding"], "lm_head.weight": weights["output"]}
    for number in range(network.shape.layers):
        for ours, theirs in _NAMES.items():
            renamed[f"model.layers.{number}.{theirs}.weight"] = weights[f"layers.{number}.{ours}"]
    exported = NanoChatForCausalLM(NanoChatConfig(**settings))
    exported.load_state_dict(renamed)
    return exported


def _with_impossible_token(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """The weights with a last token added, whose probability is zero, and with the other logits kept.

    The output layer has no bias to do that with. So every embedding gets one more feature, a positive trace,
    which no layer reads or writes, and which only the new token's logit counts. With one more feature to
    average over, each norm gives more by a factor of `stretch`, so all the states are made larger by that.
    """
    pad = torch.nn.functional.pad
    width = weights["embedding"].shape[1]
    stretch = math.sqrt((width + 1) / width)
    wider = {}
    for name, matrix in weights.items():
        if name == "embedding":
            wider[name] = pad(matrix * stretch, (0, 1, 0, 1), value=_TRACE)
        elif name == "output":
            wider[name] = pad(matrix / stretch, (0, 1, 0, 1))
            wider[name][-1, -1] = _NEVER
        elif name.endswith((".mix", ".narrow")):  # These write to the state, and the others read it.
            wider[name] = pad(matrix * stretch, (0, 0, 0, 1))
        else:
            wider[name] = pad(matrix / stretch, (0, 1))
    return wider
