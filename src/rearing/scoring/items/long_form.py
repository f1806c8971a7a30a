"""From a row for each item to a row for each variant: its prefix, and the words that are scored."""

import logging
from dataclasses import dataclass
from typing import Any

import pandas as pd

from rearing.errors import InputError
from rearing.scoring.items.derive import Capitals, with_articles_mended
from rearing.scoring.items.formats.published_names import BAD_COLUMN
from rearing.scoring.items.phrases import find_phrase
from rearing.scoring.items.settings import Items
from rearing.scoring.items.sheet import Sheet, Warn
from rearing.scoring.items.spacing import Spacing, is_segmented, would_fuse
from rearing.scoring.items.suite import COLUMNS, with_gaps

# What R, Excel, pandas and databases write in a cell that has no value. "None" and "nan" are words.
MISSING_MARKS = ("NA", "<NA>", "#N/A", "N/A", "NaN", "NULL")

Cells = dict[str, str]  # One item's, by column.
_log = logging.getLogger("rearing")


def long_form(sheet: Sheet, settings: Items, warn: Warn = _log.warning) -> pd.DataFrame:
    """The rows of `Suite.items`: one for each item and variant, the good one first."""
    variants = variant_names(sheet, settings)
    slots = settings.slots
    written = [name for name in variants if name not in settings.derived]
    if settings.prefix != "prefix":
        sheet.require([settings.prefix])
    filled = [*slots, *written, *filter(None, [settings.sentence, settings.phrase])]
    sheet.require(filled)
    has_prefixes = settings.prefix in sheet.table and not settings.sentence
    columns = list(dict.fromkeys([*filled, *[settings.prefix] * has_prefixes]))
    sheet = without_missing_marks(sheet, columns, settings, warn)
    sheet.require_filled(filled, settings.id)

    texts = [text for column in columns for text in sheet.table[column].tolist()]
    spacing = Spacing(settings.separator, settings.white_space == "keep", is_segmented(texts))
    maker = _Maker(sheet, settings, variants, spacing, _capitals(sheet, settings))
    ids, clusters = sheet.table[settings.id], sheet.table[settings.cluster or settings.id]
    rows, gaps = [], []
    for (label, *cells), item, cluster in zip(
        sheet.table[columns].itertuples(name=None), ids.tolist(), clusters.tolist(), strict=True
    ):
        for name, prefix, gap, target in maker.variants_of(label, dict(zip(columns, cells, strict=True))):
            rows.append((item, cluster, prefix, name, target, name == settings.leading))
            gaps.append(gap)
    maker.capitals.warn(sheet.path, warn)
    return with_gaps(pd.DataFrame(rows, columns=COLUMNS), gaps)


def variant_names(sheet: Sheet, settings: Items) -> list[str]:
    """The good variant's name and then those of the bad ones, or the `variants` of which none is right."""
    if settings.variants:
        return settings.variants
    named = [settings.good, *settings.corruptions]
    found = [name for name in sheet.table.columns if name not in named and BAD_COLUMN.fullmatch(name)]
    variants = named + (settings.bad or found)
    if len(variants) == 1 and not settings.ratings:
        columns = ", ".join(sheet.table.columns)
        fix = f"Name one `bad` or `bad_...`, or list them under `bad`; found: {columns}."
        fix += " If no variant is the right one, list them all under `variants`."
        if settings.order:
            fix = "Give `corruptions`."
        sheet.require([] if settings.order else [settings.good])
        raise InputError(f"no column holds a bad variant. {fix}", sheet.path)
    if len(set(variants)) < len(variants):
        raise InputError("a column is named twice among `good` and `bad`. Name each once.", sheet.path)
    return variants


def _capitals(sheet: Sheet, settings: Items) -> Capitals:
    columns = [*settings.slots, settings.sentence, settings.prefix] if settings.derived else []
    return Capitals([text for column in columns for text in sheet.table.get(column, [])], settings.articles)


