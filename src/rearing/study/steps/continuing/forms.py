"""Warning of a new word that is written so that it does not get its token, as with a capital."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tokenizers import Tokenizer

from rearing.errors import InputError
from rearing.inputs.references import Scope
from rearing.inputs.scripts import is_unspaced
from rearing.scoring.scorers.unknown_words import require_known_words
from rearing.study.file.networks import CheckedNetwork
from rearing.study.file.new_words import token_of
from rearing.study.file.recipes import Corpora
from rearing.study.steps.tests.plan import PlannedTest


def warn_of_other_forms(
    scope: Scope, corpora: Corpora, networks: Mapping[str, CheckedNetwork], tests: Mapping[str, PlannedTest]
) -> None:
    """Looks in the examples and the tests. Such a form would be taught or tested as some other word."""
    examples = [line for one in corpora.ingredients for line in one.checked.examples]
    texts: dict[str, Iterable[str]] = {"The examples have": examples}
    for name, test in tests.items():
        texts[f"The test '{name}' has"] = test.suite.items.filter(["prefix", "target"]).to_numpy().ravel()
    for tokenizer, words in _tokenizers(corpora, networks):
        for where, lines in texts.items():
            if form := _other_form(tokenizer, words, lines):
                scope.warn(
                    f"{where} '{form}', which does not get the new word's token. Write the word as "
                    "`new_words` does, at the start of a line or after a space."
                )


def _tokenizers(
    corpora: Corpora, networks: Mapping[str, CheckedNetwork]
) -> Iterator[tuple[Tokenizer, list[str]]]:
    """Each with its new words. The study's is not made yet, but any text gives one that cuts alike."""
    for network in networks.values():
        if network.earlier and network.earlier.first.new_words:
            yield network.earlier.tokenizer, network.earlier.first.new_words
    from_scratch = any(network.earlier is None for network in networks.values())
    if from_scratch and corpora.new_words and not corpora.own_tokens:
        yield corpora.settings.tokenizer.train([lambda: iter(corpora.new_words)]), corpora.new_words


def _other_form(tokenizer: Tokenizer, words: Sequence[str], lines: Iterable[str]) -> str | None:
    """The first stretch between spaces that holds a new word, in any case, but not a new word's token."""
    patterns = [re.escape(word) if is_unspaced(word[0]) else rf"\b{re.escape(word)}\b" for word in words]
    any_word = re.compile("|".join(patterns), re.IGNORECASE)
    tokens = {token_of(tokenizer, word) for word in words}
    for stretch in dict.fromkeys(stretch for line in lines for stretch in line.split()):
        if any_word.search(stretch) and not _has_any(tokenizer, stretch, tokens):
            return stretch
    return None


def _has_any(tokenizer: Tokenizer, text: str, tokens: set[int | None]) -> bool:
    try:
        require_known_words(tokenizer, ["this text"], [text])
    except InputError:  # A grammar's tokenizer cannot encode a word that its lexicon lacks.
        return False
    return not tokens.isdisjoint(tokenizer.encode(text, add_special_tokens=False).ids)
