"""SyntaxGym's suites: sentences in regions and conditions, and predictions about their surprisals."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import pandas as pd
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from rearing.analysis.metrics import Metric
from rearing.errors import InputError, choices
from rearing.inputs.jsonfile import parse_json
from rearing.inputs.text import read_text
from rearing.scoring.items.formula import Formula, parse_formula
from rearing.scoring.items.settings import Items
from rearing.scoring.items.sheet import Sheet
from rearing.scoring.items.suite import COLUMNS, Suite

MAX_BYTES = 20_000_000
MAX_REGIONS = 100
MAX_CONDITIONS = 100
_METRICS: dict[str, Metric] = {"sum": "logprob", "mean": "mean"}
_ATTACHED = re.compile(r" (?=[.,](?: |$))")
_KEYS_OF_TABLES = ("id", "good", "bad", "order", "sentence", "ratings")


class _Region(BaseModel):
    region_number: int = Field(ge=0)
    content: str


class _Condition(BaseModel):
    condition_name: str
    regions: list[_Region] = Field(max_length=MAX_REGIONS)


class _Item(BaseModel):
    item_number: str
    conditions: list[_Condition] = Field(max_length=MAX_CONDITIONS)


class _Prediction(BaseModel):
    formula: str


class _Meta(BaseModel):
    name: str = ""
    metric: Literal["sum", "mean"] = "sum"


class _File(BaseModel):
    meta: _Meta = _Meta()
    predictions: list[
        Annotated[_Prediction, BeforeValidator(lambda v: {"formula": v} if isinstance(v, str) else v)]
    ] = Field(min_length=1)
    items: list[_Item] = Field(min_length=1)


@dataclass(frozen=True)
class Gym:
    """One file."""

    sheet: Sheet
    regions: list[dict[str, dict[str, str]]]  # For each row of the sheet: condition -> region -> its words.
    prediction: str  # All of the file's, joined by &.
    metric: Metric


def read_gym(path: Path, settings: Items) -> Gym:
    for key in _KEYS_OF_TABLES:
        if getattr(settings, key) != Items.model_fields[key].default:
            raise InputError(f"a SyntaxGym suite has no use for `{key}`. Remove that key.", path)
    try:
        file = _File.model_validate(parse_json(read_text(path, MAX_BYTES), path))
    except ValidationError as error:
        fault = error.errors()[0]
        place = " ".join(f"no. {at + 1}" if isinstance(at, int) else at for at in fault["loc"]) or "the file"
        problem = "it must be an object" if fault["type"] == "model_type" else fault["msg"]
        fix = "A .json file must be a SyntaxGym suite, with `items` and `predictions` that are formulas."
        raise InputError(f"{place}: {problem[0].lower()}{problem[1:]}. {fix}", path) from None
    texts = [prediction.formula for prediction in file.predictions]
    for text in texts:
        _parse(text, path)
    prediction = " & ".join(f"[{text}]" for text in texts) if texts[1:] else texts[0]
    formula = _parse(prediction, path)
    regions = [_regions(item, formula, path) for item in file.items]
    if len({name for conditions in regions for name in conditions}) > MAX_CONDITIONS:
        raise InputError(f"the suite has over {MAX_CONDITIONS} conditions. Split it.", path)
    rows = [
        {"item": item.item_number, "suite": file.meta.name}
        | {f"sentence_{name.lower()}": _join(list(words.values())) for name, words in conditions.items()}
        for item, conditions in zip(file.items, regions, strict=True)
    ]
    sheet = Sheet(pd.DataFrame(rows, dtype=str).fillna(""), dict.fromkeys(range(len(rows)), (path, None)))
    return Gym(sheet, regions, prediction, _METRICS[file.meta.metric])


def gym_suite(gyms: Sequence[Gym], sheet: Sheet, cluster: str | None) -> Suite:
    """`sheet` holds the chosen items, numbered through all the files."""
    for gym in gyms:
        if gym.metric != gyms[0].metric:
            raise InputError("the files differ in their metric. Make a test for each metric.", gym.sheet.path)
    predictions = tuple(dict.fromkeys(gym.prediction for gym in gyms))
    chances = [parse_formula(text).chance() for text in predictions]
    read = [(predictions.index(gym.prediction), regions) for gym in gyms for regions in gym.regions]
    chosen = [read[row] for row in sheet.table.index]
    labels = zip(sheet.table["item"], sheet.table[cluster or "item"], chosen, strict=True)
    rows = [
        (item, group, prefix, f"{name}:{number}", target, False, sentence, prediction)
        for item, group, (prediction, conditions) in labels
        for name, words in conditions.items()
        for number, prefix, target, sentence in _spans(words)
    ]
    items = pd.DataFrame(rows, columns=[*COLUMNS, "sentence", "prediction"])
    chance = round(sum(chances[prediction] for prediction, _ in chosen) / len(chosen), 3)
    alternatives = max(len(conditions) for _, conditions in chosen)
    return Suite(items, sheet.table, alternatives, chance, predictions, gyms[0].metric)


def _parse(text: str, path: Path) -> Formula:
    try:
        return parse_formula(text)
    except ValueError as error:
        fix = "Write it as in (2;%good%) < (2;%bad%)."
        raise InputError(f"cannot read the prediction '{text[:200]}': {error}. {fix}", path) from None


def _regions(item: _Item, formula: Formula, path: Path) -> dict[str, dict[str, str]]:
    conditions: dict[str, dict[str, str]] = {}
    for condition in item.conditions:
        name, regions = condition.condition_name, sorted(condition.regions, key=lambda r: r.region_number)
        words = {str(region.region_number): " ".join(region.content.split()) for region in regions}
        place = f"item '{item.item_number}', condition '{name}'"
        if name in conditions or len(words) < len(regions):
            raise InputError(f"{place}: it, or one of its regions, is given twice. Keep one.", path)
        if not any(words.values()):
            raise InputError(f"{place}: every region is empty. Fill one or drop the item.", path)
        conditions[name] = words
    for name, number in formula.regions:
        fault = f"a prediction names ({number};%{name}%), but item '{item.item_number}' has no such"
        if name not in conditions:
            raise InputError(f"{fault} condition. {choices(name, conditions)}", path)
        if number != "*" and number not in conditions[name]:
            raise InputError(f"{fault} region. {choices('', conditions[name])}", path)
    return conditions


def _join(regions: list[str]) -> str:
    """Suites set commas and full stops apart, but models have read them next to their words."""
    return _ATTACHED.sub("", " ".join(filter(None, regions)))


def _spans(words: dict[str, str]) -> Iterator[tuple[str, str, str, str]]:
    """Each region that has words: its number, what precedes it, its own text and the whole sentence."""
    contents = list(words.values())
    sentence, prefix = _join(contents), ""
    for count, number in enumerate(words, 1):
        if words[number]:
            so_far = _join(contents[:count])
            yield number, prefix, so_far[len(prefix) :].strip(), sentence
            prefix = so_far
