"""The cheap filter, which spares the tagger the lines that cannot match."""

import re
from collections.abc import Callable

import regex

from rearing.corpus.annotation.word_classes import fold
from rearing.corpus.constructions.expression import Chain, Either, Expression, One, Repeat, Slot, classes_in
from rearing.corpus.constructions.pattern import Pattern
from rearing.corpus.constructions.unspaced import unspaced_words
from rearing.inputs.scripts import UNSPACED

# Runs of letters, runs of digits, and single marks. Invisible spaces are spaces.
_ROUGH_WORD = re.compile(r"[^\W\d_]+|\d+|[^\s\u200b\ufeff]")
_SPACED_WORDS = regex.compile(f"[{UNSPACED}] [{UNSPACED}]+ [{UNSPACED}]")


def cheap_filter(pattern: Expression, declared: Expression | None) -> Callable[[str], bool]:
    """A test of a line: it holds the words that the pattern cannot do without, and matches `declared`."""
    searches = [re.compile("|".join(map(re.escape, words))).search for words in required_words(pattern)]
    rough = Pattern(declared) if declared else None
    lists_unspaced = bool(declared and unspaced_words(classes_in(declared)))

    def passes(text: str) -> bool:
        if searches:
            folded = fold(text)
            for search in searches:
                if not search(folded):
                    return False
        if lists_unspaced and not _SPACED_WORDS.search(text):
            return True  # Only the pipeline can tell this line's words apart.
        return rough is None or rough.occurs(map(rough.mask, _ROUGH_WORD.findall(text)))

    return passes


def required_words(expression: Expression) -> list[tuple[str, ...]]:
    """Lists of words, such that every match holds a word of each list.

    They are searched for as substrings, so that no tokenizer can make this filter lose a match.
    """
    match expression:
        case One(tests):
            lists = [dict(test.allowed).get("word", ()) for test in tests]
            return [sum(lists, ())] if all(lists) else []
        case Chain(parts):
            return list(dict.fromkeys(words for part in parts for words in required_words(part)))
        case Either(parts):
            each = [required_words(part) for part in parts]
            return [sum((lists[0] for lists in each), ())] if all(each) else []
        case Repeat(part, least, _):
            return required_words(part) if least else []
        case Slot(_, part):
            return required_words(part)
