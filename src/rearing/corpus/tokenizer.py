"""The two kinds of tokenizer: byte-level BPE for natural text, and whole words for generated languages."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

from rearing.tokens import BOUNDARY, Tokens

BOUNDARY_TEXT = "<|boundary|>"
_REMEMBERED = 1_000_000  # distinct words


def train_bpe(texts: Iterable[str], vocabulary: int, lowercase: bool) -> Tokenizer:
    """No token crosses a word's edge, and no text is unknown."""
    tokenizer = Tokenizer(models.BPE())
    if lowercase:
        tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=vocabulary,
        min_frequency=2,
        special_tokens=[BOUNDARY_TEXT],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    return _as_plain_text(tokenizer)


def whole_words(words: Sequence[str]) -> Tokenizer:
    """Word i is token i + 1. There is no token for an unknown word, so encoding one is an error."""
    numbers = {BOUNDARY_TEXT: BOUNDARY} | {word: index + 1 for index, word in enumerate(words)}
    tokenizer = Tokenizer(models.WordLevel(numbers, unk_token="<no unknown words>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return tokenizer


def load_tokenizer(path: Path) -> Tokenizer:
    return _as_plain_text(Tokenizer.from_file(str(path)))


def _as_plain_text(tokenizer: Tokenizer) -> Tokenizer:
    # A corpus that spells out the boundary token must not end an utterance by it.
    tokenizer.encode_special_tokens = True
    return tokenizer


def tokenize(tokenizer: Tokenizer, texts: Iterable[str]) -> Iterator[Tokens]:
    """The texts' tokens, some thousands of utterances at a time. A word is encoded once, for speed."""
    known: dict[str, bytes] = {}
    boundary, remaining = np.int32(BOUNDARY).tobytes(), iter(texts)
    while batch := list(islice(remaining, 5000)):
        if len(known) > _REMEMBERED:
            known.clear()
        lines = list(map(_words, batch))
        new = [word for word in dict.fromkeys(chain.from_iterable(lines)) if word not in known]
        for word, encoding in zip(new, tokenizer.encode_batch_fast(new), strict=True):
            known[word] = np.array(encoding.ids, np.int32).tobytes()
        encoded = [b"".join(map(known.__getitem__, words)) + boundary for words in lines]
        lengths = np.array([len(line) // len(boundary) for line in encoded], np.int32)
        yield Tokens.of(np.frombuffer(b"".join(encoded), np.int32), lengths)


def _words(text: str) -> list[str]:
    """Parts that are tokenized alone as they are in the text. Only a single space is sure to part them."""
    words = text.split()
    return words if " ".join(words) == text else [text]
