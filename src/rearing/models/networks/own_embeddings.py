"""Which parameters of a user's network are its token embeddings, judged by what they do.

Names and shapes can mislead: a table of positions, or an inner layer, may be as long as the vocabulary. But
only an embedding has a row for each token that matters just when that token is read or predicted.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from rearing.models.network import Network
from rearing.models.networks.own_checks import as_if_trained

_COLUMNS = 4
_PROBES = 3


@dataclass(frozen=True)
class _Probe:
    """The network reads one token again and again, and two tokens' logits are compared."""

    read: int
    compared: tuple[int, int]
    gradients: dict[str, Tensor]  # Of the difference, by parameter.

    def touched(self, name: str, axis: int, vocabulary: int) -> set[int]:
        """The tokens whose rows, along this axis of a parameter, have any gradient."""
        if name not in self.gradients:
            return set()
        rows = self.gradients[name].movedim(axis, 0)[:vocabulary].reshape(vocabulary, -1)
        return set(rows.any(1).nonzero()[:, 0].tolist())


def find_embeddings(network: Network) -> set[str] | None:
    """The names of the embeddings, or None if there is any doubt. The network is left as it was."""
    vocabulary = network.vocabulary
    lasting = network.state_dict()
    buffers = [buffer for name, buffer in network.named_buffers() if name in lasting]
    if vocabulary < 3 or any(vocabulary in buffer.shape for buffer in buffers):
        return None
    with as_if_trained(network):
        tokens = range(vocabulary - _PROBES, vocabulary)
        # These involve two tokens each, so that even among three, one row must stay untouched.
        probes = [_probe(network, token, (token, (token + 1) % vocabulary)) for token in tokens]
        apart = _probe(network, tokens[0], (tokens[1], tokens[2]))

    names: set[str] = set()
    touched: set[int] = set()
    for name, parameter in network.named_parameters():
        for axis, size in enumerate(parameter.shape):
            if size >= vocabulary and all(_follows(probe, name, axis, vocabulary) for probe in probes):
                names.add(name)
                touched |= apart.touched(name, axis, vocabulary)
    has_input_and_output = touched == {apart.read, *apart.compared}
    return names if has_input_and_output else None


def _follows(probe: _Probe, name: str, axis: int, vocabulary: int) -> bool:
    touched = probe.touched(name, axis, vocabulary)
    return probe.read in touched and touched <= set(probe.compared)


@torch.enable_grad()
def _probe(network: Network, read: int, compared: tuple[int, int]) -> _Probe:
    columns = min(_COLUMNS, network.max_length or _COLUMNS)
    logits = network.logits(torch.full((1, columns), read))[0, -1]
    # In a difference, the normaliser of a network that ends in log_softmax cancels.
    difference = logits[compared[0]] - logits[compared[1]]
    parameters = {name: each for name, each in network.named_parameters() if each.requires_grad}
    found = torch.autograd.grad(difference, list(parameters.values()), allow_unused=True)
    gradients = {}
    for name, gradient in zip(parameters, found, strict=True):
        if gradient is not None:
            gradients[name] = gradient.to_dense()
    return _Probe(read, compared, gradients)
