"""Making tokenizers, and tokenizing a corpus."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

from rearing.errors import InputError
from rearing.inputs.scripts import UNSPACED, is_unspaced
from rearing.tokens import BOUNDARY, Tokens

BOUNDARY_TEXT = "<|boundary|>"
UNKNOWN_TEXT = "<unk>"
JOINER = "‿"  # It begins a piece that is to be read as if it went on from a word, with no space before it.
_REMEMBERED = 1_000_000  # distinct words
_LETTER = rf"[\p{{L}}\p{{M}}\p{{N}}_&&[^{UNSPACED}]]"


def train_bpe(
    texts: Iterable[str], vocabulary: int, lowercase: bool, whole: Sequence[str] = (), pieces: bool = False
) -> Tokenizer:
    """No token crosses a word's edge, and no text is unknown. Each of `whole` is one token.

    With `pieces`, it reads the JOINER.
    """
    tokenizer = Tokenizer(models.BPE())
    if lowercase:
        tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    tokenizer.decoder = decoders.ByteLevel()
    whole = [token.lower() if lowercase else token for token in whole]
    if whole or pieces:
        _cut_around(tokenizer, whole, lowercase, pieces)
    trainer = trainers.BpeTrainer(
        vocab_size=vocabulary - 2 * len(whole),
        min_frequency=2,
        special_tokens=[BOUNDARY_TEXT],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    return _as_plain_text(_with_whole(tokenizer, whole) if whole else tokenizer)


def _cut_around(tokenizer: Tokenizer, whole: Sequence[str], lowercase: bool, joins: bool) -> None:
    """Cuts text as a byte-level BPE does, but so that each of `whole` is a piece of its own."""
    kept = _any_of(whole) if whole else "(?!)"
    runs = (rf" ?(?:(?!{kept}){kind})+" for kind in (r"\p{L}", r"\p{N}", r"[^\s\p{L}\p{N}]"))
    pieces = "|".join([f" ?{kept}", "'s|'t|'re|'ve|'m|'ll|'d", *runs, r"\s+(?!\S)|\s+"])
    lowering = [normalizers.Lowercase()] if lowercase else []
    tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend(" "), *lowering])
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    joining = [pre_tokenizers.Split(f" {JOINER}", "removed")] if joins else []
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [*joining, pre_tokenizers.Split(Regex(pieces), "isolated"), as_bytes]
    )


def _with_whole(tokenizer: Tokenizer, whole: Sequence[str]) -> Tokenizer:
    """Like any word, each has one token with the space before it, and one without."""
    saved = json.loads(tokenizer.to_str())
    known = saved["model"]["vocab"]
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    for token in whole:
        for form in (f" {token}", token):
            ((spelling, _),) = as_bytes.pre_tokenize_str(form)
            known.setdefault(spelling, len(known))
    saved["model"]["ignore_merges"] = True  # A piece that is in the vocabulary is not built up from parts.
    return Tokenizer.from_str(json.dumps(saved))


def _any_of(tokens: Sequence[str]) -> str:
    """A pattern for these tokens, the longest first, except as a part of a longer word."""
    patterns = []
    for token in sorted(tokens, key=len, reverse=True):
        spelled = "".join(rf"\x{{{ord(character):x}}}" for character in token)
        before = f"(?<!{_LETTER})" if _is_letter(token[0]) else ""
        after = f"(?!{_LETTER})" if _is_letter(token[-1]) else ""
        patterns.append(before + spelled + after)
    return f"(?:{'|'.join(patterns)})"


def _is_letter(character: str) -> bool:
    return character.isalnum() and not is_unspaced(character)


def train_words(
    parts: Sequence[Iterable[str]], vocabulary: int, lowercase: bool, whole: Sequence[str] = ()
) -> Tokenizer:
    """A token for each of the commonest words and punctuation marks, and one for all the others.

    Each of `parts` is a text, and they count equally. In a script without spaces each letter is a word.
    """
    whole = [token.lower() if lowercase else token for token in whole]
    word = rf"{_LETTER}+(?:['’-]{_LETTER}+)*"
    pieces = "|".join([_any_of([UNKNOWN_TEXT, *whole]), word, r"\S\p{M}*"])
    tokenizer = Tokenizer(models.WordLevel({}, unk_token=UNKNOWN_TEXT))
    if lowercase:
        tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(pieces), "removed", invert=True)

    shares: dict[str, float] = {}
    for part in parts:
        counts = _count_words(tokenizer, part)
        total = counts.total()
        for spelling, count in counts.items():
            shares[spelling] = shares.get(spelling, 0) + count / total
    commonest = sorted(shares, key=lambda spelling: (-shares[spelling], spelling))
    spellings = list(dict.fromkeys([BOUNDARY_TEXT, UNKNOWN_TEXT, *whole, *commonest]))[:vocabulary]
    numbers = {spelling: number for number, spelling in enumerate(spellings)}
    tokenizer.model = models.WordLevel(numbers, unk_token=UNKNOWN_TEXT)
    return tokenizer


def _count_words(tokenizer: Tokenizer, texts: Iterable[str]) -> Counter[str]:
    spaced: Counter[str] = Counter()
    for text in texts:
        spaced.update(text.split())
    counts: Counter[str] = Counter()
    for stretch, count in spaced.items():
        plain = tokenizer.normalizer.normalize_str(stretch) if tokenizer.normalizer else stretch
        for spelling, _ in tokenizer.pre_tokenizer.pre_tokenize_str(plain):
            counts[spelling] += count
    return counts


def unknown_share(tokenizer: Tokenizer, tokens: Tokens) -> float | None:
    """The share of the tokens that stand for unknown words. None for a tokenizer to which none is unknown."""
    if getattr(tokenizer.model, "unk_token", None) != UNKNOWN_TEXT:
        return None
    counts = tokens.counts(tokenizer.get_vocab_size())
    return float(counts[tokenizer.token_to_id(UNKNOWN_TEXT)] / max(1, tokens.size))


def line_bytes(line: str) -> int:
    """A line's size with its end. A JOINER and the space before it only spell a token, and do not count."""
    spaced = f" {line}"
    return len(spaced.replace(f" {JOINER}", "").encode())


