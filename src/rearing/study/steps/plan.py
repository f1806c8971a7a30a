"""The whole plan of a study, with every check that needs no long work."""

from collections.abc import Mapping
from typing import Any

from rearing.analysis.design import FEWEST_SEEDS
from rearing.inputs.references import Scope
from rearing.study.engine.plan import Plan
from rearing.study.file.load import Study
from rearing.study.file.models import NgramModel, PretrainedModel, ScoresModel
from rearing.study.file.networks import CheckedNetwork
from rearing.study.file.recipes import Corpora
from rearing.study.steps.continuing.forms import warn_of_other_forms
from rearing.study.steps.continuing.teaching import describe, teaching_phases
from rearing.study.steps.corpora.plan import plan_corpora
from rearing.study.steps.design import items_of, plan_design
from rearing.study.steps.questions.offer import Offer
from rearing.study.steps.questions.plan import (
    move_probes_to_their_runs,
    plan_contrasts,
    plan_effects,
    plan_questions,
)
from rearing.study.steps.runs import masked
from rearing.study.steps.runs.networks import plan_networks, scoring_limits
from rearing.study.steps.runs.ngram import plan_ngrams
from rearing.study.steps.runs.pair_lines import check_no_perplexity
from rearing.study.steps.runs.pretrained import is_absent, plan_pretrained
from rearing.study.steps.runs.score_files import plan_score_files
from rearing.study.steps.tests.own_tests import plan_dropped_pairs
from rearing.study.steps.tests.plan import list_own_pairs, plan_tests
from rearing.study.steps.tests.references import plan_references
from rearing.study.steps.tests.unseen import plan_unseen


def make_plan(study: Study) -> Plan:
    """All the steps of a study, in an order in which they can run. Bad input raises an InputError."""
    file, scope, corpora, networks = study.settings, study.scope, study.corpora, study.networks
    plan = Plan(file.name, file.model_dump(mode="json", exclude={"training", "tuning"}))
    models = _present_models(scope, file.models)
    plan.settings["models"] = {name: plan.settings["models"][name] for name in models}
    for name, network in networks.items():
        plan.settings["models"][name]["training"] = network.training.model_dump(mode="json")
        plan.settings["models"][name]["tuning"] = network.tuning and network.tuning.model_dump(mode="json")
        plan.settings["models"][name]["scored_as"] = network.scored_as
        if teaching := teaching_phases(network, corpora):
            plan.settings["models"][name]["teaching"] = teaching
        if any(network.training_in(phases[-1].settings).loss_after for phases in corpora.conditions.values()):
            plan.settings["models"][name]["learns_second_parts"] = True
    ngrams = {name: model for name, model in models.items() if isinstance(model, NgramModel)}

    planned = plan_corpora(plan, corpora, file.seeds, any(network.tuning for network in networks.values()))
    conditions = planned.first
    if not conditions:
        for name in (*networks, *ngrams):
            raise scope.error("this model needs a `corpus` to learn from. Add one.", "models", name)
        plan.conditions = {name: [] for name in _named_conditions(models)}
    own_pairs, own_sets = _own_tests(corpora)
    are_one_language = 0 < len(items_of(corpora)) == len(corpora.conditions) - 1
    list_own_pairs(plan, own_pairs, are_one_language)
    plan_dropped_pairs(plan, own_pairs, conditions)
    tests = plan_tests(plan, scope, file.tests, planned, scoring_limits(networks, conditions), own_sets)
    if ngrams or not networks or not all(network.earlier for network in networks.values()):
        plan_unseen(plan, corpora, planned, tests)  # A continued model knows words that its corpus lacks.
    if networks or ngrams:
        plan_references(plan, planned, tests)
    constructions = list(corpora.constructions.by_name)
    plan_ngrams(plan, scope, ngrams, planned, tests, constructions)
    plan_networks(plan, scope, networks, file.seeds, planned, tests, constructions)

    wording = {name: describe(network) for name, network in networks.items()}
    wording.update({name: model.describe() for name, model in ngrams.items()})
    for name, model in models.items():
        if isinstance(model, PretrainedModel):
            revision = plan_pretrained(plan, scope.within("models", name), name, model, tests)
            plan.settings["models"][name]["revision"] = revision
            wording[name] = f"the pretrained model {model.name} (revision {revision[:12]})"
        elif isinstance(model, ScoresModel):
            plan_score_files(plan, scope.within("models", name), name, model, tests)
            wording[name] = "a model whose scores were made elsewhere"
        if plan.settings["models"][name].get("scored_as") == "masked":
            wording[name] += f", {masked.WORDING}"

    plan_design(
        plan, scope, file.analysis, file.contrasts, models, corpora, study.swept, wording, planned.undrawn
    )
    offer = Offer(plan, corpora, networks, tests)
    plan_questions(scope, file.questions, offer)
    plan_effects(scope, file.analysis.effects, offer)
    plan_contrasts(offer)
    move_probes_to_their_runs(plan)
    masked.check_masked(scope, plan, tests)
    check_no_perplexity(scope, plan, tests)
    _warn_of_weak_controls(scope, corpora, networks, file.seeds)
    _warn_of_continued(scope, corpora, networks)
    warn_of_other_forms(scope, corpora, networks, tests)
    _warn_of_unused_keys(study, plan)
    plan.checksums, plan.warnings = dict(scope.checksums), list(scope.warnings)
    return plan


