"""The loss on whole sentences, split into ending the sentence, choosing a class and choosing a word in it."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from rearing.analysis.perplexity import PARTS
from rearing.models.network import Network
from rearing.scoring.scorers.precision import float32
from rearing.tokens import BOUNDARY, Tokens

_TOKENS_AT_ONCE = 1024


def sentence_losses(network: Network, sentences: Tokens, classes: np.ndarray, lead: int = 0) -> pd.DataFrame:
    """Nats for each sentence, its end included: `nats`, and the three parts that add up to it.

    `classes` gives each word's class, from token 1 on. `lead` boundaries are read before the usual one.
    """
    class_of = torch.from_numpy(np.concatenate([[0], classes + 1])).to(network.device)
    members = torch.nn.functional.one_hot(class_of).float()
    losses = np.zeros((len(sentences.lengths), len(PARTS)))
    for length in np.unique(sentences.lengths):
        alike = np.flatnonzero(sentences.lengths == length)
        for rows in np.array_split(alike, min(len(alike), -(-len(alike) * length // _TOKENS_AT_ONCE))):
            inputs, targets = sentences.batch(sentences.starts[rows], sentences.lengths[rows])
            inputs = np.pad(inputs, [(0, 0), (lead, 0)], constant_values=BOUNDARY)
            with float32(network.device):
                logits = network.logits(torch.from_numpy(inputs).to(network.device))[:, lead:].flatten(0, 1)
                parts = _split(
                    logits, torch.from_numpy(targets).flatten().to(network.device), class_of, members
                )
            losses[rows] = parts.reshape(len(rows), length, -1).sum(1).cpu().numpy()
    if not np.isfinite(losses).all():
        raise FloatingPointError("the model gave a log-probability that is not finite.")
    return pd.DataFrame(losses, columns=PARTS).assign(nats=losses.sum(1))


def _split(logits: Tensor, targets: Tensor, class_of: Tensor, members: Tensor) -> Tensor:
    """[tokens, vocabulary] logits, which are overwritten -> [tokens, 3] nats."""
    logits -= logits.amax(1, keepdim=True)
    word = logits.gather(1, targets[:, None])[:, 0].double()
    masses = (logits.exp_() @ members).double()
    # A mass can underflow to zero, but is never less than that of the target within it.
    in_class = torch.maximum(masses.gather(1, class_of[targets][:, None])[:, 0].log(), word)
    going_on = torch.maximum(masses[:, 1:].sum(1).log(), in_class)
    ends = targets == BOUNDARY
    in_class, going_on = torch.where(ends, word, in_class), torch.where(ends, word, going_on)
    return torch.stack([masses.sum(1).log() - going_on, going_on - in_class, in_class - word], 1)
