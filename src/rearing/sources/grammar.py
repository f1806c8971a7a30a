"""`grammar`: the languages of a grammar, with their own test sets and minimal pairs.

The work on a categorial grammar is here, and that on weighted rules is in `weighted.py`.
"""

import shutil
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path, PurePath

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from rearing.corpus.sets import OwnTests, SetFacts
from rearing.corpus.split import read_lines, write_lines
from rearing.corpus.tokenizer import whole_words
from rearing.files import file_name, seal
from rearing.inputs.keyed import Reference
from rearing.inputs.names import Seed
from rearing.inputs.published.datasets import is_data
from rearing.inputs.references import Resolved, Scope
from rearing.inputs.yamlfile import OneOrMore, Strict
from rearing.languages.balanced import balanced_codes
from rearing.languages.categorial.frequencies import frequencies
from rearing.languages.categorial.language import Grammar, bad_code
from rearing.languages.categorial.load import load_grammar
from rearing.languages.categorial.sampling.generate import (
    check,
    check_redrawing,
    generate,
    redraw_training,
    words_drawn,
)
from rearing.languages.categorial.sampling.sets import SentenceSet
from rearing.languages.categorial.schema import Identifier
from rearing.languages.categorial.unused import unused_parts
from rearing.languages.drawn import Lengths
from rearing.languages.weighted.reading.files import is_weighted
from rearing.scoring.items.long_form import long_form
from rearing.scoring.items.settings import Items
from rearing.scoring.items.sheet import Sheet
from rearing.scoring.items.suite import whole_texts
from rearing.sources import weighted
from rearing.sources.checked import CheckedSource, Lexicon, Sizes
from rearing.tokens import BOUNDARY, Tokens, write_tokens

TRAINING_SETS = ("train", "validation")
_SAMPLE_UTTERANCES = 20_000
_WEIGHTED_KEYS = ("switches", "lengths", "held_out")


