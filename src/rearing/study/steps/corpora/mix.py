"""Drawing a text from one or more sources, by shares of tokens."""

import shutil
from collections.abc import Iterator
from itertools import compress
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from rearing.corpus.choosing.exact_sample import first_exactly
from rearing.corpus.split import read_lines, write_lines
from rearing.corpus.tokenizer import load_tokenizer, tokenize
from rearing.errors import InputError
from rearing.inputs.keyed import Reference
from rearing.inputs.yamlfile import Strict
from rearing.study.engine.worker import Job


class Mix(Strict):
    """Writes train.txt and validation.txt, in the same shares. No utterance is cut or repeated.

    Without `tokens`, the text is as large as the source that runs out first allows.
    """

    names: list[Reference]  # Of the sources, for messages.
    shares: list[float]
    tokens: int | None = None
    seed: int = 0
    with_training: bool = True  # Under `redraw`, each seed draws its own.

    def run(self, job: Job) -> None:
        tokenizer = load_tokenizer(job.inputs["tokenizer"] / "tokenizer.json")
        folders = [job.inputs[f"text:{number}"] for number in range(len(self.shares))]
        if self.with_training:
            training = [folder / "train.txt" for folder in folders]
            write_lines(job.out / "train.txt", self._draw(training, tokenizer, self.tokens))
        if len(folders) == 1:
            shutil.copy(folders[0] / "validation.txt", job.out)
            if (folders[0] / "treebank").exists():
                shutil.copytree(folders[0] / "treebank", job.out / "treebank")
            return
        held_out = []
        for number, folder in enumerate(folders):
            held_out.append(job.out / f"validation-{number}.txt")
            write_lines(held_out[-1], _unseen(folder, [other for other in folders if other != folder]))
        write_lines(job.out / "validation.txt", self._draw(held_out, tokenizer, None))
        for file in held_out:
            file.unlink()

    def _draw(self, files: list[Path], tokenizer: Tokenizer, tokens: int | None) -> Iterator[str]:
        chosen = self.choose([_lengths(file, tokenizer) for file in files], tokens)
        for file, taken in zip(files, chosen, strict=True):
            yield from compress(read_lines(file), taken)

    def choose(self, lengths: list[np.ndarray], tokens: int | None) -> list[np.ndarray]:
        """For each source, whether to take each of its lines, given how many tokens they have."""
        sizes = [int(of_file.sum(dtype=np.int64)) for of_file in lengths]
        most = [size / share for size, share in zip(sizes, self.shares, strict=True)]
        limit, shortest = int(min(most) + 1e-6), self.names[int(np.argmin(most))]
        if not limit:
            raise InputError(f"all the validation text of {shortest} is in another part of the mixture.")
        if tokens is not None and tokens > limit:
            raise InputError(
                f"`train_tokens` is {tokens:,}, but {shortest} runs out at {limit:,}. Lower it, or add text."
            )
        ends = np.rint(np.cumsum(self.shares) * (tokens or limit)).astype(np.int64)
        amounts = np.minimum(np.diff(ends, prepend=0), sizes)
        return [self._sample(of_file, int(amount)) for of_file, amount in zip(lengths, amounts, strict=True)]

    def _sample(self, lengths: np.ndarray, tokens: int) -> np.ndarray:
        """Which lines to take. A smaller sample is within a larger one, but for its last lines."""
        ranked = np.random.default_rng([self.seed, 4]).permutation(len(lengths))
        chosen = first_exactly(lengths[ranked], tokens)
        if chosen is None or not len(chosen):  # No lines add up to it, so the first that reach it are taken.
            chosen = np.arange(np.searchsorted(np.cumsum(lengths[ranked]), tokens) + 1)
        taken = np.zeros(len(lengths), bool)
        taken[ranked[chosen]] = True
        return taken


def _lengths(file: Path, tokenizer: Tokenizer) -> np.ndarray:
    parts = [part.lengths for part in tokenize(tokenizer, read_lines(file))]
    return np.concatenate([np.zeros(0, np.int32), *parts])


def _unseen(folder: Path, others: list[Path]) -> list[str]:
    """A source's validation lines, less those that the other sources train on."""
    lines = list(read_lines(folder / "validation.txt"))
    unseen = set(lines)
    for other in others:
        unseen.difference_update(read_lines(other / "train.txt"))
    return [line for line in lines if line in unseen]
