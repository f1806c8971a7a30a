"""Writing out a reordered line, so that its capitals and articles do not give the old order away."""

from itertools import pairwise

from rearing.articles import is_article
from rearing.corpus.annotation.parser import column
from rearing.corpus.editing.slot_order import agreeing
from rearing.corpus.formats.conllu import Analysis
from rearing.corpus.translation.phrases import Line, Phrase, in_order
from rearing.inputs.scripts import is_unspaced


def written(line: Line, analysis: Analysis) -> str:
    """The line as its phrases now stand."""
    parts = in_order(line)
    words = [part for part in parts if isinstance(part, Phrase)]
    spellings = _with_capitals_moved(line, analysis)
    tags = column(analysis, "tag")
    for word, following in pairwise(words):
        # The tag is the Penn Treebank's, so this leaves the "a" of other languages alone.
        if following.place != word.place + 1 and tags[word.token] == "DT" and is_article(word.text):
            spellings[word.place] = agreeing(spellings[word.place], following.text)
    texts: list[str] = []
    for part in filter(None, parts):
        text = spellings[part.place] if isinstance(part, Phrase) else part
        if texts and isinstance(part, Phrase) and _would_fuse(texts[-1][-1], text[0]):
            texts.append(" ")
        texts.append(text)
    return "".join(texts)


def _would_fuse(left: str, right: str) -> bool:
    return left.isalnum() and right.isalnum() and not is_unspaced(left) and not is_unspaced(right)


def _with_capitals_moved(line: Line, analysis: Analysis) -> list[str]:
    """The words by their old places. A capital that began a sentence or a quotation begins it still."""
    spellings = [phrase.text for phrase in line.phrases]
    quoted = [phrase for phrase in line.phrases if phrase.around[0]]
    lowered, raised = set(), set()
    for phrase in [*line.sentences, *quoted]:
        old_first = line.phrases[phrase.first]
        if not old_first.text[0].isupper():
            continue
        if not _always_has_capital(old_first, analysis):
            lowered.add(old_first.place)
        elif phrase not in line.sentences:
            continue
        while phrase.before:
            phrase = phrase.before[-1]
        raised.add(phrase.place)
    for place in lowered - raised:
        spellings[place] = spellings[place][0].lower() + spellings[place][1:]
    for place in raised:
        spellings[place] = spellings[place][0].upper() + spellings[place][1:]
    return spellings


def _always_has_capital(word: Phrase, analysis: Analysis) -> bool:
    """As a name has, and "I", and a German noun, whose lemma has one too."""
    lemma, own = column(analysis, "lemma")[word.token], analysis.words[word.token]
    return column(analysis, "pos")[word.token] == "PROPN" or lemma[:1] == own[0] or own[1:] != own[1:].lower()
