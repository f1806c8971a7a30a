"""Refusing conditions that cannot be matched, and phases that cannot follow each other."""

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from rearing.errors import choices
from rearing.inputs.references import Scope
from rearing.study.file.recipes import CheckedPhase, Corpora, Recipe
from rearing.training.phases import check_freeze


def check_design(corpora: Corpora) -> None:
    """Raises an InputError at the line of the first fault, and warns of what is merely doubtful."""
    if corpora.settings.redraw and corpora.settings.tokenizer.per_condition:
        raise corpora.scope.error(
            "with `redraw` all seeds share a tokenizer, but a condition has no one text to train its own on. "
            "Remove `redraw`, or `tokenizer.per_condition`.",
            "redraw",
        )
    if corpora.match == "sentences":
        _check_same_sentences(corpora)
    _warn_of_sizes(corpora)
    _warn_of_cut_doses(corpora)
    _warn_of_unmatched_phases(corpora)
    for name, phases in corpora.conditions.items():
        _check_phases(corpora, phases)
        _warn_of_seen_sets(corpora, name, phases)
    for recipe in corpora.recipes:
        _check_injections(recipe)
        _check_translations(recipe)
        parses = any(edit.facts.parses for edit in recipe.edits("train"))
        treebanks = [one.name for one in recipe.unedited.ingredients if one.checked.treebank]
        if treebanks and not recipe.unedited.single and (corpora.constructions.by_name or parses):
            corpora.scope.warn(
                f"In a mixture the trees of {treebanks[0]} are not used: its text is tagged afresh."
            )


def yardsticks(corpora: Corpora) -> dict[Recipe, Recipe | None]:
    """For every corpus, the one that it must lose as much as, if any. Each comes after that one."""
    found: dict[Recipe, Recipe | None] = dict.fromkeys(corpora.recipes)
    places = {}
    for recipe in corpora.recipes:
        for edit, scope in recipe.own_edits:
            other, place = edit.facts.as_much_as, scope.within("remove_random", "as_much_as")
            if other is None:
                continue
            if other not in corpora.conditions:
                raise place.error(f"there is no condition '{other}'. {choices(other, corpora.conditions)}")
            if found[recipe]:
                raise place.error("a condition can lose as much as only one other. Keep one.")
            found[recipe], places[recipe] = _counterpart(recipe, corpora.conditions[other], place), place
    sorter = TopologicalSorter({recipe: [other] if other else [] for recipe, other in found.items()})
    try:
        return {recipe: found[recipe] for recipe in sorter.static_order()}
    except CycleError as error:
        circle = error.args[1][::-1]
        names = " > ".join(recipe.name for recipe in circle)
        raise places[circle[0]].error(
            f"the amounts depend on each other ({names}). Name another condition."
        ) from None


def _counterpart(control: Recipe, phases: list[CheckedPhase], place: Scope) -> Recipe:
    """Of another condition's corpora, the one that has edits, or of several the one of the same text."""
    edited = list(dict.fromkeys(phase.recipe for phase in phases if phase.recipe.own_edits))
    if len(edited) > 1:
        edited = [recipe for recipe in edited if recipe.unedited == control.unedited]
        if len(edited) != 1:
            fault = "that condition has several phases with edits, so it is not clear which is meant."
            raise place.error(f"{fault} Give `tokens`, or name a condition that has just that phase.")
    return edited[0] if edited else phases[-1].recipe


def _check_same_sentences(corpora: Corpora) -> None:
    """For `match: sentences`."""
    for recipe in corpora.last if corpora.matched else ():
        first = corpora.last[0]
        if recipe.unedited != first.unedited:
            fault = f"'{first.name}' and '{recipe.name}' have different sources, so they cannot keep the same"
            raise corpora.scope.error(f"{fault} sentences. Use `match: downsample`, or `none`.", "match")
        for edit, scope in recipe.own_edits:
            if edit.facts.new_lines:
                raise scope.error(
                    "with `match: sentences` all conditions keep the same sentences, so one cannot gain "
                    "some. Move this edit to `start_with`, or use `match: downsample`."
                )
            if edit.facts.reaches("train") and not edit.facts.rewords_as:
                scope.warn(
                    f"With `match: sentences`, what '{recipe.name}' removes is removed from every condition, "
                    "so that edit makes no difference between them. Use `refill` or `downsample` to study a "
                    "removal."
                )


