"""The tables that hold the answers' words."""

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.questions.answers import questions_of
from rearing.analysis.tables import Tables, table
from rearing.report.answers.cautions import answer_cautions
from rearing.report.answers.sentences import in_words


def worded_answers(tables: Tables, design: Design) -> dict[str, pd.DataFrame]:
    """`answers` with its column `answer`, and `answer_cautions`, from the raw and derived tables."""
    if "answers" not in tables:
        return {}
    answers, all_cells = tables["answers"].copy(), table(tables, "answer_cells")
    places = all_cells.groupby("question", sort=False).indices
    sentences, cautions = [], []
    for question, answer in zip(questions_of(tables, design), answers.itertuples(), strict=True):
        cells = all_cells.iloc[places.get(question.name, [])]
        if len(cells) != len(question.cells):  # Only a contrast can have a figure and yet no cells.
            answer = answer._replace(estimate=float("nan"), note=answer.note or "see the table of contrasts")
        sentences.append(in_words(question, answer, cells, design))
        for caution in answer_cautions(question, answer, cells, tables):
            cautions.append({"question": question.name, "caution": caution})
    answers.insert(answers.columns.get_loc("ask") + 1, "answer", sentences)
    return {"answers": answers, "answer_cautions": pd.DataFrame(cautions)}