def whole_words(words: Sequence[str]) -> Tokenizer:
    """Word i is token i + 1. There is no token for an unknown word, so encoding one is an error."""
    numbers = {BOUNDARY_TEXT: BOUNDARY} | {word: index + 1 for index, word in enumerate(words)}
    tokenizer = Tokenizer(models.WordLevel(numbers, unk_token="<no unknown words>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return tokenizer


def load_tokenizer(path: Path) -> Tokenizer:
    """The tokenizer that a step or a run stored."""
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
        _require_known(tokenizer, new)
        for word, encoding in zip(new, tokenizer.encode_batch_fast(new), strict=True):
            known[word] = np.array(encoding.ids, np.int32).tobytes()
        encoded = [b"".join(map(known.__getitem__, words)) + boundary for words in lines]
        lengths = np.array([len(line) // len(boundary) for line in encoded], np.int32)
        yield Tokens.of(np.frombuffer(b"".join(encoded), np.int32), lengths)


def _require_known(tokenizer: Tokenizer, texts: list[str]) -> None:
    """A grammar's own tokenizer has no token for a word outside its lexicon."""
    if not isinstance(tokenizer.model, models.WordLevel) or tokenizer.model.unk_token == UNKNOWN_TEXT:
        return
    for word in chain.from_iterable(map(str.split, texts)):
        if tokenizer.token_to_id(word) is None:
            raise InputError(
                f"the word '{word}' is not in the grammar's lexicon. Add it there, or give the corpus a "
                f"tokenizer that has it, as in `tokenizer: {{type: words, tokens: ['{word}']}}`."
            )


def _words(text: str) -> list[str]:
    """Parts that are tokenized alone as they are in the text. Only a single space is sure to part them."""
    words = text.split()
    return words if " ".join(words) == text else [text]
