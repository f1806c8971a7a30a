"""Cutting a line into sentences, by spaCy's rules: no trained pipeline is needed."""

import re
from collections.abc import Callable
from itertools import pairwise

import spacy
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc


def sentence_splitter() -> Callable[[str], list[str]]:
    """A function from a stripped line to its sentences. It drops nothing but the spaces between them."""
    nlp = spacy.blank("en")
    sentencizer = Sentencizer()
    stop = re.compile(f"[{re.escape(''.join(sentencizer.punct_chars))}]")

    def split(text: str) -> list[str]:
        if not stop.search(text, 0, len(text) - 1):
            return [text]
        doc = sentencizer(nlp.make_doc(text))
        cuts = sorted({0, len(text), *(_opening(doc, sentence.start) for sentence in doc.sents)})
        return [sentence for start, end in pairwise(cuts) if (sentence := text[start:end].strip())]

    return split


def _opening(doc: Doc, start: int) -> int:
    """Where a sentence starts. spaCy leaves its opening quote, bracket or dash with the sentence before."""
    first = start
    while first > 0 and doc[first - 1].is_punct and not doc[first - 1].whitespace_:
        first -= 1
    after_space = first > 0 and (doc[first - 1].whitespace_ or doc[first - 1].is_space)
    return doc[first if after_space else start].idx
