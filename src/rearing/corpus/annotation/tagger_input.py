"""What the tagger is shown of a line. Only spaces and case change, so offsets can be carried back."""

import re

_SPACES = re.compile(r"[\s\u200b\ufeff]+")
# spaCy leaves these dashes glued to a word: "-A good day", "so,--a good day".
_DASH = re.compile(r"--+|[—―]|(?<![^\s.,;:!?\"“(\[])[-–](?=[^\W\d_])")
_STRETCH = re.compile(r"[^\s\u200b\ufeff]+")
_SHOUTED_WORDS = 3


def calm(text: str) -> str:
    """The line with its shouting in lower case, since taggers take capitals for names. The length is kept.

    Shouting is a line with no lower case, or three words in capitals with no lower case between them.
    """
    if text.isupper():
        return _lower(text)
    run: list[re.Match[str]] = []
    runs = [run]
    for word in _STRETCH.finditer(text):
        if word[0].isupper():
            run.append(word)
        elif run and word[0] != word[0].upper():
            runs.append(run := [])
    for run in runs:
        if len(run) >= _SHOUTED_WORDS:
            start, end = run[0].start(), run[-1].end()
            text = text[:start] + _lower(text[start:end]) + text[end:]
    return text


def _lower(text: str) -> str:
    return "".join(lower if len(lower := letter.lower()) == 1 else letter for letter in text)


def spaced(text: str) -> str:
    """The line with one plain space between words, and with dashes set apart."""
    return _SPACES.sub(" ", _DASH.sub(r" \g<0> ", _SPACES.sub(" ", text))).strip()
