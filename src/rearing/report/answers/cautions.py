"""What a reader must know of one answer. Each rule has a threshold that noise alone does not reach."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rearing.analysis.questions.question import END, UNTRAINED, Question
from rearing.analysis.tables import Tables, flags, table
from rearing.report.wording import listing, percent, span, three

NEAR_CHANCE = 0.1
NEAR_AN_END = 0.05  # of the scale of accuracy
MOST_TIED = 0.1  # of a cell's items
MOST_UNSEEN = 0.05  # of a test's items
MOST_APART = 3  # cautions on words that training never had
MOST_UNKNOWN = 0.01  # of a test's tokens
LEAST_FLOOR_GAP = 0.001  # nats a token
FEW_CLUSTERS = 20
FAR_FROM_HALF = 0.2  # of the scale of accuracy


def answer_cautions(question: Question, answer: Any, cells: pd.DataFrame, tables: Tables) -> list[str]:
    """From the question's row of `answers`, its rows of `answer_cells`, and the raw tables."""
    if pd.isna(answer.estimate):
        return []
    columns = ["label", "chance", "accuracy", "accuracy_low", "accuracy_high", "ties", "floor", "floor_exact"]
    cells = cells.reindex(columns=columns)
    trained = cells[[cell.step != UNTRAINED for cell in question.cells]]
    runs = _rows_of(table(tables, "runs"), question, "condition", "model")
    runs = runs[runs["status"].eq("done")]
    return [
        *_untaught(runs),
        *_behind_the_trigram(question, runs, tables),
        *filter(None, [question.confounded]),
        *_level(question, answer, trained),
        *_few_clusters(question, answer, cells),
        *_unequal_chance(question, cells),
        *_ties(answer, cells),
        *_unseen_words(question, tables),
        *_floors(answer, cells),
        *_spread_over_bounds(question, answer, cells),
        *_precisions(runs),
        *_still_improving(question, answer, runs),
    ]


def held_down_by_ties(cells: pd.DataFrame) -> pd.Series:
    """Whether a cell is below chance, and yet not clearly so on the items that are no ties."""
    known = cells.reindex(columns=["accuracy", "accuracy_high", "chance", "ties"]).astype(float)
    reversed_anyway = known["accuracy_high"] < known["chance"] * (1 - known["ties"])
    return (known["ties"] > MOST_TIED) & (known["accuracy"] < known["chance"]) & ~reversed_anyway


def _rows_of(rows: pd.DataFrame, question: Question, *columns: str) -> pd.DataFrame:
    """Those that some term of the question rests on."""
    wanted = {tuple(getattr(term, name) for name in columns) for term, _ in question.terms}
    return rows[pd.MultiIndex.from_frame(rows[list(columns)]).isin(wanted)] if len(rows) else rows


def learned_only_frequencies(runs: pd.DataFrame) -> pd.Series:
    """Whether a run's training loss is no better than that of a unigram model."""
    return runs["train_loss"].astype(float) >= 0.99 * runs["unigram_loss"].astype(float)


def _untaught(runs: pd.DataFrame) -> Iterator[str]:
    untaught = learned_only_frequencies(runs)
    if untaught.any():
        who = "The models" if untaught.all() else "Some of the runs"
        yield f"{who} learned no more than how frequent each token is. Train them longer."


def behind_the_trigram(perplexity: pd.DataFrame) -> list[tuple[str, str]]:
    """Each model and set whose perplexity, over these rows of that table, is no lower than the trigram's."""
    gaps = np.log((perplexity["perplexity"] / perplexity["trigram"]).astype(float))
    means = gaps.groupby([perplexity["model"], perplexity["set"]], sort=False).mean()
    return list(means.index[means >= 0])


def _behind_the_trigram(question: Question, runs: pd.DataFrame, tables: Tables) -> Iterator[str]:
    perplexity = table(tables, "perplexity")
    own = _rows_of(perplexity.assign(test=perplexity["set"]), question, "condition", "model", "test")
    own = own[own["model"].isin(runs["model"][runs["updates"].notna()])]
    if behind := behind_the_trigram(own):
        models, sets = (listing(dict.fromkeys(names), 4) for names in zip(*behind, strict=True))
        yield f"A trigram does at least as well as {models} on {sets}, so that loss is no sign of syntax."


def _level(question: Question, answer: Any, cells: pd.DataFrame) -> Iterator[str]:
    accuracy, chance = cells["accuracy"].astype(float), cells["chance"].astype(float)
    if cells.empty or accuracy.isna().any() or question.against == "chance":
        return
    shown, guessing = span(accuracy, percent), span(chance, percent)
    advice = " Ask of the margin too." if answer.outcome == "accuracy" else ""
    if (accuracy >= 1 - NEAR_AN_END).all() and answer.outcome == "accuracy":
        yield f"Accuracy is at the ceiling ({shown}), where a difference cannot show.{advice}"
    elif held_down_by_ties(cells).any() and (accuracy < chance).all():
        return  # The caution on ties says it.
    elif (accuracy <= NEAR_AN_END).all() and answer.outcome == "accuracy":
        yield f"Accuracy is at the floor ({shown}), where a difference cannot show.{advice}"
    elif (cells["accuracy_high"] < chance).all():
        yield f"Accuracy is below chance ({shown}, against {guessing}): the models prefer a bad variant."
    elif not (cells["accuracy_low"] > chance).any() and ((accuracy - chance).abs() < NEAR_CHANCE).all():
        yield (
            f"Accuracy is not clearly above chance ({shown}, against {guessing}), so the models may not have "
            "learned what the test asks. Give them more text, or take a larger size."
        )


