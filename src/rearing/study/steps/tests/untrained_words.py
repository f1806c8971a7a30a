"""Warning, before any work, of the words that a generated language is tested on and never trained on."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from rearing.corpus.sets import OwnTests
from rearing.corpus.split import read_lines
from rearing.corpus.tokenizer import load_tokenizer
from rearing.inputs.references import Scope
from rearing.report.wording import count, listing
from rearing.scoring.items.suite import whole_texts
from rearing.scoring.measures import Measure
from rearing.sources.checked import CheckedSource
from rearing.study.file.recipes import CheckedPhase, Corpora
from rearing.tokens import BOUNDARY

_MOST_WARNINGS = 3
Words = Iterator[tuple[str, set[str]]]  # "train" with its words, and then each test with its own.


def untrained_words(corpora: Corpora, scope: Scope, tests: Mapping[str, Measure]) -> list[str]:
    """A warning for each of the first few sets of words that some conditions lack, and that a test has.

    It goes by the sentences that each source draws. What edits or `redraw` make of them is known only in the
    run, whose table `unseen` has it.
    """
    lacking: dict[tuple[str, frozenset[str]], list[str]] = {}  # The conditions, by sample and training words.
    used: dict[tuple[str, frozenset[str]], dict[str, set[str]]] = {}
    of_the_file: dict[str, set[str]] | None = None
    written: dict[str, list[tuple[str, set[str]]]] = {}
    unchecked: list[str] = []
    for condition, phases in corpora.conditions.items():
        source = phases[-1].recipe.unedited.single
        if source is None or source.lexicon is None or not _reads_only_languages(phases):
            continue
        drawn = _words(source, written)
        trained = set(next(drawn)[1])
        for earlier in _earlier_sources(phases):
            trained |= next(_words(earlier, written))[1]
        has_all = len(trained) >= source.lexicon.size - 1
        # With the whole lexicon, only the study file's own items can have another word, whatever the sample.
        alike = ("" if has_all else source.lexicon.sample_id, frozenset(trained))
        if alike not in used:  # Languages that train on the same words are warned of together.
            # Each of many small samples may lack words of its own, and drawing all their tests takes minutes.
            if not has_all and len(lacking) >= _MOST_WARNINGS:
                unchecked.append(condition)
                continue
            if of_the_file is None:
                of_the_file = _words_of_tests(scope, tests)
            tested = {**({} if has_all else dict(drawn)), **of_the_file}
            used[alike] = {name: words - trained for name, words in tested.items() if words - trained}
        if used[alike]:
            lacking.setdefault(alike, []).append(condition)
    warnings = [_warning(names, used[alike], corpora.settings.redraw) for alike, names in lacking.items()]
    if unchecked:
        warnings.append(
            f"Words are also missing from the training text of {listing(unchecked)}. "
            "The report will say whether the tests have them."
        )
    return warnings


def _reads_only_languages(phases: list[CheckedPhase]) -> bool:
    """Other text, or an edit that adds or rewords lines, may bring any word."""
    for phase in phases:
        if any(edit.facts.new_lines or edit.facts.rewords_as for edit in phase.recipe.edits("train")):
            return False
        if not all(one.checked.lexicon for one in phase.recipe.unedited.ingredients):
            return False
    return True


def _earlier_sources(phases: list[CheckedPhase]) -> Iterator[CheckedSource]:
    for phase in phases[:-1]:
        if phase.recipe.vocabulary == phases[-1].recipe.vocabulary:
            yield from (one.checked for one in phase.recipe.unedited.ingredients)


def _words(source: CheckedSource, written: dict[str, list[tuple[str, set[str]]]]) -> Words:
    """`written` remembers the sources that had to be written, of which one stands for all its parallels."""
    if source.words_drawn:
        return source.words_drawn()
    assert source.lexicon, "only such a source is asked"
    key = source.lexicon.sample_id if source.lexicon.parallel else source.source.model_dump_json()
    if key not in written:
        with TemporaryDirectory() as folder:
            settings: Any = source.source
            settings.write(source.named, Path(folder))
            written[key] = list(_read_words(Path(folder)))
    return iter(written[key])


def _read_words(folder: Path) -> Words:
    """From all that a source with a lexicon writes."""
    yield "train", {word for line in read_lines(folder / "text" / "train.txt") for word in line.split()}
    own, tokenizer = OwnTests(folder / "testing"), load_tokenizer(folder / "training" / "tokenizer.json")
    for facts in own.sets():
        tokens = set(np.unique(own.sentences(facts).stored).tolist()) - {BOUNDARY}
        yield facts.name, {str(tokenizer.id_to_token(token)) for token in tokens}
    for name, items in own.pairs().items():
        yield name, set(" ".join(whole_texts(items)).split())


def _words_of_tests(scope: Scope, tests: Mapping[str, Measure]) -> dict[str, set[str]]:
    words = {}
    for name, measure in tests.items():
        suite = measure.check(scope.within("tests", name))
        texts = suite.items["sentence"] if suite.has_regions else whole_texts(suite.items)
        words[name] = set(" ".join(texts).split())
    return words


def _warning(conditions: list[str], by_test: dict[str, set[str]], redraw: bool) -> str:
    first, *others = conditions
    words = sorted(set().union(*by_test.values()))
    alike = f", and so does that of {count(len(others), 'more condition')}" if others else ""
    return (
        f"The training text of '{first}' lacks {count(len(words), 'word')} that it is tested on{alike}: "
        f"{listing(words, 5)}. They are in {listing(by_test)}, where a score then measures unseen words "
        "and not only syntax. Train on more or longer sentences, or give those classes fewer words."
        + " Under `redraw`, each seed's sample may lack others."
        * redraw
    )
