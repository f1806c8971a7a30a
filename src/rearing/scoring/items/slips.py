"""Warnings about items that can be scored, but probably not as their author meant."""

import re
from difflib import get_close_matches

import pandas as pd

from rearing.corpus.formats.listing import some_names
from rearing.scoring.items.phrases import find_phrase
from rearing.scoring.items.settings import Items
from rearing.scoring.items.sheet import Sheet, Warn
from rearing.scoring.items.spacing import has_layout
from rearing.scoring.items.suite import gaps, whole_texts

_CONTEXTS = ("context", "preamble", "prompt", "stem")
_LIKE_A_VARIANT = re.compile(r"(sentence.?)?(bad|good|wrong|incorrect|ungram|unacceptable|foil)")
_LEANS_LEFT = re.compile(r"['’](s|re|ve|ll|d|m|t)\b|n['’]t\b|[,.;:)\]]", re.IGNORECASE)
# Elided words of French, Italian and Catalan, an opening bracket, or half of a compound.
_LEANS_RIGHT = re.compile(r"(\b([cdjlmnst]|\w*qu|\w*ll|un)['’]|[(\[¿¡“]|\w-)$", re.IGNORECASE)
_GAP_MARK = r"_+|[-–—∅Ø]+"
_ODD_SPACE = re.compile(r"\s\s|[^\S ]")


def warn_of_slips(sheet: Sheet, items: pd.DataFrame, settings: Items, warn: Warn) -> None:
    """`items` is the long form of `sheet`."""
    notes = [
        *_unscored_columns(sheet, items, settings),
        *_idle_keys(items, settings),
        *_answers_in_prefixes(items, settings),
        *_doubtful_spaces(items, settings),
        *_changed_white_space(sheet, items, settings),
        *layout_notes(list(items["item"]), whole_texts(items)),
    ]
    for note in notes:
        warn(f"{sheet.path}: {note}")


def warn_of_region_slips(sheet: Sheet, items: pd.DataFrame, settings: Items, warn: Warn) -> None:
    """`sheet` has a row for each item and cell, and `items` one for each region."""
    notes = [
        *_unread_regions(sheet, settings),
        *_marked_gaps(items),
        *_doubtful_spaces(items, settings),
        *_changed_white_space(sheet, items, settings),
        *layout_notes(list(items["item"]), list(items["sentence"])),
    ]
    for note in notes:
        warn(f"{sheet.path}: {note}")


def _unread_regions(sheet: Sheet, settings: Items) -> list[str]:
    columns = list(sheet.table.columns)
    places = [columns.index(region) for region in settings.regions]
    likely = {*columns[min(places) : max(places)], "prefix", *_CONTEXTS}
    likely -= {settings.id, *settings.factors, *settings.regions}
    unread = [f"'{name}'" for name in columns if name in likely]
    if not unread:
        return []
    return [f"no model reads {', '.join(unread)}. If one holds words of the sentence, add it to `regions`."]


def _marked_gaps(items: pd.DataFrame) -> list[str]:
    marked = items[items["target"].str.fullmatch(_GAP_MARK)]
    if marked.empty:
        return []
    mark, where = marked["target"].iloc[0], _items(list(marked["item"]))
    return [f"'{mark}' is scored as a word in {where}. If it marks a gap, leave that region empty."]


def _unscored_columns(sheet: Sheet, items: pd.DataFrame, settings: Items) -> list[str]:
    used = {settings.id, *settings.columns, *items["variant"].unique()}
    others = [name for name in sheet.table.columns if name not in used]
    notes = []
    if alike := [f"'{name}'" for name in others if _LIKE_A_VARIANT.match(name)]:
        fix = "add it to `bad`" if settings.bad else "name it `bad_...`, or list all of them under `bad`"
        fix = "a variant, add it to `variants`" if settings.variants else f"a bad variant, {fix}"
        notes.append(f"not scored: {', '.join(alike)}. If one holds {fix}.")
    if settings.prefix not in sheet.table and not settings.sentence:
        contexts = [name for name in others if name in _CONTEXTS]
        for name in get_close_matches("prefix", set(others) - {"prefix_"}, cutoff=0.8) or contexts:
            notes.append(
                "no column is named 'prefix', so each variant is scored with nothing before it. "
                f"If '{name}' holds the prefixes, rename it, or give `prefix: {name}`."
            )
    return notes


