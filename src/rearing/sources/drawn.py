"""What weighted rules and formal languages have in common as sources: the folders that they write."""

import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from rearing.corpus.sets import UNENDED, OwnTests, SetFacts
from rearing.corpus.split import read_lines, write_lines
from rearing.corpus.tokenizer import whole_words
from rearing.files import file_names
from rearing.languages.drawn import TRAIN, VALIDATION, DrawnLanguage, Sentences
from rearing.scoring.items.long_form import long_form
from rearing.scoring.items.settings import Items
from rearing.scoring.items.sheet import Sheet
from rearing.sources.checked import Sizes
from rearing.tokens import BOUNDARY, Tokens, write_tokens

_SAMPLE_UTTERANCES = 20_000
_KEPT_OUT = "kept-out.txt"  # The lines that no seed may train on.


def write_language(language: DrawnLanguage, seed: int, folder: Path) -> None:
    """Writes the three folders of a source with a `Lexicon`."""
    sample, vocabulary = language.sample(seed), language.vocabulary
    training, testing, text = folder / "training", OwnTests(folder / "testing"), folder / "text"
    for part in (training, testing.folder, text):
        part.mkdir()
    whole_words(vocabulary).save(str(training / "tokenizer.json"))
    np.save(testing.folder / "classes.npy", np.unique(language.classes, return_inverse=True)[1])
    stems = {**file_names([*sample.sets, *sample.tables]), TRAIN: TRAIN, VALIDATION: VALIDATION}
    sets = []
    for number, (name, sentences) in enumerate(sample.sets.items()):
        path = text / f"{stems[name]}.txt"
        write_lines(path, sentences.lines(vocabulary))
        if name in (TRAIN, VALIDATION):
            write_tokens(training / name, [_tokens(sentences)])
            continue
        assert sentences.logprob is not None, "a test set is always scored"
        facts = SetFacts(name=name, stem=f"set-{number}", exact=sentences.exact, bytes=path.stat().st_size)
        testing.write_set(facts.stem, [_tokens(sentences)], sentences.logprob)
        sets.append(facts)
    for name, table in sample.tables.items():
        table.to_csv(text / f"{stems[name]}.csv", index=False, lineterminator="\n")
    pairs = {}
    for name, table in sample.pairs.items():
        pairs[name] = long_form(Sheet.of(table, Path(name)), Items(items=[name]))
        if sample.unended:
            pairs[name][UNENDED] = name in sample.unended
    testing.write_index(sets, pairs)
    write_lines(folder / _KEPT_OUT, sample.kept_out)


def write_training(
    language: DrawnLanguage, made: Path, seed: int, barred: set[str], folder: Path, held_out: bool = False
) -> None:
    """For `Generating.regenerate`.

    The language's own sets are independent of its training text, so unless they are `held_out` it may have
    their sentences. Barring them would take the commonest sentences out of a small language.
    """
    barred = barred.difference(read_lines(made / "text" / "validation.txt"))
    for path in (made / "text").glob("*.txt") if held_out else ():
        if path.name != "train.txt":
            barred.update(read_lines(path))
    barred.update(read_lines(made / _KEPT_OUT))
    sentences = language.training(seed, barred)
    training, text = folder / "training", folder / "text"
    shutil.copytree(made / "training", training, ignore=shutil.ignore_patterns("train.*"))
    write_tokens(training / TRAIN, [_tokens(sentences)])
    text.mkdir()
    write_lines(text / "train.txt", sentences.lines(language.vocabulary))
    shutil.copy(made / "text" / "validation.txt", text)


def sizes_of(language: Callable[[], DrawnLanguage], seed: int) -> Sizes:
    """For `CheckedSource.sizes`."""
    started = time.perf_counter()
    sets = language().sample(seed).sets
    words = {name: len(sentences.words) for name, sentences in sets.items()}
    train, validation = words.pop(TRAIN), words.pop(VALIDATION)
    lengths = sets[TRAIN].lengths[:_SAMPLE_UTTERANCES]
    return Sizes(lengths, train, validation, sum(words.values()), time.perf_counter() - started)


def words_of(language: Callable[[], DrawnLanguage], seed: int) -> Iterator[tuple[str, set[str]]]:
    """For `CheckedSource.words_drawn`."""
    sample, vocabulary = language().sample(seed), language().vocabulary
    for name in (TRAIN, *(name for name in sample.sets if name not in (TRAIN, VALIDATION))):
        yield name, {vocabulary[word] for word in np.unique(sample.sets[name].words)}
    for name, table in sample.pairs.items():
        yield name, set(" ".join([*table["good"], *table["bad"]]).split())


def _tokens(sentences: Sentences) -> Tokens:
    stream = np.insert(sentences.words.astype(np.int32) + 1, np.cumsum(sentences.lengths), BOUNDARY)
    return Tokens.of(stream, sentences.lengths.astype(np.int32) + 1)
