"""The tables that hold the answers' words."""

from typing import Any, NamedTuple

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.questions.answers import questions_of
from rearing.analysis.questions.labels import labels
from rearing.analysis.questions.question import Question
from rearing.analysis.tables import Tables, table
from rearing.report.answers.cautions import answer_cautions
from rearing.report.answers.sentences import in_words
from rearing.report.names import with_names


class Asked(NamedTuple):
    """A question with its row of `answers`, and its rows of `answer_cells`, which gain a `label` to show."""

    question: Question
    answer: Any
    cells: pd.DataFrame


def asked_questions(tables: Tables, design: Design) -> list[Asked]:
    """One for each row of `answers`."""
    if "answers" not in tables:
        return []
    all_cells, asked = table(tables, "answer_cells"), []
    places = all_cells.groupby("question", sort=False).indices
    for question, answer in zip(questions_of(tables, design), tables["answers"].itertuples(), strict=True):
        cells = all_cells.iloc[places.get(answer.question, [])]
        shown = labels(question) if len(cells) == len(question.cells) else cells["cell"]
        asked.append(Asked(question, answer, cells.assign(label=shown)))
    return asked


def worded_answers(tables: Tables, design: Design) -> dict[str, pd.DataFrame]:
    """`answers` with its column `answer`, and `answer_cautions`, from the raw and derived tables."""
    if "answers" not in tables:
        return {}
    tables, design = with_names(tables, design)
    answers, sentences, cautions = tables["answers"].copy(), [], []
    asked = asked_questions(tables, design)
    for question, answer, cells in asked:
        if len(cells) != len(question.cells):  # Only a contrast can have a figure and yet no cells.
            answer = answer._replace(estimate=float("nan"), note=answer.note or "see the table of contrasts")
        sentences.append(in_words(question, answer, cells, design))
        for caution in answer_cautions(question, answer, cells, tables):
            cautions.append({"question": answer.question, "caution": caution})
    answers["ask"] = [one.question.ask for one in asked]
    answers.insert(answers.columns.get_loc("ask") + 1, "answer", sentences)
    return {"answers": answers, "answer_cautions": pd.DataFrame(cautions)}
