"""Names in the place of codes: a generated language is shown with the switches that it turns on."""

from dataclasses import replace

from rearing.analysis.design import Design
from rearing.analysis.tables import Tables, covariates

_CONDITION_COLUMNS = ["condition", "a", "b", "baseline", "easiest", "hardest"]


def language_names(tables: Tables, design: Design) -> dict[str, str]:
    """By condition, for those whose name is nothing but the digits of their switches."""
    if not design.switches or "covariates" not in tables:
        return {}
    names = {}
    for code, digits in covariates(tables)[design.switches].dropna().astype(int).iterrows():
        if code != "".join(map(str, digits)):
            continue
        on = [switch.replace("_", " ") for switch in design.switches if digits[switch]]
        off = [switch.replace("_", " ") for switch in design.switches if not digits[switch]]
        if not on:
            said = "no switch on"
        elif len(on) <= max(len(off), 1):
            said = ", ".join(on)
        else:
            said = f"all but {', '.join(off)}" if off else "all switches on"
        names[str(code)] = f"{code} ({said})"
    return names


def with_names(tables: Tables, design: Design) -> tuple[Tables, Design]:
    """Copies to show, in which languages go by those names. The results folder keeps the bare codes."""
    names = language_names(tables, design)
    if not names:
        return tables, design

    def one(condition: str) -> str:
        return names.get(condition, condition)

    def each(conditions: list[str]) -> list[str]:
        return list(map(one, conditions))

    renamed = {}
    for name, rows in tables.items():
        columns = [column for column in _CONDITION_COLUMNS if column in rows and name != "stimuli"]
        if name in ("covariates", "long", "model_contrasts"):  # Their `a` and `b` are no conditions.
            columns = [column for column in columns if column == "condition"]
        renamed[name] = rows.assign(**{column: rows[column].map(one) for column in columns})

    questions = []
    for question in design.questions:
        cells = [{**cell, "conditions": each(cell["conditions"])} for cell in question["cells"]]
        questions.append({**question, "cells": cells})
    figures = {}
    for name, figure in design.figures.items():
        places = {}
        for label, row in figure["rows"].items():
            places[one(label)] = {series: one(condition) for series, condition in row.items()}
        figures[name] = {**figure, "rows": places, "lines": each(figure.get("lines", []))}
    return renamed, replace(
        design,
        conditions=each(design.conditions),
        contrasts=list(map(each, design.contrasts)),
        questions=questions,
        figures=figures,
        parallel=each(design.parallel),
        by_sentence=[[one(a), one(b), name] for a, b, name in design.by_sentence],
        lines={one(condition): lines for condition, lines in design.lines.items()},
        phases={one(condition): phases for condition, phases in design.phases.items()},
    )
