"""Where instances lie in a corpus's token stream."""

import numpy as np
import pandas as pd
from tokenizers import Tokenizer, models

from rearing.corpus.texts import Texts
from rearing.tokens import BOUNDARY, Tokens

_CHUNK = 1 << 21  # tokens
# Byte-level BPE spells each byte as one character. These stand for 0x80 to 0xBF, which continue a character.
_CONTINUING = frozenset(map(chr, [*range(0x122, 0x144), *range(0xA1, 0xAD), *range(0xAE, 0xC0)]))


def token_spans(found: pd.DataFrame, tokens: Tokens, tokenizer: Tokenizer, texts: Texts) -> np.ndarray:
    """[instances, 2]: the first token of each of these `occurrences`, and the one after its last.

    A token's spelling tells how many characters it covers, so nothing need be tokenized again.
    """
    if not isinstance(tokenizer.model, models.BPE):
        return _tokenized_spans(found, tokens, tokenizer, texts)
    spellings = [str(tokenizer.id_to_token(number)) for number in range(tokenizer.get_vocab_size())]
    widths = np.array([sum(byte not in _CONTINUING for byte in token) for token in spellings])
    widths[BOUNDARY] = 0
    continues = np.array([token[0] in _CONTINUING for token in spellings])
    numbers = found[["row", "utterance", "characters", "start", "end"]].to_numpy(np.int64)
    chunks = np.cumsum(tokens.lengths[numbers[:, 0]], dtype=np.int64) // _CHUNK
    spans = []
    for chunk in np.split(numbers, np.flatnonzero(np.diff(chunks)) + 1):
        row, utterance, characters, start, end = chunk.T
        lengths = tokens.lengths[row]
        firsts = np.cumsum(lengths, dtype=np.int64) - lengths
        ids = tokens.at(np.arange(lengths.sum()) + np.repeat(tokens.starts[row] - firsts, lengths))
        ends = np.cumsum(widths[ids])
        starts = ends - widths[ids] - continues[ids]
        origin = starts[firsts] + 1  # The tokenizer puts a space before the utterance.
        first = np.searchsorted(ends, origin + start, side="right")
        within = np.stack([first, np.searchsorted(starts, origin + end)], 1) - firsts[:, None]
        # Lower-casing can change a line's length.
        for index in np.flatnonzero(ends[firsts + lengths - 1] - origin != characters):
            within[index] = tokenized_span(tokenizer, texts[utterance[index]], start[index], end[index])
        spans.append(within + tokens.starts[row][:, None])
    return np.concatenate(spans)


def _tokenized_spans(found: pd.DataFrame, tokens: Tokens, tokenizer: Tokenizer, texts: Texts) -> np.ndarray:
    spans = np.zeros((len(found), 2), np.int64)
    for index, (row, utterance, start, end) in enumerate(
        found[["row", "utterance", "start", "end"]].to_numpy()
    ):
        spans[index] = tokenized_span(tokenizer, texts[utterance], start, end) + tokens.starts[row]
    return spans


def tokenized_span(tokenizer: Tokenizer, text: str, start: int, end: int) -> tuple[int, int]:
    """The first token of the text that these characters touch, and the one after the last."""
    starts, ends = np.array(tokenizer.encode(text).offsets).T
    return int(np.count_nonzero(ends <= start)), int(np.count_nonzero(starts < end))
