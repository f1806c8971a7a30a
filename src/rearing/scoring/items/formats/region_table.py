"""Items in a plain table with a row for each item and cell, and a column for each factor and region."""

from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from rearing.analysis.regions import folded, parse_formula
from rearing.corpus.formats.listing import some_names
from rearing.errors import InputError
from rearing.scoring.items.formats.item_file import read_columns
from rearing.scoring.items.long_form import without_missing_marks
from rearing.scoring.items.region_rows import MAX_CELLS, RegionItem, region_suite, sentence_columns
from rearing.scoring.items.settings import Items
from rearing.scoring.items.sheet import Sheet, Warn, select, stack
from rearing.scoring.items.slips import warn_of_region_slips
from rearing.scoring.items.spacing import Spacing, is_segmented
from rearing.scoring.items.suite import Suite
from rearing.scoring.items.templates.make import make_items
from rearing.scoring.items.templates.schema import are_templates

Rows = dict[str, dict[str, Any]]  # By item and by cell, a row's label in the sheet.


class BadPrediction(InputError):
    """A prediction that cannot be read, or that names what the table lacks. `key` is its name or number."""

    key: str | int = ""


def read_region_tables(settings: Items, paths: list[Path], joined: dict[str, Path], warn: Warn) -> Suite:
    """The test in these tables. Its stimuli still have their id under the name that the settings give."""
    whole = stack([_sheet(path, settings, warn) for path in paths], settings.id, distinct=False)
    whole = whole.with_columns(whole.table[settings.factors].apply(_in_one_spelling))
    sheet = select(whole, settings, joined, warn)
    _check_levels(sheet, settings)
    rows, cells = _complete_items(whole, sheet, settings, warn)
    sheet = sheet.keep(sheet.table[settings.id].isin(list(rows)))
    sheet = without_missing_marks(sheet, settings.regions, settings, warn)
    predictions = _predictions(settings, cells)

    texts = [text for region in settings.regions for text in sheet.table[region].tolist()]
    spacing = Spacing(settings.separator, settings.white_space == "keep", is_segmented(texts))
    stimuli = _carried(sheet, settings, warn)
    typed = sheet.table[settings.regions].to_dict("index")
    items = []
    for item, cluster in zip(stimuli[settings.id], stimuli[settings.cluster or settings.id], strict=True):
        words = {cell: _words(sheet, rows[item][cell], typed[rows[item][cell]]) for cell in cells}
        items.append(RegionItem(item, cluster, words, spacing, predictions))
    sentences = pd.DataFrame([sentence_columns(item.cells, spacing) for item in items], stimuli.index)
    stimuli = pd.DataFrame({**stimuli, **sentences})
    suite = region_suite(items, stimuli, tuple(dict.fromkeys(predictions.values())), settings.regions)
    warn_of_region_slips(sheet, suite.items, settings, warn)
    return suite


def _sheet(path: Path, settings: Items, warn: Warn) -> Sheet:
    needed = [settings.id, *settings.factors, *settings.regions]
    if not are_templates(path):
        return Sheet.of(read_columns(path, needed), path)
    sheet = make_items(path, settings.count, warn)
    sheet.require(needed)
    return sheet


def _in_one_spelling(levels: pd.Series) -> pd.Series:
    """A formula does not tell `Gap` from `gap`, so each level is spelled as it first was."""
    first: dict[str, str] = {}
    return levels.map(lambda level: first.setdefault(folded(level), level))


def _check_levels(sheet: Sheet, settings: Items) -> None:
    sheet.require_filled(settings.factors, settings.id)
    for factor in settings.factors:
        levels = sheet.table[factor]
        for row, level in levels[levels.str.contains(r"[,\[\]]")].items():
            fault = f"the {factor} is '{level}', and a formula cannot name a level with a comma or a bracket."
            raise sheet.error(f"{fault} Rename it, or give each factor a column of its own.", row)


def _cells(sheet: Sheet, settings: Items) -> list[tuple[Any, str, str]]:
    """Each row's label, item and cell."""
    rows = sheet.table[[settings.id, *settings.factors]].itertuples(name=None)
    return [(row, item, ",".join(levels)) for row, item, *levels in rows]


