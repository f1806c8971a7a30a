"""A study with no `questions` has its contrasts put as questions. They keep their figures and families."""

from dataclasses import replace
from typing import Any

from rearing.analysis.design import Design
from rearing.analysis.questions.question import Cell, Question
from rearing.analysis.tables import Tables, complete_conditions, table


def contrast_questions(tables: Tables, design: Design) -> list[tuple[Question, Any]]:
    """Each contrast as a question, with its row of `contrasts` or `model_contrasts`.

    Where two models are compared over several conditions, only their pooled contrast is taken.
    """
    asked = []
    for row in table(tables, "contrasts").itertuples():
        asked.append((of_conditions(row, design), row))
    of_models = table(tables, "model_contrasts")
    pooled = {(row.a, row.b) for row in of_models.itertuples() if row.pooled}
    complete = complete_conditions(tables, design) if pooled else []
    for row in of_models.itertuples():
        if (row.a, row.b) in pooled and not row.pooled:
            continue
        conditions = _having(tables, row, complete) or design.conditions if row.pooled else [row.condition]
        cells = [
            Cell(weight, [""] if model in design.baselines else conditions, [model], [row.test])
            for model, weight in ((row.a, 1), (row.b, -1))
        ]
        place = f" in {row.condition}" if row.condition and len(design.conditions) > 1 else ""
        asked.append((_question(row, cells, place), row))
    return asked


def of_conditions(row: Any, design: Design) -> Question:
    """A row of `contrasts` as a question."""
    cells = [Cell(1, [row.a], [row.model], [row.test]), Cell(-1, [row.b], [row.model], [row.test])]
    question = _question(row, cells, f" with {row.model}" if len(design.models) > 1 else "")
    by_sentence = question.outcome == "loss" and [row.a, row.b, row.test] in design.by_sentence
    return replace(question, by_sentence=by_sentence)


def _question(row: Any, cells: list[Cell], place: str) -> Question:
    outcome = "accuracy" if row.measure == "accuracy" else "loss"
    return Question(
        name=f"{row.a} against {row.b}: {outcome} on {row.test}{place}",
        ask=f"Do {row.a} and {row.b} differ in {outcome} on {row.test}{place}?",
        outcome=outcome,
        cells=cells,
    )


def _having(tables: Tables, row: Any, conditions: list[str]) -> list[str]:
    """Those of the conditions that have the row's test or set."""
    name, column = ("accuracy", "test") if row.measure == "accuracy" else ("perplexity_summary", "set")
    means = table(tables, name)
    present = set(means.loc[means[column].eq(row.test), "condition"])
    return [condition for condition in conditions if condition in present]
