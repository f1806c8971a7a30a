"""The test sets and minimal pairs that a source makes itself, and how they are stored."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from rearing.files import read_json, write_json
from rearing.inputs.yamlfile import Strict
from rearing.tokens import Tokens, read_tokens, write_tokens

UNENDED = "unended"  # A column that pairs may have. It is true of those that are only the starts of lines.


class SetFacts(Strict):
    """One set of sentences, which is scored by perplexity."""

    name: str
    stem: str  # Of its files.
    exact: bool  # Whether its floor is exact, and not a bound.
    bytes: int
    subset: str = ""  # If an edit dropped some of its sentences: an id of those that are left.


@dataclass(frozen=True)
class OwnTests:
    """A folder of sets and pairs."""

    folder: Path

    def sets(self) -> list[SetFacts]:
        return [SetFacts.model_validate(facts) for facts in read_json(self.folder / "sets.json")["sets"]]

    def sentences(self, facts: SetFacts) -> Tokens:
        return read_tokens(self.folder / facts.stem)

    def logprobs(self, facts: SetFacts) -> np.ndarray:
        """Each sentence's true log-probability, from which the floor comes. NaN where it is not known."""
        return np.load(self.folder / f"{facts.stem}.npy")

    def classes(self) -> np.ndarray | None:
        """Each word's class, from token 1 on, if the tokens are the source's own words."""
        path = self.folder / "classes.npy"
        return np.load(path) if path.exists() else None

    def pairs(self) -> dict[str, pd.DataFrame]:
        """The items of each set of pairs, with a row for each variant."""
        path = self.folder / "pairs.parquet"
        if not path.exists():
            return {}
        return {str(name): rows for name, rows in pd.read_parquet(path).groupby("test", sort=False)}

    def write_set(self, stem: str, sentences: list[Tokens], logprobs: np.ndarray) -> None:
        write_tokens(self.folder / stem, sentences)
        np.save(self.folder / f"{stem}.npy", logprobs)

    def write_index(self, sets: list[SetFacts], pairs: dict[str, pd.DataFrame]) -> None:
        if pairs:
            named = [items.assign(test=name) for name, items in pairs.items()]
            pd.concat(named).to_parquet(self.folder / "pairs.parquet")
        listed = [facts.model_dump(exclude_defaults=True) for facts in sets]
        write_json(self.folder / "sets.json", {"sets": listed})
