"""`generator`: sentences from a function that the user wrote in Python."""

import inspect
import random
import shutil
import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import compress, islice
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from rearing.corpus.formats.lines import MAX_LINE
from rearing.corpus.split import MAX_HELD_OUT_SHARE, read_lines, write_lines
from rearing.inputs.keyed import Reference
from rearing.inputs.names import Seed
from rearing.inputs.python.options import typed_options
from rearing.inputs.python.usercode import UserCode
from rearing.inputs.references import Resolved, Scope
from rearing.inputs.text import normalised
from rearing.inputs.yamlfile import Strict
from rearing.sources.checked import CheckedSource, Sizes

MAX_SENTENCES = 20_000_000
_TRIED = 200  # Sentences, before any work.
_PATIENCE = 20  # For each sentence that is wanted, how many are looked at for one that is not barred.


class GeneratorSource(Strict):
    """The function takes a seeded `random.Random` and the `options`, and yields sentences."""

    generator: Reference = Field(min_length=1)
    options: dict[str, Any] = {}
    sentences: int = Field(10_000, ge=1, le=MAX_SENTENCES)
    validation_sentences: int = Field(1_000, ge=1, le=MAX_SENTENCES)
    seed: Seed = 0

    def check(self, scope: Scope) -> list[CheckedSource]:
        code = scope.read_code("generator", self.generator)
        first = list(islice(self._lines(code), _TRIED))
        if len(first) < 2:
            raise code.fault(
                f"{code.name} gave {len(first)} sentences. It must yield, or return a list of, many."
            )
        if first != list(islice(self._lines(code), _TRIED)):
            fix = "Nobody could repeat the study. Draw from the `random.Random` that it is given."
            raise code.fault(f"{code.name} gave other sentences when it was called again. {fix}")
        checked = CheckedSource(
            source=self,
            named=scope.resolved(),
            name=code.name,
            wording=self._wording(code.name),
            size_asked=f"{self.sentences} sentences" if "sentences" in self.model_fields_set else "",
            sizes=partial(self._sizes, code),
            seed=self.seed,
        )
        return [checked]

    def write(self, named: Resolved, folder: Path) -> None:
        """If the function ends early, at most a fifth of what it gave is held out."""
        lines = list(islice(self._lines(named.code["generator"]), self.sentences + self.validation_sentences))
        held_out = self.validation_sentences
        if len(lines) < self.sentences + self.validation_sentences:
            held_out = min(held_out, max(1, int(len(lines) * MAX_HELD_OUT_SHARE)))
        # A random draw, since a function may list its sentences in some order.
        is_held_out = np.random.default_rng(self.seed).permutation(len(lines)) < held_out
        training = [line for line, held in zip(lines, is_held_out, strict=True) if not held]
        validation = [line for line, held in zip(lines, is_held_out, strict=True) if held]
        write_lines(folder / "train.txt", training[: self.sentences])
        write_lines(folder / "validation.txt", validation)

    def regenerate(self, named: Resolved, made: Path, seed: int, barred: set[str], folder: Path) -> None:
        """See `Generating`. The text has as many sentences as the first, if the function gives so many."""
        code, most = named.code["generator"], self.sentences + self.validation_sentences
        offered = islice(self._lines(code, seed), _PATIENCE * most)
        lines = list(islice((line for line in offered if line not in barred), most))
        if not lines:
            raise code.fault(
                f"{code.name} gave only sentences of the validation text. Lower `validation_sentences`."
            )
        wanted = sum(1 for _ in read_lines(made / "train.txt"))
        # A random draw, since a function may list its sentences in some order.
        write_lines(
            folder / "train.txt",
            compress(lines, np.random.default_rng(seed).permutation(len(lines)) < wanted),
        )
        shutil.copy(made / "validation.txt", folder)

    def _wording(self, name: str) -> str:
        wording = f"up to {self.sentences:,} sentences that the function {name} generated"
        options = " and ".join(f"{key} {value}" for key, value in self.options.items())
        return f"{wording} with {options}" if options else wording

    def _lines(self, code: UserCode, seed: int | None = None) -> Iterator[str]:
        function, options = code.load(), typed_options(self.options)
        rng = random.Random(self.seed if seed is None else seed)
        try:
            inspect.signature(function).bind(rng, **options)
        except TypeError as error:
            given = ", ".join(options) or "none"
            raise code.fault(
                f"{code.name} must take a random generator and the options ({given}): {error}."
            ) from None
        with code.errors("while generating sentences"):
            sentences = function(rng, **options)
            if isinstance(sentences, str) or not isinstance(sentences, Iterable):
                raise code.fault(
                    f"{code.name} returned {repr(sentences)[:80]}. Make it `yield` each sentence."
                )
            for sentence in sentences:
                yield _checked_line(code, sentence)

    def _sizes(self, code: UserCode) -> Sizes:
        started = time.perf_counter()
        lengths = np.array([len(line.split()) for line in islice(self._lines(code), 10 * _TRIED)])
        seconds = (time.perf_counter() - started) / len(lengths) * self.sentences
        mean = float(lengths.mean())
        return Sizes(
            lengths, round(mean * self.sentences), round(mean * self.validation_sentences), 0, seconds
        )


def _checked_line(code: UserCode, sentence: object) -> str:
    line = sentence.strip() if isinstance(sentence, str) else ""
    unstorable = any(character in "\r\n\0" or "\ud800" <= character <= "\udfff" for character in line)
    if not 0 < len(line) <= MAX_LINE or (not line.isprintable() and unstorable):
        fix = f"Each sentence must be one line of text, of 1 to {MAX_LINE:,} characters."
        raise code.fault(f"{code.name} gave {repr(sentence)[:80]}. {fix}")
    return normalised(line)
