"""The writing systems that leave no spaces between words."""

import regex

# The inside of a character class for the `regex` package.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Unicode files the punctuation and the length mark of Chinese and Japanese under no one script.
_THEIR_MARKS = r"\u3001-\u303f\u3099-\u309c\u30a0\u30fb\u30fc\ufe10-\ufe1f\ufe30-\ufe4f"
_THEIR_WIDE_MARKS = r"\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65\uff70\uff9e\uff9f"
_UNSPACED_CHARACTER = regex.compile(f"[{UNSPACED}{_THEIR_MARKS}{_THEIR_WIDE_MARKS}]")
# Where a sentence of such a script ends and more text follows, unless that is the Japanese particle that
# takes a quotation. Thai and Lao have no mark for the end of a sentence.
UNSPACED_SENTENCE_END = regex.compile(
    rf"(?:[。｡！？]|(?<=[{UNSPACED}])[!?])[。｡！？!?…\p{{Pe}}\p{{Pf}}]*+(?=\S)(?!(?<=[」』])[とっ])"
    r"|[។៕။](?= *\S)"
)
_UNSPACED_LETTER = regex.compile(f"[{UNSPACED}]")


def is_unspaced(character: str) -> bool:
    """Whether the character is a letter or a punctuation mark of a script that is written without spaces."""
    return _UNSPACED_CHARACTER.fullmatch(character) is not None


def has_unspaced(text: str) -> bool:
    """Whether the text holds a letter of a script that is written without spaces."""
    return _UNSPACED_LETTER.search(text) is not None


def count_words(line: str) -> int:
    """Roughly how many words a line has. A word of a script without spaces has about two letters."""
    return len(line) // 2 + 1 if line and is_unspaced(line[len(line) // 2]) else len(line.split())
