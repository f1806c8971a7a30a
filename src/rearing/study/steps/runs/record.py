"""run.json: what a trained run says of itself."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from rearing.files import read_json, write_json


class Summary(BaseModel):
    """A run's row in the table of runs. An n-gram has only the first four."""

    parameters: int
    tokens_trained: int
    validation_loss: float
    seconds: float
    learning_rate: float | None = None
    batch_tokens: int | None = None
    updates: int | None = None
    stopped: str | None = None
    still_improving: bool | None = None
    threads: int | None = None
    device: str | None = None
    precision: str | None = None


class RunRecord(BaseModel):
    """An n-gram has only a summary and notes."""

    summary: Summary
    notes: list[str] = []
    seed: int = 0
    phase: int = 1
    training: dict[str, Any] = {}
    torch: str = ""
    kept_update: int = 0  # The update whose weights were kept.
    snapshots: dict[str, int] = {}  # By update, the tokens trained on by then.
    continued: bool = False  # Whether it has the tokenizer of the model that it came from, not the study's.
    # The `sequences` and `block_length` by which it is scored, if they are an earlier training's.
    # Under `starts_as` it may have the `sequences` that say how a text starts, if those are a later one's.
    read_as: dict[str, Any] = {}
    exposures: dict[
        str, list[int]
    ] = {}  # For each new word: its count in the corpus, and how often it was read.

    def write(self, folder: Path) -> None:
        write_json(folder / "run.json", self.model_dump(exclude_unset=True))

    @classmethod
    def read(cls, folder: Path) -> "RunRecord":
        return cls.model_validate(read_json(folder / "run.json"))
