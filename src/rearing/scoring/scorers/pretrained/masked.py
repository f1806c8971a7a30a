"""Masked Hugging Face models, such as BERT and RoBERTa, under the scoring contract."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from rearing.errors import InputError
from rearing.scoring.scorers.contract import Ids
from rearing.scoring.scorers.masked import Filler
from rearing.scoring.scorers.precision import float32
from rearing.scoring.scorers.pretrained.prefix_tree import TOLERANCE
from rearing.scoring.scorers.pretrained.start_token import put_around


def filler_of(name: str, wrapper: Any, network: Any) -> Filler:
    """`wrapper` is the tokenizer, and `network` the model, as `transformers` loads them."""
    if wrapper.mask_token_id is None:
        raise InputError(
            f"'{name}' has no mask token, so it cannot be asked for a word. Choose another model."
        )
    start, close = put_around(wrapper)
    rows = network.get_input_embeddings().weight.shape[0]
    forward = _fastest_forward(network, start, close, rows)
    return Filler(forward, start, close, wrapper.mask_token_id, rows, network.device)


def max_length(network: Any) -> int | None:
    """RoBERTa and its relatives number their positions from after the padding token."""
    limit = getattr(network.config, "max_position_embeddings", None)
    positions = getattr(getattr(network.base_model, "embeddings", None), "position_embeddings", None)
    padding = getattr(positions, "padding_idx", None)
    return limit if limit is None or padding is None else limit - padding - 1


def _fastest_forward(network: Any, start: Ids, close: Ids, rows: int) -> Callable[[Tensor, Tensor], Tensor]:
    """Most models' output layer can be given the hidden columns alone. A trial tells whether this one can."""
    inputs = torch.tensor([[*start, rows - 1, rows // 2, rows // 3, *close]] * 2)
    columns = torch.tensor([0, 2]) + len(start)
    with float32(network.device):
        expected, found = _plain(network, inputs, columns), _hidden_columns_only(network, inputs, columns)
    agrees = torch.allclose(found.log_softmax(1), expected.log_softmax(1), rtol=0, atol=TOLERANCE)
    return partial(_hidden_columns_only if agrees else _plain, network)


def _logits(network: Any, inputs: Tensor) -> Tensor:
    inputs = inputs.to(network.device)
    return network(input_ids=inputs, attention_mask=torch.ones_like(inputs)).logits


def _plain(network: Any, inputs: Tensor, columns: Tensor) -> Tensor:
    """As `Filler.forward`."""
    return _logits(network, inputs)[torch.arange(len(inputs)), columns]


def _hidden_columns_only(network: Any, inputs: Tensor, columns: Tensor) -> Tensor:
    """The same, without the logits of all the other columns, which are a quarter of BERT's work."""

    def narrow(module: Any, arguments: Any, output: Any) -> None:
        if hasattr(output, "last_hidden_state"):
            output.last_hidden_state = output.last_hidden_state[torch.arange(len(inputs)), columns, None]

    with network.base_model.register_forward_hook(narrow):
        return _logits(network, inputs)[:, 0]
