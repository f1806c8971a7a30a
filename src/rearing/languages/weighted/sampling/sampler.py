"""A language of weighted rules as the commands and the sources use it. See `DrawnLanguage`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

import pandas as pd

from rearing.languages.drawn import LONGEST, TRAIN, VALIDATION, Sample, Sentences, draw_avoiding
from rearing.languages.weighted.grammar import Recipe
from rearing.languages.weighted.language import Language
from rearing.languages.weighted.parses import explain
from rearing.languages.weighted.sampling.pairs import draw_pairs
from rearing.languages.weighted.sampling.sets import Row, SetDrawer

_NOTICEABLE = 0.001  # Of the sentences.


@dataclass(frozen=True)
class Sampler:
    """No set depends on another, except that pairs avoid training, and with `held_out` it avoids the rest."""

    language: Language

    @cached_property
    def vocabulary(self) -> list[str]:
        return list(self.language.grammar.classes)

    @property
    def classes(self) -> list[str]:
        return list(self.language.grammar.classes.values())

    def check(self) -> list[str]:
        """Refuses a set that has no sentence. Gives a note if the limit on length cuts off many."""
        language = self.language
        for recipe in language.grammar.recipes:
            language.chance(recipe)
        if all(recipe.lengths for recipe in language.grammar.recipes):
            return []
        lost = 1 - language.chance(Recipe(()))
        if lost < _NOTICEABLE:
            return []
        return [
            f"{language.grammar.document.source}: {lost:.1%} of the rules' sentences{language.where} have no "
            f"words or over {LONGEST}, and are not drawn. The floors allow for that."
        ]

    def sample(self, seed: int, scores_training: bool = False) -> Sample:
        grammar, sample = self.language.grammar, Sample({})
        barred: set[str] = set()
        for name in sorted(grammar.sets, key=TRAIN.__eq__):  # Training is last.
            if name == TRAIN and barred:
                sample.sets[name] = self.training(seed, barred)
                continue
            is_test = name not in (TRAIN, VALIDATION)
            drawer = SetDrawer(self.language, name, seed)
            drawn = drawer.draw_set(grammar.sizes[name], scored=is_test or scores_training)
            sample.sets[name] = drawn.sentences
            if drawn.rows and is_test:
                sample.tables[name] = self._table(name, drawn.rows)
            if grammar.held_out:
                barred.update(drawn.sentences.lines(self.vocabulary))
        trained = (
            set(sample.sets[TRAIN].lines(self.vocabulary))
            if grammar.pairs and TRAIN in sample.sets
            else set()
        )
        for name in grammar.pairs:
            self._add_pairs(sample, name, draw_pairs(self.language, name, seed, trained))
        return replace(sample, sets={name: sample.sets[name] for name in grammar.sets})

    def training(self, seed: int, barred: set[str]) -> Sentences:
        draw, count = SetDrawer(self.language, TRAIN, seed).draw, self.language.grammar.sizes[TRAIN]
        return draw_avoiding(draw, count, barred, self.vocabulary)

    def accepts(self, words: Sequence[str], /) -> bool:
        return self.language.logprob(words) > -inf

    def explain(self, words: Sequence[str], most: int) -> str:
        return explain(self.language, words, most)

    def _add_pairs(self, sample: Sample, name: str, rows: list[Row]) -> None:
        twins = self.language.grammar.pairs[name]
        table = sample.tables[name] = self._table(name, dict(enumerate(rows, 1)))
        if not twins.recipe.transform:
            sample.pairs[name] = table
            sample.kept_out.extend(table["good"])
            return
        sample.kept_out.extend(table["prompt"] + " " + table["target"])
        for test, rival in zip(twins.tests(name), twins.recipe.transform.rivals, strict=True):
            outputs = [table["target"], table[rival]]
            if twins.first_word:
                outputs = [column.str.split().str[0] for column in outputs]
                sample.unended.add(test)
            good, bad = (table["prompt"] + " " + column for column in outputs)
            sample.pairs[test] = table[["item"]].assign(good=good, bad=bad)

    def _table(self, name: str, rows: Mapping[int, Row]) -> pd.DataFrame:
        """A cell is empty where a row's transformation has no such rival."""
        spelled = []
        for number, row in rows.items():
            cells = {
                column: " ".join(self.vocabulary[word] for word in words) for column, words in row.items()
            }
            spelled.append({"item": f"{name}-{number}", **cells})
        return pd.DataFrame(spelled, dtype=str).fillna("")
