"""A corpus, as all that follows knows it. Nothing here tells where it came from."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from rearing.corpus.texts import Texts
from rearing.corpus.tokenizer import line_bytes, load_tokenizer, tokenize, unknown_share
from rearing.files import read_json, write_json
from rearing.inputs.yamlfile import Strict
from rearing.tokens import Tokens, read_tokens, write_tokens


class ValidationFacts(Strict):
    """What is stored beside a validation text's tokens."""

    bytes: int
    unknown_share: float | None = None
    left_out: int = 0  # Lines that were dropped, because a condition trains on them or an edit drops them.

    @classmethod
    def read(cls, folder: Path) -> "ValidationFacts":
        return cls.model_validate(read_json(folder / "validation.json"))


@dataclass(frozen=True)
class Corpus:
    """Stored as up to three folders, so that conditions share all that they have in common."""

    tokens: Path  # tokenizer.json, and the tokens of the unedited training and validation text.
    edit: Path | None = None  # The utterances that the edits added, and the order of all that are left.
    held_out: Path | None = None  # The validation text, if it is not the unedited one.

    @property
    def tokenizer_file(self) -> Path:
        return self.tokens / "tokenizer.json"

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return load_tokenizer(self.tokenizer_file)

    @property
    def vocabulary(self) -> int:
        """How many token types there are."""
        return int(self.tokenizer.get_vocab_size())

    @cached_property
    def training(self) -> Tokens:
        """The utterances that a model learns from."""
        unedited = read_tokens(self.tokens / "train")
        if self.edit is None:
            return unedited
        return unedited.edited(read_tokens(self.edit / "added"), np.load(self.edit / "order.npy"))

    @cached_property
    def validation(self) -> Tokens:
        """The utterances by which training is stopped and tuned."""
        return read_tokens(self._validation_folder / "validation")

    @property
    def validation_facts(self) -> ValidationFacts | None:
        """None for a source with its own tokens, whose validation text is as it made it."""
        folder = self._validation_folder
        return ValidationFacts.read(folder) if (folder / "validation.json").exists() else None

    @property
    def _validation_folder(self) -> Path:
        return self.held_out if self.held_out and self.held_out.exists() else self.tokens


def write_validation(folder: Path, tokenizer: Tokenizer, lines: list[str], left_out: int = 0) -> None:
    """Stores a validation text's tokens and facts."""
    write_tokens(folder / "validation", tokenize(tokenizer, lines))
    facts = ValidationFacts(
        bytes=sum(map(line_bytes, lines)),
        unknown_share=unknown_share(tokenizer, read_tokens(folder / "validation")),
        left_out=left_out,
    )
    write_json(folder / "validation.json", facts.model_dump(exclude_defaults=True))


def edited_texts(text: Path, edit: Path) -> tuple[Texts, np.ndarray]:
    """All the utterances of a source's folder and an edit's, and the order in which the corpus has them."""
    return Texts(text / "train.txt", edit / "added.txt"), np.load(edit / "order.npy")
