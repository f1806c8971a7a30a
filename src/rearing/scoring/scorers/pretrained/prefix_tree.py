"""Reading each distinct prefix once.

The prefixes are the nodes of a tree. They are laid out depth first and cut into packs, each led by the
ancestors of its first node. A transformer reads a pack as one sequence, in which a node's position is its
depth and it attends to its ancestors alone.
"""

import logging
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from rearing.scoring.scorers.contract import Ids
from rearing.scoring.scorers.logits import Reader, Reading, logprobs

PACK = 256  # Nodes. Attention's cost grows with the square of this, and that of repeated ancestors falls.
MIN_PACK = 16
TOLERANCE = 5e-4  # Nats. Rounding in float32 stays below this.

# [nodes] ids, [nodes] positions and a [nodes, nodes] mask of what each sees -> [nodes, vocabulary] logits.
Packed = Callable[[Tensor, Tensor, Tensor], Tensor]


class PackRefused(Exception):
    """A `Packed` function raises this if its network takes no such mask or positions."""


def read_as_tree(forward: Packed, pack: int, plainly: Reader, sequences: set[Ids]) -> Reading:
    """Sequences longer than half a pack are read plainly, as they would leave it little room."""
    long = {sequence for sequence in sequences if len(sequence) > pack // 2}
    tokens, parents, rows = _grow(sequences - long)
    rest = plainly(long)
    for sequence, numbers in rest.rows.items():
        rows[sequence] = numbers + len(tokens)
    return Reading(rows, chain(_packs(forward, pack, tokens, parents), rest.logits), len(tokens) + rest.count)


def _grow(sequences: set[Ids]) -> tuple[list[int], list[int], dict[Ids, np.ndarray]]:
    """Each node's token and parent (-1 for none), and each sequence's nodes."""
    tokens: list[int] = []
    parents: list[int] = []
    path: list[int] = []
    paths = {}
    for sequence in sorted(sequences):
        shared = 0
        while shared < min(len(path), len(sequence)) and tokens[path[shared]] == sequence[shared]:
            shared += 1
        del path[shared:]
        for token in sequence[shared:]:
            parents.append(path[-1] if path else -1)
            path.append(len(tokens))
            tokens.append(token)
        paths[sequence] = np.array(path, np.int64)
    return tokens, parents, paths


def _packs(forward: Packed, pack: int, tokens: list[int], parents: list[int]) -> Iterator[Tensor]:
    first = 0
    while first < len(tokens):
        ancestors, node = [], first
        while (node := parents[node]) >= 0:
            ancestors.append(node)
        last = min(len(tokens), first + pack - len(ancestors))
        place = {node: index for index, node in enumerate([*reversed(ancestors), *range(first, last)])}
        sees = np.eye(len(place), dtype=bool)
        for node, index in place.items():
            if parents[node] >= 0:
                sees[index] |= sees[place[parents[node]]]
        mask = torch.from_numpy(sees)
        yield forward(torch.tensor([tokens[node] for node in place]), mask.sum(1) - 1, mask)[len(ancestors) :]
        first = last


def fastest_reader(
    forward: Packed, window: int, plainly: Reader, vocabulary: int, device: torch.device
) -> Reader:
    """The tree if the model gives the plain scores by it, and otherwise `plainly`.

    No pack is longer than `window`, so it does not matter whether a model measures its window in positions or
    in columns. The trial fills a pack and reaches the greatest depth, so it also meets an undeclared window.
    """
    pack = min(PACK, window)
    if pack < MIN_PACK:
        return plainly
    tree = partial(read_as_tree, forward, pack, plainly)
    depth = pack // 2
    stem, *branches = (
        tuple(row) for row in np.random.default_rng(0).integers(vocabulary, size=(4, depth)).tolist()
    )
    # Three branches from one stem. The short one comes last, as far from its stem as a node can be.
    lengths = [depth, depth, 6]
    trial = [(*stem[:3], fork, *branches[fork])[: lengths[fork] + 1] for fork in range(3)]
    expected = np.concatenate(logprobs(plainly, device, trial))
    try:
        found = np.concatenate(logprobs(tree, device, trial))
    except PackRefused as refusal:
        logging.getLogger("rearing").warning(
            "This model cannot read shared prefixes once (%s), so it reads each text whole. "
            "That is slower, and gives the same scores.",
            str(refusal).splitlines()[0][:200],
        )
        return plainly
    return tree if np.abs(found - expected).max() < TOLERANCE else plainly
