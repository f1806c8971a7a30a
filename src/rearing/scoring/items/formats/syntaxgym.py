"""SyntaxGym's suites: sentences in regions and conditions, and predictions about their surprisals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

import pandas as pd
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from rearing.analysis.metrics import Metric
from rearing.analysis.regions import Formula, Region, parse_formula
from rearing.errors import InputError, choices
from rearing.inputs.jsonfile import parse_json
from rearing.inputs.schema_faults import main_fault
from rearing.inputs.text import normalised, read_text, unpacked_name
from rearing.scoring.items.region_rows import MAX_CELLS, Cells, RegionItem, region_suite, sentence_columns
from rearing.scoring.items.settings import MAX_PREDICTIONS, MAX_REGIONS, Items
from rearing.scoring.items.sheet import Sheet, Warn
from rearing.scoring.items.slips import layout_notes
from rearing.scoring.items.spacing import Spacing, is_segmented
from rearing.scoring.items.suite import Suite

MAX_BYTES = 20_000_000
_METRICS: dict[str, Metric] = {"sum": "logprob", "mean": "mean"}
_KEYS_OF_TABLES = ["id", "good", "bad", "prefix", "order", "corruptions", "articles", "sentence", "phrase"]
_KEYS_OF_TABLES += ["first", "na", "ratings", "variants", "factors", "regions", "predictions"]


class _Region(BaseModel):
    region_number: int = Field(ge=0)
    content: str


class _Condition(BaseModel):
    condition_name: str
    regions: list[_Region] = Field(max_length=MAX_REGIONS)


class _Item(BaseModel):
    item_number: str
    conditions: list[_Condition] = Field(max_length=MAX_CELLS)


class _Prediction(BaseModel):
    formula: str


class _Meta(BaseModel):
    name: str = ""
    metric: Literal["sum", "mean"] = "sum"


class _File(BaseModel):
    meta: _Meta = _Meta()
    predictions: list[
        Annotated[_Prediction, BeforeValidator(lambda v: {"formula": v} if isinstance(v, str) else v)]
    ] = Field(min_length=1, max_length=MAX_PREDICTIONS)
    items: list[_Item] = Field(min_length=1)


@dataclass(frozen=True)
class Gym:
    """One file."""

    sheet: Sheet
    regions: list[Cells]  # For each row of the sheet.
    predictions: list[str]
    metric: Metric
    spacing: Spacing


def read_gym(path: Path, settings: Items) -> Gym:
    """Reads and checks one suite. Its sheet has `item`, `suite` and a `sentence_CONDITION` for each."""
    try:
        file = _File.model_validate(parse_json(read_text(path, MAX_BYTES), path))
    except ValidationError as error:
        keys, problem = main_fault(error)
        place = " ".join(f"no. {at + 1}" if isinstance(at, int) else at for at in keys) or "the file"
        fix = "A .json file must be a SyntaxGym suite, with `items` and `predictions` that are formulas."
        if not keys:
            fix += " Save a list of pairs as a table, or as a .jsonl file with one on each line."
        raise InputError(f"{place}: {problem} {fix}", path) from None
    predictions = [normalised(prediction.formula) for prediction in file.predictions]
    named = {region for text in predictions for region in _parse(text, path).regions}
    regions = [_regions(item, sorted(named), path) for item in file.items]
    if len({name for conditions in regions for name in conditions}) > MAX_CELLS:
        raise InputError(f"the suite has over {MAX_CELLS} conditions. Split it.", path)
    texts: list[str] = []
    for conditions in regions:
        for words in conditions.values():
            texts += words.values()
    spacing = Spacing(settings.separator, settings.white_space == "keep", is_segmented(texts))
    rows = []
    for item, conditions in zip(file.items, regions, strict=True):
        sentences = sentence_columns(conditions, spacing)
        rows.append({"item": item.item_number, "suite": file.meta.name, **sentences})
    sheet = Sheet(pd.DataFrame(rows, dtype=str).fillna(""), dict.fromkeys(range(len(rows)), (path, None)))
    return Gym(sheet, regions, predictions, _METRICS[file.meta.metric], spacing)


def warn_of_unused_keys(settings: Items, path: Path, warn: Warn) -> None:
    """Names the keys that only other kinds of file have a use for."""
    for key in _KEYS_OF_TABLES:
        if getattr(settings, key) != Items.model_fields[key].default:
            warn(f"{path}: `{key}` has no effect on a SyntaxGym suite.")


def gym_suite(gyms: Sequence[Gym], sheet: Sheet, cluster: str | None, warn: Warn) -> Suite:
    """`sheet` holds the chosen items, numbered through all the files."""
    for gym in gyms:
        if gym.metric != gyms[0].metric:
            raise InputError("the files differ in their metric. Make a test for each metric.", gym.sheet.path)
    predictions = tuple(dict.fromkeys(text for gym in gyms for text in gym.predictions))
    read = [(gym, conditions) for gym in gyms for conditions in gym.regions]
    items = []
    numbers: set[str] = set()
    for row, item, group in zip(
        sheet.table.index, sheet.table["item"], sheet.table[cluster or "item"], strict=True
    ):
        gym, conditions = read[row]
        items.append(RegionItem(item, group, conditions, gym.spacing, _outcomes(gym, len(gyms) == 1)))
        numbers.update(*conditions.values())
    suite = region_suite(items, sheet.table, predictions, sorted(numbers, key=int))
    for note in layout_notes(list(suite.items["item"]), list(suite.items["sentence"])):
        warn(f"{sheet.path}: {note}")
    return replace(suite, metric=gyms[0].metric)


def _outcomes(gym: Gym, is_alone: bool) -> dict[str, str]:
    """The file's predictions, by what each adds to the test's name. A file's only one adds nothing."""
    if len(gym.predictions) == 1:
        return {"": gym.predictions[0]}
    file = "" if is_alone else f":{Path(unpacked_name(gym.sheet.path)).stem}"
    return {f"{file}:{number}": text for number, text in enumerate(gym.predictions, 1)}


def _parse(text: str, path: Path) -> Formula:
    try:
        return parse_formula(text)
    except ValueError as error:
        raise InputError(f"cannot read the prediction '{text[:200]}': {error}", path) from None


def _regions(item: _Item, named: list[Region], path: Path) -> Cells:
    """The item's regions, which must include those that the predictions have `named`."""
    conditions: Cells = {}
    for condition in item.conditions:
        name = normalised(condition.condition_name)
        regions = sorted(condition.regions, key=lambda region: region.region_number)
        words = {str(region.region_number): normalised(region.content) for region in regions}
        place = f"item '{item.item_number}', condition '{name}'"
        if name in conditions or len(words) < len(regions):
            raise InputError(f"{place}: it, or one of its regions, is given twice. Keep one.", path)
        if not "".join(words.values()).strip():
            raise InputError(f"{place}: every region is empty. Fill one or drop the item.", path)
        conditions[name] = words
    for name, number in named:
        fault = f"a prediction names ({number};%{name}%), but item '{item.item_number}' has no such"
        if name not in conditions:
            raise InputError(f"{fault} condition. {choices(name, conditions)}", path)
        if number != "*" and number not in conditions[name]:
            raise InputError(f"{fault} region. {choices('', conditions[name])}", path)
    return conditions
