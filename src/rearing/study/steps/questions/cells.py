"""From the sides of a question, as they were written, to cells that the study is known to have."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rearing.analysis.alignment import FEWEST_CONDITIONS, flips
from rearing.analysis.design import ALPHA
from rearing.analysis.questions.question import END, Cell, on_log_scale
from rearing.errors import choices
from rearing.inputs.references import Scope
from rearing.study.file.questions import Asked, Side
from rearing.study.steps.questions.offer import VALIDATION, Offer
from rearing.study.steps.questions.switches import by_switches

MAX_TERMS = 10_000  # Conditions × models × tests, in one question.


def read_cells(scope: Scope, asked: Asked, offer: Offer) -> list[Cell]:
    """One for each side, or with a slope or an alignment, for each side in each condition."""
    key = "compare" if asked.compare else "weights"
    kind = _kind_of_names(scope.within(key), asked, offer)
    cells = []
    for index, (side, weight) in enumerate(asked.sides):
        own = scope.within(key, side.name if asked.weights and side.name else index)
        named = side.model_copy(update={kind: [side.name]}) if side.name else side
        if side.name and getattr(side, kind):
            raise own.error(f"'{side.name}' is a {kind}, and so is `{kind}`. Keep one.")
        cells.append(_cell(scope, own, asked, named, weight, offer))
    for name in ("condition", "model", "test", "step", "phase", "rival"):
        if getattr(asked, name) and all(getattr(side, name) for side, _ in asked.sides):
            raise scope.error(
                f"every side has a `{name}` of its own, so this one is not used. Remove it.", name
            )
    for column in asked.where:
        if all(column in side.where for side, _ in asked.sides):
            raise scope.error(
                f"every side has a `where` for '{column}', so this one is not used. Remove it.", "where"
            )
    if asked.slope or asked.alignment:
        lines = [replace(cell, side=index, side_weight=cell.weight) for index, cell in enumerate(cells)]
        cells = [one for line in lines for one in _by_dose(scope, asked, line, offer)]
    if asked.switch:
        if len({tuple(cell.conditions) for cell in cells}) > 1:
            raise scope.error(
                "all sides of a question about a `switch` have the same conditions. To ask whether its "
                "effect depends on another switch, list both."
            )
        own = scope.within("switch")
        cells = [one for cell in cells for one in by_switches(own, asked.switch, cell, offer)]
    if sum(len(cell.conditions) * len(cell.models) * len(cell.tests) for cell in cells) > MAX_TERMS:
        raise scope.error(f"the question has over the limit of {MAX_TERMS:,} conditions × models × tests.")
    return cells


def _names(offer: Offer) -> dict[str, list[str]]:
    design = offer.design
    return {
        "condition": design.conditions,
        "model": [*design.models, *design.baselines],
        "test": [*offer.plan.tests, *offer.sets],
    }


def _kind_of_names(scope: Scope, asked: Asked, offer: Offer) -> str:
    """Whether the bare names are conditions, models or tests: the first that fits and is not yet given."""
    typed = [side.name for side, _ in asked.sides if side.name]
    known = _names(offer)
    fitting = [kind for kind, names in known.items() if set(typed) <= set(names)]
    for kind in fitting:
        if not typed or not getattr(asked, kind):
            return kind
    if fitting:
        raise scope.error(
            f"these are {fitting[0]}s, so the question's `{fitting[0]}` is not used. Remove it."
        )
    every = [name for names in known.values() for name in names]
    for name in typed:
        if name not in every:
            raise scope.error(f"there is no condition, model or test '{name}'. {choices(name, every)}")
    raise scope.error(
        "these names are not all conditions, all models or all tests. Say what each is, as in "
        "[{condition: a, model: m}, {condition: b, model: n}]."
    )


def _cell(scope: Scope, own: Scope, asked: Asked, side: Side, weight: float, offer: Offer) -> Cell:
    """`own` is the place of the side, and `scope` that of the question."""
    given = {}
    for kind, known in _names(offer).items():
        given[kind] = getattr(side, kind) or getattr(asked, kind)
        place = own if getattr(side, kind) else scope.within(kind)
        for name in given[kind]:
            if name not in known:
                raise place.error(f"there is no {kind} '{name}'. {choices(name, known)}")
            if given[kind].count(name) > 1:
                raise place.error(f"'{name}' is listed twice. List it once.")
    design = offer.design
    models = given["model"] or _only(scope, "model", design.models or design.baselines)
    baselines = [name for name in models if name in design.baselines]
    if baselines and (baselines != models or side.condition or (asked.condition and len(asked.sides) == 1)):
        raise own.error(f"'{baselines[0]}' was reared in no condition. Give it a side of its own, with none.")
    conditions = [""] if baselines else given["condition"] or _unnamed_conditions(scope, asked, offer)
    groups = {**asked.where, **side.where}
    phase = side.phase or asked.phase
    return Cell(
        weight=weight,
        conditions=conditions,
        models=models,
        tests=given["test"] or _unnamed_test(scope, asked, offer),
        where={column: kept.model_dump(exclude_none=True) for column, kept in groups.items()},
        step=side.step or asked.step or END,
        phase=None if all(design.phases.get(name, 1) == phase for name in conditions) else phase,
        rival=side.rival or asked.rival or "",
    )


def _only(scope: Scope, kind: str, names: list[str]) -> list[str]:
    if len(names) != 1:
        raise scope.error(f"say which `{kind}` the question is about, or list several. {choices('', names)}")
    return names


def _unnamed_conditions(scope: Scope, asked: Asked, offer: Offer) -> list[str]:
    """Models are compared over all the conditions. Anything else needs to be told."""
    conditions = offer.design.conditions
    sides = [side for side, _ in asked.sides]
    are_models = all(side.model or side.name in _names(offer)["model"] for side in sides)
    over_all = asked.slope or asked.alignment or asked.switch or asked.spread
    if over_all or (are_models and not any(side.condition for side in sides)):
        return conditions
    return _only(scope, "condition", conditions)


def _unnamed_test(scope: Scope, asked: Asked, offer: Offer) -> list[str]:
    if asked.outcome not in ("loss", "excess") and not asked.spread and (offer.plan.tests or asked.outcome):
        return _only(scope, "test", list(offer.plan.tests))
    if not offer.users_sets and VALIDATION in offer.sets:
        return [VALIDATION]
    return _only(scope, "test", offer.sets)


def _by_dose(scope: Scope, asked: Asked, cell: Cell, offer: Offer) -> list[Cell]:
    """The cell in each of its conditions, with the weights that give a least-squares slope."""
    key, name = ("slope", asked.slope) if asked.slope else ("alignment", asked.alignment)
    numeric = offer.covariates.apply(pd.to_numeric, errors="coerce").dropna(axis=1, how="all")
    if name not in numeric:
        advice = choices(str(name), numeric.columns)
        raise scope.error(f"no sweep or covariate with numbers is named '{name}'. {advice}", key)
    doses = numeric[name].reindex(cell.conditions).astype(float)
    if cell.conditions != offer.design.conditions and doses.isna().any():
        fix = "Leave it out, or give every condition's in a table under `analysis.covariates`."
        raise scope.error(f"'{doses.index[doses.isna()][0]}' has no '{name}'. {fix}", key)
    doses = doses.dropna()
    if doses.nunique() < 2:
        raise scope.error(f"'{name}' must differ between the conditions. List several that have it.", key)
    if asked.alignment:
        _check_flips(scope.within(key), list(doses.index), offer)
        weights = np.zeros(len(doses))
    else:
        if asked.scale == "log" and ((doses < 0).any() or doses[doses > 0].nunique() < 2):
            raise scope.error("a log scale takes two doses above zero, and none below it.", "scale")
        places = on_log_scale(doses.to_numpy()) if asked.scale == "log" else doses.to_numpy()
        centred = places - places.mean()
        weights = centred / (centred @ centred)
    return [
        replace(cell, conditions=[condition], weight=cell.weight * float(weight), dose=dose)
        for (condition, dose), weight in zip(doses.items(), weights, strict=True)
    ]


def _check_flips(scope: Scope, conditions: list[str], offer: Offer) -> None:
    switches = offer.covariates.loc[conditions, offer.design.switches].to_numpy(bool)
    count = len(flips(switches)) if len(conditions) >= FEWEST_CONDITIONS else 1
    if 1 / count > ALPHA:
        raise scope.error(
            f"an alignment is tested by flipping switches, and these conditions allow {count} such "
            f"arrangement{'s' * (count > 1)}, where a verdict takes {round(1 / ALPHA)}. Use every "
            "setting of five switches or more, or ask for a `slope`."
        )