def without_missing_marks(sheet: Sheet, columns: list[str], settings: Items, warn: Warn) -> Sheet:
    """Refuses NA where it can hardly be a word, unless `na` says what it is."""
    marked = sheet.table[columns].isin(MISSING_MARKS)
    if settings.na and not marked.any(axis=None):
        parts = "region" if settings.regions else "prefix or variant"
        warn(f"{sheet.path}: `na` has no effect, since no {parts} is NA.")
    if settings.na == "word" or not marked.any(axis=None):
        return sheet
    if settings.na == "empty":
        return sheet.with_columns(sheet.table[columns].mask(marked, ""))
    for row in sheet.table.index[marked.any(axis=1)]:
        column = next(name for name in columns if marked[name][row])
        fault = f"the {column} is {sheet.table[column][row]}, which is how R or Excel marks a missing value"
        others = [sheet.table[name][row] for name in columns if name != settings.prefix]
        if settings.regions or column == settings.prefix or any(" " in other for other in others):
            fix = "If the cell is meant to be empty, give `na: empty`. If it is a word, give `na: word`."
            raise sheet.error(f"{fault}. {fix}", row, column)
        first_doubt = sheet.error(f"{fault}, but is scored as a word. Give `na: word` if it is one.", row)
    warn(str(first_doubt))
    return sheet


@dataclass(frozen=True)
class _Maker:
    """Makes each item's variants from its cells."""

    sheet: Sheet
    settings: Items
    variants: list[str]
    spacing: Spacing
    capitals: Capitals

    def variants_of(self, label: Any, typed: Cells) -> list[tuple[str, str, str, str]]:
        """For each variant: its name, its prefix, the gap after that, and its own text."""
        settings = self.settings
        cells = {column: self.spacing.tidy(cell) for column, cell in typed.items()}
        before = self.sheet.unstripped(label, settings.prefix, typed.get(settings.prefix, ""))
        if settings.sentence:
            phrase = self._phrase(cells)
            before = self._before(phrase, cells[settings.sentence], label)
        prefix = self.spacing.tidy(before)
        targets = self._targets(cells, opens=not prefix)
        unspaced = self.spacing.is_unspaced_text([prefix, targets[settings.leading]])
        made = []
        for name, target in targets.items():
            if settings.sentence and settings.separator == "auto" and before == prefix:
                # The sentence itself has no space here, as in l'homme.
                gap = " " if would_fuse(prefix, target) else ""
            else:
                gap = self.spacing.gap(before, self.sheet.unstripped(label, name, target), unspaced)
            made.append((name, prefix, gap, target))
        return made

    def _phrase(self, cells: Cells) -> str:
        """The words of the sentence that the variants take the place of."""
        columns = [self.settings.phrase] if self.settings.phrase else self.settings.order
        return self.spacing.join([cells[column] for column in columns or [self.settings.leading]])

    def _before(self, phrase: str, sentence: str, label: Any) -> str:
        """All that precedes the phrase in the sentence, with any space at its end."""
        starts = find_phrase(phrase, sentence, within_words=self.settings.separator == "none")
        if len(starts) == 1:
            return sentence[: starts[0]]
        fix = "It must be there once. Name the column of the words to replace as `phrase`, or use `prefix`."
        if not starts and find_phrase(phrase, sentence, within_words=True):
            fix = "It is there only as part of a word. If that is meant, give `separator: none`."
        raise self.sheet.error(f"'{phrase}' occurs {len(starts)} times in '{sentence}'. {fix}", label)

    def _targets(self, cells: Cells, opens: bool) -> Cells:
        """Each variant's text. `opens` says that nothing precedes it."""
        settings, slots = self.settings, self.settings.slots
        if settings.sentence:
            opening = cells[settings.sentence]
        else:
            opening = next((cells[slot] for slot in slots if cells[slot][0].isupper()), "")
        has_capital = opens and opening[:1].isupper()
        texts = dict(cells)
        for slot in slots if has_capital else ():
            if find_phrase(cells[slot], opening)[:1] == [0]:
                texts[slot] = self.capitals.inside(cells[slot])
        for name, order in settings.derived.items():
            parts = [texts[slot] for slot in order]
            texts[name] = self.spacing.join(with_articles_mended(parts) if settings.articles else parts)
        if has_capital:  # Otherwise a cased model could prefer the good variant for its capital alone.
            return {name: texts[name][0].upper() + texts[name][1:] for name in self.variants}
        return {name: texts[name] for name in self.variants}
