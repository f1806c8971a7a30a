"""Masked models under the scoring contract. They fill in blanks, and give no text a probability."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from rearing.errors import InputError
from rearing.scoring.scorers.contract import Blank, Ids, Model
from rearing.scoring.scorers.logits import LOGITS_AT_ONCE, TOKENS_AT_ONCE
from rearing.scoring.scorers.precision import float32
from rearing.scoring.scorers.unknown_words import past_last_row

_BLANKS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Filler:
    """A masked network, and the tokens with which it is asked."""

    # [batch, time] ids and a column for each row, both on the CPU -> [batch, vocabulary] logits of the token
    # that belongs in that column.
    forward: Callable[[Tensor, Tensor], Tensor]
    start: Ids
    close: Ids  # What it reads after a text.
    mask: int
    vocabulary: int
    device: torch.device

    def logprobs(self, blanks: Sequence[Blank]) -> np.ndarray:
        """The log-probability of the token in each blank."""
        firsts = range(0, len(blanks), _BLANKS_AT_ONCE)
        parts = [self._some(blanks[first : first + _BLANKS_AT_ONCE]) for first in firsts]
        return np.concatenate([np.empty(0), *parts])

    def _some(self, blanks: Sequence[Blank]) -> np.ndarray:
        """Two variants that differ only in the hidden word are read once. No text is ever padded."""
        askers: dict[tuple[Ids, int], list[int]] = {}  # By the tokens that are read, and the column.
        for number, (text, place, word_end) in enumerate(blanks):
            read = (
                self.start + text[:place] + (self.mask,) * (word_end - place) + text[word_end:] + self.close
            )
            askers.setdefault((read, len(self.start) + place), []).append(number)
        found = np.empty(len(blanks))
        by_length = sorted(askers, key=lambda asked: len(asked[0]))
        for length, alike in groupby(by_length, lambda asked: len(asked[0])):
            most = max(1, min(TOKENS_AT_ONCE // length, LOGITS_AT_ONCE // self.vocabulary))
            while batch := list(islice(alike, most)):
                texts, columns = zip(*batch, strict=True)
                with float32(self.device):
                    logits = self.forward(torch.tensor(texts), torch.tensor(columns))
                    rows = logits.log_softmax(1).cpu().numpy()
                for row, asked in zip(rows, batch, strict=True):
                    for number in askers[asked]:
                        found[number] = row[blanks[number].text[blanks[number].place]]
        return found


def masked_model(filler: Filler, tokenizer: Tokenizer, max_length: int | None, line_breaks: bool) -> Model:
    """`max_length` is the most tokens that the network reads, with those before and after a text."""

    def masked_logprobs(blanks: Sequence[Blank]) -> np.ndarray:
        highest = max((max(text) for text in {blank.text for blank in blanks}), default=0)
        if highest >= filler.vocabulary:
            raise past_last_row(tokenizer.id_to_token(highest), highest, filler.vocabulary)
        return filler.logprobs(blanks)

    return Model(
        tokenizer,
        _no_probabilities,
        filler.start,
        end=None,
        max_length=max_length and max_length - len(filler.close),
        needs_start=True,
        line_breaks=line_breaks,
        masked_logprobs=masked_logprobs,
    )


def _no_probabilities(sequences: Sequence[Ids]) -> list[np.ndarray]:
    raise InputError(
        "a masked model sees later words, so it gives no surprisal or perplexity. Choose a causal model, or "
        "score items with `rearing score`."
    )
