"""`perplexity`: a text of the user's own, on which a model's loss is measured line by line."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field
from tokenizers import Tokenizer

from rearing.corpus.formats.listing import format_of
from rearing.corpus.formats.utterances import Reading, passed_over, text_files
from rearing.corpus.tokenizer import line_bytes
from rearing.errors import InputError
from rearing.inputs.keyed import Reference
from rearing.inputs.references import Resolved, Scope
from rearing.inputs.yamlfile import OneOrMore, Strict
from rearing.scoring.items.reword import Wording, reword_suite
from rearing.scoring.items.suite import COLUMNS, Suite, suite_of
from rearing.scoring.measures.facts import TestFacts
from rearing.scoring.scorers.contract import Model
from rearing.scoring.scorers.unknown_words import require_known_words, warn_of_unknown_tokens
from rearing.scoring.scorers.window import sliding_logprobs, warn_of_long_texts

MAX_LINES = 2_000_000
MAX_CHARACTERS = 200_000_000
_LINES_AT_ONCE = 10_000


class PerplexitySet(Strict):
    """Files or folders that are read as a corpus is. Each utterance is an item, numbered from 1."""

    perplexity: Annotated[OneOrMore[Reference], Field(min_length=1)]
    column: str = "text"
    split_sentences: bool = False
    speakers: OneOrMore[str] = []
    except_speakers: OneOrMore[str] = []
    where: dict[str, OneOrMore[str]] = {}

    def _reading(self) -> Reading:
        return Reading.model_validate(self.model_dump(exclude={"perplexity"}))

    def check(self, scope: Scope) -> Suite:
        """Finds the set's files, records them in the scope, and reads and checks them."""
        paths = [scope.path(name, "perplexity") for name in self.perplexity]
        files, reading = text_files(paths), self._reading()
        suite = self._suite(files)
        for note in [*passed_over(paths), *reading.notes(files)]:
            scope.warn(note)
        for file in files:
            scope.record("perplexity", file, format_of(file))
        return suite

    def read(self, resolved: Resolved) -> Suite:
        """The suite that `check` gave, from the files that it recorded."""
        return self._suite(resolved.paths("perplexity"))

    def _suite(self, files: list[Path]) -> Suite:
        rows, characters = [], 0
        for number, utterance in enumerate(self._reading().utterances(files), 1):
            characters += len(utterance.text)
            if number > MAX_LINES or characters > MAX_CHARACTERS:
                limit = f"{MAX_LINES:,} utterances and {MAX_CHARACTERS:,} characters"
                raise InputError(f"a perplexity set may have {limit}. Give a sample.", utterance.file)
            rows.append((str(number), str(number), "", "text", utterance.text, True))
        if not rows:
            raise InputError("the perplexity set has no text. Write an utterance on each line.", files[0])
        return suite_of(pd.DataFrame(rows, columns=COLUMNS))

    def facts(self, name: str, suite: Suite) -> dict[str, TestFacts]:
        """None, since no item is right or wrong."""
        return {}

    def for_scoring(self, suite: Suite) -> Self:
        """A copy without the keys that only say how to read the files."""
        return type(self)(perplexity=self.perplexity[:1])

    def measure(
        self, name: str, model: Model, suite: Suite, bos: bool = True, words: bool = False
    ) -> dict[str, pd.DataFrame]:
        """`losses`: `test`, `item`, `tokens`, `nats` and `bytes` for each line, its end included.

        A line has no prefix, so it keeps its start token whatever `bos` says. No `words` are kept.
        """
        lines = list(suite.items["target"])
        losses = sentence_nats(model, lines)
        losses.insert(0, "test", name)
        losses.insert(1, "item", list(suite.items["item"]))
        losses["bytes"] = list(map(line_bytes, lines))
        return {"losses": losses}

    def found_in(self, suite: Suite, lines: Iterable[str]) -> Iterator[tuple[str, str, int]]:
        """An item's id, its text and the line's number from 0, wherever a line equals an item.

        Of the items that have one text, only the first is given, and `suite.repeats` has the others. A line
        such as "yeah" may be in both texts thousands of times, and the pairs would not fit in memory.
        """
        first: dict[str, str] = {}
        for item, text in zip(suite.items["item"], suite.items["target"], strict=True):
            first.setdefault(text, item)
        for number, line in enumerate(lines):
            if line in first:
                yield first[line], line, number

    def check_scorable(self, suite: Suite, tokenizer: Tokenizer, limits: dict[str, int]) -> None:
        """Refuses a word that the tokenizer cannot encode. No line is too long, as the window slides."""
        places = (f"line {item}" for item in suite.items["item"])
        require_known_words(tokenizer, places, suite.items["target"])

    def check_masked(self, suite: Suite, who: str) -> list[str]:
        """Always refuses."""
        raise InputError(
            f"{who} gives no probabilities, and so has no perplexity. Remove this set, or that model."
        )

    def check_rewordable(self, suite: Suite) -> None:
        """Any edit can reach whole lines."""

    def reword(self, suite: Suite, wordings: list[Wording]) -> tuple[list[Suite], list[str]]:
        """The set in each wording, and the ids of the lines that some wording dropped."""
        return reword_suite(suite, wordings)


def sentence_nats(model: Model, lines: Sequence[str]) -> pd.DataFrame:
    """A row for each line: its `tokens` and their summed loss in `nats`, the end of the line included."""
    if model.end is None:
        raise InputError("this model has no token that ends an utterance, so it gives no perplexity.")
    require_known_words(model.tokenizer, (f"line {n}" for n in range(1, len(lines) + 1)), lines)
    scored, nats = [], []
    for first in range(0, len(lines), _LINES_AT_ONCE):
        batch = list(lines[first : first + _LINES_AT_ONCE])
        encodings = model.tokenizer.encode_batch(batch, add_special_tokens=False)
        texts = [(*encoding.ids, model.end) for encoding in encodings]
        nats += [-logprobs.sum() for logprobs in sliding_logprobs(model, texts)]
        scored += texts
    if not np.isfinite(nats).all():
        raise FloatingPointError("the model gave a log-probability that is not finite.")
    warn_of_unknown_tokens(model.tokenizer, scored)
    warn_of_long_texts(model, scored)
    return pd.DataFrame({"tokens": np.array([len(text) for text in scored], np.int64), "nats": nats})
