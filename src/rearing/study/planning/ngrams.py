"""The steps that estimate and score each n-gram model on each condition. It has no seeds."""

from rearing.study.engine.plan import Plan, Run, Step
from rearing.study.file.load import Study
from rearing.study.file.models import NgramModel
from rearing.study.file.top_level import MAX_RUNS
from rearing.study.planning.source import Source
from rearing.study.planning.tests import Tests


def plan_ngrams(study: Study, source: Source, tests: Tests, plan: Plan) -> None:
    models = {name: model for name, model in study.settings.models.items() if isinstance(model, NgramModel)}
    if (count := len(models) * len(source.conditions)) > MAX_RUNS:
        raise study.document.error(
            [], f"the study has {count:,} n-grams, over the limit of {MAX_RUNS:,}. Split it."
        )
    for name, condition in source.conditions.items():
        for model, entry in models.items():
            label = f"{name} / {model}"
            counted = Step("ngram", f"estimate {label}", {"order": entry.order}, condition.training)
            needs = {"run": counted.need()} | tests.needs | condition.testing
            steps = {
                "train": counted,
                "score": Step("query", f"score {label}", {"tests": tests.rules}, needs),
            }
            if condition.verify and source.constructions:
                settings = {"constructions": source.constructions}
                steps["exposure"] = Step("tally", f"count {label}", settings, {"verify": condition.verify})
            plan.runs.append(Run(name, model, None, {role: plan.add(s).name for role, s in steps.items()}))
