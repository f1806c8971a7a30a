"""What every model gives: natural-log probabilities of tokens, given those before or, if masked, the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

Ids = tuple[int, ...]
# Reads [batch, new columns] tokens after all that it has read, and gives each row's likeliest next token.
GreedyStep = Callable[[np.ndarray], np.ndarray]


class Blank(NamedTuple):
    """What a masked model is asked: the token at `place`, with it and those before `word_end` hidden."""

    text: Ids  # Without the model's start.
    place: int
    word_end: int


@dataclass(frozen=True)
class Model:
    """Any model, as scoring sees it: a network of ours, an n-gram model, or a Hugging Face model."""

    tokenizer: Tokenizer
    # For each sequence, the log-probabilities of all its tokens but the first. They depend on no other
    # sequence, on no padding and on no later token.
    logprobs: Callable[[Sequence[Ids]], list[np.ndarray]]
    start: Ids  # What comes before an utterance.
    end: int | None  # The token that ends one.
    max_length: int | None = None  # The most tokens that can be read, the start included.
    needs_start: bool = False  # True if the first token read only stands for a start state.
    unigram: np.ndarray | None = None  # Log-probabilities in the training corpus, by token.
    # For each sequence, after each of its tokens, the last included: the log of the summed probability of the
    # tokens that a mask over the vocabulary picks.
    log_mass: Callable[[Sequence[Ids], np.ndarray], list[np.ndarray]] | None = None
    line_breaks: bool = False  # Whether it has read texts of several lines. Our own runs never have.
    greedy: Callable[[], GreedyStep] | None = None  # Starts the decoding of one batch.
    # Only a masked model has this, and its `logprobs` refuses. It gives a log-probability for each blank.
    masked_logprobs: Callable[[Sequence[Blank]], np.ndarray] | None = None

    @property
    def is_masked(self) -> bool:
        """Whether it is scored by pseudo-log-likelihood, which is no probability."""
        return self.masked_logprobs is not None
