"""The `corpus` of a study file: the source of every condition that names none, and what all corpora share."""

from typing import Literal

from pydantic import PositiveInt

from rearing.corpus.vocabulary import Bpe, TokenizerSettings
from rearing.inputs.names import Seed
from rearing.study.file.origin import Origin

Match = Literal["refill", "downsample", "sentences", "none"]
# A source that has one of these keys, and leaves it out, takes it from the corpus.
INHERITED = ("column", "split_sentences", "train_words", "validation_words", "seed")


class CorpusSection(Origin):
    """What holds without a `match` is in `Corpora.match`."""

    column: str = "text"
    split_sentences: bool = False
    train_words: PositiveInt | None = None
    validation_words: PositiveInt = 100_000
    seed: Seed = 0
    tokenizer: TokenizerSettings = Bpe()
    pipeline: str = "en_core_web_sm"
    match: Match | None = None
    redraw: bool = False  # Each seed of the study draws its own sample, refill and random controls.
