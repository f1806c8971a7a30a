"""A causal model of `transformers`, as a network that the training loop can fit."""

import inspect
from typing import Any

import torch
from torch import Tensor
from transformers import AutoConfig, AutoModelForCausalLM

from rearing.models.architectures.huggingface import HuggingFaceSettings
from rearing.models.network import Network, Stepper

# Keys of a config that say where code is to be fetched from. None is ever followed.
_NOT_TAKEN = ("auto_map", "attn_implementation", "experts_implementation")
_CACHE_NAMES = ("cache", "past_key_values")  # `transformers` 5 has had both.


def causal_lm_of(config: dict[str, Any], vocabulary: int) -> Any:
    """The model that a config.json describes, with random weights and so many rows of embeddings."""
    keys = {key: value for key, value in config.items() if key not in _NOT_TAKEN and not key.startswith("_")}
    settings = AutoConfig.for_model(**keys)
    settings.get_text_config().vocab_size = vocabulary
    return AutoModelForCausalLM.from_config(
        settings, dtype=torch.float32, attn_implementation=attention_for(settings), trust_remote_code=False
    )


def attention_for(config: Any) -> str | None:
    """Torch's fused attention has no soft cap, and transformers 5.0 chooses it for Gemma 2 all the same."""
    return "eager" if getattr(config.get_text_config(), "attn_logit_softcapping", None) else None


def stepper_of(causal_lm: Any) -> Stepper:
    """It keeps the model's own cache. A model that gives none back reads all its tokens again."""
    read: list[Tensor] = []
    cache = None
    takes = inspect.signature(causal_lm.forward).parameters
    options = {"logits_to_keep": 1} if "logits_to_keep" in takes else {}
    name = next((key for key in _CACHE_NAMES if key in takes), "")

    def step(new: Tensor) -> Tensor:
        nonlocal cache
        read.append(new)
        whole = torch.cat(read, 1)
        given = {"input_ids": whole} if cache is None else {"input_ids": new, name: cache}
        output = causal_lm(**given, attention_mask=torch.ones_like(whole), use_cache=True, **options)
        cache = next((output[key] for key in _CACHE_NAMES if key in output), None) if name else None
        return output.logits[:, -1]

    return step


class HuggingFaceNetwork(Network):
    """Its end token is the boundary between utterances. Where it is read, the start token stands for it."""

    features_are_logits = True

    def __init__(self, settings: HuggingFaceSettings, causal_lm: Any):
        super().__init__()
        self.causal_lm = causal_lm
        self.start, self.boundary, self.max_length = settings.start, settings.end, settings.positions

    def features(self, inputs: Tensor) -> Tensor:
        inputs = inputs.masked_fill(inputs == self.boundary, self.start)
        return self.causal_lm(
            input_ids=inputs, attention_mask=torch.ones_like(inputs), use_cache=False
        ).logits

    def logits(self, inputs: Tensor) -> Tensor:
        return self.features(inputs)

    def stepper(self) -> Stepper:
        step = stepper_of(self.causal_lm)
        return lambda new: step(new.masked_fill(new == self.boundary, self.start))

    def output_weight(self) -> Tensor:
        return self.causal_lm.get_output_embeddings().weight

    def embedding_names(self) -> set[str]:
        layers = (self.causal_lm.get_input_embeddings(), self.causal_lm.get_output_embeddings())
        own = {id(parameter) for layer in layers for parameter in layer.parameters()}
        return {name for name, parameter in self.named_parameters() if id(parameter) in own}
