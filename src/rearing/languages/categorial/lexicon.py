"""The words of each class: listed, or made up from syllables."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from random import Random

from rearing.errors import InputError, choices
from rearing.inputs.yamlfile import Document
from rearing.languages.categorial import limits
from rearing.languages.categorial.schema import GrammarFile

_SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvz" for vowel in "aeiou"]


def class_words(spec: GrammarFile, document: Document, sizes: Mapping[str, int]) -> dict[str, list[str]]:
    """The words of each class, by its name.

    `sizes` overrides the file's. A class that is cut keeps its first words, and the others keep theirs.
    """
    listed = {name: entry.words for name, entry in spec.classes.items() if isinstance(entry.words, list)}
    written = {}
    for name, entry in spec.classes.items():
        written[name] = entry.words if isinstance(entry.words, int) else len(entry.words)
    for name, own in listed.items():
        word, times = Counter(own).most_common(1)[0]
        if times > 1:
            raise document.error(("classes", name, "words"), f"'{word}' is listed twice. Keep one.")
    for name, size in sizes.items():
        if name not in written:
            raise InputError(f"'{name}' is not a word class. {choices(name, written)}", document.source)
        if size < 1:
            raise InputError(f"the class {name} needs at least one word, not {size}.", document.source)
        if name in listed and size > written[name]:
            raise document.error(
                ("classes", name, "words"), f"{size:,} words are asked for, but it lists {written[name]:,}."
            )
    total = sum(max(size, sizes.get(name, 0)) for name, size in written.items())
    if total > limits.WORDS:
        raise document.error(("classes",), f"{total:,} words is over the limit of {limits.WORDS:,}.")

    supply = _made_up(spec.seed, taken=set(written).union(*listed.values()))
    words = {name: list(listed.get(name) or islice(supply, size)) for name, size in written.items()}
    for name, own in words.items():
        size = sizes.get(name, len(own))
        own[size:] = islice(supply, max(0, size - len(own)))
    return words


def _made_up(seed: int, taken: set[str]) -> Iterator[str]:
    random = Random(seed).random  # the one method whose stream Python promises to keep
    while True:  # There are seven times as many such words as a grammar may have.
        syllables = 2 if random() < 0.5 else 3
        word = "".join(_SYLLABLES[int(random() * len(_SYLLABLES))] for _ in range(syllables))
        if word not in taken:
            taken.add(word)
            yield word
