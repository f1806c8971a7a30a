"""Hugging Face models under the scoring contract."""

import inspect
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from tokenizers import Tokenizer
from torch import Tensor

from rearing.errors import InputError
from rearing.scoring.scorers.contract import Model
from rearing.scoring.scorers.logits import Reader, log_mass, logprobs, read_plainly
from rearing.scoring.scorers.precision import float32
from rearing.scoring.scorers.prefix_tree import PACK, fastest_reader
from rearing.scoring.scorers.revision import pretrained_revision

# What configurations call the distance beyond which a model attends or counts positions differently.
_WINDOWS = [
    "attention_chunk_size",
    "attention_window_size",
    "max_position_embeddings",
    "original_max_position_embeddings",
    "sliding_window",
    "sliding_window_size",
    "window_size",
]


def load_pretrained(name: str, device: str = "cpu") -> Model:
    """A causal model with safetensors weights, by its name on the hub or its folder."""
    wrapper, network = _fetch(name)
    first = wrapper.eos_token_id if wrapper.bos_token_id is None else wrapper.bos_token_id
    if first is None or not hasattr(wrapper, "backend_tokenizer"):
        raise InputError(
            f"'{name}' needs a tokenizer.json with a token that starts a text. Choose another model."
        )
    tokenizer = Tokenizer.from_str(wrapper.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    if tokenizer.get_vocab_size(with_added_tokens=False) <= len(wrapper.all_special_ids):
        raise InputError(f"'{name}' has no tokenizer. Save the model's tokenizer beside its weights.")
    network.eval().to(device)
    with float32(network.device):
        one, other = _plain(network, torch.tensor([[first, 1], [first, 2]]), 2)[:, 0]
    if not torch.allclose(one, other, atol=1e-3):
        raise InputError(
            f"'{name}' looks at later words, so it gives no probabilities. Choose a causal model."
        )
    read = reader(network, len(one))
    scores, masses = partial(logprobs, read, network.device), partial(log_mass, read, network.device)
    limit = _max_length(network.config.get_text_config())
    return Model(tokenizer, scores, (first,), wrapper.eos_token_id, limit, log_mass=masses)


def reader(network: Any, vocabulary: int) -> Reader:
    """The fastest way to read sequences that is exact for this network."""
    sizes = [getattr(network.config.get_text_config(), key, None) for key in _WINDOWS]
    window = min((size for size in sizes if isinstance(size, int) and size > 0), default=PACK)
    plainly = partial(read_plainly, partial(_plain, network), vocabulary)
    return fastest_reader(partial(_packed, network), window, plainly, vocabulary, network.device)


def _max_length(config: Any) -> int | None:
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":  # In a longer text, it rescales the earlier positions too.
        return rope["original_max_position_embeddings"]
    return getattr(config, "max_position_embeddings", None) or getattr(config, "max_seq_len", None)


def _fetch(name: str) -> tuple[Any, Any]:
    from transformers import AutoModelForCausalLM, AutoTokenizer
    from transformers.utils import logging

    logging.disable_progress_bar()
    revision = "main" if Path(name).exists() else pretrained_revision(name)
    try:
        wrapper = AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
        loaded: Any = AutoModelForCausalLM.from_pretrained(
            name,
            revision=revision,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().splitlines()[0]
        fix = "It must be a trained run's folder, or a causal Hugging Face model with safetensors weights."
        raise InputError(f"cannot load the model '{name}' ({cause}). {fix}") from None
    network, report = loaded
    if report["missing_keys"]:
        raise InputError(f"'{name}' lacks weights that a causal language model needs. Choose another model.")
    return wrapper, network


def _plain(network: Any, inputs: Tensor, columns: int) -> Tensor:
    inputs = inputs.to(network.device)
    spares = "logits_to_keep" in inspect.signature(network.forward).parameters
    options = {"logits_to_keep": columns} if spares else {}
    output = network(input_ids=inputs, attention_mask=torch.ones_like(inputs), use_cache=False, **options)
    return output.logits[:, -columns:]


def _packed(network: Any, tokens: Tensor, positions: Tensor, sees: Tensor) -> Tensor:
    added = torch.where(sees, 0.0, torch.finfo(torch.float32).min)[None, None]
    inputs = {"input_ids": tokens[None], "position_ids": positions[None], "attention_mask": added}
    return network(
        **{key: value.to(network.device) for key, value in inputs.items()}, use_cache=False
    ).logits[0]
