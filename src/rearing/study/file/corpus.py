"""Where the text comes from."""

from typing import Annotated, Any

from pydantic import (
    Discriminator,
    Field,
    NonNegativeInt,
    PositiveInt,
    Tag,
)

from rearing.inputs.yamlfile import OneOrMore, Strict
from rearing.study.file.names import Seed


class Bpe(Strict):
    vocabulary: int = Field(8192, ge=257, le=500_000)
    lowercase: bool = False
    per_condition: bool = False


class TextCorpus(Strict):
    text: OneOrMore[str] = Field(min_length=1)
    validation: OneOrMore[str] = []
    column: str = "text"
    split_sentences: bool = False
    train_words: PositiveInt | None = None
    validation_words: PositiveInt = 100_000
    tokenizer: Bpe = Bpe()
    pipeline: str = "en_core_web_sm"
    seed: Seed = 0


class GrammarCorpus(Strict):
    grammar: str
    languages: OneOrMore[str] = Field(["all"], min_length=1)
    words: dict[str, PositiveInt] = {}
    sentences: dict[str, NonNegativeInt] = {}
    seed: Seed = 0


def _corpus_kind(value: Any) -> str:
    generated = "grammar" in value if isinstance(value, dict) else isinstance(value, GrammarCorpus)
    return "generated" if generated else "natural"


Corpus = Annotated[
    Annotated[TextCorpus, Tag("natural")] | Annotated[GrammarCorpus, Tag("generated")],
    Discriminator(_corpus_kind),
]