def _warn_of_sizes(corpora: Corpora) -> None:
    texts = {recipe.unedited for recipe in corpora.matched}
    if len({text.size_asked for text in texts} - {()}) > 1:
        corpora.scope.warn(
            f"The conditions ask for corpora of different sizes, but `match: {corpora.match}` makes them "
            "equal. To compare the sizes, give the corpus `match: none`."
        )
    if len(texts) > 1 and corpora.settings.match is None:
        corpora.scope.warn(
            "The conditions have different sources, so the smaller ones are filled with copies of their own "
            "text to the size of the largest. To cut all to the smallest, give the corpus "
            "`match: downsample`. To leave each as it is, give it `match: none`."
        )


def _warn_of_cut_doses(corpora: Corpora) -> None:
    edits = [edit for recipe in corpora.matched for edit in recipe.edits("train")]
    if corpora.match == "downsample" and any(edit.facts.leaves_dose for edit in edits):
        corpora.scope.warn(
            "`match: downsample` cuts at random after the edits, so a condition may keep fewer instances "
            "than its `leave` says. For an exact dose, use `match: refill`."
        )


def _warn_of_unmatched_phases(corpora: Corpora) -> None:
    """A budget in tokens makes first phases as long as each other, whatever their corpora."""
    if corpora.settings.match in (None, "none"):
        return
    unbounded = set()
    for phases in corpora.conditions.values():
        for phase in phases[:-1]:
            if not phase.settings.own_training().get("tokens"):
                unbounded.add(phase.recipe)
    if len(unbounded) > 1 and not unbounded <= corpora.matched:
        corpora.scope.warn(
            "`match` makes equal only the corpora that conditions end on. To make earlier phases as long as "
            "each other, give each a budget of `tokens`."
        )


def _warn_of_seen_sets(corpora: Corpora, condition: str, phases: list[CheckedPhase]) -> None:
    """A grammar keeps its test sentences out of the training text that it draws with them, and no other."""
    last = phases[-1].recipe.unedited
    if last.language is None:
        return
    for phase in phases:
        has_other_lines = any(edit.facts.new_lines for edit in phase.recipe.edits("train"))
        for ingredient in phase.recipe.unedited.ingredients:
            lexicon = ingredient.checked.lexicon
            if ingredient not in last.ingredients and lexicon and lexicon.id == last.language.id:
                has_other_lines = True
        if has_other_lines:
            corpora.scope.warn(
                "A grammar's own sets and pairs are held out only from their own training text. "
                f"'{condition}' also learns from injected lines or from another sample, and may have met "
                "some of them."
            )


def _check_phases(corpora: Corpora, phases: list[CheckedPhase]) -> None:
    for phase in phases:
        with phase.scope.at("freeze"):
            check_freeze(phase.settings.freeze)
    if phases[0].settings.reset:
        phases[0].scope.warn(
            "`reset` does nothing in a first phase, whose network is new or is continued as it is."
        )
    for before, phase in pairwise(phases):
        differs = corpora.vocabulary_of(before.recipe) != corpora.vocabulary_of(phase.recipe)
        if differs and "embeddings" not in phase.settings.reset:
            fix = "Add `reset: [embeddings]` to it"
            if not corpora.settings.tokenizer.per_condition:
                fix += ", or give the earlier phases `vocabulary: shared`"
            raise phase.scope.error(f"this phase has another vocabulary than the one before it. {fix}.")
    for phase in phases[:-1]:
        if phase.settings.test and phase.recipe.vocabulary != phases[-1].recipe.vocabulary:
            fault = "this phase has a vocabulary of its own, in which the tests cannot be written."
            raise phase.scope.error(f"{fault} Remove `test`, or give it `vocabulary: shared`.", "test")


def _check_translations(recipe: Recipe) -> None:
    """A tagger and a pattern know only the language that the text began in."""
    made = ""
    for edit, scope in (*recipe.first_edits, *recipe.own_edits):
        if made and (edit.facts.parses or edit.facts.named.constructions):
            raise scope.error(
                "this edit needs a parse or a construction, but the text is in another language by now "
                f"({made}). Put it before that edit. To mark several slots, list them in one `mark`."
            )
        if made and edit.facts.new_lines:
            scope.warn(f"Sentences that are injected after an edit ({made}) are not put through it.")
        if edit.facts.translates:
            made = edit.facts.rewords_as


def _check_injections(recipe: Recipe) -> None:
    in_corpus: set[str] = set()
    for ingredient in recipe.unedited.ingredients:
        for files in ingredient.checked.named.files.values():
            in_corpus.update(file.checksum for file in files)
    for edit, scope in (*recipe.first_edits, *recipe.own_edits):
        new_lines = edit.facts.new_lines
        if new_lines and new_lines.file.checksum in in_corpus:
            fault = f"{new_lines.file.path} is part of the corpus, so every condition would have it."
            raise scope.error(f"{fault} Move it out.", "inject")
