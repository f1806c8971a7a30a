"""Judging scores that another program made."""

from pathlib import Path
from typing import Literal

import pandas as pd

from rearing.analysis.metrics import Metric
from rearing.errors import choices
from rearing.inputs.references import InputFile, Scope
from rearing.inputs.tables.table import file_kind
from rearing.inputs.yamlfile import Strict
from rearing.scoring.items.suite import Suite, read_suite
from rearing.scoring.measures import judge_scores
from rearing.scoring.scorers.score_files import read_scores
from rearing.study.engine.plan import Plan, Run
from rearing.study.engine.worker import Job
from rearing.study.file.models import ScoreFiles, ScoresModel
from rearing.study.steps.runs.pretrained import NO_CONDITION
from rearing.study.steps.runs.score import write_tables
from rearing.study.steps.tests.plan import PlannedTest


class ReadScores(Strict):
    """Writes the tables of `judge_scores`, from one table of scores on one test."""

    test: str
    metric: Metric
    table: InputFile
    unigram: InputFile | None = None
    id: str
    columns: str
    values: Literal["sum", "mean"]
    base: Literal["e", "2", "10"]

    def run(self, job: Job) -> None:
        suite = read_suite(job.inputs["items"])
        write_tables(job.out, judge_scores(self.test, suite, self.read(suite), self.metric))

    def read(self, suite: Suite) -> pd.DataFrame:
        """A score for each row of the suite's items."""
        unigram = Path(self.unigram.path) if self.unigram else None
        layout = self.model_dump(include={"id", "columns", "values", "base"})
        return read_scores(Path(self.table.path), suite, unigram=unigram, **layout)


def plan_score_files(
    plan: Plan, scope: Scope, name: str, model: ScoresModel, tests: dict[str, PlannedTest]
) -> None:
    """Adds a run for each condition and seed that the model's files name."""
    runs: dict[tuple[str, int | None], dict[str, str]] = {}
    tables = set()
    for index, files in enumerate(model.files):
        own = scope.within("files", index)
        metric = _check_names(plan, own, files)
        test, unigram = tests[files.test], files.unigram and _record(own, files.unigram, "unigram")
        for seed, value in files.tables.items():
            condition, number = files.condition or NO_CONDITION, None if seed == "" else seed
            steps = runs.setdefault((condition, number), {})
            if f"test:{files.test}" in steps:
                raise own.error("this run's scores on this test are given twice. Keep one.")
            table = _record(own, value, "tables", *([] if seed == "" else [str(seed)]))
            if table.path in tables:
                raise own.error(f"{value} is named twice, so one run would count as two.")
            tables.add(table.path)
            layout = model.model_dump(include={"id", "columns", "values", "base"})
            settings = ReadScores(
                test=files.test, metric=metric, table=table, unigram=unigram or None, **layout
            )
            scores = settings.read(test.suite)
            with own.at():
                judge_scores(files.test, test.suite, scores, metric)
            label = " / ".join(filter(None, [condition, name, "" if number is None else f"seed {number}"]))
            paths = [table.path, unigram.path] if unigram else [table.path]
            step = plan.add(
                "outside", f"read scores of {label} on {files.test}", settings, {"items": test.items}, paths
            )
            steps[f"test:{files.test}"] = step.name
    for (condition, number), steps in runs.items():
        in_order = {f"test:{test}": steps[f"test:{test}"] for test in tests if f"test:{test}" in steps}
        plan.runs.append(Run(condition, name, number, in_order))


def _record(scope: Scope, value: str, *keys: str) -> InputFile:
    path = scope.path(value, *keys)
    return scope.record(keys[0], path, file_kind(path))


def _check_names(plan: Plan, scope: Scope, files: ScoreFiles) -> Metric:
    """Gives the metric of the test that these files are on."""
    metrics: dict[str, Metric] = {
        facts["of"]: facts["metric"] for facts in plan.tests.values() if "of" in facts
    }
    if files.test not in metrics:
        raise scope.error(f"there is no test '{files.test}'. {choices(files.test, metrics)}", "test")
    if files.condition and files.condition not in plan.conditions:
        advice = choices(files.condition, plan.conditions)
        raise scope.error(f"there is no condition '{files.condition}'. {advice}", "condition")
    return metrics[files.test]
