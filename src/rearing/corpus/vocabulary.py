"""What a study file may say about its tokenizer."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from tokenizers import Tokenizer

from rearing.corpus.tokenizer import BOUNDARY_TEXT, train_bpe, train_words
from rearing.inputs.yamlfile import OneOrMore, Strict

MAX_VOCABULARY = 500_000
MAX_WHOLE = 2_000
_BYTES = 257  # With the boundary.
_MOST_CHARACTERS = 20_000_000  # Of each of several texts, in training a BPE.

Text = Callable[[], Iterable[str]]  # It gives its lines afresh each time.


def one_word(token: str) -> str:
    """For a validator of what must be a single token."""
    if token.split() != [token] or token == BOUNDARY_TEXT:
        raise ValueError(
            f"'{token}' cannot be a token: each must be one word or marker, with no space in it."
        )
    return token


Whole = Annotated[OneOrMore[Annotated[str, AfterValidator(one_word)]], Field(max_length=MAX_WHOLE)]


class Bpe(Strict):
    """Byte-level pieces of words. No text is unknown."""

    type: Literal["bpe"] = "bpe"
    vocabulary: int = Field(8192, ge=_BYTES, le=MAX_VOCABULARY)
    lowercase: bool = False
    per_condition: bool = False
    tokens: Whole = []
    pieces: bool = False  # Whether it reads "‿ing" as the "ing" within a word.

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        least = _BYTES + 2 * len(self.tokens)
        if self.vocabulary < least:
            raise ValueError(f"with these `tokens`, raise `vocabulary` to at least {least:,}.")
        return self

    def train(self, texts: Sequence[Text]) -> Tokenizer:
        """A tokenizer of these texts, in equal parts."""
        lines = texts[0]() if len(texts) == 1 else _in_equal_parts(texts)
        return train_bpe(lines, self.vocabulary, self.lowercase, self.tokens, self.pieces)

    def for_edits(self, markers: Sequence[str], cuts_words: bool) -> "Bpe":
        """The settings under which these markers stay whole, and tokens can be moved one by one."""
        return Bpe(**{**_with_tokens(self, markers), "pieces": self.pieces or cuts_words})

    def describe(self) -> str:
        """A phrase for the methods text."""
        return _described(self, "byte-level BPE tokenizer")


class Words(Strict):
    """A token for each word. Those past the commonest `vocabulary` are unknown."""

    type: Literal["words"]
    vocabulary: int = Field(50_000, ge=3, le=MAX_VOCABULARY)
    lowercase: bool = False
    per_condition: bool = False
    tokens: Whole = []

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        least = 3 + len(self.tokens)
        if self.vocabulary < least:
            raise ValueError(f"with these `tokens`, raise `vocabulary` to at least {least:,}.")
        return self

    def train(self, texts: Sequence[Text]) -> Tokenizer:
        """A tokenizer of these texts, in equal parts."""
        return train_words([text() for text in texts], self.vocabulary, self.lowercase, self.tokens)

    def for_edits(self, markers: Sequence[str], cuts_words: bool) -> "Words":
        """The settings under which these markers stay whole."""
        return Words(**_with_tokens(self, markers))

    def describe(self) -> str:
        """A phrase for the methods text."""
        return _described(self, "tokenizer of whole words")


def _with_tokens(settings: Bpe | Words, markers: Sequence[str]) -> dict[str, Any]:
    """Sorted, so that the order of the conditions changes no token's number."""
    tokens = [*settings.tokens, *sorted(set(markers) - set(settings.tokens))]
    return {**settings.model_dump(exclude_unset=True), "tokens": tokens}


def _described(settings: Bpe | Words, kind: str) -> str:
    casing = "lower-casing " if settings.lowercase else ""
    whole = f" (with {len(settings.tokens):,} kept whole)" if settings.tokens else ""
    return f"a {casing}{kind} of up to {settings.vocabulary:,} types{whole}"


def _in_equal_parts(texts: Sequence[Text]) -> Iterator[str]:
    """As many characters of each text. A short one is repeated, and a long one is thinned evenly."""
    sizes = [sum(map(len, text())) for text in texts]
    wanted = min(max(sizes), _MOST_CHARACTERS)
    for text, size in zip(texts, sizes, strict=True):
        owed = 0.0
        for line in text():
            owed += wanted / size
            while owed >= 1:
                yield line
                owed -= 1


def _with_type(values: Any) -> Any:
    return {"type": "bpe", **values} if isinstance(values, dict) else values


TokenizerSettings = Annotated[
    Annotated[Bpe | Words, Field(discriminator="type")], BeforeValidator(_with_type)
]
