"""From a network's logits to what the contract asks, a bounded number of rows at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import torch
from torch import Tensor

from rearing.models.network import Stepper
from rearing.scoring.scorers.contract import GreedyStep, Ids
from rearing.scoring.scorers.precision import float32

LOGITS_AT_ONCE = 1 << 24
TOKENS_AT_ONCE = 1024
MIN_ROWS = 256  # Fewer would make a long sequence, which is read again for each piece, too slow.


@dataclass(frozen=True)
class Reading:
    """The logits that follow each token of some sequences. Sequences that begin alike may share rows."""

    rows: dict[Ids, np.ndarray]  # For each sequence, the number of the row that follows each of its tokens.
    logits: Iterator[Tensor]  # [rows, vocabulary] pieces, in the rows' order, computed when asked for.
    count: int  # Of rows.


Reader = Callable[[set[Ids]], Reading]


def read_plainly(forward: Callable[[Tensor, int], Tensor], vocabulary: int, sequences: set[Ids]) -> Reading:
    """Each sequence is read among others of its length, so there is never any padding.

    `forward` takes [batch, time] ids on the CPU and a number, and gives the logits of that many last columns.
    """
    ordered = sorted(sequences, key=lambda sequence: (len(sequence), sequence))
    most = max(MIN_ROWS, min(TOKENS_AT_ONCE, LOGITS_AT_ONCE // vocabulary))

    def pieces() -> Iterator[Tensor]:
        for length, group in groupby(filter(None, ordered), len):
            for batch in torch.tensor(list(group)).split(max(1, most // length)):
                for first in range(0, length, most):
                    columns = batch[:, : first + most]
                    yield forward(columns, columns.shape[1] - first).flatten(0, 1)

    rows, count = {}, 0
    for sequence in ordered:
        rows[sequence] = np.arange(count, count + len(sequence))
        count += len(sequence)
    return Reading(rows, pieces(), count)


def logprobs(read: Reader, device: torch.device, sequences: Sequence[Ids]) -> list[np.ndarray]:
    """As `Model.logprobs`. A last token predicts nothing that is asked for, so it is not read."""
    if not sequences:
        return []
    reading = read({sequence[:-1] for sequence in sequences})
    rows = np.concatenate([reading.rows[sequence[:-1]] for sequence in sequences])
    targets = np.array([token for sequence in sequences for token in sequence[1:]], np.int64)
    order = rows.argsort()
    rising, found, first = rows[order], np.empty(len(rows)), 0
    with float32(device):
        for logits in reading.logits:
            low, high = rising.searchsorted([first, first + len(logits)])
            asked = order[low:high]  # The tokens whose rows are in this piece.
            row = torch.from_numpy(rows[asked] - first).to(device)
            target = torch.from_numpy(targets[asked]).to(device)
            found[asked] = logits.log_softmax(1)[row, target].cpu().numpy()
            first += len(logits)
    return np.split(found, np.cumsum([len(sequence) - 1 for sequence in sequences])[:-1])


def log_mass(
    read: Reader, device: torch.device, sequences: Sequence[Ids], mask: np.ndarray
) -> list[np.ndarray]:
    """As `Model.log_mass`. A network may have more or fewer outputs than its tokenizer has tokens."""
    reading = read(set(sequences))
    picked = torch.from_numpy(np.flatnonzero(mask)).to(device)
    found, first = np.empty(reading.count), 0
    with float32(device):
        for logits in reading.logits:
            masses = logits.log_softmax(1)[:, picked[picked < logits.shape[1]]].logsumexp(1)
            found[first : first + len(logits)] = masses.cpu().numpy()
            first += len(logits)
    return [found[reading.rows[sequence]] for sequence in sequences]


def greedy(stepper: Callable[[], Stepper], device: torch.device) -> GreedyStep:
    """As `Model.greedy`. Of tokens that tie, it takes the first in the vocabulary."""
    read = stepper()

    def step(new: np.ndarray) -> np.ndarray:
        with float32(device):
            logits = read(torch.from_numpy(new).to(device))
        if logits.isnan().any():
            raise FloatingPointError("the model gave a log-probability that is not finite.")
        return logits.argmax(1).cpu().numpy()

    return step
