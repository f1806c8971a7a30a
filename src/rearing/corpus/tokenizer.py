"""The two kinds of tokenizer: byte-level BPE for natural text, and whole words for generated languages."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

from rearing.tokens import BOUNDARY, Tokens

BOUNDARY_TEXT = "<|boundary|>"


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
    """The texts' tokens, some thousands of utterances at a time."""
    remaining = iter(texts)
    while chunk := list(islice(remaining, 5000)):
        yield Tokens.from_lists([encoding.ids for encoding in tokenizer.encode_batch_fast(chunk)])
