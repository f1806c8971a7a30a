"""What a source tells the rest of a study about itself. Nothing outside this package asks more of it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np
from pydantic import BaseModel

from rearing.inputs.references import Resolved


@dataclass(frozen=True)
class Sizes:
    """How large a source is, for the estimate of time and disk. All counts are in words."""

    lengths: np.ndarray  # Of a sample of its utterances.
    train: int
    validation: int
    tested: int = 0  # In its own test sets.
    seconds: float = 0.0  # To make it.
    unsampled: int = 0  # What `train` is a sample of, if it is one.


@dataclass(frozen=True)
class Lexicon:
    """The closed vocabulary of a generated language.

    A source that has one writes three folders: text/ with its lines, training/ with its own tokens, and
    testing/ with its own sets and pairs (see `corpus.sets`). If text/NAME.csv has the `item` and `template`
    of a set of pairs, its items are clustered by template.
    """

    id: str  # Equal for sources that have the same words.
    size: int  # In token types, the boundary included.
    longest: int | None  # Sentence, in tokens. None if only drawing them tells.
    sample_id: str = ""  # Equal for languages whose sets are drawn alike, and can be compared.
    sets: tuple[str, ...] = ()  # The names of its perplexity sets.
    pairs: dict[str, int] = field(default_factory=dict)  # How many items each set of minimal pairs has.
    # Whether sentence i of a set is the same tree in all the languages that have this `sample_id`. Their
    # losses are then paired sentence by sentence, and the effects of their switches are analysed unasked.
    parallel: bool = False


@runtime_checkable
class Generating(Protocol):
    """A source that can make any number of training texts, so that under `redraw` each seed has its own."""

    def regenerate(self, named: Resolved, made: Path, seed: int, barred: set[str], folder: Path) -> None:
        """Writes another training text, laid out as `write` has `made` one, with the same validation text.

        It has none of the `barred` lines, and no sentence that the source holds out.
        """


@dataclass(frozen=True)
class CheckedSource:
    """One text, or one language."""

    source: BaseModel  # The settings from which exactly this one is written.
    named: Resolved
    name: str  # A short one, for tables.
    wording: str  # A phrase for the methods text, such as "the text of childes.txt".
    sizes: Callable[[], Sizes]
    # All the lines that it may give, if they are quick to come by. Checks before any work look at them.
    lines: Callable[[], Iterable[str]] | None = None
    size_asked: str = ""  # As in "500 words", if the study file says how much to train on.
    condition: str = "original"  # The name of its condition, in a study that lists none.
    # Equal for sources with the same validation text. By default, those with the same settings.
    validation_id: str = ""
    lexicon: Lexicon | None = None
    treebank: list[Path] = field(default_factory=list)  # Its files, if it has annotations of its own.
    column: str = "text"  # Where its files keep their text.
    switches: dict[str, int] = field(default_factory=dict)  # How it sets each switch of word order.
    # How common it is among the world's languages, given a WALS table or None, and the way to count.
    frequency: Callable[[Path | None, str], float | None] | None = None
    # What takes seconds, and is skipped once the source is cached.
    check_thoroughly: Callable[[], None] = lambda: None
    check_regenerating: Callable[[], None] = lambda: None  # The same, under `redraw`.
    # With a lexicon: "train" with its words, and then each of its sets and pairs likewise, for the warning on
    # words that training lacks. Draw the tests only when they are reached. With None the source is written.
    words_drawn: Callable[[], Iterator[tuple[str, set[str]]]] | None = None
    seed: int = 0
    # If its training text is a sample: of how many words, and the settings that give all the text instead.
    sample_words: int | None = None
    unsampled: BaseModel | None = None
    # A few sentences shape no shared tokenizer, and are not refilled to match other corpora by default.
    is_few: bool = False
    examples: tuple[str, ...] = ()  # Those few sentences, as they are drawn without `redraw`.
    holds_out: bool = True  # False if its validation text is the very text that it trains on.
    redraws: bool = True  # False if a source that has `regenerate` has nothing to draw with these settings.
