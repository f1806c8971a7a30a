"""Planning every corpus of a study: its text, its edits, its validation text and its own tests."""

from dataclasses import replace

from rearing.study.engine.plan import CorpusFacts, Plan
from rearing.study.file.fairness import check_design
from rearing.study.file.recipes import Corpora, Recipe
from rearing.study.steps.corpora.edited import EditedCorpus, plan_edited
from rearing.study.steps.corpora.planned import Conditions, PlannedCorpus, PlannedPhase
from rearing.study.steps.corpora.search import SearchPlanner
from rearing.study.steps.corpora.unedited import plan_texts
from rearing.study.steps.corpora.validation import plan_validation
from rearing.study.steps.corpora.wording import wording_of
from rearing.study.steps.tests.own_tests import plan_own_tests


def plan_corpora(plan: Plan, corpora: Corpora) -> Conditions:
    """Adds the steps that make every corpus, and gives each condition's phases."""
    check_design(corpora)
    searches = SearchPlanner(plan, corpora)
    edited = plan_edited(plan, corpora, plan_texts(plan, corpora), searches)
    validation = plan_validation(plan, corpora, edited, searches)

    planned = {}
    for recipe in corpora.recipes:
        steps, lexicon = edited[recipe], corpora.lexicon_of(recipe)
        training = dict(steps.training)
        if recipe in validation:
            training["validation"] = validation[recipe]
        test_wording = wording_of(recipe, "tests", searches)
        own_tests = steps.unedited.own_tests
        if own_tests and (test_wording.edits or not lexicon):
            own_tests = plan_own_tests(plan, recipe.name, steps.unedited, training["tokens"], test_wording)
        planned[recipe] = PlannedCorpus(
            name=recipe.name,
            text=steps.unedited.text,
            edit=[steps.edit, "corpus"] if steps.edit else None,
            training=training,
            verify=[steps.verify, ""] if steps.verify and searches.sought(recipe) else None,
            own_tests=own_tests,
            scores_validation=lexicon is None,
            test_wording=test_wording,
            vocabulary=corpora.vocabulary_size(recipe),
            vocabulary_id=corpora.vocabulary_of(recipe),
            longest=lexicon.longest if lexicon and not recipe.edits("train") else None,
            facts=replace(_facts(corpora, recipe, steps), validation=validation.get(recipe)),
        )

    conditions: Conditions = {}
    for name, phases in corpora.conditions.items():
        conditions[name], plan.conditions[name] = [], []
        for phase in phases:
            corpus, settings = planned[phase.recipe], phase.settings
            conditions[name].append(PlannedPhase(corpus, settings))
            facts = replace(corpus.facts, reset=list(settings.reset), freeze=list(settings.freeze))
            plan.conditions[name].append(facts)
    return conditions


def _facts(corpora: Corpora, recipe: Recipe, steps: EditedCorpus) -> CorpusFacts:
    rewordings = [edit.facts for edit in recipe.edits("train") if edit.facts.rewords_as]
    return CorpusFacts(
        tokens=steps.training["tokens"],
        source=recipe.unedited.name,
        edit=steps.edit,
        verify=steps.verify,
        validation_id=recipe.unedited.validation_id,
        sets_id=_sets_id(corpora, recipe),
        unreached=[facts.rewords_as for facts in rewordings if facts.reach is None],
    )


def _sets_id(corpora: Corpora, recipe: Recipe) -> str:
    """Languages that are sampled alike can be compared against their floors, unless an edit loses those."""
    lexicon = recipe.unedited.language
    if lexicon is None:
        return ""
    return recipe.unedited.validation_id if corpora.rewords_tests else lexicon.sample_id[:12]
