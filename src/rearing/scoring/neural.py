"""Trained runs and Hugging Face models, under the scoring contract."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from rearing.corpus.tokenizer import load_tokenizer
from rearing.errors import InputError
from rearing.files import read_json
from rearing.models.network import Network
from rearing.models.saved import load_network
from rearing.scoring.contract import Ids, Model
from rearing.scoring.unigram import unigram_logprobs
from rearing.tokens import BOUNDARY

_LOGITS_AT_ONCE = 1 << 24
_TOKENS_AT_ONCE = 1024


def load_model(name: str) -> Model:
    """A trained run's folder, or a Hugging Face name or folder."""
    path = Path(name)
    if (path / "model.json").is_file():
        return load_run(path)
    if path.exists() and not (path / "config.json").is_file():
        fix = "Give a run, such as STUDY/runs/CONDITION/MODEL/seed-1, or a Hugging Face folder or name."
        raise InputError(f"this is not a model. {fix}", path)
    return load_pretrained(name)


def load_run(folder: Path, network: Network | None = None) -> Model:
    """`network` is the run's own, if it is loaded already."""
    training = read_json(folder / "run.json")["training"]
    blocks = training["block_length"] if training["sequences"] == "blocks" else None
    unigram = unigram_logprobs(np.load(folder / "counts.npy"))
    tokenizer = load_tokenizer(folder / "tokenizer.json")
    return network_model(network or load_network(folder), tokenizer, blocks, unigram)


def network_model(
    network: Network, tokenizer: Tokenizer, block_length: int | None, unigram: np.ndarray | None = None
) -> Model:
    """`block_length` is None for a network that was trained on one utterance at a time."""

    def logits(inputs: Tensor) -> Tensor:
        return network.features(inputs) @ network.output_weight().T

    # A block starts anywhere, so only a boundary that the network reads tells it that an utterance starts.
    start = (BOUNDARY,) * (2 if block_length and network.own_start else 1)
    # Learned positions beyond a block's length were never trained.
    limit = network.max_length and min(network.max_length, block_length or network.max_length)
    logprobs = partial(_logprobs, logits, len(network.output_weight()))
    return Model(tokenizer, logprobs, start, BOUNDARY, limit, network.own_start, unigram)


def load_pretrained(name: str) -> Model:
    from transformers import AutoModelForCausalLM, AutoTokenizer
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        wrapper = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        loaded: Any = AutoModelForCausalLM.from_pretrained(
            name, dtype=torch.float32, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        fix = "It must be a trained run's folder, or a causal Hugging Face model with safetensors weights."
        raise InputError(f"cannot load the model '{name}' ({cause}). {fix}") from None
    model, report = loaded
    if report["missing_keys"]:
        raise InputError(f"'{name}' lacks weights that a causal language model needs. Choose another model.")
    first = wrapper.eos_token_id if wrapper.bos_token_id is None else wrapper.bos_token_id
    if first is None or not hasattr(wrapper, "backend_tokenizer"):
        raise InputError(
            f"'{name}' needs a tokenizer.json with a token that starts a text. Choose another model."
        )
    tokenizer = Tokenizer.from_str(wrapper.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    model.eval()

    def logits(inputs: Tensor) -> Tensor:
        return model(input_ids=inputs, attention_mask=torch.ones_like(inputs), use_cache=False).logits

    with torch.no_grad():
        one, other = logits(torch.tensor([[first, 1], [first, 2]]))[:, 0]
    if not torch.allclose(one, other, atol=1e-3):
        raise InputError(
            f"'{name}' looks at later words, so it gives no probabilities. Choose a causal model."
        )
    limit = getattr(model.config, "max_position_embeddings", None)
    return Model(tokenizer, partial(_logprobs, logits, len(one)), (first,), wrapper.eos_token_id, limit)


@torch.no_grad()
def _logprobs(
    logits: Callable[[Tensor], Tensor], vocabulary: int, sequences: Sequence[Ids]
) -> list[np.ndarray]:
    """Each distinct sequence is scored once, among others of its length, so there is never any padding."""
    by_length: dict[int, list[Ids]] = {}
    for sequence in dict.fromkeys(sequences):
        by_length.setdefault(len(sequence), []).append(sequence)
    found: dict[Ids, np.ndarray] = {}
    for length, group in by_length.items():
        size = max(1, min(_TOKENS_AT_ONCE, _LOGITS_AT_ONCE // vocabulary) // length)
        for first in range(0, len(group), size):
            chunk = group[first : first + size]
            ids = torch.tensor(chunk)
            picked = logits(ids[:, :-1]).log_softmax(-1).gather(-1, ids[:, 1:, None])
            found.update(zip(chunk, picked[..., 0].double().numpy(), strict=True))
    return [found[sequence] for sequence in sequences]
