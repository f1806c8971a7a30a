"""SyntaxGym's suites: sentences in regions and conditions, and predictions about their surprisals."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
from rearing.scoring.items.settings import Items
from rearing.scoring.items.sheet import Sheet, Warn
from rearing.scoring.items.slips import layout_notes
from rearing.scoring.items.spacing import Spacing, is_segmented
from rearing.scoring.items.suite import COLUMNS, Suite, predicted_chance

MAX_BYTES = 20_000_000
MAX_REGIONS = 100
MAX_CONDITIONS = 100
MAX_PREDICTIONS = 50
_METRICS: dict[str, Metric] = {"sum": "logprob", "mean": "mean"}
_ATTACHED = re.compile(r" (?=[.,](?:\s|$))")
_KEYS_OF_TABLES = ["id", "good", "bad", "prefix", "order", "corruptions", "articles", "sentence", "phrase"]
_KEYS_OF_TABLES += ["first", "na", "ratings"]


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
    ] = Field(min_length=1, max_length=MAX_PREDICTIONS)
    items: list[_Item] = Field(min_length=1)


Conditions = dict[str, dict[str, str]]  # Condition -> a region's number -> its words, as typed.


@dataclass(frozen=True)
class Gym:
    """One file."""

    sheet: Sheet
    regions: list[Conditions]  # For each row of the sheet.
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
    if len({name for conditions in regions for name in conditions}) > MAX_CONDITIONS:
        raise InputError(f"the suite has over {MAX_CONDITIONS} conditions. Split it.", path)
    texts: list[str] = []
    for conditions in regions:
        for words in conditions.values():
            texts += words.values()
    spacing = Spacing(settings.separator, settings.white_space == "keep", is_segmented(texts))
    rows = []
    for item, conditions in zip(file.items, regions, strict=True):
        rows.append({"item": item.item_number, "suite": file.meta.name})
        for name, words in conditions.items():
            rows[-1][f"sentence_{name.lower()}"] = _beginnings(words, spacing)[-1]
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
    rows = []
    for row, item, group in zip(
        sheet.table.index, sheet.table["item"], sheet.table[cluster or "item"], strict=True
    ):
        gym, conditions = read[row]
        spans = list(_spans(conditions, gym.spacing))
        for outcome, text in _outcomes(gym, is_alone=len(gyms) == 1).items():
            number = predictions.index(text)
            for variant, prefix, target, sentence in spans:
                rows.append((item, group, prefix, variant, target, False, sentence, number, outcome))
    items = pd.DataFrame(rows, columns=[*COLUMNS, "sentence", "prediction", "outcome"])
    if (items["outcome"] == "").all():
        items = items.drop(columns="outcome")
    for note in layout_notes(list(items["item"]), list(items["sentence"])):
        warn(f"{sheet.path}: {note}")
    alternatives = max(len(read[row][1]) for row in sheet.table.index)
    chance = predicted_chance(items, predictions)
    numbers: set[str] = set()
    for row in sheet.table.index:
        numbers.update(*read[row][1].values())
    order = tuple(sorted(numbers, key=int))
    return Suite(items, sheet.table, alternatives, chance, predictions, gyms[0].metric, order)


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


def _regions(item: _Item, named: list[Region], path: Path) -> Conditions:
    """The item's regions, which must include those that the predictions have `named`."""
    conditions: Conditions = {}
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


def _beginnings(words: dict[str, str], spacing: Spacing) -> list[str]:
    """The sentence up to the end of each region."""
    contents = list(words.values())
    beginnings, so_far = [], ""
    for gap, content in zip(spacing.gaps(contents), contents, strict=True):
        so_far += gap + spacing.tidy(content)
        # Suites set commas and full stops apart, but models have read them next to their words.
        beginnings.append(so_far if spacing.separator == "space" else _ATTACHED.sub("", so_far))
    return beginnings


def _spans(conditions: Conditions, spacing: Spacing) -> Iterator[tuple[str, str, str, str]]:
    """Each region that has words: CONDITION:NUMBER, what precedes it, its own text and the whole sentence."""
    for name, words in conditions.items():
        beginnings, prefix = _beginnings(words, spacing), ""
        for number, so_far in zip(words, beginnings, strict=True):
            if words[number].strip():
                yield f"{name}:{number}", prefix, so_far[len(prefix) :].strip(), beginnings[-1]
                prefix = so_far
