"""`type: opt`"""

from copy import deepcopy
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from rearing.errors import InputError
from rearing.inputs.references import Scope
from rearing.inputs.yamlfile import Strict
from rearing.models.architectures.sizes import Dropout, Heads, Layers, Width, check_heads, in_layers
from rearing.models.objectives import CAUSAL, Objective

if TYPE_CHECKING:
    from torch import Tensor
    from transformers import PreTrainedModel

    from rearing.models.network import Exporter, Network

_NEVER = -1e4  # A logit whose probability is zero in float32.


class OptSettings(Strict):
    """OPT (Zhang et al. 2022), as `transformers` defines it: a Transformer with learned positions."""

    objective: ClassVar[Objective] = CAUSAL
    runs_user_code: ClassVar[bool] = False
    stack_name: ClassVar[str] = "none"

    type: Literal["opt"]
    layers: Layers = 2
    width: Width = 128
    heads: Heads = 4
    feed_forward: int | None = Field(default=None, ge=1, le=16384)
    dropout: Dropout = 0.1
    positions: int = Field(default=256, ge=2, le=8192)

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_heads(self.width, self.heads)
        return self

    @property
    def feed_forward_width(self) -> int:
        """The stated size of the inner layer, or four times the width."""
        return self.feed_forward or 4 * self.width

    def resolve(self, scope: Scope) -> Self:
        """It names nothing, and every key of it is always used."""
        return self

    def default_training(self, passes: int | None) -> dict[str, Any]:
        """It brings no training of its own."""
        return {}

    def build(self, vocabulary: int) -> "Network":
        """A fresh network, initialised from torch's global generator."""
        from rearing.models.networks.opt import Opt

        return Opt(self, vocabulary)

    def sized_for(self, vocabulary: int) -> Self:
        """Its width never depends on the vocabulary."""
        return self

    def parameter_count(self, vocabulary: int) -> int:
        """The exact count, with the tied embeddings counted once."""
        width, inner = self.width, self.feed_forward_width
        attention = 4 * width * (width + 1)
        feed_forward = 2 * width * inner + inner + width
        norms = (2 * self.layers + 1) * 2 * width
        embeddings = (vocabulary + self.positions + 2) * width  # OPT never reads two of its position rows.
        return embeddings + self.layers * (attention + feed_forward) + norms

    def check_length(self, length: int, batch_tokens: int, vocabulary: int) -> None:
        """Refuses sequences of `length` tokens if it has too few positions for them."""
        if length > self.positions:
            raise InputError(
                f"a sequence of {length:,} tokens is over this model's limit of {self.positions:,} "
                "positions. Raise `positions`, or use shorter sequences."
            )

    def check_parts(self, vocabulary: int) -> None:
        """Its embeddings are always known."""

    def longest_scored(self, block_length: int | None) -> int | None:
        """Positions beyond a block are never trained. `block_length` is None for whole sentences."""
        return block_length or self.positions

    def describe(self) -> str:
        """As in "an OPT with 2 layers"."""
        return f"an OPT with {in_layers(self.layers)}"

    def exporter(self) -> "Exporter":
        """The function that turns a trained network into an `OPTForCausalLM`."""
        return _export


def _export(network: Any, positions: int, add_padding: bool) -> "PreTrainedModel":
    from transformers import OPTForCausalLM

    config, weights = deepcopy(network.causal_lm.config), dict(network.causal_lm.state_dict())
    # Without its untrained positions, the model fails on a text that is too long, and gives no wrong score.
    name = "model.decoder.embed_positions.weight"
    untrained = config.max_position_embeddings - positions
    weights[name] = weights[name][: len(weights[name]) - untrained]
    config.max_position_embeddings = positions
    if add_padding:
        weights.update(_with_impossible_token(weights))
        config.vocab_size += 1
        config.tie_word_embeddings = False
    exported = OPTForCausalLM(config)
    exported.load_state_dict(weights)
    return exported


def _with_impossible_token(weights: dict[str, "Tensor"]) -> dict[str, "Tensor"]:
    """The weights that change when a last token is added, with probability zero and the other logits kept.

    The output layer has no bias to do that with. But a normalized state z sums to zero, so if the last norm
    gives z + 1, a row's sum acts as its bias. The norm's own scale and shift move into the rows.
    """
    import torch

    norm, inputs = "model.decoder.final_layer_norm", "model.decoder.embed_tokens.weight"
    output, scale, shift = weights["lm_head.weight"], weights[f"{norm}.weight"], weights[f"{norm}.bias"]
    width, scaled = len(scale), output * scale
    rows = scaled - scaled.mean(1, keepdim=True) + (output @ shift)[:, None] / width
    return {
        "lm_head.weight": torch.cat([rows, torch.full((1, width), _NEVER / width)]),
        inputs: torch.cat([weights[inputs], torch.zeros(1, width)]),
        f"{norm}.weight": torch.ones(width),
        f"{norm}.bias": torch.ones(width),
    }
