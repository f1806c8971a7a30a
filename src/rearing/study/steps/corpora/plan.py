"""Planning every corpus of a study: its text, its edits, its validation text and its own tests."""

from dataclasses import replace

from rearing.report.wording import listing
from rearing.study.engine.plan import CorpusFacts, Plan
from rearing.study.file.fairness import check_design
from rearing.study.file.recipes import Corpora, Recipe
from rearing.study.steps.corpora.edited import EditedCorpus, plan_edited
from rearing.study.steps.corpora.planned import Conditions, PlannedCorpora, PlannedCorpus, PlannedPhase
from rearing.study.steps.corpora.search import SearchPlanner
from rearing.study.steps.corpora.unedited import plan_texts
from rearing.study.steps.corpora.validation import plan_validation
from rearing.study.steps.corpora.wording import wording_of
from rearing.study.steps.drawing import Drawing
from rearing.study.steps.tests.own_tests import plan_own_tests

# Tuning is done on this seed's corpora even if the study lacks it, so that no list of seeds changes a choice.
_TUNING_SEED = 1


def plan_corpora(plan: Plan, corpora: Corpora, seeds: list[int], is_tuned: bool) -> PlannedCorpora:
    """Adds the steps that make every corpus, for each of the `seeds` if they draw their own."""
    check_design(corpora)
    searches = SearchPlanner(corpora)
    if not corpora.settings.redraw:
        conditions = _plan_drawing(Drawing(plan), corpora, searches)
        plan.conditions = _phase_facts(conditions)
        return PlannedCorpora({None: conditions}, conditions)
    needed = dict.fromkeys([_TUNING_SEED, *seeds] if is_tuned else seeds)
    drawn = {seed: _plan_drawing(Drawing(plan, seed), corpora, searches) for seed in needed}
    plan.redrawn = {str(seed): _phase_facts(drawn[seed]) for seed in seeds}
    plan.conditions = plan.redrawn[str(seeds[0])]
    planned = PlannedCorpora({seed: drawn[seed] for seed in seeds}, next(iter(drawn.values())))
    _warn_of_undrawn(corpora, planned)
    return planned


def _plan_drawing(drawing: Drawing, corpora: Corpora, searches: SearchPlanner) -> Conditions:
    """Adds the steps of one seed's corpora, and gives each condition's phases."""
    plan = drawing.plan
    edited = plan_edited(drawing, corpora, plan_texts(drawing, corpora), searches)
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
            own_tests = plan_own_tests(plan, recipe.name, steps.unedited, steps.tokenizer, test_wording)
        planned[recipe] = PlannedCorpus(
            name=recipe.name,
            text=steps.unedited.text,
            source=steps.unedited.source,
            tokenizer=steps.tokenizer,
            seed=drawing.seed if drawing.owns(training.values()) else None,
            edit=[steps.edit, "corpus"] if steps.edit else None,
            training=training,
            verify=[steps.verify, ""] if steps.verify and searches.sought(recipe) else None,
            own_tests=own_tests,
            scores_validation=lexicon is None and recipe.unedited.holds_out,
            is_few=recipe.unedited.is_few,
            test_wording=test_wording,
            vocabulary=corpora.vocabulary_size(recipe),
            vocabulary_id=corpora.vocabulary_of(recipe),
            longest=lexicon.longest if lexicon and not recipe.edits("train") else None,
            facts=replace(_facts(corpora, recipe, steps), validation=validation.get(recipe)),
        )

    conditions: Conditions = {}
    for name, phases in corpora.conditions.items():
        conditions[name] = [PlannedPhase(planned[phase.recipe], phase.settings) for phase in phases]
    return conditions


def _phase_facts(conditions: Conditions) -> dict[str, list[CorpusFacts]]:
    facts: dict[str, list[CorpusFacts]] = {name: [] for name in conditions}
    for name, phases in conditions.items():
        for phase in phases:
            own = phase.settings
            facts[name].append(replace(phase.corpus.facts, reset=list(own.reset), freeze=list(own.freeze)))
    return facts


def _warn_of_undrawn(corpora: Corpora, planned: PlannedCorpora) -> None:
    """One such condition is as it should be: it is the whole text, against which the others vary."""
    names = planned.undrawn
    if len(names) > 1 or len(names) == len(planned.first):
        corpora.scope.warn(
            f"`redraw` has nothing to draw in {listing(names)}, so all seeds share a corpus there, and an "
            "n-gram is the same for each. A result that rests on nothing else holds only for that very text. "
            "To give each seed a sample, set `train_words` below the text's size."
        )


def _facts(corpora: Corpora, recipe: Recipe, steps: EditedCorpus) -> CorpusFacts:
    rewordings = [edit.facts for edit in recipe.edits("train") if edit.facts.rewords_as]
    return CorpusFacts(
        tokens=steps.training["tokens"],
        source=recipe.unedited.name,
        edit=steps.edit,
        verify=steps.verify,
        validation_id=recipe.unedited.validation_id,
        sets_id=_sets_id(corpora, recipe),
        # A text that is cut to a number of tokens has a folder of its own, which lists no pairs.
        templates=[own_tests[0], "text"] if (own_tests := steps.unedited.own_tests) else None,
        unreached=[facts.rewords_as for facts in rewordings if facts.reach is None],
        translations=[facts.rewords_as for facts in rewordings if facts.translates],
    )


def _sets_id(corpora: Corpora, recipe: Recipe) -> str:
    """Languages that are sampled alike can be compared against their floors, unless an edit loses those."""
    lexicon = recipe.unedited.language
    if lexicon is None:
        return ""
    return recipe.unedited.validation_id if corpora.rewords_tests else lexicon.sample_id[:12]
