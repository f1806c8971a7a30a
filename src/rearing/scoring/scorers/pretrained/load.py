"""Hugging Face models under the scoring contract."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from tokenizers import Tokenizer, models
from torch import Tensor

from rearing.errors import InputError
from rearing.models.networks.huggingface import attention_for, stepper_of
from rearing.scoring.scorers.contract import Model
from rearing.scoring.scorers.logits import Reader, greedy, log_mass, logprobs, read_plainly
from rearing.scoring.scorers.masked import masked_model
from rearing.scoring.scorers.precision import float32
from rearing.scoring.scorers.pretrained import masked
from rearing.scoring.scorers.pretrained.prefix_tree import PACK, PackRefused, fastest_reader
from rearing.scoring.scorers.pretrained.revision import is_masked, pretrained_revision
from rearing.scoring.scorers.pretrained.start_token import start_tokens
from rearing.scoring.scorers.unknown_words import unknown_token, within_rows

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
    """A causal or masked model with safetensors weights, by its name on the hub or its folder."""
    wrapper, network = fetch(name)
    tokenizer = plain_tokenizer(name, wrapper)
    network.eval().to(device)
    if is_masked(name):
        filler = masked.filler_of(name, wrapper, network)
        return masked_model(filler, tokenizer, masked.max_length(network), _has_line_breaks(tokenizer))
    rows = network.get_input_embeddings().weight.shape[0]
    start = start_tokens(name, wrapper, network.config.get_text_config(), rows)
    outputs = require_causal(name, network, start[0])
    read = reader(network, outputs)
    model = Model(
        tokenizer,
        partial(logprobs, read, network.device),
        start,
        wrapper.eos_token_id,
        max_length(network.config.get_text_config()),
        log_mass=partial(log_mass, read, network.device),
        line_breaks=_has_line_breaks(tokenizer),
        greedy=partial(greedy, partial(stepper_of, network), network.device),
    )
    return within_rows(model, min(rows, outputs))


def require_causal(name: str, network: Any, start: int) -> int:
    """Refuses a network that looks at later words. Gives how many outputs it has."""
    with float32(network.device):
        one, other = _plain(network, torch.tensor([[start, 1], [start, 2]]), 2)[:, 0]
    if not torch.allclose(one, other, atol=1e-3):
        raise InputError(
            f"'{name}' looks at later words, and its config names no masked language model. Choose another."
        )
    return len(one)


def plain_tokenizer(name: str, wrapper: Any) -> Tokenizer:
    """A copy that pads nothing, cuts nothing, and takes a special token's name in a text for plain text."""
    if not hasattr(wrapper, "backend_tokenizer"):
        raise InputError(f"'{name}' needs a tokenizer.json. Choose another model.")
    tokenizer = Tokenizer.from_str(wrapper.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    if tokenizer.get_vocab_size(with_added_tokens=False) <= len(wrapper.all_special_ids):
        raise InputError(f"'{name}' has no tokenizer. Save the model's tokenizer beside its weights.")
    return tokenizer


def _has_line_breaks(tokenizer: Tokenizer) -> bool:
    """Whether a line break survives the tokenizer, and is not dropped, unknown or turned into a space."""
    if isinstance(tokenizer.model, models.Unigram | models.WordLevel) and unknown_token(tokenizer) is None:
        return tokenizer.token_to_id("\n") is not None  # These fail on what they lack.
    return "\n" in tokenizer.decode(tokenizer.encode("\n", add_special_tokens=False).ids)


def reader(network: Any, vocabulary: int) -> Reader:
    """The fastest way to read sequences that is exact for this network."""
    sizes = [getattr(network.config.get_text_config(), key, None) for key in _WINDOWS]
    window = min((size for size in sizes if isinstance(size, int) and size > 0), default=PACK)
    plainly = partial(read_plainly, partial(_plain, network), vocabulary)
    return fastest_reader(partial(_packed, network), window, plainly, vocabulary, network.device)


def max_length(config: Any) -> int | None:
    """The most tokens that a causal model reads, if its config says."""
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":  # In a longer text, it rescales the earlier positions too.
        return rope["original_max_position_embeddings"]
    return getattr(config, "max_position_embeddings", None) or getattr(config, "max_seq_len", None)


def fetch_settings(name: str) -> tuple[Any, Any]:
    """The tokenizer and the config, as `transformers` loads them."""
    from transformers import AutoConfig, AutoTokenizer

    with _loading(name) as revision:
        wrapper = AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
        return wrapper, AutoConfig.from_pretrained(name, revision=revision, trust_remote_code=False)


@contextmanager
def _loading(name: str) -> Iterator[str]:
    """Gives the revision to load, and words any fault in loading it."""
    from transformers.utils import logging

    logging.disable_progress_bar()
    revision = "main" if Path(name).exists() else pretrained_revision(name)
    try:
        yield revision
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().splitlines()[0]
        fix = "It must be a trained run's folder, or a Hugging Face language model with safetensors weights."
        raise InputError(f"cannot load the model '{name}' ({cause}). {fix}") from None


def fetch(name: str) -> tuple[Any, Any]:
    """The tokenizer and the network, as `transformers` loads them."""
    from transformers import AutoModelForCausalLM, AutoModelForMaskedLM

    wrapper, config = fetch_settings(name)
    kind, loader = ("masked", AutoModelForMaskedLM) if is_masked(name) else ("causal", AutoModelForCausalLM)
    with _loading(name) as revision:
        loaded: Any = loader.from_pretrained(
            name,
            revision=revision,
            dtype=torch.float32,
            attn_implementation=attention_for(config),
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    network, report = loaded
    if report["missing_keys"]:
        raise InputError(f"'{name}' lacks weights that a {kind} language model needs. Choose another model.")
    return wrapper, network


def _plain(network: Any, inputs: Tensor, columns: int) -> Tensor:
    """[batch, time] ids -> [batch, columns, vocabulary] logits, of the last columns."""
    inputs = inputs.to(network.device)
    spares = "logits_to_keep" in inspect.signature(network.forward).parameters
    options = {"logits_to_keep": columns} if spares else {}
    output = network(input_ids=inputs, attention_mask=torch.ones_like(inputs), use_cache=False, **options)
    return output.logits[:, -columns:]


def _packed(network: Any, tokens: Tensor, positions: Tensor, sees: Tensor) -> Tensor:
    """As `prefix_tree.Packed`."""
    mask = torch.where(sees, 0.0, torch.finfo(torch.float32).min)[None, None].to(network.device)
    ids, places = tokens[None].to(network.device), positions[None].to(network.device)
    try:
        return network(input_ids=ids, position_ids=places, attention_mask=mask, use_cache=False).logits[0]
    except (AssertionError, IndexError, RuntimeError, TypeError, ValueError) as error:
        # These are the ways in which a network turns down a mask's shape or an argument.
        if isinstance(error, torch.OutOfMemoryError | torch.AcceleratorError) or "allocate" in str(error):
            raise
        raise PackRefused(f"{type(error).__name__}: {error}") from error
