"""OPT. `transformers` holds and initialises the weights; the forward pass is a leaner copy of its own."""

from itertools import zip_longest
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import OPTConfig, OPTForCausalLM

from rearing.models.architectures.opt import OptSettings
from rearing.models.dropout import add_dropout
from rearing.models.network import Network, Stepper
from rearing.models.networks.past import Past
from rearing.models.products import linear
from rearing.tokens import BOUNDARY


class Opt(Network):
    """The network of `type: opt`. `causal_lm` is the `transformers` model that holds its weights."""

    def __init__(self, settings: OptSettings, vocabulary: int):
        super().__init__()
        self.max_length = settings.positions
        self.heads, self.dropout = settings.heads, settings.dropout
        config = OPTConfig(
            vocab_size=vocabulary,
            hidden_size=settings.width,
            num_hidden_layers=settings.layers,
            num_attention_heads=settings.heads,
            ffn_dim=settings.feed_forward_width,
            max_position_embeddings=settings.positions,
            dropout=settings.dropout,
            bos_token_id=BOUNDARY,
            eos_token_id=BOUNDARY,
            pad_token_id=None,  # A padding token's embedding would start at zero, and inputs not train it.
        )
        self.causal_lm = OPTForCausalLM(config).train()

    def features(self, inputs: Tensor) -> Tensor:
        """[batch, time] token ids -> [batch, time, width]"""
        return self._read(inputs, [])

    def stepper(self) -> Stepper:
        """Each layer keeps its keys and values."""
        pasts = [Past() for _ in self.causal_lm.model.decoder.layers]
        return lambda new: self._read(new, pasts)[:, -1] @ self.output_weight().T

    def _read(self, inputs: Tensor, pasts: list[Past]) -> Tensor:
        """The inputs follow the columns that the layers' `pasts` hold, if there are any."""
        decoder: Any = self.causal_lm.model.decoder
        first = decoder.embed_positions.offset + (pasts[0].length if pasts else 0)
        positions = decoder.embed_positions.weight[first:]
        if inputs.shape[1] > len(positions):
            raise IndexError(f"{inputs.shape[1]:,} tokens are over the {len(positions):,} positions.")
        x = (decoder.embed_tokens(inputs) + positions[: inputs.shape[1]]).flatten(0, 1)
        for layer, past in zip_longest(decoder.layers, pasts):
            mixed = self._attend(layer.self_attn, layer.self_attn_layer_norm(x), inputs.shape, past)
            x = add_dropout(x, mixed, self.dropout, self.training)
            inner = _apply(layer.fc1, layer.final_layer_norm(x)).relu_()
            x = add_dropout(x, _apply(layer.fc2, inner), self.dropout, self.training)
        return decoder.final_layer_norm(x).unflatten(0, inputs.shape)

    def _attend(self, attention: Any, x: Tensor, shape: torch.Size, past: Past | None) -> Tensor:
        maps = attention.q_proj, attention.k_proj, attention.v_proj
        qkv = linear(x, torch.cat([each.weight for each in maps]), torch.cat([each.bias for each in maps]))
        q, k, v = (part.transpose(1, 2) for part in qkv.view(*shape, 3, self.heads, -1).unbind(2))
        # Padding is on the right, where no earlier column sees it, so there is no other mask.
        mixed = past.attend(q, k, v) if past else scaled_dot_product_attention(q, k, v, is_causal=True)
        return _apply(attention.out_proj, mixed.transpose(1, 2).reshape(x.shape))

    def output_weight(self) -> Tensor:
        """[vocabulary, width], tied to the input embeddings."""
        return self.causal_lm.lm_head.weight

    def embedding_names(self) -> set[str]:
        """The table of tokens. That of positions is part of the body."""
        return {"causal_lm.model.decoder.embed_tokens.weight"}  # The output layer is tied to it.


def _apply(layer: torch.nn.Linear, x: Tensor) -> Tensor:
    return linear(x, layer.weight, layer.bias)
