"""One setting of a grammar's switches: its rules, their trees, and its sentences' probabilities."""

from collections.abc import Sequence
from functools import cached_property
from math import log

import numpy as np

from rearing.errors import InputError
from rearing.languages.categorial.language import bad_code
from rearing.languages.drawn import LONGEST, Sentences, show_lengths, word_numbers
from rearing.languages.weighted.engine import Engine
from rearing.languages.weighted.grammar import Grammar, Recipe
from rearing.languages.weighted.paths import Finder, Path
from rearing.languages.weighted.productions import TOP, Production, productions
from rearing.languages.weighted.reading.soundness import check_derives, check_ends, reachable
from rearing.languages.weighted.rules import Word, normalised_weights
from rearing.languages.weighted.trees import Trees

_RAREST = 1e-250  # Below this chance of a length, floats lose their digits.
_Structures = tuple[tuple[Path, ...], tuple[Path, ...]]


class Language:
    """Trees are drawn in the order that the rules are written in, so all orders get the same ones."""

    def __init__(self, grammar: Grammar, code: str):
        if code not in grammar.codes:
            raise InputError(bad_code(code, grammar.switches, grammar.codes))
        self.grammar, self.code = grammar, code
        self.on = frozenset(place for place, digit in enumerate(code) if digit == "1")
        self.where = f" in language {code}" if grammar.choosing_switches else ""
        rules = reachable([rule for rule in grammar.rules if rule.is_in_force(self.on)], grammar.start)
        if not rules:
            raise grammar.rules[0].error(f"'{grammar.start}' has no rule{self.where}. Give it one.")
        check_derives(rules, self.where)
        self.rules = normalised_weights(rules)
        check_ends(self.rules, self.where)
        self._engines: dict[tuple[_Structures, bool], Engine] = {}
        self._tables: dict[tuple[_Structures, int], np.ndarray] = {}

    def productions(self, structures: _Structures = ((), ()), in_order: bool = True) -> list[Production]:
        """Those of the trees that lack and have these structures: in this language's order, or as written."""
        rights = []
        for rule in self.rules:
            rights.append(rule.right[::-1] if in_order and rule.is_reversed(self.on) else rule.right)
        grammar = self.grammar
        return productions(self.rules, rights, grammar.start, grammar.word_numbers, Finder(*structures))

    def chance(self, recipe: Recipe) -> float:
        """That the rules give a tree which the recipe takes. It is an error if they give none."""
        chance = float(self._table(recipe)[TOP, recipe.span[0] :].sum())
        if chance < _RAREST:
            raise self.grammar.document.error(*self._why_none(recipe))
        return chance

    def draw(self, recipe: Recipe, rng: np.random.Generator, count: int) -> Trees:
        """Independent trees, with the probabilities of the rules given that the recipe takes them."""
        from rearing.languages.weighted.kernels import spell

        self.chance(recipe)
        engine = self._engine((recipe.withheld, recipe.required), in_order=False)
        rules, sizes = engine.derive(rng, self._table(recipe), recipe.span[0], count)
        words, parents, starts, widths = spell(rules, *self._spelling)
        return Trees(self.rules, Sentences(words, widths[parents < 0]), sizes, rules, parents, starts, widths)

    def logprobs(self, sentences: Sentences, recipe: Recipe | None = None) -> np.ndarray:
        """Each sentence's natural-log probability: under the rules alone, or as a recipe draws it."""
        if recipe is None:
            return self._engine(((), ()), in_order=True).inside(sentences)
        shortest, longest = recipe.span
        fitting = np.flatnonzero((sentences.lengths >= shortest) & (sentences.lengths <= longest))
        engine = self._engine((recipe.withheld, recipe.required), in_order=True)
        logprobs = np.full(len(sentences), -np.inf)
        logprobs[fitting] = engine.inside(sentences.take(fitting)) - log(self.chance(recipe))
        return logprobs

    def logprob(self, words: Sequence[str]) -> float:
        """That of a sentence which a user gave, under the rules alone."""
        if len(words) > LONGEST:
            raise InputError(f"{len(words):,} words is over the limit of {LONGEST} in a sentence.")
        return float(self.logprobs(Sentences.of([word_numbers(words, self.grammar.word_numbers)]))[0])

    def _engine(self, structures: _Structures, in_order: bool) -> Engine:
        key = (structures, in_order and bool(self.on))
        if key not in self._engines:
            self._engines[key] = Engine(self.productions(*key), len(self.grammar.word_numbers))
        return self._engines[key]

    def _table(self, recipe: Recipe) -> np.ndarray:
        key = ((recipe.withheld, recipe.required), recipe.span[1])
        if key not in self._tables:
            try:
                self._tables[key] = self._engine(key[0], in_order=False).by_length(key[1])
            except InputError as error:
                raise self.grammar.document.error(recipe.place, str(error)) from None
        return self._tables[key]

    def _why_none(self, recipe: Recipe) -> tuple[tuple[str | int, ...], str]:
        """The key that leaves no sentence, and the message."""
        withheld = " and ".join(f"'{path.text}'" for path in recipe.withheld)
        required = " and ".join(f"'{path.text}'" for path in recipe.required)
        none = f"there is no sentence{self.where}"
        if withheld and not self._lengths(Recipe(recipe.place, withheld=recipe.withheld)):
            return (*recipe.place, "withhold"), f"{none} without {withheld}. Withhold less."
        which = f" with {required}" * bool(required) + f" without {withheld}" * bool(withheld)
        lengths = self._lengths(Recipe(recipe.place, None, recipe.withheld, recipe.required))
        if not lengths:
            fix = "Check the path, or require less." if required else "Let the rules give some words."
            return (*recipe.place, "require"), f"{none}{which}, of up to {LONGEST} words. {fix}"
        fix = f"Change `lengths`: the shortest have {', '.join(map(str, lengths[:8]))} words."
        return (*recipe.place, "lengths"), f"{none} of {show_lengths(recipe.span)}{which}. {fix}"

    def _lengths(self, recipe: Recipe) -> list[int]:
        return (np.flatnonzero(self._table(recipe)[TOP, 1:] >= _RAREST) + 1).tolist()

    @cached_property
    def _spelling(self) -> tuple[np.ndarray, ...]:
        """The rules as `kernels.spell` takes them."""
        numbers = self.grammar.word_numbers
        parts = []
        for rule in self.rules:
            parts += [numbers[part.text] if isinstance(part, Word) else -1 for part in rule.right]
        firsts = np.cumsum([0, *(len(rule.right) for rule in self.rules)], dtype=np.int64)
        return firsts, np.array(parts, np.int64), np.array([rule.is_reversed(self.on) for rule in self.rules])
