"""Reading a condition's corpus back. An edited one is stored as the order of its utterances."""

from pathlib import Path

import numpy as np

from rearing.corpus.split import read_lines
from rearing.corpus.texts import Texts
from rearing.tokens import Tokens, read_tokens


def condition_tokens(tokens: Path, edit: Path | None) -> Tokens:
    original = read_tokens(tokens / "train")
    return original.edited(read_tokens(edit / "added"), np.load(edit / "order.npy")) if edit else original


def condition_texts(text: Path, edit: Path) -> tuple[Texts, np.ndarray]:
    """The utterances, and the order in which this condition has them."""
    return Texts(text / "train.txt", list(read_lines(edit / "added.txt"))), np.load(edit / "order.npy")
