"""The tables `switch_effects` and `switch_spreads`: a mixed model of each sentence's loss.

The switches and their pairs are fixed effects. Seeds and sentences are random, and so is each term's slope by
seed and by sentence. With balanced conditions each term then has a closed form, the quasi-F of its contrast.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import product

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.estimates.intervals import Estimate, Sample, holm, over_seeds_and_items, verdict
from rearing.analysis.estimates.pairing import NEEDS_REDRAW, NOTHING_DRAWN
from rearing.analysis.perplexity import EXCESS, Measured
from rearing.analysis.questions.loss_outcomes import LossOutcomes
from rearing.analysis.questions.question import Cell, Question, Unanswerable
from rearing.analysis.questions.rows import Rows
from rearing.analysis.switches.sentences import Sentences, read_sentences
from rearing.analysis.switches.spread import spread_of
from rearing.analysis.switches.terms import Confounds, Switches, confounds, in_words, terms_up_to, weights
from rearing.analysis.tables import Tables, covariates, stack

BOUNDS = "the floors differ, and some are only upper bounds"


@dataclass(frozen=True)
class _Term:
    switches: Switches
    weights: np.ndarray
    confounds: Confounds


def switch_tables(
    tables: Tables, design: Design, sets: Sequence[Measured], complete: Sequence[str]
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Both tables, over the complete conditions, and why any set or model has no rows in them."""
    if not design.effects:
        return {}, []
    terms = list(_distinct_terms(covariates(tables).reindex(complete)[design.switches]))
    if not terms:
        return {}, ["no switch varies among the conditions that have all their runs finished"]
    rows, effects, spreads, reasons = Rows(tables), [], [], []
    with_losses = {model for measured in sets for _, model in measured.cells}  # A masked model has none.
    for name, model in product(design.effects, [model for model in design.models if model in with_losses]):
        cell = Cell(1, list(complete), [model], [name])
        question = Question(name, name, "loss", [cell], by_sentence=True, spread=True)
        try:
            losses = LossOutcomes.of(question, tables, rows, sets, over_floors=True)
            sentences = read_sentences(losses, cell)
        except Unanswerable as reason:
            reasons.append(f"for '{model}' on '{name}', {reason}")
            continue
        names = {"set": name, "model": model, "measure": losses.measure, "conditions": len(complete)}
        names.update(seeds=len(sentences.seeds or ()), items=sentences.values.shape[2])
        limits = _Limits.of(losses, sentences, design)
        effects.append(_judged([{**names, **_effect(term, sentences, limits)} for term in terms]))
        spreads.append({**names, **_spread(sentences, complete, limits)})
    found = {"switch_effects": stack(effects), "switch_spreads": _judged(spreads)}
    found["switch_spreads"] = found["switch_spreads"].drop(columns=["se", "df"], errors="ignore")
    return found, reasons


def effect_of(values: np.ndarray, by_condition: np.ndarray, seeded: bool = True) -> Estimate:
    """The weighted sum of the conditions, from (conditions, seeds, sentences) values."""
    if not np.isfinite(values).all():
        return Estimate(note="a score is missing or not finite")
    contrast = Sample(np.tensordot(by_condition, values, 1), np.arange(values.shape[2]))
    return over_seeds_and_items([contrast], seeded, bounded=False)


def _distinct_terms(settings: pd.DataFrame) -> Iterator[_Term]:
    """The switches and their pairs. Of those that are wholly confounded, the first stands for all."""
    taken: set[Switches] = set()
    for switches in terms_up_to(settings, 2):
        if switches not in taken and (own := weights(settings, switches)) is not None:
            found = confounds(settings, switches)
            taken.update(found.whole)
            yield _Term(switches, own, found)


@dataclass(frozen=True)
class _Limits:
    """What bears on all the figures of one model on one set."""

    obstacle: str  # To any verdict.
    note: str

    @classmethod
    def of(cls, losses: LossOutcomes, sentences: Sentences, design: Design) -> "_Limits":
        question, obstacle = losses.question, losses.obstacle()
        if sentences.seeds is None:
            obstacle = obstacle or NEEDS_REDRAW
        elif question.copied_models(design):
            obstacle = obstacle or NOTHING_DRAWN
        is_exact = losses.measure != EXCESS or all(losses.floor_is_exact(term) for term, _ in question.terms)
        return cls(obstacle, losses.note() if is_exact else BOUNDS)

    def on(self, figure: Estimate) -> dict[str, object]:
        figure = figure.noting(self.note)
        return asdict(figure.untested(self.obstacle) if self.obstacle else figure)


def _effect(term: _Term, sentences: Sentences, limits: _Limits) -> dict[str, object]:
    return {
        "term": in_words(term.switches),
        **limits.on(effect_of(sentences.values, term.weights, sentences.seeds is not None)),
        "confounded": ", ".join(map(in_words, term.confounds.whole)),
        "partly_confounded": ", ".join(map(in_words, term.confounds.partial)),
    }


def _spread(sentences: Sentences, conditions: Sequence[str], limits: _Limits) -> dict[str, object]:
    means = sentences.values.mean(axis=(1, 2))
    figure = spread_of(sentences.values, sentences.seeds is not None).figure
    return {**limits.on(figure), "easiest": conditions[means.argmin()], "hardest": conditions[means.argmax()]}


def _judged(rows: list[dict[str, object]]) -> pd.DataFrame:
    """The rows as one family."""
    family = pd.DataFrame(rows)
    if rows:
        family["p_holm"], family["family_size"] = holm(family["p"].to_numpy(float)), family["p"].count()
        family["verdict"] = [verdict(*row) for row in family[["estimate", "p", "p_holm"]].to_numpy(float)]
        family["note"] = family.pop("note")
    return family
