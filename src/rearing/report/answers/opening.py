"""The answers with which the page opens, and with which the terminal ends."""

import re
import textwrap
from collections import Counter
from dataclasses import dataclass

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.questions.answers import NEGLIGIBLE
from rearing.analysis.tables import Tables, table
from rearing.report import wording
from rearing.report.answers.sentences import amounts_of, is_only_ties
from rearing.report.answers.tables import Asked, asked_questions
from rearing.report.wording import count

MOST_CONTRASTS = 6  # that are put in words, where a study lists no question
CLEAR = ["higher", "lower", "aligned", NEGLIGIBLE]
_WIDTH = 100  # of the terminal's lines


@dataclass(frozen=True)
class Said:
    """One answer in words: the short answer, the rest, and the cautions that are its own."""

    asked: Asked
    short: str
    rest: str
    cautions: list[str]

    @property
    def is_clear(self) -> bool:
        """Whether it has a verdict that says something."""
        question, answer, cells = self.asked
        return answer.verdict in CLEAR and pd.notna(answer.estimate) and not is_only_ties(question, cells)


@dataclass(frozen=True)
class Opening:
    """All the answers, those of them that are `shown`, and what is said once for all of those."""

    answers: list[Said]
    shown: list[Said]
    cautions: list[str]
    footnote: str


def opening(tables: Tables, design: Design) -> Opening:
    """From tables that have the answers' words."""
    cautions = table(tables, "answer_cautions").groupby("question", sort=False)["caution"].agg(list)
    answers = []
    for asked in asked_questions(tables, design):
        short, rest = re.split(r"(?<=[.:]) |$", asked.answer.answer, maxsplit=1)
        answers.append(Said(asked, short, rest, cautions.get(asked.answer.question, [])))
    shown = answers if design.questions else _foremost(answers)
    shared = []
    if len(shown) > 1:
        shared = [one for one in shown[0].cautions if all(one in said.cautions for said in shown)]
    shown = [
        Said(said.asked, said.short, said.rest, [one for one in said.cautions if one not in shared])
        for said in shown
    ]
    return Opening(answers, shown, shared, _footnote(answers, shown, design))


def _foremost(answers: list[Said]) -> list[Said]:
    """The clear ones come first, and the study's contrasts take turns, so that none crowds out the others."""
    turns: Counter[tuple] = Counter()
    ranked = []
    for index, said in sorted(enumerate(answers), key=lambda pair: _rank(pair[1])):
        first, second = said.asked.question.cells
        sides = (first.models, second.models)
        if first.models == second.models:
            sides = (first.conditions, second.conditions)
        contrast = tuple(map(tuple, sides))
        ranked.append((_rank(said) > 1, turns[contrast], _rank(said), index))
        turns[contrast] += 1
    chosen = sorted((rank, index) for _, _, rank, index in sorted(ranked)[:MOST_CONTRASTS])
    return [answers[index] for _, index in chosen]


def _rank(said: Said) -> int:
    if said.is_clear:
        return 0
    return 1 if pd.notna(said.asked.answer.estimate) else 2


def _footnote(answers: list[Said], shown: list[Said], design: Design) -> str:
    if design.questions:
        tested = sum(pd.notna(said.asked.answer.p) for said in answers)
        return f"The verdicts are corrected for asking {count(tested, 'question')}." if tested > 1 else ""
    if not answers:
        return "The study has no `questions`, and no `contrasts` with results, so it gives no answers."
    said = "The study lists no `questions`, so these are its contrasts."
    if rest := len(answers) - len(shown):
        clear = sum(one.is_clear for one in answers) - sum(one.is_clear for one in shown)
        said += (
            f" They are {len(shown)} of {len(answers):,}, with the clear ones first. Of the other {rest:,},"
            f" {clear or 'none'} {'is' if clear < 2 else 'are'} clear. results/answers.csv has them all."
        )
    return said


def answers_table(answers: list[Said]) -> pd.DataFrame:
    """A table of strings, with a row for each answer."""
    rows = []
    for said in answers:
        question, answer, cells = said.asked
        amounts = amounts_of(answer)
        known = pd.notna(answer.estimate) and not is_only_ties(question, cells)
        ends = (amounts.bare(end, signed=True) for end in (answer.low, answer.high))
        rows.append(
            {
                "question": question.name,
                "estimate": amounts.bare(answer.estimate, signed=True) if known else wording.ABSENT,
                "95% interval": " to ".join(ends) if known and pd.notna(answer.low) else wording.ABSENT,
                "unit": amounts.unit_name if not question.alignment else "ρ",
                "p (Holm)": wording.p_value(answer.p_holm) if known else wording.ABSENT,
                "answer": said.short.rstrip(".:").lower(),
            }
        )
    return pd.DataFrame(rows)


def in_terminal(opened: Opening) -> list[str]:
    """Paragraphs of plain text. They hold users' words, unescaped."""
    paragraphs = []
    for said in opened.shown:
        lines = [_filled(said.asked.answer.ask, ""), _filled(f"{said.short} {said.rest}", "  ")]
        lines += [_filled(f"Caution: {caution}", "  ") for caution in said.cautions]
        paragraphs.append("\n".join(lines))
    paragraphs += [_filled(f"Caution for all the answers: {caution}", "") for caution in opened.cautions]
    return [*paragraphs, _filled(opened.footnote, "")] if opened.footnote else paragraphs


def _filled(text: str, indent: str) -> str:
    filled = textwrap.fill(text, _WIDTH - len(indent), break_long_words=False, break_on_hyphens=False)
    return textwrap.indent(filled, indent)
