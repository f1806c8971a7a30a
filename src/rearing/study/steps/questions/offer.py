"""What a study will have measured, and so can be asked about."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from rearing.analysis.design import Design
from rearing.study.engine.plan import Plan, Run
from rearing.study.file.networks import CheckedNetwork
from rearing.study.file.recipes import Corpora
from rearing.study.steps.tests.plan import PlannedTest

VALIDATION = "validation"


@dataclass(frozen=True)
class Offer:
    """The plan must have all its runs and its design."""

    plan: Plan
    corpora: Corpora
    networks: Mapping[str, CheckedNetwork]
    planned_tests: Mapping[str, PlannedTest]  # Those of the study file.

    @cached_property
    def design(self) -> Design:
        return Design(**self.plan.design)

    @cached_property
    def covariates(self) -> pd.DataFrame:
        """By condition."""
        return pd.DataFrame(self.plan.covariates or {"condition": []}).set_index("condition")

    @cached_property
    def runs(self) -> dict[tuple[str, str], list[Run]]:
        """By condition and model."""
        runs: dict[tuple[str, str], list[Run]] = {}
        for run in self.plan.runs:
            runs.setdefault((run.condition, run.model), []).append(run)
        return runs

    @cached_property
    def users_sets(self) -> list[str]:
        """The perplexity sets that the study file lists."""
        with_items = {facts.get("of") for facts in self.plan.tests.values()}
        return [name for name in self.planned_tests if name not in with_items]

    @cached_property
    def sets(self) -> list[str]:
        """All the texts that some run has a loss on."""
        names = list(self.users_sets)
        for condition in self.corpora.conditions:
            names += self.own_sets(condition)
        return list(dict.fromkeys(names))

    def own_sets(self, condition: str) -> list[str]:
        """Those that come with a condition's corpus."""
        language = self.corpora.conditions[condition][-1].recipe.unedited.language
        runs = [run for model in self.design.models for run in self.runs.get((condition, model), [])]
        scored = [self.plan.steps[run.steps["score"]] for run in runs if "score" in run.steps]
        has_validation = scored and scored[0].settings["validation"]
        return [*([VALIDATION] if has_validation else []), *(language.sets if language else [])]

    def role_for(self, condition: str, test: str, phase: int | None = None) -> str | None:
        """The role of the step in which a run takes this test or set. None if its corpus lacks it."""
        before = f"{phase}/" if phase else ""
        if test in self.users_sets or "of" in self.plan.tests.get(test, {}):
            return f"{before}test:{self.plan.tests.get(test, {}).get('of', test)}"
        if condition not in self.corpora.conditions:
            return None
        language = self.corpora.conditions[condition][(phase or 0) - 1].recipe.unedited.language
        has_pairs = language is not None and test in language.pairs
        return f"{before}score" if has_pairs or test in self.own_sets(condition) else None

    def stimuli(self, test: str) -> pd.DataFrame:
        """The columns of a test's items. A grammar's pairs have none."""
        of = self.plan.tests.get(test, {}).get("of")
        return self.planned_tests[of].suite.stimuli if of else pd.DataFrame()
