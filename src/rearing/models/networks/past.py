"""What an attention layer remembers of the tokens that it has read, so that none is read twice."""

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention


class Past:
    """One layer's keys and values so far."""

    def __init__(self) -> None:
        self._keys: list[Tensor] = []
        self._values: list[Tensor] = []

    @property
    def length(self) -> int:
        """How many columns have been read."""
        return sum(keys.shape[2] for keys in self._keys)

    def attend(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        """Causal attention from the new columns to all. Each tensor is [batch, heads, new columns, size]."""
        before = self.length
        self._keys, self._values = [torch.cat([*self._keys, key], 2)], [torch.cat([*self._values, value], 2)]
        sees = torch.ones(query.shape[2], self.length, dtype=torch.bool, device=query.device).tril(before)
        return scaled_dot_product_attention(query, self._keys[0], self._values[0], sees)
