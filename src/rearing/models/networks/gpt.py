"""A GPT of today's kind, which the NanoChat class of `transformers` holds exactly.

It has rotary positions, RMS norms with no weights (also on the embeddings, queries and keys), a squared ReLU,
and no biases. Each layer has a plain form for any device, and a form that runs on the kernels for a CPU.
"""

import importlib.util
import math
import shutil
from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional

from rearing.models.architectures.gpt import MAX_POSITIONS, ROTARY_BASE, Shape
from rearing.models.dropout import add_dropout
from rearing.models.kernels import rms, rotary_attention
from rearing.models.kernels.suitability import suits_kernels
from rearing.models.network import Network, Stepper
from rearing.models.networks.past import Past
from rearing.models.objectives import CAUSAL, MASK, Objective
from rearing.models.products import current_route, matmul, operand

# The embeddings are normalised, so their size only sets how soon the first updates outweigh it.
EMBEDDING_SPREAD = 0.02
MATRIX_SPREAD = 0.4  # Of a layer's outputs at first, against that of its inputs.
# In float32, a layer's work on so few tokens stays in a core's cache. In bfloat16 larger products gain more.
TOKENS_AT_ONCE, TOKENS_AT_ONCE_IN_BFLOAT16 = 1024, 4096


class Gpt(Network):
    max_length = MAX_POSITIONS

    def __init__(self, shape: Shape, dropout: float, vocabulary: int, objective: Objective = CAUSAL):
        super().__init__()
        self.shape, self.objective = shape, objective
        self.embedding = nn.Parameter(torch.randn(vocabulary, shape.width) * EMBEDDING_SPREAD)
        self.layers = nn.ModuleList(Layer(shape, dropout) for _ in range(shape.layers))
        self.output = nn.Parameter(torch.zeros(vocabulary, shape.width))
        if (
            "masked" in objective.ways
        ):  # It is drawn last, so a seed gives the rest alike under any objective.
            self.mask = nn.Parameter(torch.randn(shape.width) * EMBEDDING_SPREAD)

    def features(self, inputs: Tensor) -> Tensor:
        return self.features_with(inputs, None)

    def features_with(self, inputs: Tensor, in_view: Tensor | None) -> Tensor:
        if in_view is None:
            embedded = functional.embedding(inputs, self.embedding)
        else:
            hidden = inputs == MASK
            embedded = functional.embedding(inputs.masked_fill(hidden, 0), self.embedding)
            embedded = torch.where(hidden[..., None], self.mask, embedded)
        cos, sin = _rotations(self.shape.head_size, inputs.shape[1], inputs.device)
        if self._suits_kernels(embedded):
            tokens = TOKENS_AT_ONCE_IN_BFLOAT16 if current_route() == "bfloat16" else TOKENS_AT_ONCE
            rows = max(1, tokens // inputs.shape[1])
            in_view = torch.zeros(len(inputs), dtype=torch.int64) if in_view is None else in_view
            pieces = zip(embedded.split(rows), in_view.split(rows), strict=True)
            return torch.cat([self._by_kernels(piece, cos, sin, view) for piece, view in pieces])
        sees = None if in_view is None else _sees(in_view, inputs.shape[1])
        plain_layer = _compiled_layer() if inputs.is_cuda and self.training else Layer.plain
        x = _norm(embedded)
        for layer in self.layers:
            x = plain_layer(layer, x, cos.T, sin.T, sees)  # type: ignore[arg-type]
        return _norm(x)

    def stepper(self) -> Stepper:
        pasts = [Past() for _ in self.layers]

        def step(new: Tensor) -> Tensor:
            before = pasts[0].length
            cos, sin = _rotations(self.shape.head_size, before + new.shape[1], new.device)
            x = _norm(functional.embedding(new, self.embedding))
            for layer, past in zip(self.layers, pasts, strict=True):
                x = Layer.plain(layer, x, cos.T[before:], sin.T[before:], past=past)  # type: ignore[arg-type]
            return _norm(x[:, -1]) @ self.output.T

        return step

    def _by_kernels(self, embedded: Tensor, cos: Tensor, sin: Tensor, in_view: Tensor) -> Tensor:
        x = rms.rms_norm(embedded.flatten(0, 1).T)
        normed = operand(rms.rms_norm(x))
        for layer in self.layers:
            x, normed = layer(x, normed, cos, sin, in_view)
        return normed.T.contiguous().float().view(embedded.shape)

    def _suits_kernels(self, embedded: Tensor) -> bool:
        short = embedded.shape[1] <= rotary_attention.MAX_TIME
        narrow = self.shape.head_size <= rotary_attention.MAX_HEAD_SIZE
        return suits_kernels(embedded) and short and narrow and not torch.is_autocast_enabled("cpu")

    def output_weight(self) -> Tensor:
        return self.output

    def embedding_names(self) -> set[str]:
        return {"embedding", "output"}


class Layer(nn.Module):
    """Attention and then a feed-forward layer. Each matrix is [outputs, inputs]. At first it adds nothing."""

    def __init__(self, shape: Shape, dropout: float):
        super().__init__()
        self.heads, self.dropout = shape.heads, dropout
        self.query = _random_matrix(shape.width, shape.width)
        self.key = _random_matrix(shape.width, shape.width)
        self.value = _random_matrix(shape.width, shape.width)
        self.mix = nn.Parameter(torch.zeros(shape.width, shape.width))
        self.widen = _random_matrix(shape.feed_forward, shape.width)
        self.narrow = nn.Parameter(torch.zeros(shape.width, shape.feed_forward))

    def forward(
        self, x: Tensor, normed: Tensor, cos: Tensor, sin: Tensor, in_view: Tensor
    ) -> tuple[Tensor, Tensor]:
        """By the kernels. It takes and gives x, [width, batch * time], and its norm as an `operand`.

        cos and sin are [head size / 2, time], and `in_view` is [batch].
        """
        half, time = cos.shape
        qkv = matmul(torch.cat([self.query, self.key, self.value]), normed)
        attended = rotary_attention.attend(qkv.view(3, self.heads, 2 * half, -1, time), cos, sin, in_view)
        x, normed = self._add(x, matmul(self.mix, attended.view(x.shape)))
        inner = rms.squared_relu(matmul(self.widen, normed))
        return self._add(x, matmul(self.narrow, inner))

    def _add(self, x: Tensor, addition: Tensor) -> tuple[Tensor, Tensor]:
        if self.dropout and self.training:
            x = add_dropout(x, addition.float(), self.dropout, self.training)
            return x, operand(rms.rms_norm(x))
        return rms.add_and_norm(x, addition)

    def plain(
        self, x: Tensor, cos: Tensor, sin: Tensor, sees: Tensor | None = None, past: Past | None = None
    ) -> Tensor:
        """The same in plain PyTorch. x is [batch, time, width], and cos and sin are [time, head size / 2].

        Without `sees`, attention is causal. With a `past`, x follows the columns that it holds.
        """
        qkv = _linear(_norm(x), torch.cat([self.query, self.key, self.value]))
        query, key, value = qkv.unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        query = _norm(_turn(query, cos, sin)).to(value.dtype)
        key = _norm(_turn(key, cos, sin)).to(value.dtype)
        # Padding is on the right, where no earlier column sees it, so causal attention needs no other mask.
        if past is None:
            attended = functional.scaled_dot_product_attention(
                query, key, value, sees, is_causal=sees is None
            )
        else:
            attended = past.attend(query, key, value)
        mixed = _linear(attended.transpose(1, 2).flatten(2), self.mix)
        x = x + functional.dropout(mixed, self.dropout, self.training)
        inner = _linear(_norm(x), self.widen).relu().square()
        return x + functional.dropout(_linear(inner, self.narrow), self.dropout, self.training)


@cache
def _compiled_layer() -> Callable[[Layer, Tensor, Tensor, Tensor, Tensor | None], Tensor]:
    """All layers share the compiled code. It needs Triton, a C compiler, and a card of 2017 or later."""
    has_tools = importlib.util.find_spec("triton") and (shutil.which("gcc") or shutil.which("clang"))
    if has_tools and torch.cuda.get_device_capability() >= (7, 0):
        return torch.compile(Layer.plain)
    return Layer.plain


def _sees(in_view: Tensor, time: int) -> Tensor:
    """[batch, 1, query, key]: a column sees those up to it, and those that are in view of all."""
    columns = torch.arange(time, device=in_view.device)
    return (columns <= columns[:, None]) | (columns < in_view[:, None, None, None])


def _rotations(head_size: int, time: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """The cosine and sine, [head size / 2, time], of the angle by which each pair of features is turned."""
    rates = 1 / ROTARY_BASE ** (torch.arange(0, head_size, 2, device=device) / head_size)
    angles = rates[:, None] * torch.arange(time, device=device)
    return angles.cos(), angles.sin()


def _turn(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = x.chunk(2, dim=-1)
    return torch.cat([first * cos + second * sin, second * cos - first * sin], dim=-1)


def _linear(x: Tensor, weight: Tensor) -> Tensor:
    if not x.is_cpu:  # Only a CPU has routes, and torch.compile cannot follow the choice of one.
        return functional.linear(x, weight)
    return matmul(x.flatten(0, 1), weight.T).unflatten(0, x.shape[:2])


def _norm(x: Tensor) -> Tensor:
    return functional.rms_norm(x, x.shape[-1:], eps=rms.EPSILON)


def _random_matrix(outputs: int, inputs: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(outputs, inputs) * MATRIX_SPREAD / math.sqrt(inputs))
