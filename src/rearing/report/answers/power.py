"""What `rearing power` prints."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rearing.analysis.design import FEWEST_SEEDS, Design
from rearing.analysis.estimates.power import MOST_SEEDS, Forecast
from rearing.analysis.questions.needs import MOST_ADVISED, Needs, forecasts, needs, seed_list
from rearing.analysis.tables import Tables, table
from rearing.report.answers.amounts import Amounts
from rearing.report.wording import count, listing, percent, two

_SHOWN_SEEDS = (3, 5, 10, 20)


def power_advice(tables: Tables, design: Design, effects: Mapping[str, float]) -> list[str]:
    """The lines, from the derived tables. `effects` are the sizes to find, by question.

    The last line is YAML for the study file, and all others are comments, so the whole can be pasted there.
    """
    answers = tables["answers"]
    by_question = forecasts(answers, table(tables, "answer_noise"))
    lines, advised = [], 0
    wanted: dict[str, int | None] = {}  # The seeds that each question takes, if any number will do.
    for answer in answers.itertuples():
        lines += [answer.question if answer.ask == answer.question else f"{answer.question}: {answer.ask}"]
        forecast = by_question.get(answer.question)
        if forecast is None:
            lines += [f"  {_why_no_forecast(answer)}", ""]
            continue
        effect, source = _effect(answer, effects)
        needed = needs(forecast, effect)
        lines += [f"  {line}" for line in _about(answer, forecast, effect, source, needed, design)] + [""]
        is_chosen = answer.question in effects or pd.notna(answer.negligible)
        if forecast.noise.seeds:
            wanted[answer.question] = needed.seeds
            if needed.seeds and (is_chosen or needed.seeds <= MOST_ADVISED):
                advised = max(advised, needed.seeds)
    seeds = seed_list(design.seeds, advised)
    left_out = [question for question, takes in wanted.items() if takes is None or takes > len(seeds)]
    if len(design.conditions) > 1 and not design.redraw:
        lines.append("Without `redraw: true` under `corpus`, these figures leave out the luck of the corpus.")
    if left_out:
        lines.append(f"These seeds are not enough for: {listing(left_out)}.")
    comments = [f"# {' '.join(line.splitlines())}".rstrip() for line in lines]
    return [*comments, f"seeds: {seeds}"] if wanted else comments


def _why_no_forecast(answer: Any) -> str:
    if pd.notna(answer.smallest_effect):
        return f"A correlation as strong as {two(answer.smallest_effect)} is found four times in five."
    if pd.isna(answer.estimate):
        return f"There is no estimate yet: {answer.note}."
    if answer.seeds == 1:
        return "It takes two finished seeds to tell how much seeds vary."
    if answer.note:
        return f"There is nothing to forecast from: {answer.note}."
    if answer.items:
        return "A spread has no forecast. Its interval says how large it may be."
    return "An alignment's power depends on its switches, and hardly on seeds."


def _effect(answer: Any, effects: Mapping[str, float]) -> tuple[float, str]:
    if answer.question in effects:
        return abs(effects[answer.question]), ""
    if pd.notna(answer.negligible):
        return answer.negligible, ", the least that matters,"
    return abs(answer.estimate), ", the estimate so far,"


def _about(
    answer: Any, forecast: Forecast, effect: float, source: str, needed: Needs, design: Design
) -> list[str]:
    planned = max(len(design.seeds), FEWEST_SEEDS)
    amounts = Amounts.fitting(answer.unit, forecast.smallest_effect(_SHOWN_SEEDS[-1]))
    sample = [count(answer.seeds, "seed")] * bool(answer.seeds) + [count(answer.items, "item")] * bool(
        answer.items
    )
    lines = [f"So far: {amounts.size(answer.estimate, signed=True)}, from {' and '.join(sample)}."]
    if forecast.noise.seeds:
        shown = sorted({*_SHOWN_SEEDS, planned})
        smallest = ", ".join(
            f"{amounts.bare(forecast.smallest_effect(seeds))} with {seeds}" for seeds in shown
        )
        limit = amounts.size(forecast.smallest_effect(MOST_SEEDS))
        lines.append(
            f"Smallest effect found four times in five: {smallest} seeds; {limit} with {MOST_SEEDS:,}."
        )
    else:
        lines.append(
            f"Smallest effect found four times in five: {amounts.size(forecast.smallest_effect(planned))}."
        )
    with_planned = f" with {planned} seeds" if forecast.noise.seeds else ""
    share = percent(forecast.power(effect, planned))
    lines.append(
        f"An effect of {amounts.size(effect)}{source} is found in {share} of such studies{with_planned}."
    )
    return [*lines, _it_takes(answer, needed, bool(forecast.noise.seeds))]


def _it_takes(answer: Any, needed: Needs, has_seeds: bool) -> str:
    other_way = ""
    if needed.more_items:
        items = count(round(answer.items * needed.more_items), "item")
        if answer.clusters < answer.items:
            items += f" in {count(round(answer.clusters * needed.more_items), 'cluster')}"
        other_way = f"{items} and {needed.seeds_then} seeds" if has_seeds else items
    if needed.seeds and not has_seeds:
        return "The items are enough."
    if needed.seeds:
        return f"It takes {needed.seeds} seeds{f', or {other_way}' if other_way else ''}."
    if other_way:
        return f"No number of seeds will do, because the items are too few. It takes {other_way}."
    if answer.items:
        return "No number of seeds will do for so small an effect, and nor would a hundred times the items."
    return f"Not even {MOST_SEEDS:,} seeds will do for so small an effect."
