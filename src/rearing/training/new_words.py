"""The embeddings of new words: making room for them, drawing them, and leaving only them free."""

import hashlib
import math
from collections.abc import Collection, Iterator, Mapping

import numpy as np
import torch
from torch import Tensor

from rearing.errors import InputError
from rearing.models.network import Network
from rearing.models.saved import lasting_tensors


@torch.no_grad()
def take_with_room(network: Network, earlier: Mapping[str, Tensor], known: int) -> None:
    """Gives a network the weights of one that had `known` token types. Its further rows stay as they are."""
    tensors, added = lasting_tensors(network), network.vocabulary - known
    tables = dict(_tables(network)) if added else {}
    for name in sorted(tensors.keys() | earlier.keys()):
        own, old = tensors.get(name), earlier.get(name)
        if own is not None and old is not None and own.shape == old.shape:
            own.copy_(old)
            continue
        if own is not None and old is not None and name in tables and own.dim() == old.dim():
            rows, old = tables[name], old.movedim(_token_axis(own, network.vocabulary), 0)
            if (len(rows) - added, *rows.shape[1:]) == old.shape:
                rows[:known] = old[:known]
                rows[known + added :] = old[known:]  # A start token of its own comes after all the words.
                continue
        raise InputError(
            f"the earlier weights do not fit the network with its new words: they differ in {name}. "
            "Only the embeddings may depend on the vocabulary."
        )


@torch.no_grad()
def draw_embeddings(network: Network, words: Mapping[str, int], seed: int) -> None:
    """Draws each word's rows from the normal distribution with the mean and covariance of the other tokens'.

    A random sum of the others' deviations from their mean has just that covariance. One sum serves for the
    input and the output rows, so they go together as other words' do. It depends on the seed and the word,
    so a word starts alike in every condition.
    """
    is_known = torch.ones(network.vocabulary, dtype=torch.bool)
    is_known[list(words.values())] = False
    shares = {}
    for word, token in words.items():
        spelling = int.from_bytes(hashlib.sha256(word.encode()).digest()[:8], "big")
        draws = np.random.default_rng([seed, spelling]).standard_normal(network.vocabulary, np.float32)
        shares[token] = torch.from_numpy(draws)[is_known] / math.sqrt(max(1, int(is_known.sum()) - 1))
    for _, rows in _tables(network):
        others = rows[: network.vocabulary][is_known]
        mean = others.mean(0)
        others -= mean
        for token, own in shares.items():
            rows[token] = mean + torch.tensordot(own, others, dims=1)


def free_only(network: Network, tokens: Collection[int]) -> set[str]:
    """Lets a gradient reach only these tokens' embeddings. Gives the names of all other tensors, to freeze.

    With no weight decay and fresh moments, AdamW leaves a row that has no gradient exactly as it is.
    """
    parameters, tables = dict(network.named_parameters()), dict(_tables(network))
    for name in tables:
        parameter = parameters[name]
        fixed = torch.ones_like(parameter, dtype=torch.bool)
        fixed.movedim(_token_axis(parameter, network.vocabulary), 0)[list(tokens)] = False
        parameter.requires_grad_(True)
        parameter.register_hook(
            lambda gradient, fixed=fixed: gradient.masked_fill(fixed.to(gradient.device), 0)
        )
    return set(lasting_tensors(network)) - set(tables)


def _tables(network: Network) -> Iterator[tuple[str, Tensor]]:
    """Each of the embeddings by name, as a view whose first axis runs over the tokens."""
    names, vocabulary = network.embedding_names(), network.vocabulary
    for name, parameter in network.named_parameters():
        if name in names and {vocabulary, vocabulary + 1} & set(parameter.shape):
            yield name, parameter.detach().movedim(_token_axis(parameter, vocabulary), 0)


def _token_axis(table: Tensor, vocabulary: int) -> int:
    return next(axis for axis, size in enumerate(table.shape) if size in (vocabulary, vocabulary + 1))
