"""The unigram model that SLOR subtracts."""

import numpy as np

from rearing.tokens import BOUNDARY


def unigram_logprobs(counts: np.ndarray) -> np.ndarray:
    """Relative frequencies among the N tokens that are not boundaries. An unseen token gets 1/N."""
    total = counts.sum() - counts[BOUNDARY]
    return np.log(np.maximum(counts, 1) / total)


def unigram_loss(counts: np.ndarray) -> float:
    """Nats a token, boundaries included, for a model that knows how frequent each is and nothing else."""
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log(shares)).sum())
