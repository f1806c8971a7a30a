"""Reading the conditions of a study file into recipes: first their sources, then their edits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import ValidationError

from rearing.corpus.checked_edit import CheckedEdit
from rearing.corpus.editing.checking import EditContext
from rearing.corpus.edits import Edit
from rearing.inputs.references import Scope
from rearing.study.engine.keys import fingerprint
from rearing.study.file.conditions import Condition, Phase
from rearing.study.file.corpus import INHERITED, CorpusSection
from rearing.study.file.ingredients import Ingredients, Unedited
from rearing.study.file.recipes import SHARED, CheckedPhase, Corpora, PlacedEdit, Recipe


@dataclass(frozen=True, eq=False)
class _Asked:
    """A phase whose sources are checked, and whose edits are not yet."""

    condition: str
    name: str  # The condition's, if it is the last phase.
    settings: Phase
    scope: Scope
    unedited: Unedited
    is_last: bool = True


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
    phases = _listed_phases(scope, ingredients, conditions) if conditions else _implied_phases(ingredients)
    if not phases:
        if corpus is not None:
            ingredients.unedited(corpus, corpora.scope)  # Which says that it names no text.
        for key, given in (("constructions", counted), ("start_with", start_with)):
            if given:
                raise scope.error("there is no `corpus` to edit. Add one, or remove this key.", key)
        return corpora

    vocabularies = _vocabularies(phases)
    sharing = [phase for phase in phases if vocabularies[phase] == SHARED]
    if "tokenizer" not in corpora.settings.model_fields_set and _have_one_lexicon(sharing):
        corpora = replace(corpora, own_tokens=True)
    else:
        corpora = replace(corpora, settings=_with_tokens_for_new_words(corpora, phases))

    for reference in counted:
        corpora.constructions.open(scope.within(), "constructions", reference)
    first_edits = _first_edits(corpora, scope, start_with, [phase.unedited for phase in sharing])
    recipes = {}
    for phase in phases:
        vocabulary = vocabularies[phase]
        own_first_edits = first_edits if vocabulary == SHARED else ()
        recipes[phase] = Recipe(
            phase.name, phase.unedited, own_first_edits, _own_edits(corpora, phase), vocabulary
        )
        if first_edits and not own_first_edits and not phase.unedited.language:
            scope.warn("The edits of `start_with` are not made in a phase that has a vocabulary of its own.")
    recipes = _each_once(recipes)

    for phase in phases:
        checked = CheckedPhase(recipes[phase], phase.settings, phase.scope)
        corpora.conditions.setdefault(phase.condition, []).append(checked)
    _warn_of_unused_keys(corpora, ingredients, phases)
    return _with_tokens_of_edits(corpora)


def _with_tokens_of_edits(corpora: Corpora) -> Corpora:
    """Has the tokenizer keep the edits' markers whole, and read the pieces that they cut words into."""
    markers, cuts_words = [], False
    for edit, scope in corpora.all_edits:
        markers += edit.facts.markers
        cuts_words = cuts_words or edit.facts.counts_tokens
        if edit.facts.counts_tokens and corpora.settings.tokenizer.per_condition:
            raise scope.error(
                "with `tokenizer.per_condition` the tokens are known only after the edits. Use `unit: words`."
            )
        if edit.facts.markers and corpora.own_tokens:
            raise scope.error(
                "a grammar's own words have no marker. Give the corpus `tokenizer: {type: words}`."
            )
    if not markers and not cuts_words:
        return corpora
    try:
        tokenizer = corpora.settings.tokenizer.for_edits(markers, cuts_words)
    except ValidationError:
        fault = "there is no room for the edits' markers. Raise `vocabulary`, or list fewer `tokens`."
        raise corpora.scope.error(fault, "tokenizer") from None
    return replace(corpora, settings=corpora.settings.model_copy(update={"tokenizer": tokenizer}))


def _listed_phases(
    scope: Scope, ingredients: Ingredients, conditions: Mapping[str, Condition]
) -> list[_Asked]:
    asked = []
    for name, condition in conditions.items():
        phases = condition.as_phases()
        for index, phase in enumerate(phases):
            place = scope.within("conditions", name)
            if condition.phases:
                place = place.within("phases", index)
            is_last = index == len(phases) - 1
            label = name if is_last else f"{name}, phase {index + 1}"
            asked.append(_Asked(name, label, phase, place, ingredients.unedited(phase, place), is_last))
    return asked


def _implied_phases(ingredients: Ingredients) -> list[_Asked]:
    """A study that lists no conditions has one for its mixture, or for each text that its source gives."""
    corpus, scope = ingredients.corpus, ingredients.corpus_scope
    texts = {}
    if corpus.mix:
        texts["original"] = ingredients.unedited(corpus, scope)
    elif corpus.source is not None:
        for ingredient in ingredients.each_of(corpus.source, scope):
            texts[ingredient.checked.condition] = Unedited((ingredient,), tokens=corpus.train_tokens)
    return [_Asked(name, name, Phase(), scope, unedited) for name, unedited in texts.items()]


