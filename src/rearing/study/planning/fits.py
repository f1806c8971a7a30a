"""The steps that tune, train and score each model on each condition."""

from dataclasses import dataclass
from typing import Any

from rearing.errors import choices
from rearing.models.build import check_length
from rearing.models.sizing import parameter_count
from rearing.study.engine.plan import Plan, Run, Step
from rearing.study.file.load import Study
from rearing.study.file.top_level import MAX_RUNS
from rearing.study.planning.source import Source
from rearing.study.planning.tests import Tests
from rearing.training.settings import MAX_TRIALS
from rearing.training.tuning import FIRST_TRIAL_SEED, trials


@dataclass(frozen=True)
class _Model:
    name: str
    network: dict[str, Any]
    training: dict[str, Any]
    trials: list[dict[str, Any]]  # The training settings of each.
    searched: list[str]
    tuned_on: str | None  # One condition for all, or None for each on its own.


def plan_fits(study: Study, source: Source, tests: Tests, plan: Plan) -> None:
    models = [_model(study, name, source) for name in study.networks]
    seeds, count = study.settings.seeds, len(source.conditions)
    fits = sum(count * len(seeds) + len(model.trials) * (1 if model.tuned_on else count) for model in models)
    if fits > MAX_RUNS:
        raise study.document.error(
            [], f"the study has {fits:,} fits, over the limit of {MAX_RUNS:,}. Split it."
        )
    tuned = {
        (condition, model.name): _plan_search(model, condition, source, plan)
        for condition in source.conditions
        for model in models
        if model.trials and model.tuned_on in (None, condition)
    }
    # Seed by seed, so that a study that is stopped half-way has some of everything.
    for seed in seeds:
        for name, condition in source.conditions.items():
            for model in models:
                label = f"{name} / {model.name} / seed {seed}"
                needs = condition.training | tuned.get((model.tuned_on or name, model.name), {})
                training = {key: value for key, value in model.training.items() if key not in model.searched}
                settings = {"network": model.network, "training": training, "seed": seed}
                train = Step("train", f"train {label}", settings, needs)
                run = {"run": train.need()}
                steps = [
                    train,
                    Step(
                        "score",
                        f"score {label}",
                        {"tests": tests.rules},
                        run | tests.needs | condition.testing,
                    ),
                ]
                if condition.verify and source.constructions:
                    needs = run | condition.training | {"verify": condition.verify}
                    steps.append(
                        Step("exposure", f"count {label}", {"constructions": source.constructions}, needs)
                    )
                plan.runs.append(
                    Run(name, model.name, seed, {step.kind: plan.add(step).name for step in steps})
                )


def _plan_search(model: _Model, condition: str, source: Source, plan: Plan) -> dict[str, list[str]]:
    label = f"{condition} / {model.name}"
    needs = {}
    for number, training in enumerate(model.trials, 1):
        settings = {"network": model.network, "training": training, "seed": FIRST_TRIAL_SEED + number}
        step = plan.add(
            Step("trial", f"tune {label} / trial {number}", settings, source.conditions[condition].training)
        )
        plan.trials.append(
            Run(condition, model.name, number, {"trial": step.name, "choose": f"choose {label}"})
        )
        needs[f"trial:{number}"] = step.need()
    return {
        "tuned": plan.add(Step("choose", f"choose {label}", {"searched": model.searched}, needs)).need("best")
    }


def _model(study: Study, name: str, source: Source) -> _Model:
    network, training, tuning = study.network(name), study.training(name), study.tuning(name)
    place = ("models", name, "tuning") if tuning != study.settings.tuning else ("tuning",)
    drawn = trials(tuning) if tuning else []
    if len(drawn) > MAX_TRIALS:
        raise study.document.error(place, f"the grid is over the limit of {MAX_TRIALS:,} trials. Thin it.")
    if tuning and tuning.condition not in (None, *source.conditions):
        advice = choices(str(tuning.condition), source.conditions)
        raise study.document.error(
            (*place, "condition"), f"there is no condition '{tuning.condition}'. {advice}"
        )
    batch = int(max(values.get("batch_tokens", training.batch_tokens) for values in drawn or [{}]))
    with study.at("models", name):
        parameter_count(network, source.vocabulary)
        if training.sequences == "blocks":
            check_length(network, training.block_length, batch)
        if source.longest:
            check_length(network, source.longest, batch)
    settings = training.model_dump(exclude=set() if training.tokens else {"tokens"})
    shorter = {"epochs": tuning.epochs} if tuning and tuning.epochs else {}
    tried = [settings | shorter | values for values in drawn]
    searched = list(drawn[0]) if drawn else []
    return _Model(
        name, network.model_dump(mode="json"), settings, tried, searched, tuning.condition if tuning else None
    )