def _complete_items(whole: Sheet, chosen: Sheet, settings: Items, warn: Warn) -> tuple[Rows, list[str]]:
    """The rows of the items that `chosen` has in every cell, and those cells. `whole` is the files' sheet."""
    rows: Rows = {}
    cells: Counter[str] = Counter()
    for row, item, cell in _cells(chosen, settings):
        if cell in rows.setdefault(item, {}):
            fault = f"item '{item}' has the cell [{cell}] on line {chosen.places[rows[item][cell]][1]} too."
            raise chosen.error(f"{fault} Keep one, or add the column that differs to `factors`.", row)
        rows[item][cell] = row
        cells[cell] += 1
    if len(cells) > MAX_CELLS:
        fault = f"the factors make {len(cells):,} cells, and the limit is {MAX_CELLS}."
        raise InputError(f"{fault} Under `factors`, name the columns that hold conditions.", chosen.path)
    written = {(item, cell) for _, item, cell in _cells(whole, settings)}
    for cell, _ in reversed(cells.most_common()):  # The rarest may be a slip of typing.
        if lacking := [item for item in rows if (item, cell) not in written]:
            raise _uneven(chosen, rows, cell, lacking)
    complete = {item: own for item, own in rows.items() if len(own) == len(cells)}
    if not complete:
        fault = "no item has all its cells left after `join` and `where`."
        raise InputError(f"{fault} Loosen them.", chosen.path)
    if partial := [item for item in rows if item not in complete]:
        warn(f"{chosen.path}: left out, since `join` or `where` drops a row of each: {some_names(partial)}.")
    return complete, list(cells)


def _uneven(sheet: Sheet, rows: Rows, cell: str, lacking: list[str]) -> InputError:
    """The error for a cell that only some items have, at the line where the slip is most likely."""
    having = [item for item in rows if cell in rows[item]]
    if len(having) < len(lacking):
        fault = f"item '{having[0]}' has the cell [{cell}], which most items lack."
        fix = "Check its spelling. A column that differs between items, not within them, goes under `groups`."
        return sheet.error(f"{fault} {fix}", rows[having[0]][cell])
    fault = f"item '{lacking[0]}' lacks the cell [{cell}], which item '{having[0]}' has."
    return sheet.error(f"{fault} Add that row, or `exclude` the item.", next(iter(rows[lacking[0]].values())))


def _predictions(settings: Items, cells: list[str]) -> dict[str, str]:
    """The test's predictions, checked, by what each adds to its name. An only one with no name adds none."""
    given = [settings.predictions] if isinstance(settings.predictions, str) else settings.predictions
    keyed: list[tuple[str | int, str]] = list(given.items() if isinstance(given, dict) else enumerate(given))
    variants = [f"{cell}:{region}" for cell in cells for region in settings.regions]
    predictions = {}
    for key, text in keyed:
        try:
            parse_formula(text, variants)
        except ValueError as cause:
            error = BadPrediction(f"cannot use the prediction '{text[:200]}': {cause}")
            error.key = key
            raise error from None
        if isinstance(key, str):
            predictions[f":{key}"] = text
        else:
            predictions[f":{key + 1}" if len(keyed) > 1 else ""] = text
    return predictions


def _carried(sheet: Sheet, settings: Items, warn: Warn) -> pd.DataFrame:
    """A row for each item, with the columns that are the same in all its rows."""
    table = sheet.table
    differs = table.ne(table.groupby(table[settings.id].to_numpy(), sort=False).transform("first"))
    varying = [column for column in table.columns if differs[column].any()]
    for column in varying:
        if column == settings.cluster or column in settings.groups:
            row = differs[column].idxmax()
            fault = f"'{column}' differs between the rows of item '{table[settings.id][row]}'."
            fix = "A column of `cluster` or `groups` must be the same in all of them."
            raise sheet.error(f"{fault} {fix}", row, column)
    used = {*settings.columns, *(join.on for join in settings.join.values())}
    if lost := [f"'{column}'" for column in varying if column not in used]:
        warn(f"{sheet.path}: not used, since an item's rows differ in them: {', '.join(lost)}.")
    return table.drop(columns=varying).drop_duplicates(settings.id)


def _words(sheet: Sheet, row: Any, regions: dict[Any, str]) -> dict[str, str]:
    """One row's regions, with any line break that ends one."""
    if not any(regions.values()):
        raise sheet.error("every region is empty. Fill one, or drop the item.", row)
    return {region: sheet.unstripped(row, region, text) for region, text in regions.items()}
