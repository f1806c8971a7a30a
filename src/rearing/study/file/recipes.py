"""What corpus each phase of each condition asks for: its sources, its edits and its vocabulary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from rearing.corpus.checked_edit import CheckedEdit
from rearing.corpus.editing.checking import Constructions, EditContext, Part
from rearing.corpus.edits import Edit
from rearing.inputs.references import Scope
from rearing.sources.checked import Lexicon
from rearing.study.engine.keys import fingerprint
from rearing.study.file.conditions import Condition, Phase
from rearing.study.file.corpus import INHERITED, CorpusSection, Match
from rearing.study.file.ingredients import Ingredient, Ingredients, Unedited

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
        earlier = [phase.recipe for phases in self.conditions.values() for phase in phases[:-1]]
        return list(dict.fromkeys([*self.last, *earlier]))

    @cached_property
    def ingredients(self) -> list[Ingredient]:
        """Every source, once."""
        return list(dict.fromkeys(one for recipe in self.recipes for one in recipe.unedited.ingredients))

    @cached_property
    def generated(self) -> bool:
        """Whether every condition ends on the language of a grammar."""
        return bool(self.conditions) and all(recipe.unedited.lexicon for recipe in self.last)

    @cached_property
    def match(self) -> Match:
        """The way in which the conditions are made equal."""
        edited = any(recipe.edits("train") for recipe in self.last)
        return self.settings.match or ("none" if self.generated and not edited else "refill")

    @cached_property
    def rewords_tests(self) -> bool:
        """Whether any edit reaches the tests."""
        return any(recipe.edits("tests") for recipe in self.recipes)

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


@dataclass(frozen=True)
class _Asked:
    """A phase before its edits are checked."""

    name: str
    settings: Phase
    scope: Scope
    unedited: Unedited
    is_last: bool


def check_corpora(
    scope: Scope,
    corpus: CorpusSection | None,
    conditions: Mapping[str, Condition],
    start_with: Sequence[Edit],
    counted: Sequence[str],
) -> Corpora:
    """Reads and checks all that the conditions name. `counted` are the study's `constructions`."""
    corpora = Corpora(corpus or CorpusSection(), scope.within("corpus"))
    ingredients = Ingredients(corpora.settings, corpora.scope)
    asked = _ask(scope, ingredients, conditions)
    if not asked:
        if corpus is not None:
            ingredients.unedited(corpus, corpora.scope)  # Which says that it names no text.
        for key, given in (("constructions", counted), ("start_with", start_with)):
            if given:
                raise scope.error("there is no `corpus` to edit. Add one, or remove this key.", key)
        return corpora

    every_phase = [phase for phases in asked.values() for phase in phases]
    lexicons = {
        phase.unedited.lexicon.id for phase in every_phase if phase.is_last and phase.unedited.lexicon
    }
    own_vocabularies = [_own_vocabulary(phase, lexicons) for phase in every_phase]
    sharing = [phase.unedited for phase, own in zip(every_phase, own_vocabularies, strict=True) if not own]
    if len(lexicons) == 1 and "tokenizer" not in corpora.settings.model_fields_set:
        one_lexicon = all(unedited.lexicon and unedited.lexicon.id in lexicons for unedited in sharing)
        corpora = replace(corpora, own_tokens=one_lexicon)

    for reference in counted:
        corpora.constructions.open(scope.within(), "constructions", reference)
    reader = _RecipeReader(corpora, scope, start_with)
    recipes = reader.read(every_phase, own_vocabularies)
    for name, phases in asked.items():
        corpora.conditions[name] = [CheckedPhase(recipes.pop(0), one.settings, one.scope) for one in phases]
    _warn_of_unused_keys(corpora, ingredients, every_phase)
    return corpora


def _ask(
    scope: Scope, ingredients: Ingredients, conditions: Mapping[str, Condition]
) -> dict[str, list[_Asked]]:
    """Each condition's phases. A study that lists none has one for each text that its source stands for."""
    corpus, asked = ingredients.corpus, {}
    if not conditions and corpus.source is not None:
        for ingredient in ingredients.each_of(corpus.source, ingredients.corpus_scope):
            name, unedited = ingredient.checked.condition, Unedited((ingredient,), tokens=corpus.train_tokens)
            asked[name] = [_Asked(name, Phase(), ingredients.corpus_scope, unedited, is_last=True)]
        return asked
    if not conditions and corpus.mix:
        conditions = {"original": Condition()}
    for name, condition in conditions.items():
        asked[name], phases = [], condition.as_phases()
        for index, phase in enumerate(phases):
            place = scope.within("conditions", name, *(("phases", index) if condition.phases else ()))
            is_last = index == len(phases) - 1
            label = name if is_last else f"{name}, phase {index + 1}"
            asked[name].append(_Asked(label, phase, place, ingredients.unedited(phase, place), is_last))
    return asked


