"""Refusing conditions that cannot be matched, and phases that cannot follow each other."""

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from rearing.errors import choices
from rearing.study.file.recipes import CheckedPhase, Corpora, Recipe
from rearing.training.phases import check_freeze


def check_design(corpora: Corpora) -> None:
    """Raises an InputError at the line of the first fault, and warns of what is merely doubtful."""
    _check_match(corpora)
    for phases in corpora.conditions.values():
        _check_phases(corpora, phases)
    for recipe in corpora.recipes:
        _check_injections(recipe)
        treebanks = [one.name for one in recipe.unedited.ingredients if one.checked.treebank]
        if treebanks and not recipe.unedited.single and corpora.constructions.by_name:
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
            found[recipe], places[recipe] = corpora.conditions[other][-1].recipe, place
    sorter = TopologicalSorter({recipe: [other] if other else [] for recipe, other in found.items()})
    try:
        return {recipe: found[recipe] for recipe in sorter.static_order()}
    except CycleError as error:
        circle = error.args[1][::-1]
        names = " > ".join(recipe.name for recipe in circle)
        raise places[circle[0]].error(
            f"the amounts depend on each other ({names}). Name another condition."
        ) from None


def _check_match(corpora: Corpora) -> None:
    if not corpora.conditions:
        return
    first, *others = corpora.last
    different = next((recipe for recipe in others if recipe.unedited != first.unedited), None)
    if different and corpora.match == "sentences":
        fault = (
            f"'{first.name}' and '{different.name}' have different sources, so they cannot keep the same "
            "sentences."
        )
        raise corpora.scope.error(f"{fault} Use `match: downsample`, or `none`.", "match")
    if different and corpora.match == "refill" and corpora.settings.match is None:
        corpora.scope.warn(
            "The conditions have different sources, so the smaller ones are filled with copies of "
            "their own text "
            "to the size of the largest. To cut all to the smallest, give the corpus `match: downsample`."
        )
    if corpora.match != "sentences" or not others:
        return
    for recipe in corpora.last:
        for edit, scope in recipe.own_edits:
            if edit.facts.new_lines:
                fault = (
                    "with `match: sentences` all conditions keep the same sentences, so one cannot gain some."
                )
                raise scope.error(f"{fault} Move this edit to `start_with`, or use `match: downsample`.")
            if edit.facts.reaches("train") and not edit.facts.rewords_as:
                scope.warn(
                    f"With `match: sentences`, what '{recipe.name}' removes is removed from every "
                    "condition, so "
                    "that edit makes no difference between them. Use `refill` or `downsample` to "
                    "study a removal."
                )


def _check_phases(corpora: Corpora, phases: list[CheckedPhase]) -> None:
    for phase in phases:
        with phase.scope.at("freeze"):
            check_freeze(phase.settings.freeze)
    if phases[0].settings.reset:
        phases[0].scope.warn("`reset` does nothing in a first phase, whose network is new.")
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
