"""Giving the variants of a test item one tree, where a parser might be led astray by the bad one."""

from collections.abc import Sequence

from rearing.corpus.annotation.word_classes import ANNOTATIONS, fold
from rearing.corpus.formats.conllu import Analysis


def only_replaces_words(own: Sequence[str], leader: Sequence[str]) -> bool:
    """Whether a variant has other words in the same places, and none that was added, left out or moved."""
    if len(own) != len(leader):
        return False
    pairs = zip(map(fold, own), map(fold, leader), strict=True)
    differing = [(word, other) for word, other in pairs if word != other]
    return {word for word, _ in differing}.isdisjoint(other for _, other in differing)


def like_leader(own: Analysis, leader: Analysis) -> Analysis:
    """A variant that only has other words in the same places takes its leader's tree."""
    if own is leader or not only_replaces_words(own.words, leader.words):
        return own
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