def _present_models(scope: Scope, models: Mapping[str, Any]) -> dict[str, Any]:
    present = {}
    for name, model in models.items():
        if isinstance(model, PretrainedModel) and is_absent(model, scope):
            scope.warn(
                f"The optional model '{name}' is left out, as {model.name} is not on this machine. "
                f"To fetch it, add --set models.{name}.optional=false."
            )
        else:
            present[name] = model
    if not present:
        raise scope.error("every model is optional, and none is here. Require one.", "models")
    return present


def _named_conditions(models: Mapping[str, Any]) -> list[str]:
    """The conditions that scores made elsewhere are said to come from."""
    names = []
    for model in models.values():
        if isinstance(model, ScoresModel):
            names += [files.condition for files in model.files if files.condition]
    return list(dict.fromkeys(names))


def _own_tests(corpora: Corpora) -> tuple[dict[str, int], set[str]]:
    """The sources' sets of pairs, with their numbers of items, and the names of their perplexity sets."""
    pairs: dict[str, int] = {}
    sets: set[str] = set()
    for recipe in corpora.last:
        if lexicon := recipe.unedited.language:
            pairs.update(lexicon.pairs)
            sets.update(lexicon.sets)
    return pairs, sets


def _warn_of_weak_controls(
    scope: Scope, corpora: Corpora, networks: Mapping[str, CheckedNetwork], seeds: list[int]
) -> None:
    several = len(corpora.conditions) > 1
    if several and corpora.settings.tokenizer.per_condition and corpora.match in ("refill", "downsample"):
        scope.warn(
            "Each condition has its own tokenizer. The texts are matched under the unedited text's, so "
            "the models' numbers of tokens and updates will differ a little."
        )
    if (networks or corpora.settings.redraw) and len(seeds) < FEWEST_SEEDS:
        who = "models" if corpora.settings.redraw else "networks"
        scope.warn(f"With under three seeds, {who} get no verdicts. Add seeds before you conclude anything.")
    for name, network in networks.items():
        training, tuning = network.training, network.tuning
        batch_differs = tuning and tuning.batch_tokens and not tuning.condition
        equal = training.sequences == "blocks" and not training.stop_after and not batch_differs
        if several and corpora.match in ("refill", "downsample") and not equal:
            scope.warn(
                f"The conditions of '{name}' may get different numbers of updates. To match them, "
                "train on blocks, with one batch size and no early stopping."
            )


def _warn_of_continued(scope: Scope, corpora: Corpora, networks: Mapping[str, CheckedNetwork]) -> None:
    for name, network in networks.items():
        if network.earlier and any(edit.checked.facts.counts_tokens for edit in corpora.all_edits):
            fault = "a continued model has tokens of its own, which an edit cannot count. Use `unit: words`."
            raise network.scope.error(fault)
        if network.earlier and corpora.matched and corpora.match != "sentences":
            scope.warn(
                f"'{name}' keeps its own tokenizer. The texts are matched under the study's, so its numbers "
                "of tokens and updates will differ a little between conditions."
            )
    if corpora.new_words and not networks:
        scope.warn("`new_words` only get a token each, since the study trains no network.")


def _warn_of_unused_keys(study: Study, plan: Plan) -> None:
    with_items = {facts.get("of") for facts in plan.tests.values()}
    has_sets = any(name not in with_items for name in study.settings.tests)
    given = study.settings.model_fields_set
    for key in ("training", "tuning", "seeds") if not study.networks else ():
        if key in given and not (key == "seeds" and plan.redrawn):
            study.scope.warn(f"`{key}` is not used, since the study trains no network.")
    for phases in study.corpora.conditions.values():
        if not any(phase.settings.test for phase in phases[:-1]):
            continue
        if not plan.tests:
            study.scope.warn("A phase has `test: true`, but the study has no `tests` with items.")
        if has_sets:
            study.scope.warn("Perplexity sets are reported after the last phase alone, whatever `test` says.")
