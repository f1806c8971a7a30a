"""The whole plan of a study."""

from rearing.study.load import Study
from rearing.study.planning.design import plan_design
from rearing.study.planning.fits import plan_fits
from rearing.study.planning.languages import plan_languages
from rearing.study.planning.tests import plan_tests
from rearing.study.planning.text import plan_text
from rearing.study.schema.corpus import TextCorpus
from rearing.study.steps import Plan

MIN_SEEDS = 3


def make_plan(study: Study) -> Plan:
    settings, corpus = study.settings, study.settings.corpus
    resolved = settings.model_dump(mode="json", exclude={"training", "tuning"})
    for name, model in resolved["models"].items():
        tuning = study.tuning(name)
        model |= {
            "training": study.training(name).model_dump(),
            "tuning": tuning and tuning.model_dump(mode="json"),
        }
    plan = Plan(settings.name, resolved)
    source = (
        plan_text(study, corpus, plan)
        if isinstance(corpus, TextCorpus)
        else plan_languages(study, corpus, plan)
    )
    plan_design(study, plan)
    plan_fits(study, source, plan_tests(study, source, plan), plan)
    if len(settings.seeds) < MIN_SEEDS:
        plan.warnings.append(
            "With under three seeds, no contrast gets a verdict. Add seeds before you conclude anything."
        )
    for name in settings.models:
        training, tuning = study.training(name), study.tuning(name)
        equal = (
            training.sequences == "blocks"
            and not training.stop_after
            and not (tuning and tuning.batch_tokens and not tuning.condition)
        )
        if isinstance(corpus, TextCorpus) and len(plan.conditions) > 1 and not equal:
            plan.warnings.append(
                f"The conditions of '{name}' may get different numbers of updates. To match them, "
                "train on blocks, with one batch size and no early stopping."
            )
    return plan
