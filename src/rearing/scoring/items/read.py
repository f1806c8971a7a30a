"""Reading a test's files into a suite."""

import logging
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from rearing.errors import InputError
from rearing.inputs.text import file_kind
from rearing.scoring.items.formats.item_file import item_files, read_sheet
from rearing.scoring.items.formats.region_table import read_region_tables
from rearing.scoring.items.formats.syntaxgym import gym_suite, read_gym, warn_of_unused_keys
from rearing.scoring.items.long_form import long_form
from rearing.scoring.items.settings import Items
from rearing.scoring.items.sheet import Warn, select, stack
from rearing.scoring.items.slips import warn_of_slips
from rearing.scoring.items.suite import Suite, suite_of
from rearing.scoring.items.templates.schema import with_keys_of_files


def read_test(settings: Items, locate: Callable[[str], Path] = Path) -> Suite:
    """The test that the settings name, with its warnings logged. `locate` turns a name into a path."""
    warn = logging.getLogger("rearing").warning
    paths = [path for name in settings.items for path in item_files(locate(name), warn)]
    joined = {key: locate(join.table) for key, join in settings.join.items()}
    return read_files(settings, paths, joined, warn)


def read_files(settings: Items, paths: list[Path], joined: dict[str, Path], warn: Warn) -> Suite:
    """The test in these files of items. `joined` has the table of each entry of `settings.join`."""
    settings = with_keys_of_files(settings, paths)
    return replace(_read_suite(settings, paths, joined, warn), cluster=settings.cluster or "")


def _read_suite(settings: Items, paths: list[Path], joined: dict[str, Path], warn: Warn) -> Suite:
    suites = [path for path in paths if file_kind(path) == ".json"]
    if suites:
        gyms = [read_gym(path, settings) for path in suites]
        if len(suites) < len(paths):
            raise InputError("a SyntaxGym suite cannot share a test with other kinds of file.", suites[0])
        warn_of_unused_keys(settings, suites[0], warn)
        choosing = settings.model_copy(update={"id": "item", "ratings": None})
        sheet = select(stack([gym.sheet for gym in gyms], "item"), choosing, joined, warn)
        suite = gym_suite(gyms, sheet, settings.cluster, warn)
        return replace(suite, stimuli=_stimuli(sheet.table, "item"))

    if settings.regions:
        suite = read_region_tables(settings, paths, joined, warn)
        return replace(suite, stimuli=_stimuli(suite.stimuli, settings.id))

    sheets = [read_sheet(path, settings, warn) for path in paths]
    sheet = select(stack(sheets, settings.id), settings, joined, warn)
    items = long_form(sheet, settings, warn)
    warn_of_slips(sheet, items, settings, warn)
    made = {name: items["target"][items["variant"] == name].array for name in settings.derived}
    suite = replace(suite_of(items), stimuli=_stimuli(pd.DataFrame({**sheet.table, **made}), settings.id))
    return replace(suite, chance=math.nan) if settings.variants else suite


def _stimuli(table: pd.DataFrame, id: str) -> pd.DataFrame:
    """Results have their own columns `test` and `item`."""
    names = {"test": "test_", "item": "item_"}
    names[id] = "item"
    return table.rename(columns=names).reset_index(drop=True)
