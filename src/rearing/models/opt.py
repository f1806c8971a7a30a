"""OPT, as `transformers` defines it."""

from torch import Tensor
from transformers import OPTConfig, OPTForCausalLM

from rearing.models.network import Network
from rearing.models.settings import OptSettings
from rearing.tokens import BOUNDARY


class Opt(Network):
    def __init__(self, settings: OptSettings, vocabulary: int):
        super().__init__()
        self.max_length = settings.positions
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
        # Padding is on the right, where no earlier column sees it, so there is no attention mask.
        return self.causal_lm.model(input_ids=inputs, use_cache=False).last_hidden_state

    def output_weight(self) -> Tensor:
        return self.causal_lm.lm_head.weight
