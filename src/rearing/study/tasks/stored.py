"""Reading a condition back. An edited corpus is stored as the order of its utterances."""

from pathlib import Path

import numpy as np

from rearing.corpus.constructions.construction import Construction, open_construction
from rearing.corpus.editing.injected import read_sentences
from rearing.corpus.split import read_lines
from rearing.corpus.texts import Texts
from rearing.inputs.usercode import names_code
from rearing.study.engine.plan import Step
from rearing.tokens import Tokens, read_tokens


def condition_tokens(tokens: Path, edit: Path | None) -> Tokens:
    original = read_tokens(tokens / "train")
    return original.edited(read_tokens(edit / "added"), np.load(edit / "order.npy")) if edit else original


def condition_texts(text: Path, edit: Path) -> tuple[Texts, np.ndarray]:
    """The utterances, and the order in which this condition has them."""
    return Texts(text / "train.txt", list(read_lines(edit / "added.txt"))), np.load(edit / "order.npy")


def step_constructions(step: Step) -> list[Construction]:
    """Those that a step looks for. One in Python is named after its function."""
    files = {name: step.files[f"construction:{name}"][0] for name in step.settings.get("constructions", ())}
    return [open_construction(f"{file}:{name}" if names_code(file) else file) for name, file in files.items()]


def injected_sentences(step: Step, index: int) -> list[str]:
    edit, (file,) = step.settings["edits"][index], step.files[f"inject:{index}"]
    return read_sentences(Path(file), edit["column"], edit["count"], step.settings["seed"])
