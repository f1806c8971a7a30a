"""Cutting a line into sentences, by spaCy's rules: no trained pipeline is needed."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

import spacy
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

from rearing.inputs.scripts import UNSPACED_SENTENCE_END


@lru_cache(maxsize=1)
def sentence_splitter() -> Callable[[str], list[str]]:
    """A function from a stripped line to its sentences. It drops nothing but the spaces between them."""
    nlp = spacy.blank("en")
    sentencizer = Sentencizer()
    stop = re.compile(f"[{re.escape(''.join(sentencizer.punct_chars))}]")

    def at_spaced_stops(text: str) -> list[str]:
        if not stop.search(text, 0, len(text) - 1):
            return [text]
        doc = sentencizer(nlp.make_doc(text))
        cuts = sorted({0, len(text), *(_opening(doc, sentence.start) for sentence in doc.sents)})
        return _pieces(text, cuts)

    def split(text: str) -> list[str]:
        if text.isascii():
            return at_spaced_stops(text)
        # spaCy's rules see a stop only where a space has ended the word.
        ends = [found.end() for found in UNSPACED_SENTENCE_END.finditer(text)]
        sentences = []
        for piece in _pieces(text, [0, *ends, len(text)]):
            sentences += at_spaced_stops(piece)
        return sentences

    return split


def _pieces(text: str, cuts: list[int]) -> list[str]:
    return [piece for start, end in pairwise(cuts) if (piece := text[start:end].strip())]


def _opening(doc: Doc, start: int) -> int:
    """Where a sentence starts. spaCy leaves its opening quote, bracket or dash with the sentence before."""
    first = start
    while first > 0 and doc[first - 1].is_punct and not doc[first - 1].whitespace_:
        first -= 1
    after_space = first > 0 and (doc[first - 1].whitespace_ or doc[first - 1].is_space)
    return doc[first if after_space else start].idx
