"""Whether a network keeps the scoring contract: a token's logits depend on the tokens up to it, alone."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from rearing.models.network import Network

_ROWS, _COLUMNS = 3, 8
_TOLERANCE = 1e-4  # Of the largest logit. Rounding stays about a hundred times under it.


@torch.no_grad()
def check_contract(network: Network) -> str | None:
    """The fault, to follow "a model". It leaves the weights and torch's generator as they were."""
    network.eval()
    generator = torch.Generator().manual_seed(0)
    time = min(_COLUMNS, network.max_length or _COLUMNS)
    batch = torch.randint(network.vocabulary, (_ROWS, time), generator=generator)
    network.logits(batch)  # Lazy layers make their parameters now.
    with as_if_trained(network):
        return _fault(network, batch) or _unregistered(network, batch)


@torch.enable_grad()
def _unregistered(network: Network, batch: Tensor) -> str | None:
    """Follows the gradient back from the logits, to find weights that the module does not know of."""
    known = {id(parameter) for parameter in network.parameters()}
    waiting, seen = [network.logits(batch).grad_fn], set()
    while waiting:
        node = waiting.pop()
        if node is None or node in seen:
            continue
        seen.add(node)
        weights = getattr(node, "variable", None)
        if isinstance(weights, nn.Parameter) and id(weights) not in known:
            return (
                f"that uses weights of shape {list(weights.shape)} that are not among its parameters(), so "
                "they would be neither trained nor saved. Make each layer once, in __init__, and keep layers "
                "in an nn.ModuleList or nn.ModuleDict, not in a list or a dict."
            )
        waiting += [earlier for earlier, _ in node.next_functions]
    return None


def _fault(network: Network, batch: Tensor) -> str | None:
    whole, other = network.logits(batch).clone(), (batch + 1) % network.vocabulary
    if not whole.isfinite().all():
        return "whose logits are not all finite."

    def differs(inputs: Tensor, part: tuple[slice, slice]) -> bool:
        change = network.logits(inputs)[part] - whole[part]
        return not change.abs().max() <= _TOLERANCE * whole.abs().max()

    time, rows = batch.shape[1], torch.arange(_ROWS)[:, None]
    if differs(batch, np.s_[:, :]):
        return (
            "that gives other logits each time for the same tokens, in eval mode. Make dropout follow "
            "self.training, and keep no state between calls."
        )
    among_others = (differs(batch.where(rows == n, other), np.s_[n : n + 1, :]) for n in range(_ROWS))
    if any(among_others) or differs(batch[:1], np.s_[:1, :]):
        return (
            "whose logits for one sequence depend on the others in its batch. The inputs are [batch, time]: "
            "give recurrent and attention layers batch_first=True."
        )
    for seen in range(1, time):
        if differs(torch.cat([batch[:, :seen], other[:, seen:]], 1), np.s_[:, :seen]):
            return (
                "that sees later tokens, so it could copy the word that it should predict. Give attention a "
                "causal mask, run recurrent layers one way, and pad convolutions on the left only."
            )
    for seen in range(1, time):
        if differs(batch[:, :seen], np.s_[:, :seen]):
            return (
                "whose logits depend on how many columns follow, so padding would change a sentence's score. "
                "Use nothing that is computed from the length of the batch."
            )
    return None


@contextmanager
def as_if_trained(network: Network) -> Iterator[None]:
    """In the block the network is in eval mode, every parameter takes gradients, and none is all zeros.

    A layer that starts at zero would hide what lies behind it until training opens it.
    """
    generator, was_training = torch.Generator().manual_seed(0), network.training
    parameters = [each for each in network.parameters() if each.is_floating_point()]
    fixed = [each for each in parameters if not each.requires_grad]
    zeros = [each for each in parameters if each.requires_grad and not each.any()]
    for parameter in zeros:
        parameter.detach().uniform_(0.0, 0.1, generator=generator)
    for parameter in fixed:
        parameter.requires_grad_(True)
    network.eval()
    try:
        with torch.random.fork_rng([]):
            yield
    finally:
        network.train(was_training)
        for parameter in zeros:
            parameter.detach().zero_()
        for parameter in fixed:
            parameter.requires_grad_(False)
