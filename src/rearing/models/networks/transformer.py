"""The pre-norm Transformer, in which a stack may take the place of attention in some layers.

Inside, a token is a column: activations are [width, time * batch], with the batch running fastest. These
networks are narrow and their sentences short, so only the batch is long enough to fill a CPU's vector lanes.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

from rearing import stacks
from rearing.models.architectures.transformer import TransformerSettings
from rearing.models.dropout import add_dropout, dropout, relu_dropout
from rearing.models.kernels.attention import attend
from rearing.models.kernels.norm import layer_norm
from rearing.models.network import Network, Stepper
from rearing.models.networks.past import Past
from rearing.models.products import current_route, matmul

SPREAD = 0.1  # Parameters start uniform on [-SPREAD, SPREAD] unless they say otherwise.


class Transformer(Network):
    """The network of `type: transformer`."""

    own_start = True

    def __init__(self, settings: TransformerSettings, vocabulary: int, width: int):
        super().__init__()
        self.dropout = settings.dropout
        self.embedding = _uniform(vocabulary + 1, width)  # The last row starts every sequence.
        self.layers = nn.ModuleList(
            _Layer(settings, width, settings.has_stack(n + 1)) for n in range(settings.layers)
        )
        self.norm = _Norm(width)

    def features(self, inputs: Tensor) -> Tensor:
        """[batch, time] token ids -> [batch, time, width]"""
        (batch, time), width = inputs.shape, self.embedding.shape[1]
        tokens = inputs.T.clone(memory_format=torch.contiguous_format)
        tokens[0] = len(self.embedding) - 1
        x = nn.functional.embedding(tokens, self.embedding)
        x = torch.add(_positions(time, width, x.device).to(x)[:, None], x, alpha=math.sqrt(width))
        x = dropout(x.flatten(0, 1).T.contiguous(), self.dropout, self.training)
        for layer in self.layers:
            x = layer(x, time)
        return self.norm(x).T.reshape(time, batch, width).transpose(0, 1)

    def stepper(self) -> Stepper:
        """It takes a column at a time. Each layer keeps its keys and values, or its stack."""
        layers: list[Callable[[Tensor], Tensor]] = []
        width, time = self.embedding.shape[1], 0

        def step(new: Tensor) -> Tensor:
            nonlocal time
            for tokens in new.T:
                if time == 0:
                    layers.extend(layer.stepper(len(new)) for layer in self.layers)  # type: ignore[operator]
                    tokens = torch.full_like(tokens, len(self.embedding) - 1)
                time += 1
                x = (
                    self.embedding[tokens] * math.sqrt(width)
                    + _positions(time, width, new.device)[-1].float()
                )
                x = x.T.contiguous()
                for layer in layers:
                    x = layer(x)
            return self.norm(x).T @ self.output_weight().T

        return step

    def output_weight(self) -> Tensor:
        """[vocabulary, width], tied to the input embeddings."""
        return self.embedding[:-1]

    def embedding_names(self) -> set[str]:
        """The one tied table, with its row for the start token."""
        return {"embedding"}


class _Layer(nn.Module):
    def __init__(self, settings: TransformerSettings, width: int, has_stack: bool):
        super().__init__()
        self.dropout = settings.dropout
        self.mix_norm = _Norm(width)
        self.mix = _StackAttention(settings, width) if has_stack else _Attention(settings, width)
        self.feed_norm = _Norm(width)
        self.widen = _Affine(2 * width, width, xavier_gain=math.sqrt(2) if has_stack else None)
        self.narrow = _Affine(width, 2 * width, xavier_gain=1 if has_stack else None)

    def forward(self, x: Tensor, time: int) -> Tensor:
        x = add_dropout(x, self.mix(self.mix_norm(x), time), self.dropout, self.training)
        inner = relu_dropout(self.widen(self.feed_norm(x)), self.dropout, self.training)
        return add_dropout(x, self.narrow(inner), self.dropout, self.training)

    def stepper(self, batch: int) -> Callable[[Tensor], Tensor]:
        """As `forward` in eval mode, for one position [width, batch] after another."""
        mix = self.mix.stepper(batch)

        def step(x: Tensor) -> Tensor:
            x = x + mix(self.mix_norm(x))
            return x + self.narrow(self.widen(self.feed_norm(x)).relu())

        return step


class _Attention(nn.Module):
    def __init__(self, settings: TransformerSettings, width: int):
        super().__init__()
        self.heads, self.dropout = settings.heads, settings.dropout
        self.qkv = _Affine(3 * width, width)
        self.out = _Affine(width, width)

    def forward(self, x: Tensor, time: int) -> Tensor:
        qkv = self.qkv(x).view(3, self.heads, len(x) // self.heads, time, -1)
        return self.out(attend(qkv, self.dropout if self.training else 0.0).reshape(x.shape))

    def stepper(self, batch: int) -> Callable[[Tensor], Tensor]:
        past = Past()

        def step(x: Tensor) -> Tensor:
            query, key, value = self.qkv(x).view(3, self.heads, -1, 1, batch).permute(0, 4, 1, 3, 2)
            return self.out(past.attend(query, key, value).flatten(1).T)

        return step


class _StackAttention(nn.Module):
    """Each position makes one step of the stack, and then reads it."""

    def __init__(self, settings: TransformerSettings, width: int):
        super().__init__()
        self.states, self.symbols = settings.states, settings.symbols
        self.actions = _xavier(settings.action_count, width)
        self.pushed = _xavier(settings.stack_width, width)
        self.out = _xavier(width, settings.reading_width)
        self.bottom = _uniform(settings.stack_width) if settings.stack == "nondeterministic" else None

    def forward(self, x: Tensor, time: int) -> Tensor:
        logits = (x.T @ self.actions.T).unflatten(0, (time, -1)).transpose(0, 1)  # [batch, time, actions]
        pushed = (x.T @ self.pushed.T).unflatten(0, (time, -1)).transpose(0, 1)
        logits, pushed = logits.to(self.out.dtype), pushed.to(self.out.dtype)  # No stack runs in bfloat16.
        if self.bottom is None:
            readings = stacks.superposition(logits.softmax(-1), pushed)
        else:
            readings = stacks.nondeterministic(
                logits, pushed.exp(), self.bottom.sigmoid(), states=self.states, symbols=self.symbols
            )
        return self.out @ readings[:, 1:].flatten(2).transpose(0, 1).flatten(0, 1).T

    def stepper(self, batch: int) -> Callable[[Tensor], Tensor]:
        if self.bottom is None:
            blend = stacks.SuperpositionStack()
            return lambda x: self.out @ blend.step((self.actions @ x).T.softmax(-1), (self.pushed @ x).T).T
        runs = stacks.NondeterministicStack(
            self.bottom.sigmoid(), batch, states=self.states, symbols=self.symbols
        )
        return lambda x: self.out @ runs.step((self.actions @ x).T, (self.pushed @ x).T.exp()).flatten(1).T


class _Affine(nn.Module):
    def __init__(self, outputs: int, inputs: int, xavier_gain: float | None = None):
        super().__init__()
        self.weight = _xavier(outputs, inputs, xavier_gain) if xavier_gain else _uniform(outputs, inputs)
        self.bias = nn.Parameter(torch.zeros(outputs, 1)) if xavier_gain else _uniform(outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        if current_route() == "standard":
            return torch.addmm(self.bias, self.weight, x)
        return matmul(self.weight, x).add_(self.bias)


class _Norm(nn.Module):
    def __init__(self, width: int):
        super().__init__()
        self.gain = nn.Parameter(torch.ones(width))
        self.bias = nn.Parameter(torch.zeros(width))

    def forward(self, x: Tensor) -> Tensor:
        return layer_norm(x, self.gain, self.bias)


def _positions(time: int, width: int, device: torch.device) -> Tensor:
    """[time, width]: sines in the even features, cosines in the odd."""
    rates = 10000 ** -(torch.arange(0, width, 2, dtype=torch.float64, device=device) / width)
    angles = torch.arange(time, device=device)[:, None] * rates
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)[:, :width]


def _uniform(*shape: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape).uniform_(-SPREAD, SPREAD))


def _xavier(outputs: int, inputs: int, gain: float = 1) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_uniform_(torch.empty(outputs, inputs), gain))