def _few_clusters(question: Question, answer: Any, cells: pd.DataFrame) -> Iterator[str]:
    """The case in which benchmarks/error_rates.py finds the interval too narrow."""
    if answer.outcome != "accuracy" or len(cells) > 1 or question.regress or pd.isna(answer.low):
        return
    accuracy = float(cells["accuracy"].iloc[0])
    is_lopsided = FAR_FROM_HALF < abs(accuracy - 0.5) < 0.5  # All or none gets an exact interval.
    if is_lopsided and answer.clusters < min(FEW_CLUSTERS, answer.items):
        yield (
            f"The items fall into only {answer.clusters:.0f} clusters, so the interval may be too narrow: "
            "a rare cluster that goes the other way is easily missed. Aim for two dozen."
        )


def _unequal_chance(question: Question, cells: pd.DataFrame) -> Iterator[str]:
    if question.outcome not in ("accuracy", "margin") or question.against != "zero" or question.regress:
        return
    chance = cells["chance"].to_numpy(float)
    if np.ptp(chance) > 0 and abs(chance @ [cell.weight for cell in question.cells]) > 1e-9:
        advice = " Add `against: chance`." if question.outcome == "accuracy" else ""
        yield (
            f"Chance is not the same on both sides ({span(pd.Series(chance), percent)}), so even a model "
            f"that guesses would show a difference.{advice}"
        )


def _ties(answer: Any, cells: pd.DataFrame) -> Iterator[str]:
    tied = cells[cells["ties"] > MOST_TIED]
    if len(tied):
        each = [f"{percent(row.ties)}{f' for {row.label}' * (len(cells) > 1)}" for row in tied.itertuples()]
        effect = " A tie counts as wrong, so accuracy can be low with no preference for a bad variant."
        yield f"Many items are ties: {listing(each, 3)}.{effect * (answer.outcome == 'accuracy')}"


def _unseen_words(question: Question, tables: Tables) -> Iterator[str]:
    if "unseen" in tables:
        unseen = _rows_of(tables["unseen"], question, "condition", "test")
        shares = unseen["affected"] / unseen["items"]
        if len(often := unseen[shares >= MOST_UNSEEN]):
            # A dose of zero lacks its words by design, and must not hide that another condition lacks one.
            lacking = often.groupby("condition", sort=False)["examples"].transform(" ".join)
            alike = [rows for _, rows in often.groupby(lacking, sort=False)]
            for rows in alike if len(alike) <= MOST_APART else [often]:
                yield (
                    f"In {listing(rows['condition'].unique(), 3)}, {span(shares[rows.index], percent)} of "
                    f"the items have a word that training never had, such as {_examples(rows)}."
                )
            return
    unknown = _rows_of(table(tables, "unknown"), question, "condition", "model", "test")
    shares = (unknown["unknown"] / unknown["tokens"]).astype(float)
    if len(often := unknown[shares >= MOST_UNKNOWN]):
        yield (
            f"The tokenizer lacks {span(shares[often.index], percent)} of the test's words, such as "
            f"{_examples(often)}, and scores them all as one word."
        )


def _examples(rows: pd.DataFrame) -> str:
    return ", ".join(f"“{word}”" for word in list(dict.fromkeys(" ".join(rows["examples"]).split()))[:3])


def _floors(answer: Any, cells: pd.DataFrame) -> Iterator[str]:
    floors = cells["floor"].astype(float)
    if not np.ptp(floors.to_numpy()) > LEAST_FLOOR_GAP:
        return
    if answer.outcome == "loss":
        yield (
            f"The floors differ ({span(floors, three)} nats a token), and the difference in loss includes "
            "theirs. List this as a question, which takes the loss over the floor."
        )
    elif not flags(cells["floor_exact"]).all():
        yield f"The floors differ ({span(floors, three)} nats a token), and some are only upper bounds."


def _spread_over_bounds(question: Question, answer: Any, cells: pd.DataFrame) -> Iterator[str]:
    if question.spread and answer.outcome == "excess" and not flags(cells["floor_exact"]).all():
        yield "The floors are only upper bounds, so the spread includes any difference in their slack."


def _precisions(runs: pd.DataFrame) -> Iterator[str]:
    used = runs["precision"].dropna().astype(str).str.split(", then ").explode()
    if len(kinds := sorted(set(used) - {""})) > 1:
        yield f"The runs differ in precision ({listing(kinds)}), and that alone may move their results."


def _still_improving(question: Question, answer: Any, runs: pd.DataFrame) -> Iterator[str]:
    fits = runs[runs["updates"].notna()]
    improving = int(flags(fits["still_improving"]).sum())
    at_the_end = [cell for cell in question.cells if cell.step == END]
    # That one model has learned something is no less true if it would have learned more.
    bears = question.spread or len(at_the_end) > 1
    bears = bears or bool(at_the_end and answer.verdict.startswith(("unclear", "no effect")))
    if bears and improving > len(fits) / 2:
        yield (
            f"Training ended while {'every run was' if improving == len(fits) else 'most runs were'} still "
            "improving, so the answer may change with more of it."
        )
