"""Writing a text's tokens one by one, so that they are the same tokens in any order."""

from functools import lru_cache
from itertools import pairwise

from tokenizers import Tokenizer, models

from rearing.corpus.tokenizer import JOINER, UNKNOWN_TEXT

_REMEMBERED = 1_000_000  # distinct words


class Pieces:
    """A BPE must have been trained with `pieces`, so that it reads "‿ing" as the "ing" within a word."""

    def __init__(self, tokenizer: Tokenizer):
        self._tokenizer = tokenizer
        self.joiner = JOINER if isinstance(tokenizer.model, models.BPE) else ""
        # A grammar's own tokenizer cuts no word, and fails on one that it lacks.
        self._cuts_words = bool(self.joiner) or tokenizer.model.unk_token == UNKNOWN_TEXT
        self.of_word = lru_cache(_REMEMBERED)(self._of_word)

    def of_text(self, text: str) -> list[str]:
        """Each token as a word of its own. The tokens that share one character stay together."""
        return [piece for word in text.split() for piece in self.of_word(word)]

    def _of_word(self, word: str) -> list[str]:
        if not self._cuts_words:
            return [word]
        encoding = self._tokenizer.encode(word)
        cuts = [start for (_, end), (start, _) in pairwise(encoding.offsets) if start >= max(end, 1)]
        first, *later = (word[start:end] for start, end in pairwise([0, *cuts, len(word)]))
        pieces = [first, *(self.joiner + piece for piece in later)]
        # A few tokens, such as the "'l" of "'ll", are cut otherwise when they stand alone.
        if later and self._tokenizer.encode(" ".join(pieces)).ids != encoding.ids:
            return [word]
        return pieces

    def ends(self, word: str) -> list[int]:
        """Where each of the word's pieces ends in it."""
        first, *later = self.of_word(word)
        ends = [len(first)]
        for piece in later:
            ends.append(ends[-1] + len(piece) - len(self.joiner))
        return ends