def _idle_keys(items: pd.DataFrame, settings: Items) -> list[str]:
    notes = []
    if not settings.articles and not settings.order:
        notes.append("`articles` has no effect, since no variant is made from an `order` of columns.")
    if settings.separator != "auto" and not settings.order and (items["prefix"] == "").all():
        notes.append("`separator` has no effect, since no item has a prefix.")
    if settings.sentence and settings.prefix != "prefix":
        notes.append("`prefix` has no effect, since the prefixes are taken from `sentence`.")
    return notes


def _answers_in_prefixes(items: pd.DataFrame, settings: Items) -> list[str]:
    good = items[items["good"] & (items["prefix"] != "")]
    if settings.sentence or good.empty:
        return []
    rows = list(zip(good["item"].tolist(), good["prefix"].tolist(), good["target"].tolist(), strict=True))
    if all(target.startswith(prefix) for _, prefix, target in rows):
        return ["every good variant begins with its prefix, which is thus read twice. Drop one of the two."]
    holding = [item for item, prefix, target in rows if " " in target and find_phrase(target, prefix)]
    if not holding:
        return []
    return [
        f"the prefix already holds the good variant in {_items(holding)}. "
        "To take prefixes from whole sentences, name their column as `sentence`."
    ]


def _doubtful_spaces(items: pd.DataFrame, settings: Items) -> list[str]:
    if settings.separator != "auto" or settings.sentence:
        return []
    doubtful = []
    columns = [items[name].tolist() for name in ("item", "prefix", "target")]
    between = gaps(items)
    if settings.regions:
        rows = zip(items["prefix"].tolist(), items["sentence"].tolist(), strict=True)
        between = [sentence[len(prefix) : len(prefix) + 1] for prefix, sentence in rows]
    for item, prefix, target, gap in zip(*columns, between, strict=True):
        if gap == " " and (_LEANS_LEFT.match(target) or _LEANS_RIGHT.search(prefix[-12:])):
            doubtful.append(item)
    if not doubtful:
        return []
    if settings.regions:
        return [
            f"a space parts two regions next to an apostrophe or punctuation, in {_items(doubtful)}. "
            "Move that mark to its word's region, or give `separator: space` to keep the space."
        ]
    return [
        "a space is put between the prefix and the variant, next to an apostrophe or punctuation, in "
        f"{_items(doubtful)}. Give `separator: none` to join them, or `separator: space` to keep it."
    ]


def _changed_white_space(sheet: Sheet, items: pd.DataFrame, settings: Items) -> list[str]:
    if settings.white_space == "keep":
        return []
    changed = []
    context = settings.sentence or settings.prefix
    for column in dict.fromkeys([context, *settings.slots, *settings.regions, *items["variant"].unique()]):
        if column in sheet.table:
            cells = zip(sheet.table[settings.id].tolist(), sheet.table[column].tolist(), strict=True)
            changed += [item for item, cell in cells if _ODD_SPACE.search(cell) and not has_layout(cell)]
    if not changed:
        return []
    return [
        f"a double or no-break space is read as one plain space in {_items(changed)}. "
        "Give `white_space: keep` to score it as typed."
    ]


def layout_notes(ids: list[str], texts: list[str]) -> list[str]:
    """What to say of the items whose texts hold line breaks or tabs, if any do."""
    laid_out = [item for item, text in zip(ids, texts, strict=True) if has_layout(text)]
    if not laid_out:
        return []
    return [
        f"there are line breaks, tabs or wide spaces in {_items(laid_out)}. A pretrained model that has line "
        "breaks reads them as typed. Any other model, such as one trained here, reads a space."
    ]


def _items(ids: list[str]) -> str:
    distinct = list(dict.fromkeys(ids))
    return f"{'item' if len(distinct) == 1 else 'items'} {some_names(distinct)}"
