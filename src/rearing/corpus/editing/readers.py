"""The means by which an edit reads a line."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tokenizers import Tokenizer

from rearing.corpus.annotation.parser import Parser
from rearing.corpus.constructions.detect import Detector


@dataclass(frozen=True)
class Readers:
    """The parser and the tokenizer are there if an edit's facts say that it needs them."""

    detectors: Mapping[str, Detector] = field(default_factory=dict)
    given_parser: Parser | None = None
    given_tokenizer: Tokenizer | None = None

    @property
    def parser(self) -> Parser:
        assert self.given_parser, "the edit's facts must say `parses`"
        return self.given_parser

    @property
    def unannotated(self) -> int:
        """How many lines the parser could so far only cut into words, since the treebank lacks them."""
        return self.given_parser.unannotated if self.given_parser else 0

    @property
    def tokenizer(self) -> Tokenizer:
        assert self.given_tokenizer, "the edit's facts must say `counts_tokens`"
        return self.given_tokenizer
