"""One template of items: its text for each column, in each cell that the factors make."""

from itertools import pairwise, product
from math import prod

from rearing.analysis.regions import folded
from rearing.corpus.editing.slot_order import agreeing
from rearing.corpus.templates.gaps import Choice, Choices, GappedText, WordLists
from rearing.errors import choices
from rearing.inputs.yamlfile import Document, Place
from rearing.scoring.items.region_rows import MAX_CELLS
from rearing.scoring.items.templates.schema import ItemTemplates

Cell = tuple[str, ...]  # A level of each factor. Without factors there is one cell, with no levels.


def cells_of(document: Document, file: ItemTemplates) -> list[Cell]:
    """Each level of each factor, crossed with those of the others."""
    for factor, levels in file.factors.items():
        for level in (level for level in levels if set(level) & set(",[]")):
            fault = f"a formula cannot name the level '{level}', since it has a comma or a bracket."
            raise document.error(("factors", factor), f"{fault} Rename it.")
        if len(set(map(folded, levels))) < len(levels):
            raise document.error(("factors", factor), "a level is named twice. Name each once.")
    if (count := prod(map(len, file.factors.values()))) > MAX_CELLS:
        fault = f"the factors make {count:,} cells, and the limit is {MAX_CELLS}."
        raise document.error(("factors",), f"{fault} Vary the rest through `words`.")
    return list(product(*file.factors.values()))


class ItemTemplate:
    """`texts` has, for each cell in turn, the text of each column."""

    def __init__(self, document: Document, file: ItemTemplates, index: int, lists: WordLists):
        self._file = file
        place, cells = ("templates", index), cells_of(document, file)
        self.line = document.lines.get(place, document.lines.get(place[:1]))
        self.texts: list[dict[str, GappedText]] = [{} for _ in cells]
        for column, by_level in file.templates[index].items():
            if column.lower() in self.texts[0]:
                raise document.error(
                    (*place, column), f"the column '{column.lower()}' comes twice. Keep one."
                )
            parsed = {
                levels: GappedText.at(document, (*place, column, levels), text, lists, file.articles)
                for levels, text in by_level.items()
            }
            keys = _keys_by_cell(document, (*place, column), list(by_level), cells)
            for texts, levels in zip(self.texts, keys, strict=True):
                texts[column.lower()] = parsed[levels]
        self.columns = list(self.texts[0])
        self.choices = Choices((text for texts in self.texts for text in texts.values()), lists)
        self.longest = sum(text.longest for texts in self.texts for text in texts.values())

    def filled(self, choice: Choice) -> list[dict[str, str]]:
        """An item's rows, one for each cell, with the template's own columns."""
        rows = []
        for texts in self.texts:
            row = {column: text.filled(choice) for column, text in texts.items()}
            sentence = self._file.regions or ["prefix", *(self._file.variants or ["good"])[:1]]
            for before, after in pairwise(column for column in sentence if row.get(column)):
                if self._file.articles and texts[after].opens_with_gap:
                    row[before] = agreeing(row[before], row[after])
            rows.append(row)
        return rows


def _keys_by_cell(document: Document, place: Place, keys: list[str], cells: list[Cell]) -> list[str]:
    """For each cell, the one of a column's keys that names it."""
    found: dict[Cell, str] = {}
    for key in keys:
        try:
            named = _named_cells(key, cells)
        except ValueError as error:
            raise document.error((*place, key), str(error)) from None
        for cell in named:
            if found.setdefault(cell, key) != key:
                fault = f"both '{found[cell]}' and '{key}' give a text for the cell [{', '.join(cell)}]."
                raise document.error((*place, key), f"{fault} Keep one.")
    for cell in (cell for cell in cells if cell not in found):
        fault = f"there is no text for the cell [{', '.join(cell)}]."
        raise document.error(place, f'{fault} Add one, or "" for no words.')
    return [found[cell] for cell in cells]


def _named_cells(key: str, cells: list[Cell]) -> list[Cell]:
    """All cells for the empty key, those that have a level, or the one that `what, gap` names."""
    if not key:
        return cells
    if not cells[0]:
        raise ValueError(
            f"'{key}' is read as a level, but the file has no `factors`. "
            "Add them, or put quotes around a text that holds a colon."
        )
    wanted = folded(key)
    if whole := [cell for cell in cells if folded(",".join(cell)) == wanted]:
        return whole
    having = [cell for cell in cells if wanted in map(folded, cell)]
    if not having:
        known = [", ".join(cell) for cell in cells] if "," in key else dict.fromkeys(sum(cells, ()))
        raise ValueError(f"no factor has the level '{key}'. {choices(key, known)}")
    if len({factor for cell in having for factor, level in enumerate(cell) if folded(level) == wanted}) > 1:
        fix = f'Name whole cells, as in "{", ".join(having[0])}".'
        raise ValueError(f"several factors have the level '{key}'. {fix}")
    return having
