"""The second argument of a user's detector or rewrite: what is known of an utterance beside its text."""

import inspect
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from rearing.corpus.annotation.annotate import SHARD_CHARACTERS, batches
from rearing.corpus.annotation.parser import Parser
from rearing.corpus.constructions.instances import Match
from rearing.corpus.formats.conllu import Analysis


@dataclass(eq=False)
class Word:
    """A word of the parse. `start` and `end` are characters into the utterance. A root has no `head`."""

    text: str
    tag: str
    pos: str
    lemma: str
    morph: str
    dep: str
    index: int
    start: int
    end: int
    head: "Word | None" = field(default=None, repr=False)
    children: "list[Word]" = field(default_factory=list, repr=False)

    @property
    def subtree(self) -> "list[Word]":
        """The word and all that hangs on it, in the text's order."""
        words = [self]
        for word in words:
            words.extend(word.children)
        return sorted(words, key=lambda word: word.index)


class Stretch(NamedTuple):
    """What fills a slot."""

    text: str
    start: int
    end: int


class Instance(NamedTuple):
    """An instance of a construction."""

    construction: str
    text: str
    start: int
    end: int
    slots: dict[str, Stretch]


class Utterance:
    """Nothing is worked out until the function asks for it, so one that needs no parse waits for none."""

    def __init__(
        self, text: str, analysis: Callable[[], Analysis], found: Mapping[str, list[Match]], seed: str = ""
    ):
        """`seed` is all that its generator starts from. By default that is its text."""
        self._text, self._analysis, self._found = text, analysis, found
        self._seed = seed or f"0 {text}"

    @cached_property
    def words(self) -> list[Word]:
        """The parse."""
        texts, (starts, ends, columns, heads) = self._analysis()
        rows = zip(texts, *columns, range(len(texts)), starts, ends, strict=True)
        words = [Word(*row) for row in rows]
        for index, head in enumerate(heads):
            if head != index:
                words[index].head = words[head]
                words[head].children.append(words[index])
        return words

    @cached_property
    def instances(self) -> list[Instance]:
        """Those of the constructions under the edit's `where`, in the text's order."""
        text, instances = self._text, []
        for name, matches in self._found.items():
            for match in matches:
                slots = {
                    slot: Stretch(text[start:end], start, end) for slot, (start, end) in match.slots.items()
                }
                instances.append(Instance(name, text[match.start : match.end], match.start, match.end, slots))
        return sorted(instances, key=lambda instance: instance.start)

    @cached_property
    def random(self) -> random.Random:
        """A generator that starts alike each time."""
        return random.Random(self._seed)


def takes_utterance(function: Callable[..., Any]) -> bool:
    """Whether the user's function cannot be called without a second argument."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # Some built-in functions do not say.
        return False
    positional = [one for one in parameters if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)]
    return sum(one.default is one.empty for one in positional) == 2


def with_analyses(texts: Iterable[str], parser: Parser) -> Iterator[tuple[str, Callable[[], Analysis]]]:
    """Each text, with a function that gives its analysis. The first call parses its neighbours too."""
    for batch in batches(texts, lambda text: len(text) + 1, SHARD_CHARACTERS):
        parsed = cache(partial(_parse_all, parser, batch))
        for text in batch:
            yield text, partial(_look_up, parsed, text)


def _parse_all(parser: Parser, texts: Sequence[str]) -> dict[str, Analysis]:
    return dict(parser.parse(texts))


def _look_up(parsed: Callable[[], dict[str, Analysis]], text: str) -> Analysis:
    return parsed()[text]
