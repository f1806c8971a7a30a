"""`rearing power`"""

import math
from typing import Annotated

import typer

from rearing.cli.study import Folder
from rearing.errors import InputError, choices
from rearing.study.engine.store import Store
from rearing.study.folder import stored_plan

Effects = Annotated[
    list[str] | None,
    typer.Option(
        "--effect",
        metavar="QUESTION=SIZE",
        help="The effect to find, as in removal=0.05. By default its `negligible`, or else its estimate.",
    ),
]


def power(folder: Folder, effects: Effects = None) -> None:
    """Say how many seeds and items each question needs, from a pilot or a half-finished study."""
    planned, store = stored_plan(folder), Store(folder)
    from rearing.analysis.design import Design
    from rearing.report.answers.power import power_advice
    from rearing.study.api import analyse_study

    tables = analyse_study(planned, store)
    if "answers" not in tables:
        raise InputError(
            "no question has been asked, or no run has finished. Add `questions`, and run it.", folder
        )
    units = dict(zip(tables["answers"]["question"], tables["answers"]["unit"], strict=True))
    sizes: dict[str, float] = {}
    for typed in effects or []:
        sizes.update(_read_effect(typed, units))
    print("\n".join(power_advice(tables, Design(**planned.design), sizes)))


def _read_effect(typed: str, units: dict[str, str]) -> dict[str, float]:
    """`units` goes by question. A size alone holds for all of them, if they have one unit."""
    from rearing.analysis.questions.evaluate import SHARE

    name, equals, value = (part.strip() for part in typed.rpartition("="))
    try:
        size = abs(float(value))
    except ValueError:
        size = math.nan
    if not 0 < size < math.inf:
        raise InputError(
            f"'{typed}' is not QUESTION=SIZE with a size above zero, as in removal=0.05.", "--effect"
        )
    if equals and name not in units:
        raise InputError(f"there is no question '{name}'. {choices(name, units)}", "--effect")
    names = [name] if equals else list(units)
    if len({units[one] for one in names} - {""}) > 1:
        raise InputError(
            f"the questions have different units. Name one, as in {names[0]}={value}.", "--effect"
        )
    if size >= 1 and any(units[one] == SHARE for one in names):
        raise InputError("an accuracy runs from 0 to 1, so five points are 0.05.", "--effect")
    return dict.fromkeys(names, size)
