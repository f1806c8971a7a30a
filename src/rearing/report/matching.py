"""How the conditions came out equal or unequal, in sentences for the page and the methods text alike.

Each one is taken from the tables, so none can say that something happened which was only allowed to.
"""

from collections.abc import Iterator

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.phases import tokens_by_phase
from rearing.analysis.tables import Tables, by_corpus, table
from rearing.report.wording import MOST_IN_METHODS, count, listing, percent, span, two, whole

MATCHED = 1.01  # Whole sentences and whole batches leave budgets that are meant to be equal this far apart.


def corpus_sizes(tables: Tables, design: Design) -> Iterator[str]:
    """How large the corpora are, and what was done to make them equal."""
    tokens, utterances = by_corpus(tables, "tokens_final"), by_corpus(tables, "utterances")
    if tokens.empty:
        return
    size = f"{span(tokens, whole)} tokens"
    if len(by_corpus(tables, "tokens_own")):
        size += " under the unedited text's tokenizer"
    if tokens.nunique() > 1 and utterances.nunique() == 1:
        size = f"{span(utterances, whole)} utterances and {size}"
    if design.redraw:
        size += " on average over the seeds"
    if design.phases:
        size += " (in the last phase, where there were several)"
    if len(tokens) == 1:
        yield f"The training text had {size}."
    else:
        names = listing(tokens.index, MOST_IN_METHODS)
        yield f"There were {count(len(tokens), 'condition')} ({names}), each of {size}."
    yield from _how_matched(tables, design)
    if tokens.nunique() > 1:
        if design.match == "none" and utterances.nunique() > 1:
            yield "Their sizes were not matched."
        ratio = tokens.max() / tokens.min()
        more = (
            f"{two(ratio)} times as many tokens as"
            if ratio >= 2
            else f"{two(100 * ratio - 100)}% more tokens than"
        )
        yield f"The largest, '{tokens.idxmax()}', had {more} the smallest, '{tokens.idxmin()}'."


def copied_shares(tables: Tables) -> pd.Series:
    """The share of each condition's tokens that are copies made by the refill, at most in any seed."""
    accounting = table(tables, "accounting")
    shares = accounting.assign(share=accounting["tokens_copied"] / accounting["tokens_final"])
    return by_corpus({"accounting": shares}, "share", "max")


def _how_matched(tables: Tables, design: Design) -> Iterator[str]:
    copied, cut = copied_shares(tables), by_corpus(tables, "utterances_cut", "max")
    if copied.any():
        yield (
            "Token counts were matched with random copies of utterances that held no studied construction,"
            f" which made up at most {percent(copied.max())} of a condition."
        )
    if by_corpus(tables, "tokens_displaced").any():
        yield "Random utterances with no studied construction were dropped to keep the token count."
    if cut.any() and design.match == "sentences":
        yield (
            "An utterance that any condition dropped was dropped from all, which took up to"
            f" {count(int(cut.max()), 'more utterance')} from a condition."
        )
    elif cut.any():
        names = listing(cut.index[cut > 0], MOST_IN_METHODS)
        yield f"Utterances were dropped at random from {names}, down to the size of the smallest corpus."


def validation_text(tables: Tables) -> Iterator[str]:
    """What left the validation text, and how much of the rest is unknown to the tokenizer."""
    left_out, unknown = by_corpus(tables, "validation_left_out"), by_corpus(tables, "unknown_share")
    if left_out.any():
        lines = f"{span(left_out, whole)} line{'' if left_out.eq(1).all() else 's'}"
        yield f"The validation text lost {lines} that some condition trained on or that an edit dropped."
    if unknown.any():
        yield f"Of the validation tokens, {span(unknown, percent)} were unknown to the tokenizer."


def tokens_over_phases(tables: Tables, design: Design) -> Iterator[str]:
    """Whether the conditions were trained on as many tokens in all, or in the last phase, or in neither."""
    fits = tokens_by_phase(tables)
    if not design.phases:
        return
    models_by_sentence: dict[str, list[str]] = {}
    for model, own in fits.groupby("model", sort=False):
        means = own.groupby("condition")[["last", "total"]].mean()
        if len(means) > 1 and means.index.isin(design.phases).any():
            models_by_sentence.setdefault(_matched_in(means), []).append(str(model))
    for sentence, models in models_by_sentence.items():
        who = "The" if len(models) == fits["model"].nunique() else f"For {listing(models)}, the"
        yield f"{who} conditions were {sentence}."


def _matched_in(means: pd.DataFrame) -> str:
    equal = means.max() <= MATCHED * means.min()
    in_all = f"all the tokens that they were trained on ({span(means['total'], whole)})"
    in_last = f"the tokens of their last phase ({span(means['last'], whole)})"
    if equal["total"] and equal["last"]:
        return f"matched both in {in_all} and in {in_last}"
    if equal["total"]:
        return f"matched in {in_all}, and not in {in_last}"
    if equal["last"]:
        return f"matched in {in_last}, and not in {in_all}"
    return f"matched neither in {in_all} nor in {in_last}"
