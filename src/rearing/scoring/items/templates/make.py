"""From a file of templates to the table of items that one could have typed."""

from collections.abc import Hashable
from pathlib import Path

import pandas as pd

from rearing.corpus.formats.listing import some_names
from rearing.corpus.templates.gaps import PLAIN, Choice, WordLists, checked_lists, draw_distinct
from rearing.errors import InputError, choices
from rearing.inputs.tables.table import MAX_BYTES
from rearing.inputs.yamlfile import Document
from rearing.scoring.items.formats.published_names import BAD_COLUMN
from rearing.scoring.items.settings import MAX_MADE
from rearing.scoring.items.sheet import Sheet, Warn
from rearing.scoring.items.templates.cells import ItemTemplate, cells_of
from rearing.scoring.items.templates.numbers import read_formula, reckoned
from rearing.scoring.items.templates.schema import ItemTemplates, check_predictions, read_templates

MAX_COLUMNS = 200
MAX_ROWS = 200_000  # An item has a row for each cell.

Row = dict[str, str]
_Item = tuple[int, Choice, list[Row]]  # Its template's index, its words, and its rows.


def make_items(path: Path, count: int | None, warn: Warn) -> Sheet:
    """A row for each item, or for each item and cell. `count`, if given, takes the place of the file's own.

    A row's place is its template's line. The items of a smaller count are the first of a larger one.
    """
    document, file = read_templates(path)
    lists, cells = checked_lists(document, file.words), cells_of(document, file)
    templates = [ItemTemplate(document, file, index, lists) for index in range(len(file.templates))]
    _check_own_columns(document, file, templates)
    check_predictions(document, file, cells)
    used = {name: lists[name] for name in lists if any(name in one.choices.lists for one in templates)}
    if unused := [name for name in lists if name not in used]:
        warn(f"{path}: no template has a gap for these lists of `words`: {some_names(unused)}.")
    own = ["item", *file.factors, *dict.fromkeys([*file.regions, *templates[0].columns]), "template"]
    of_words = _columns_of_words(document, used, own)
    columns = [*own, *of_words]
    if len(columns) + len(file.numbers) > MAX_COLUMNS:
        raise InputError(f"the items would have over the limit of {MAX_COLUMNS} columns. Drop some.", path)

    rows, places = [], []
    for number, (index, choice, made) in enumerate(_draw(path, file, templates, count or file.count), 1):
        shared = {"item": str(number), "template": str(index + 1)}
        for column, (name, form) in of_words.items():
            shared[column] = choice[name][form].strip() if name in choice else ""
        for cell, texts in zip(cells, made, strict=True):
            rows.append({**shared, **dict(zip(file.factors, cell, strict=True)), **texts})
            places.append((path, templates[index].line))
    _add_numbers(document, file, columns, rows)
    if file.cluster and file.cluster not in rows[0]:
        fault = f"the items have no column '{file.cluster}'. {choices(file.cluster, rows[0])}"
        raise document.error(("cluster",), fault)
    return Sheet(pd.DataFrame(rows, columns=[*columns, *file.numbers], dtype=str), dict(enumerate(places)))


def _check_own_columns(document: Document, file: ItemTemplates, templates: list[ItemTemplate]) -> None:
    first = templates[0].columns
    for column in (column for column in first if column in ("", "item", "template", *file.factors)):
        fault = f"a template cannot have a column '{column}', since that one is filled for it. Rename it."
        raise document.error(("templates", 0, column), fault)
    for factor in file.factors.keys() & {"item", "template"}:
        raise document.error(("factors", factor), f"the items have a column '{factor}' already. Rename it.")
    for key, named in {"variants": file.variants, "regions": file.regions}.items():
        for column in (column for column in named if column not in first):
            raise document.error((key,), f"the first template has no '{column}'. {choices(column, first)}")
    for index, template in enumerate(templates):
        for column in (column for column in template.columns if column not in first):
            fault = f"the first template has no '{column}', and all must have the same columns."
            raise document.error(("templates", index, column), f"{fault} {choices(column, first)}")
        for column in (column for column in first if column not in template.columns):
            fault = f"this template lacks '{column}', which the first has. Add it, with \"\" for no words."
            raise document.error(("templates", index), fault)


def _columns_of_words(document: Document, lists: WordLists, own: list[str]) -> dict[str, tuple[str, str]]:
    """The list and the form of each column that the words give, unless the items have their `own`."""
    columns: dict[str, tuple[str, str]] = {}
    for name, entries in lists.items():
        forms = list(entries[0])
        named = {name: forms[0], **{f"{name}_{form}": form for form in forms if form != PLAIN}}
        for written, form in named.items():
            column = written.lower()
            if column in own:
                continue
            if column in ("prefix", "good") or BAD_COLUMN.fullmatch(column):
                fault = f"this list gives a column '{column}', which would be scored as part of each item."
                raise document.error(("words", name), f"{fault} Rename the list.")
            if columns.setdefault(column, (name, form)) != (name, form):
                fault = f"this list and '{columns[column][0]}' both give a column '{column}'."
                raise document.error(("words", name), f"{fault} Rename one.")
    return columns


def _draw(path: Path, file: ItemTemplates, templates: list[ItemTemplate], count: int | None) -> list[_Item]:
    most = sum(template.choices.size for template in templates)
    fix = "Add words or templates, or lower `count`."
    if count is None and most > MAX_MADE:
        fault = f"the templates give over the limit of {MAX_MADE:,} items."
        raise InputError(f"{fault} Say how many to draw, as in `count: 1000`.", path)
    if count and count > most:
        raise InputError(f"`count` is {count:,}, but the templates give at most {most:,} items. {fix}", path)
    wanted = count or most
    if wanted * len(templates[0].texts) > MAX_ROWS:
        fault = f"with a row for each cell, {wanted:,} items are over the limit of {MAX_ROWS:,} rows."
        raise InputError(f"{fault} Give a lower `count`.", path)
    if wanted * max(template.longest for template in templates) > MAX_BYTES:
        fault = f"{wanted:,} items could be over the limit of {MAX_BYTES:,} characters."
        raise InputError(f"{fault} Give a lower `count`.", path)

    def item(index: int, choice: Choice) -> tuple[Hashable, _Item]:
        rows = templates[index].filled(choice)
        return tuple(row[column] for row in rows for column in templates[0].columns), (index, choice, rows)

    items = draw_distinct([template.choices for template in templates], item, wanted, file.seed)
    if count and len(items) < count:
        fault = f"`count` is {count:,}, but the templates repeat themselves after {len(items):,} items."
        raise InputError(f"{fault} {fix}", path)
    return items


def _add_numbers(document: Document, file: ItemTemplates, columns: list[str], rows: list[Row]) -> None:
    """Each formula may use the columns of those above it."""
    known = list(columns)
    for column, text in file.numbers.items():
        if column in known:
            raise document.error(
                ("numbers", column), f"the items have a column '{column}' already. Rename it."
            )
        try:
            formula = read_formula(text, known)
        except ValueError as error:
            raise document.error(("numbers", column), str(error)) from None
        for row in rows:
            try:
                row[column] = reckoned(formula, row)
            except ValueError as error:
                fault = f"{error} in an item of template {row['template']}. Mend the formula or the words."
                raise document.error(("numbers", column), fault) from None
        known.append(column)
