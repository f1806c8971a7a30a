"""Giving the variants of a test item one tree, where a parser might be led astray by the bad one."""

from collections import Counter

from rearing.corpus.annotation.word_classes import ANNOTATIONS, fold
from rearing.corpus.formats.conllu import Analysis


def like_leader(own: Analysis, leader: Analysis) -> Analysis:
    """A variant that only has other words in the same places takes its leader's tree."""
    if own is leader or len(own.words) != len(leader.words):
        return own
    pairs = zip(map(fold, own.words), map(fold, leader.words), strict=True)
    differing = [(word, other) for word, other in pairs if word != other]
    if Counter(word for word, _ in differing) & Counter(other for _, other in differing):
        return own  # Some word has moved.
    columns = []
    for name, of_own, of_leader in zip(
        ANNOTATIONS, own.annotated.columns, leader.annotated.columns, strict=True
    ):
        # A word that both have is also spelt alike, whatever the tagger made of it in the bad variant.
        same = zip(own.words, leader.words, of_own, of_leader, strict=True)
        columns.append(
            [theirs if name == "dep" or word == other else mine for word, other, mine, theirs in same]
        )
    return Analysis(own.words, own.annotated._replace(columns=columns, heads=leader.annotated.heads))