class GrammarSource(Strict):
    """`languages` are codes of its switches. `words` and `sentences` give classes and sets other sizes.

    `doses` says how many of the training sentences are drawn as those of another set are. `balanced` takes
    so many of the languages. Weighted rules also take names for their `switches`, `lengths` and `held_out`.
    """

    grammar: Reference = Field(min_length=1)
    languages: OneOrMore[str] = Field(["all"], min_length=1)
    words: dict[str, PositiveInt] = {}
    sentences: dict[str, NonNegativeInt] = {}
    doses: dict[str, NonNegativeInt] = {}
    balanced: PositiveInt | None = None
    switches: OneOrMore[Identifier] = []
    lengths: Lengths | None = None
    held_out: bool = False
    seed: Seed = 0

    def check(self, scope: Scope) -> list[CheckedSource]:
        if is_data(self.grammar):
            path = scope.path(self.grammar, "grammar")
        else:
            path = scope.file_or_preset("grammar", self.grammar, "grammar")
        with scope.at("grammar"):
            has_weights = is_weighted(path)
        if has_weights:
            if self.doses:
                raise scope.error("for weighted rules, give the set `train` a `mix` in their file.", "doses")
            return weighted.check(self, scope, path)
        for key in _WEIGHTED_KEYS:
            if getattr(self, key):
                raise scope.error(
                    "this goes with weighted rules, and the grammar is categorial. Remove it.", key
                )
        with scope.at():
            grammar = load_grammar(path, self.words, self.sentences, self.doses)
        for needed in TRAINING_SETS:
            if not grammar.sets.get(needed):
                raise scope.error(f"a study needs the grammar's '{needed}' set. Give it sentences.")
        file = scope.record("grammar", path)
        lexicon = Lexicon(
            id=seal([file.checksum, sorted(self.words.items())]),
            size=len(grammar.vocabulary) + 1,
            longest=grammar.max_length + 1,
            sample_id=seal(
                [file.checksum, sorted(self.words.items()), sorted(grammar.sets.items()), self.seed]
            ),
            sets=tuple(name for name, size in grammar.sets.items() if size and name not in TRAINING_SETS),
            pairs=grammar.pairs,
        )
        name, counted = PurePath(self.grammar).stem, cache(partial(frequencies, grammar))
        codes = self.codes(scope, list(grammar.switches), grammar.codes)
        for message in unused_parts(grammar, codes):
            scope.warn(message)
        wording = f"sentences that the grammar '{name}' generated"
        if len(codes) == 1 and grammar.switches:  # Several are conditions, which are named by their codes.
            wording += f" in its language {codes[0]}"
        dosed = "".join(f", with {size:,} drawn as in '{of}'" for of, size in grammar.doses.items())
        checked = []
        for code in codes:
            checked.append(
                CheckedSource(
                    source=self.model_copy(update={"languages": [code], "balanced": None}),
                    named=scope.resolved(),
                    name=f"{name} {code}{dosed}",
                    wording=wording + dosed,
                    sizes=partial(_sizes, grammar, code, self.seed),
                    size_asked=f"{self.sentences['train']} sentences" if "train" in self.sentences else "",
                    condition=code,
                    lexicon=lexicon,
                    switches=dict(zip(grammar.switches, map(int, code), strict=False)),
                    frequency=partial(_frequency, counted, code),
                    check_thoroughly=partial(_check_sets, scope, grammar, code, self.seed),
                    check_regenerating=partial(_check_regenerating, scope, grammar, code),
                    words_drawn=partial(_words_drawn, grammar, code, self.seed),
                    seed=self.seed,
                )
            )
        return checked

    def write(self, named: Resolved, folder: Path) -> None:
        if is_weighted(named.paths("grammar")[0]):
            weighted.write(self, named, folder)
            return
        grammar = load_grammar(named.paths("grammar")[0], self.words, self.sentences, self.doses)
        data = generate(grammar.language(self.languages[0]), self.seed)
        training, testing, text = folder / "training", OwnTests(folder / "testing"), folder / "text"
        for part in (training, testing.folder, text):
            part.mkdir()
        whole_words(grammar.vocabulary).save(str(training / "tokenizer.json"))
        np.save(testing.folder / "classes.npy", np.array(grammar.word_classes))
        sets = []
        for number, (name, sentences) in enumerate(data.sets.items()):
            tokens = _tokens(sentences)
            lines = [" ".join(words) for words in sentences.sentences(grammar.vocabulary)]
            write_lines(text / f"{file_name(name)}.txt", lines)
            if name in TRAINING_SETS:
                write_tokens(training / name, [tokens])
            else:
                size = sum(len(line.encode()) + 1 for line in lines)
                sets.append(
                    SetFacts(name=name, stem=f"set-{number}", exact=bool(sentences.exact), bytes=size)
                )
                testing.write_set(sets[-1].stem, [tokens], sentences.logprob)
        pairs = {}
        for name, table in data.pairs.items():
            table.to_csv(text / f"{file_name(name)}.csv", index=False)
            pairs[name] = long_form(Sheet.of(table, Path(name)), Items(items=[name]))
        testing.write_index(sets, pairs)

    def regenerate(self, named: Resolved, made: Path, seed: int, barred: set[str], folder: Path) -> None:
        """See `Generating`. It writes text/ and training/."""
        if is_weighted(named.paths("grammar")[0]):
            weighted.regenerate(self, named, made, seed, barred, folder)
            return
        grammar = load_grammar(named.paths("grammar")[0], self.words, self.sentences, self.doses)
        held_out = set(barred)
        for name in grammar.sets.keys() - {"train"}:
            held_out.update(read_lines(made / "text" / f"{file_name(name)}.txt"))
        for items in OwnTests(made / "testing").pairs().values():
            held_out.update(whole_texts(items[items["good"]]))
        sentences = redraw_training(grammar.language(self.languages[0]), seed, map(str.split, held_out))
        training, text = folder / "training", folder / "text"
        shutil.copytree(made / "training", training, ignore=shutil.ignore_patterns("train.*"))
        write_tokens(training / "train", [_tokens(sentences)])
        text.mkdir()
        write_lines(text / "train.txt", map(" ".join, sentences.sentences(grammar.vocabulary)))
        shutil.copy(made / "text" / "validation.txt", text)

    def codes(self, scope: Scope, switches: list[str], known: list[str]) -> list[str]:
        """Those of the languages that are asked for, of the `known` ones."""
        if self.balanced:
            if self.languages != ["all"]:
                raise scope.error("give `balanced` or `languages`, not both.", "balanced")
            with scope.at("balanced"):
                codes = list(balanced_codes(len(switches), self.balanced))
            if missing := [code for code in codes if code not in known]:
                fault = f"it takes language {missing[0]}, which is not among the grammar's `languages`."
                raise scope.error(f"{fault} List those that you want under `languages`.", "balanced")
            return codes
        if self.languages == ["all"]:
            return known
        for index, code in enumerate(self.languages):
            if code not in known:
                raise scope.error(bad_code(code, switches, known), "languages", index)
            if code in self.languages[:index]:
                raise scope.error(f"'{code}' is listed twice. Keep one.", "languages", index)
        return self.languages


def _tokens(sentences: SentenceSet) -> Tokens:
    stream = np.insert(np.asarray(sentences.words, np.int32) + 1, np.cumsum(sentences.lengths), BOUNDARY)
    return Tokens.of(stream, np.asarray(sentences.lengths, np.int32) + 1)


def _check_regenerating(scope: Scope, grammar: Grammar, code: str) -> None:
    with scope.at():
        check_redrawing(grammar.language(code))


def _check_sets(scope: Scope, grammar: Grammar, code: str, seed: int) -> None:
    with scope.at():
        check(grammar.language(code), seed)


def _words_drawn(grammar: Grammar, code: str, seed: int) -> Iterator[tuple[str, set[str]]]:
    return words_drawn(grammar.language(code), seed)


def _frequency(
    counted: Callable[..., dict[str, float]], code: str, wals: Path | None, count: str
) -> float | None:
    return counted(wals, count).get(code)


def _sizes(grammar: Grammar, code: str, seed: int) -> Sizes:
    started = time.perf_counter()
    sets = generate(grammar.language(code), seed).sets
    words = {name: int(sentences.lengths.sum()) for name, sentences in sets.items()}
    train, validation = words.pop("train"), words.pop("validation")
    lengths = sets["train"].lengths[:_SAMPLE_UTTERANCES]
    return Sizes(lengths, train, validation, sum(words.values()), time.perf_counter() - started)
