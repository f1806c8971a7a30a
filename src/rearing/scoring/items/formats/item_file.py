"""Which files hold a test's items, and each of them as a sheet, whatever its format."""

import re
from pathlib import Path

import pandas as pd

from rearing.corpus.formats.listing import some_names
from rearing.corpus.formats.structure import refuse_structure
from rearing.errors import InputError, choices
from rearing.inputs.tables.delimited import NoSuchColumn
from rearing.inputs.tables.table import is_table, read_table
from rearing.inputs.text import file_kind
from rearing.scoring.items.formats.json_lines import is_json_lines, read_json_lines
from rearing.scoring.items.formats.line_pairs import (
    alternating_pairs,
    are_labelled,
    filled_lines,
    labelled_pairs,
)
from rearing.scoring.items.formats.published_names import (
    PAIR_NAMES,
    has_whole_sentences,
    with_blimp_names,
    with_usual_names,
)
from rearing.scoring.items.settings import Items
from rearing.scoring.items.sheet import Sheet, Warn
from rearing.scoring.items.templates.make import make_items
from rearing.scoring.items.templates.schema import are_templates

MAX_FILES = 500
_NOTICE = re.compile(r"(readme|licen[cs]e|requirements)\b", re.IGNORECASE)
_OTHER_LAYOUTS = (
    " If the table has a row for each item and cell, and a column for each region, give `factors` and "
    "`regions`. If no variant is the right one, list them under `variants`."
)


def item_files(path: Path, warn: Warn) -> list[Path]:
    """The file itself, or the files of items in a folder, by name. It names whatever else a folder holds."""
    if not path.is_dir():
        return [path]
    entries = sorted(entry for entry in path.iterdir() if not entry.name.startswith((".", "~$")))
    shown = [entry for entry in entries if entry.is_file()]
    files = [file for file in shown if is_table(file) or is_json_lines(file) or file_kind(file) == ".json"]
    if not files:  # Beside other files of items, text files are more likely notes.
        files = [file for file in shown if file_kind(file) == ".txt" and not _NOTICE.match(file.name)]
    if not 0 < len(files) <= MAX_FILES:
        kinds = ".csv, .tsv, .xlsx, .jsonl, .json or .txt, and not in a subfolder"
        raise InputError(f"found {len(files)} files of items ({kinds}). Give from 1 to {MAX_FILES}.", path)
    if others := [entry.name for entry in entries if entry not in files]:
        warn(f"{path}: not read as items: {some_names(others)}. To read one, name it beside the folder.")
    return files


def read_sheet(path: Path, settings: Items, warn: Warn) -> Sheet:
    """A row for each item of a table, of JSON lines, of a file of sentences or of templates, with an id."""
    if are_templates(path):
        return _made_sheet(path, settings, warn)
    table, alternates = _read_rows(path, settings, warn)
    if settings.first and not alternates:
        warn(f"{path}: `first` has no effect, since the file itself says which variant is good.")
    whole_sentences = has_whole_sentences(table)
    if is_json_lines(path):
        table = with_blimp_names(table, settings)
    table = with_usual_names(table, settings, path, warn)
    if "good" not in table and not settings.join and _expects_good(settings):
        raise InputError(f"there is no column 'good'. {choices('good', table)}{_OTHER_LAYOUTS}", path)
    if whole_sentences and _repeats_prefix(table, settings):
        warn(f"{path}: the sentences begin with what is in 'prefix', so it is not put before them again.")
        table = table.rename(columns={"prefix": "prefix_"})
    return Sheet.of(table, path)


def _made_sheet(path: Path, settings: Items, warn: Warn) -> Sheet:
    sheet = make_items(path, settings.count, warn)
    if settings.first:
        warn(f"{path}: `first` has no effect, since the file itself says which variant is good.")
    if "good" not in sheet.table and _expects_good(settings):
        fix = "Add `good` and `bad` to each, or list the `variants`, or give `factors` and `regions`."
        raise InputError(f"the templates have no column 'good'. {fix}", path)
    return sheet


def read_columns(path: Path, required: list[str]) -> pd.DataFrame:
    """A table or JSON lines, indexed by line, which must have these columns under just these names."""
    if not is_json_lines(path):
        return read_table(path, required, _trimmed)
    table = read_json_lines(path)
    Sheet.of(table, path).require(required)
    return table


def _expects_good(settings: Items) -> bool:
    return settings.good == "good" and not (settings.order or settings.variants)


def _repeats_prefix(table: pd.DataFrame, settings: Items) -> bool:
    if settings.sentence or settings.prefix != "prefix" or not {"prefix", settings.leading} <= set(table):
        return False
    prefixes = table["prefix"].str.strip()
    pairs = zip(prefixes, table[settings.leading].str.strip(), strict=True)
    return any(prefixes) and all(sentence.startswith(prefix) for prefix, sentence in pairs)


def _read_rows(path: Path, settings: Items, warn: Warn) -> tuple[pd.DataFrame, bool]:
    """The file's rows, indexed by line, and whether only the order of its lines says which are good."""
    if is_json_lines(path):
        return read_json_lines(path), False
    no_header = None
    if is_table(path) or not settings.first:
        try:
            return _read_table(path, settings), False
        except NoSuchColumn as error:
            no_header = error
    fault = str(no_header)
    if no_header and no_header.name == "good" and _expects_good(settings):
        fault += _OTHER_LAYOUTS
    if file_kind(path) == ".xlsx":
        raise InputError(fault)
    lines = filled_lines(path)
    if are_labelled(lines):
        return labelled_pairs(path, lines, warn), False
    if no_header and is_table(path):
        raise InputError(fault)
    if settings.first:
        refuse_structure(path)
        return alternating_pairs(path, lines, settings.first, warn), True
    fix = (
        "If its lines are good and bad sentences in turn, say which comes first: `first: good` or "
        "`first: bad` in a study, and --first for `rearing score`."
    )
    if no_header and len(no_header.names) > 1:
        raise InputError(f"{fault} {fix}")
    raise InputError(f"the file has no header, and its lines do not say which are good. {fix}", path)


def _read_table(path: Path, settings: Items) -> pd.DataFrame:
    """The header is known by the test's columns, of which the id may be missing, or by a published pair."""
    if settings.order:
        needed = [] if settings.join else settings.order
    else:
        needed = [*(settings.variants or [settings.good, *settings.bad]), *filter(None, [settings.sentence])]
    headers = [[settings.id, *needed]]
    if settings.id == "item" and needed:
        headers.append(needed)
    published = []
    if _expects_good(settings):
        published = [[*pair, *settings.bad] for pair in PAIR_NAMES]
    faults = []
    for required in headers + published:
        try:
            return read_table(path, required, _trimmed)
        except NoSuchColumn as error:
            faults.append(error)
    raise faults[len(headers) - 1]


def _trimmed(cell: str) -> str:
    """A space beside a separator is padding, but a line break that ends a prefix is part of the text."""
    return cell if "\n" in cell and cell.strip() else cell.strip()
