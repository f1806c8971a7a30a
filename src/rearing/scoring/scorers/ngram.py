"""N-gram runs and ARPA files, under the scoring contract. Needs no torch."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, models, pre_tokenizers

from rearing.corpus.tokenizer import load_tokenizer
from rearing.models.ngram import Ngram, load_ngram, read_arpa, write_arpa
from rearing.scoring.scorers.contract import GreedyStep, Ids, Model
from rearing.scoring.scorers.unigram import unigram_logprobs
from rearing.tokens import BOUNDARY


def load_ngram_run(folder: Path) -> Model:
    """The model in an n-gram run's folder, with its tokenizer and its corpus's unigram model."""
    unigram = unigram_logprobs(np.load(folder / "counts.npy"))
    return ngram_model(load_ngram(folder), load_tokenizer(folder / "tokenizer.json"), unigram)


def load_arpa(path: Path) -> Model:
    """Text is split at white space. If the file has no <unk>, scoring refuses an unknown word by name."""
    ngram, words = read_arpa(path)
    # The boundary's name holds a space, so that no word of an item can be taken for it.
    numbers = {word: token for token, word in enumerate(["<s> </s>", *words[1:]])}
    unknown = "<UNK>" if "<UNK>" in numbers and "<unk>" not in numbers else "<unk>"
    tokenizer = Tokenizer(models.WordLevel(numbers, unk_token=unknown))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    # Under longer n-grams, Kneser-Ney's unigrams count neighbours and are not the frequencies of SLOR.
    return ngram_model(ngram, tokenizer, ngram.following(()) if ngram.order == 1 else None)


def export_arpa(folder: Path, path: Path) -> None:
    """Writes a run's model, with its tokenizer's tokens as the words."""
    ngram, tokenizer = load_ngram(folder), load_tokenizer(folder / "tokenizer.json")
    write_arpa(path, ngram, [str(tokenizer.id_to_token(token)) for token in range(ngram.vocabulary)])


def ngram_model(ngram: Ngram, tokenizer: Tokenizer, unigram: np.ndarray | None = None) -> Model:
    """An n-gram model under the contract. `unigram` has a log-probability for each token."""
    end = BOUNDARY if np.isfinite(ngram.levels[0].logprobs[BOUNDARY]) else None
    log_mass = partial(_log_mass, ngram)
    return Model(
        tokenizer,
        ngram.logprobs,
        (BOUNDARY,),
        end,
        unigram=unigram,
        log_mass=log_mass,
        greedy=partial(_greedy, ngram),
    )


def _greedy(ngram: Ngram) -> GreedyStep:
    """Its state is the last tokens. Of tokens that tie, it takes the first in the vocabulary."""
    read: list[np.ndarray] = []

    @cache
    def likeliest(context: Ids) -> int:
        return int(ngram.following(context).argmax())

    def step(new: np.ndarray) -> np.ndarray:
        read[:] = [np.concatenate([*read, new], 1)[:, -ngram.order :]]
        return np.array([likeliest(tuple(row)) for row in read[0].tolist()])

    return step


def _log_mass(ngram: Ngram, sequences: Sequence[Ids], mask: np.ndarray) -> list[np.ndarray]:
    picked = np.flatnonzero(mask)

    @cache
    def after(context: Ids) -> float:
        with np.errstate(divide="ignore"):
            return float(np.log(np.exp(ngram.following(context)[picked]).sum()))

    masses = []
    for ids in sequences:
        contexts = (ids[max(0, end + 1 - ngram.order) : end] for end in range(1, len(ids) + 1))
        masses.append(np.array([after(context) for context in contexts]))
    return masses
