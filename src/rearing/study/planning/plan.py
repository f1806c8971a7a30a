"""The whole plan of a study."""

from typing import Any

from rearing.analysis.design import FEWEST_SEEDS
from rearing.study.engine.plan import Plan
from rearing.study.file.corpus import GrammarCorpus, TextCorpus
from rearing.study.file.load import Study
from rearing.study.file.models import PythonModel
from rearing.study.planning.design import plan_design
from rearing.study.planning.fits import plan_fits
from rearing.study.planning.given import is_absent, named_conditions, plan_given
from rearing.study.planning.languages import plan_languages
from rearing.study.planning.ngrams import plan_ngrams
from rearing.study.planning.source import Source, record_code
from rearing.study.planning.tests import plan_tests
from rearing.study.planning.text import plan_text


def make_plan(study: Study) -> Plan:
    plan = Plan(study.settings.name, study.settings.model_dump(mode="json", exclude={"training", "tuning"}))
    for name, model in study.settings.models.items():
        if is_absent(study, name):
            source = plan.settings["models"].pop(name)["name"]
            plan.warnings.append(
                f"The optional model '{name}' is left out, as {source} is not on this machine. "
                f"To fetch it, add --set models.{name}.optional=false."
            )
        elif name in study.networks:
            plan.settings["models"][name] |= _fitting(study, name)
        if isinstance(model, PythonModel):
            record_code(study, model.code, plan, "models", name, "code")
    if not plan.settings["models"]:
        raise study.document.error(["models"], "every model is optional, and none is here. Require one.")
    corpora = _plan_corpora(study, plan)
    tests = plan_tests(study, corpora, plan)
    plan_ngrams(study, corpora, tests, plan)
    plan_fits(study, corpora, tests, plan)
    plan_given(study, tests, plan)
    plan_design(study, plan)
    _warn_of_weak_controls(study, plan)
    return plan


def _fitting(study: Study, model: str) -> dict[str, Any]:
    tuning = study.tuning(model)
    return {
        "training": study.training(model).model_dump(),
        "tuning": tuning and tuning.model_dump(mode="json"),
    }


def _plan_corpora(study: Study, plan: Plan) -> Source:
    corpus = study.settings.corpus
    if isinstance(corpus, TextCorpus):
        return plan_text(study, corpus, plan)
    if isinstance(corpus, GrammarCorpus):
        return plan_languages(study, corpus, plan)
    for name, model in study.settings.models.items():
        if model.type not in ("pretrained", "scores"):
            raise study.document.error(
                ["models", name], "this model needs a `corpus` to learn from. Add one."
            )
    for key in ("conditions", "constructions", "start_with"):
        if getattr(study.settings, key):
            raise study.document.error([key], "there is no `corpus` to edit. Add one, or remove this key.")
    plan.conditions = {name: {} for name in named_conditions(study)}
    return Source({}, 0)


def _warn_of_weak_controls(study: Study, plan: Plan) -> None:
    if study.networks and len(study.settings.seeds) < FEWEST_SEEDS:
        plan.warnings.append(
            "With under three seeds, networks get no verdicts. Add seeds before you conclude anything."
        )
    for name in study.networks:
        training, tuning = study.training(name), study.tuning(name)
        equal = (
            training.sequences == "blocks"
            and not training.stop_after
            and not (tuning and tuning.batch_tokens and not tuning.condition)
        )
        if isinstance(study.settings.corpus, TextCorpus) and len(plan.conditions) > 1 and not equal:
            plan.warnings.append(
                f"The conditions of '{name}' may get different numbers of updates. To match them, "
                "train on blocks, with one batch size and no early stopping."
            )
