"""What corpus each phase of each condition asks for: its sources, its edits and its vocabulary."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from rearing.corpus.checked_edit import CheckedEdit
from rearing.corpus.editing.checking import Constructions, Part
from rearing.inputs.references import Scope
from rearing.sources.checked import Lexicon
from rearing.study.file.conditions import Phase
from rearing.study.file.corpus import CorpusSection, Match
from rearing.study.file.ingredients import Ingredient, Unedited

SHARED = "shared"  # The id of the vocabulary that all conditions have in common.


class PlacedEdit(NamedTuple):
    """An edit, and its place in the study file."""

    checked: CheckedEdit
    scope: Scope


@dataclass(frozen=True, eq=False)
class Recipe:
    """One corpus. Conditions and phases that ask for the same get the same recipe, so it is made once."""

    name: str  # Of the first condition that ends on it, or else of the first phase that uses it.
    unedited: Unedited
    first_edits: tuple[PlacedEdit, ...]  # Those of `start_with`.
    own_edits: tuple[PlacedEdit, ...]
    vocabulary: str  # An id: SHARED, or that of a vocabulary of its own.

    def edits(self, part: Part) -> list[CheckedEdit]:
        """Those that reach this part, in order. What is left to remove is known only last."""
        reaching = [one for one, _ in (*self.first_edits, *self.own_edits) if one.facts.reaches(part)]
        return sorted(reaching, key=lambda one: one.facts.as_much_as is not None)


@dataclass(frozen=True)
class CheckedPhase:
    """A phase, with its corpus. A condition that lists no phases has one."""

    recipe: Recipe
    settings: Phase
    scope: Scope


@dataclass(frozen=True)
class Corpora:
    """All the corpora of a study, and what they have in common."""

    settings: CorpusSection
    scope: Scope
    conditions: dict[str, list[CheckedPhase]] = field(default_factory=dict)
    constructions: Constructions = field(default_factory=Constructions)
    own_tokens: bool = False  # Whether the shared vocabulary is a grammar's own, and no tokenizer is trained.

    @cached_property
    def last(self) -> list[Recipe]:
        """The corpora that conditions end on, each once. These are the ones that are matched."""
        return list(dict.fromkeys(phases[-1].recipe for phases in self.conditions.values()))

    @cached_property
    def recipes(self) -> list[Recipe]:
        """Every corpus, once."""
        recipes = list(self.last)
        for phases in self.conditions.values():
            recipes += [phase.recipe for phase in phases[:-1]]
        return list(dict.fromkeys(recipes))

    @cached_property
    def ingredients(self) -> list[Ingredient]:
        """Every source, once."""
        ingredients: list[Ingredient] = []
        for recipe in self.recipes:
            ingredients += recipe.unedited.ingredients
        return list(dict.fromkeys(ingredients))

    @property
    def all_edits(self) -> list[PlacedEdit]:
        """Those of every corpus."""
        return [edit for recipe in self.recipes for edit in (*recipe.first_edits, *recipe.own_edits)]

    @cached_property
    def generated(self) -> bool:
        """Whether every condition ends on the language of a grammar."""
        return bool(self.conditions) and all(recipe.unedited.language for recipe in self.last)

    @cached_property
    def match(self) -> Match:
        """The way in which the conditions are made equal."""
        if self.settings.match:
            return self.settings.match
        edits = [edit for recipe in self.last for edit in recipe.edits("train")]
        if any(recipe.unedited.is_few for recipe in self.last) or (self.generated and not edits):
            return "none"
        return "sentences" if any(edit.facts.translates for edit in edits) else "refill"

    @cached_property
    def matched(self) -> set[Recipe]:
        """The corpora that are made equal to each other, if any are."""
        return set(self.last) if len(self.last) > 1 and self.match != "none" else set()

    @cached_property
    def rewords_tests(self) -> bool:
        """Whether any edit reaches the tests."""
        return any(recipe.edits("tests") for recipe in self.recipes)

    @cached_property
    def new_words(self) -> list[str]:
        """Those of all the phases, in an order that the conditions' does not change."""
        phases = [phase for own in self.conditions.values() for phase in own]
        return sorted({word for phase in phases for word in phase.settings.new_words})

    def lexicon_of(self, recipe: Recipe) -> Lexicon | None:
        """The lexicon whose words are the corpus's tokens. None if a tokenizer is trained for it."""
        return recipe.unedited.lexicon if self.own_tokens or recipe.vocabulary != SHARED else None

    def vocabulary_size(self, recipe: Recipe) -> int:
        """How many token types the corpus has at most."""
        lexicon = self.lexicon_of(recipe)
        return lexicon.size if lexicon else self.settings.tokenizer.vocabulary

    def vocabulary_of(self, recipe: Recipe) -> str:
        """An id that is equal for two corpora if their tokens mean the same."""
        if lexicon := self.lexicon_of(recipe):
            return lexicon.id
        if self.settings.tokenizer.per_condition and recipe.vocabulary == SHARED:
            return f"of {recipe.name}"
        return recipe.vocabulary
