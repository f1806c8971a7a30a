"""Warning of the words that a pattern cannot find in a script without spaces, as the pipeline cuts it."""

import logging
import re
from collections.abc import Iterable, Sequence

from rearing.corpus.annotation.annotate import Annotator
from rearing.corpus.annotation.word_classes import WordClass, all_tests, fold
from rearing.corpus.formats.listing import some_names
from rearing.inputs.scripts import has_unspaced
from rearing.inputs.text import normalised

ADVICE = (
    "For text without spaces, name a pipeline for its language, or blank:zh, which cuts at each character."
)
# The languages whose spaCy pipelines cut words where there is no space.
_SEGMENTED = ("zh", "ja", "th")
_log = logging.getLogger(__name__)


def unspaced_words(classes: Iterable[WordClass]) -> list[str]:
    """The words of scripts without spaces that the classes list, in the form that `fold` gives."""
    words: set[str] = set()
    for tests in classes:
        for test in all_tests(tests):
            words.update(filter(has_unspaced, dict(test.allowed).get("word", ())))
    return sorted(words)


def warn_of_cut_words(name: str, words: Sequence[str], annotator: Annotator) -> None:
    """A listed word that the pipeline cuts in two can never match, though the examples may all pass."""
    written = [normalised(word) for word in words]
    cut = [
        word for word, one in zip(written, annotator.annotate(written), strict=True) if len(one.starts) > 1
    ]
    if cut:
        _log.warning(
            f"{name} lists {some_names(cut)}, which the pipeline '{annotator.pipeline}' cuts into several "
            "words, and so may never match. Write each part as a word of the pattern."
        )


class UncutText:
    """Warns once, if a pipeline that cuts only at spaces takes a whole clause for one word."""

    def __init__(self, name: str, words: Sequence[str], pipeline: str, language: str):
        self._name, self._pipeline, self._words = name, pipeline, set(words)
        self._search = re.compile("|".join(map(re.escape, words))).search
        self._is_watching = bool(words) and language not in _SEGMENTED

    def check(self, text: str, words: Sequence[str]) -> None:
        """`words` are the pipeline's, for this text."""
        if not self._is_watching or " " in text.strip():
            return
        for word in words:
            if self._search(fold(word)) and fold(word) not in self._words:
                _log.warning(
                    f"The pipeline '{self._pipeline}' takes {word[:40]!r} for one word, so {self._name} "
                    f"cannot match within it. {ADVICE}"
                )
                self._is_watching = False
                return