def _with_tokens_for_new_words(corpora: Corpora, phases: list[_Asked]) -> CorpusSection:
    """The tokenizer keeps each phase's new words whole from the start, so that all phases share it."""
    tokenizer = corpora.settings.tokenizer
    words = sorted({word for phase in phases for word in phase.settings.new_words} - set(tokenizer.tokens))
    if not words:
        return corpora.settings
    try:
        grown = tokenizer.model_validate({**tokenizer.model_dump(), "tokens": [*tokenizer.tokens, *words]})
    except ValidationError:
        fault = f"the tokenizer has no room for {len(words):,} new words."
        raise corpora.scope.error(f"{fault} Raise its `vocabulary`, or list fewer.") from None
    return corpora.settings.model_copy(update={"tokenizer": grown})


def _vocabularies(phases: list[_Asked]) -> dict[_Asked, str]:
    """Each phase's: SHARED, or an id of its own. A grammar that no condition ends on has one by default."""
    ended_on = {phase.unedited.lexicon.id for phase in phases if phase.is_last and phase.unedited.lexicon}
    vocabularies = {}
    for phase in phases:
        lexicon, wanted = phase.unedited.lexicon, phase.settings.vocabulary
        if wanted is None:
            wanted = "own" if lexicon and lexicon.id not in ended_on else "shared"
        if wanted == "shared":
            vocabularies[phase] = SHARED
        elif phase.is_last:
            fault = "only an earlier phase can have a vocabulary of its own."
            fix = (
                "For a tokenizer of each condition's own, give the corpus `tokenizer: {per_condition: true}`."
            )
            raise phase.scope.error(f"{fault} {fix}", "vocabulary")
        else:
            vocabularies[phase] = lexicon.id if lexicon else f"of {phase.unedited.name}"
    return vocabularies


def _have_one_lexicon(phases: list[_Asked]) -> bool:
    ids = {phase.unedited.lexicon.id if phase.unedited.lexicon else None for phase in phases}
    return len(ids) == 1 and None not in ids


def _first_edits(
    corpora: Corpora, scope: Scope, start_with: Sequence[Edit], texts: list[Unedited]
) -> tuple[PlacedEdit, ...]:
    edits = []
    for index, edit in enumerate(start_with):
        placed = _check_edit(corpora, edit, scope.within("start_with", index), corpora.settings.column, texts)
        if placed.checked.facts.as_much_as is not None:
            fault = "every condition starts with this edit, so it cannot depend on one. Give `tokens`."
            raise placed.scope.error(fault, "remove_random", "as_much_as")
        edits.append(placed)
    return tuple(edits)


def _own_edits(corpora: Corpora, phase: _Asked) -> tuple[PlacedEdit, ...]:
    edits, scope = phase.settings.edits, phase.scope
    # Errors and `--set` name an edit as the file has it, with or without the key `edits`.
    if edits and _has_key(scope, "edits"):
        scope = scope.within("edits")
    column = phase.unedited.ingredients[0].checked.column
    return tuple(
        _check_edit(corpora, edit, scope.within(index), column, [phase.unedited])
        for index, edit in enumerate(edits)
    )


def _check_edit(corpora: Corpora, edit: Edit, scope: Scope, column: str, texts: list[Unedited]) -> PlacedEdit:
    are_treebanks = all(text.single and text.single.treebank for text in texts)
    pipeline = None if are_treebanks else corpora.scope.folder_or_name(corpora.settings.pipeline)
    context = EditContext(scope.within(), corpora.constructions, corpora.settings.seed, column, pipeline)
    return PlacedEdit(CheckedEdit(edit=edit, facts=edit.check(context)), scope)


def _has_key(scope: Scope, key: str) -> bool:
    written = scope.document.data
    for part in scope.place:
        written = written[part]
    return isinstance(written, dict) and key in written


def _each_once(recipes: dict[_Asked, Recipe]) -> dict[_Asked, Recipe]:
    """Phases that ask for the same corpus get one recipe, which is named after a condition if it can be."""
    first: dict[tuple[object, ...], Recipe] = {}
    shared = {}
    for phase in sorted(recipes, key=lambda phase: not phase.is_last):
        recipe = recipes[phase]
        edits = [fingerprint(edit.checked) for edit in recipe.own_edits]
        shared[phase] = first.setdefault((recipe.unedited, recipe.vocabulary, *edits), recipe)
    return shared


def _warn_of_unused_keys(corpora: Corpora, ingredients: Ingredients, phases: list[_Asked]) -> None:
    corpus, warn = corpora.settings, corpora.scope.warn
    for key in INHERITED:
        if key in corpus.model_fields_set and key not in (*ingredients.inherited, "seed"):
            warn(f"`corpus.{key}` is not used: each source has its own, or has no use for it.")
    if corpus.names_text and not any(phase.settings.reads_corpus for phase in phases):
        warn("The source under `corpus` is not used, since every condition names its own.")
    parses = any(edit.checked.facts.parses for edit in corpora.all_edits)
    if "pipeline" in corpus.model_fields_set and not corpora.constructions.by_name and not parses:
        warn("`corpus.pipeline` is not used, since the study names no construction.")