def _own_vocabulary(phase: _Asked, last_lexicons: set[str]) -> str | None:
    """The id of an earlier phase's own vocabulary. A grammar that no condition ends on has one by default."""
    lexicon, wanted = phase.unedited.lexicon, phase.settings.vocabulary
    if phase.is_last and wanted == "own":
        fix = "For a tokenizer of each condition's own, give the corpus `tokenizer: {per_condition: true}`."
        raise phase.scope.error(
            f"only an earlier phase can have a vocabulary of its own. {fix}", "vocabulary"
        )
    if phase.is_last or wanted == "shared":
        return None
    if lexicon and (wanted == "own" or lexicon.id not in last_lexicons):
        return lexicon.id
    return f"of {phase.unedited.name}" if wanted == "own" else None


class _RecipeReader:
    def __init__(self, corpora: Corpora, scope: Scope, start_with: Sequence[Edit]):
        self.corpora = corpora
        first_edits = []
        for index, edit in enumerate(start_with):
            place = scope.within("start_with", index)
            first_edits.append(self._check(edit, place, corpora.settings.column))
            if first_edits[-1].checked.facts.as_much_as is not None:
                fault = "every condition starts with this edit, so it cannot depend on one. Give `tokens`."
                raise place.error(fault, "remove_random", "as_much_as")
        self.first_edits = tuple(first_edits)

    def read(self, phases: list[_Asked], own_vocabularies: list[str | None]) -> list[Recipe]:
        """A recipe for each phase, in order."""
        wanted = [self._recipe(phase, own) for phase, own in zip(phases, own_vocabularies, strict=True)]
        identities = []
        for recipe in wanted:
            edits = [fingerprint(edit.checked) for edit in recipe.own_edits]
            identities.append((recipe.unedited, recipe.vocabulary, *edits))
        first: dict[tuple, Recipe] = {}
        for last in (True, False):  # So that a corpus is named after a condition, where it can be.
            for phase, recipe, identity in zip(phases, wanted, identities, strict=True):
                if phase.is_last == last:
                    first.setdefault(identity, recipe)
        return [first[identity] for identity in identities]

    def _recipe(self, phase: _Asked, own_vocabulary: str | None) -> Recipe:
        column = phase.unedited.ingredients[0].checked.column
        # Errors and `--set` name an edit as the file has it, with or without the key `edits`.
        has_key = phase.settings.edits and _has_key(phase.scope, "edits")
        within = phase.scope.within("edits") if has_key else phase.scope
        edits = [self._check(edit, within.within(n), column) for n, edit in enumerate(phase.settings.edits)]
        first_edits = () if own_vocabulary else self.first_edits
        return Recipe(phase.name, phase.unedited, first_edits, tuple(edits), own_vocabulary or SHARED)

    def _check(self, edit: Edit, scope: Scope, column: str) -> PlacedEdit:
        context = EditContext(scope.within(), self.corpora.constructions, self.corpora.settings.seed, column)
        return PlacedEdit(CheckedEdit(edit=edit, facts=edit.check(context)), scope)


def _has_key(scope: Scope, key: str) -> bool:
    written = scope.document.data
    for part in scope.place:
        written = written[part]
    return isinstance(written, dict) and key in written


def _warn_of_unused_keys(corpora: Corpora, ingredients: Ingredients, phases: list[_Asked]) -> None:
    corpus, warn = corpora.settings, corpora.scope.warn
    for key in INHERITED:
        if key in corpus.model_fields_set and key not in (*ingredients.inherited, "seed"):
            warn(f"`corpus.{key}` is not used: each source has its own, or has no use for it.")
    if corpus.names_text and all(phase.settings.names_text for phase in phases):
        warn("The source under `corpus` is not used, since every condition names its own.")
    if "pipeline" in corpus.model_fields_set and not corpora.constructions.by_name:
        warn("`corpus.pipeline` is not used, since the study names no construction.")
