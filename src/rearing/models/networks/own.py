"""A model of the user's own: any torch module from token ids to logits, checked as it is built."""

import inspect
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from rearing.errors import InputError, choices
from rearing.inputs.python.options import typed_options
from rearing.inputs.python.usercode import UserCode
from rearing.models.device import advice_on_memory, without_autocast
from rearing.models.network import Network
from rearing.models.networks.own_checks import check_contract
from rearing.models.networks.own_embeddings import find_embeddings


class OwnNetwork(Network):
    """Wraps what `code(vocabulary, **options)` returns. A fault in it is bad input, at the user's line."""

    features_are_logits = True

    def __init__(self, code: UserCode, options: dict[str, Any], vocabulary: int):
        super().__init__()
        self._code, self._vocabulary = code, vocabulary
        function, options = code.load(), typed_options(options)
        try:
            inspect.signature(function).bind(vocabulary, **options)
        except TypeError as error:
            given = ", ".join(options) or "none"
            raise self._error(
                f"must take the vocabulary's size and the options ({given}): {error}."
            ) from None
        with self._code.errors("while building the model"), advice_on_memory():
            module = function(vocabulary, **options)
        if not isinstance(module, nn.Module):
            raise self._error(f"must return a torch.nn.Module, not {type(module).__name__}.")
        if not any(parameter.requires_grad for parameter in module.parameters()):
            raise self._error("returned a model with no parameters to train.")
        self.module = module.to("cpu", torch.float32)
        self.max_length = getattr(module, "max_length", None)
        if self.max_length is not None and not (isinstance(self.max_length, int) and self.max_length > 1):
            raise self._error(f"returned a model whose max_length is {self.max_length!r}. Make it 2 or more.")
        # Otherwise a GPU would run convolutions and recurrent layers with 10 bits of float32's 23.
        torch.backends.cudnn.allow_tf32 = False
        for layer in self.module.modules():
            if isinstance(layer, nn.RNNBase | nn.RNNCellBase):
                layer.forward = partial(_in_float32, layer)
        if fault := check_contract(self):
            raise self._error(f"returned a model {fault}")
        self.train()

    @property
    def vocabulary(self) -> int:
        """The number of token types that it was built for."""
        return self._vocabulary

    def logits(self, inputs: Tensor) -> Tensor:
        """[batch, time] token ids -> [batch, time, vocabulary], with the shape checked."""
        doing = f"on a batch of {len(inputs):,} sequences of {inputs.shape[1]:,} tokens"
        with self._code.errors(doing), advice_on_memory():
            logits = self.module(inputs.clone())
        shape = [*inputs.shape, self._vocabulary]
        if not isinstance(logits, Tensor) or not logits.is_floating_point() or list(logits.shape) != shape:
            found = (
                f"{logits.dtype} {list(logits.shape)}"
                if isinstance(logits, Tensor)
                else type(logits).__name__
            )
            raise self._error(
                f"returned a model that gives {found}. It must give one tensor of logits, "
                f"[batch, time, vocabulary]: here {shape}."
            )
        return logits

    def features(self, inputs: Tensor) -> Tensor:
        """The logits, since the output layer is inside the user's module."""
        return self.logits(inputs)

    def output_weight(self) -> Tensor:
        """The identity, [vocabulary, vocabulary]."""
        return torch.eye(self._vocabulary, device=self.device)

    def embedding_names(self) -> set[str]:
        """Those that the model lists as `embedding_names`, or else those that act as embeddings."""
        listed = getattr(self.module, "embedding_names", None)
        names = find_embeddings(self) if listed is None else self._listed_embeddings(listed)
        if not names:
            raise self._error(
                "returned a model whose token embeddings cannot be told from its body, so neither can be "
                "reset or frozen. List them in its __init__, as in "
                'self.embedding_names = ["embed.weight", "out.weight", "out.bias"].'
            )
        return names

    def _listed_embeddings(self, listed: Any) -> set[str]:
        known = self.module.state_dict(keep_vars=True)
        chosen = set()
        for name in listed if isinstance(listed, list | tuple | set) else [listed]:
            if name not in known:
                raise self._error(
                    f"returned a model that lists '{name}' in embedding_names, and has no such parameter. "
                    + choices(str(name), known)
                )
            chosen.add(id(known[name]))
        # By identity, since a tied parameter has two names.
        return {f"module.{name}" for name, tensor in known.items() if id(tensor) in chosen}

    @torch.no_grad()
    def check_length(self, length: int) -> None:
        """Refuses a length that is over the model's `max_length`, or on which it fails."""
        if self.max_length and length > self.max_length:
            raise self._error(
                f"returned a model whose max_length is {self.max_length:,}, but a sequence has {length:,} "
                "tokens. Raise it, or use shorter sequences."
            )
        self.eval().logits(torch.zeros(1, length, dtype=torch.long))

    def _error(self, message: str) -> InputError:
        return self._code.fault(f"{self._code.name} {message}")


def _in_float32(layer: nn.Module, *arguments: Any, **keywords: Any) -> Any:
    """Runs a recurrent layer outside autocast, under which cuDNN would take float16, with no loss scaling."""
    keywords = {key: _widened(value) for key, value in keywords.items()}
    with without_autocast(next(layer.parameters()).device):
        return type(layer).forward(layer, *_widened(arguments), **keywords)


def _widened(value: Any) -> Any:
    """A recurrent layer's input or state, with whatever autocast narrowed back in float32."""
    if isinstance(value, PackedSequence):
        return value._replace(data=_widened(value.data))
    if isinstance(value, tuple | list):
        return tuple(_widened(each) for each in value)
    return value.float() if isinstance(value, Tensor) and value.dtype == torch.bfloat16 else value
