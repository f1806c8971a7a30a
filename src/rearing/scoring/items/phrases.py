"""Where a phrase stands in a sentence."""

from rearing.scoring.items.spacing import would_fuse


def find_phrase(phrase: str, text: str, within_words: bool = False) -> list[int]:
    """Where the phrase starts in the text, in any case, in the strictest sense that finds it.

    The strictest is between spaces or punctuation. The next is anywhere that cuts no word of a script with
    spaces. The last, which `within_words` allows, is anywhere.
    """
    phrase, text = _lowered(phrase), _lowered(text)
    anywhere, apart, uncut = [], [], []
    start = text.find(phrase)
    while start >= 0:
        before, after = text[start - 1 : start], text[start + len(phrase) : start + len(phrase) + 1]
        anywhere.append(start)
        if not (before.isalnum() or after.isalnum()):
            apart.append(start)
        if not (would_fuse(before, phrase) or would_fuse(phrase, after)):
            uncut.append(start)
        start = text.find(phrase, start + 1)
    # In Chinese a phrase that touches other letters is as much there as one between two commas.
    if apart and (len(apart) == len(uncut) or " " in text):
        return apart
    return uncut or (anywhere if within_words else [])


def _lowered(text: str) -> str:
    """Letter by letter, since lower() lengthens a few and would shift the places."""
    return text.lower() if text.isascii() else "".join(letter.lower()[0] for letter in text)
