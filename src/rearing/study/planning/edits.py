"""Checking a study's edits, and writing them as the settings of a step."""

from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from rearing.corpus.constructions.construction import Construction
from rearing.corpus.editing.injected import read_sentences
from rearing.errors import choices
from rearing.inputs.table import is_table
from rearing.inputs.yamlfile import Place
from rearing.study.engine.plan import Plan, Step
from rearing.study.file.corpus import TextCorpus
from rearing.study.file.edits import Edit
from rearing.study.file.load import Study
from rearing.study.planning.constructions import placed_edits
from rearing.study.planning.source import record_code, record_files


@dataclass(frozen=True)
class Described:
    settings: dict[str, Any]  # `kind`, and that edit's arguments.
    file: str | None = None  # To inject.


def yardsticks(study: Study, conditions: Sequence[str]) -> dict[str, str | None]:
    """The condition that each must lose as much as, if any. Each comes after the one that it names."""
    found: dict[str, str | None] = dict.fromkeys(conditions)
    places = {}
    for name in (None, *conditions):
        for place, edit in placed_edits(study, name):
            other = edit.remove_random.as_much_as if edit.remove_random else None
            if other is None:
                continue
            place = (*place, "remove_random", "as_much_as")
            if name is None:
                fault = "every condition starts with this edit, so it cannot depend on one. Give `tokens`."
                raise study.document.error(place, fault)
            if other not in conditions:
                raise study.document.error(place, f"there is no condition '{other}'. {choices(other, found)}")
            if found[name]:
                raise study.document.error(place, "a condition can lose as much as only one other. Keep one.")
            found[name], places[name] = other, place
    try:
        order = list(TopologicalSorter({k: [v] if v else [] for k, v in found.items()}).static_order())
    except CycleError as error:
        circle = error.args[1][::-1]
        fault = f"the amounts depend on each other ({' > '.join(circle)}). Name another condition."
        raise study.document.error(places[circle[0]], fault) from None
    return {name: found[name] for name in order}


@dataclass(frozen=True)
class EditReader:
    study: Study
    corpus: TextCorpus
    named: dict[str, Construction]
    text: Step
    plan: Plan

    def describe(self, condition: str | None) -> list[Described]:
        """A condition's own edits, or those of `start_with`, in the order in which they are made."""
        edits = [
            one for place, edit in placed_edits(self.study, condition) for one in self._edit(edit, place)
        ]
        # What is left to remove is known only once all the others are made.
        return sorted(edits, key=lambda one: one.settings["kind"] == "remove_as_much")

    def _edit(self, edit: Edit, place: Place) -> list[Described]:
        if edit.inject:
            return [self._inject(edit.inject, edit, (*place, "inject"))]
        sparing = self._names(edit.sparing)
        if both := set(sparing) & set(self._names([edit.balance] if edit.balance else edit.remove)):
            fault = f"'{min(both)}' is also what this edit removes. Spare another construction."
            raise self.study.document.error((*place, "sparing"), fault)
        if edit.remove:
            names = self._names(edit.remove)
            return [Described({"kind": "remove", "construction": n, "sparing": sparing}) for n in names]
        return [Described({"kind": edit.kind} | self._arguments(edit, place))]

    def _arguments(self, edit: Edit, place: Place) -> dict[str, Any]:
        if amount := edit.remove_random:
            draw = amount.model_dump(include={"seed"}, exclude_none=True)
            if amount.as_much_as is None:
                return {"tokens": amount.tokens, "reason": "random"} | draw
            return {"kind": "remove_as_much", "condition": amount.as_much_as} | draw
        if edit.rewrite:
            code = record_code(self.study, edit.rewrite, self.plan, *place, "rewrite")
            code.load()
            return {"code": code.model_dump(), "where": edit.where and self._names([edit.where])[0]}
        own = self.named[getattr(edit, edit.kind)]
        arguments: dict[str, Any] = {"construction": own.name}
        if edit.reorder:
            self._check_order(own, edit.order, place)
            share = None if edit.share == 1 else edit.share
            return arguments | edit.model_dump(include={"order", "count", "articles"}) | {"share": share}
        if edit.against:
            other = self.named[edit.against]
            if other.name == own.name:
                fault = "a construction cannot be balanced against itself. Name another."
                raise self.study.document.error((*place, "against"), fault)
            self._check_slots(own, edit.slots[:1], (*place, "slots"))
            self._check_slots(other, edit.slots[1:], (*place, "slots"))
            return arguments | {
                "against": other.name,
                "slots": edit.slots,
                "sparing": self._names(edit.sparing),
            }
        self._check_slots(own, edit.slots, (*place, "slots"))
        return arguments | {"variability": edit.variability, "slots": edit.slots}

    def _names(self, references: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(self.named[reference].name for reference in references))

    def _check_slots(self, construction: Construction, slots: Sequence[str], place: Place) -> None:
        for slot in slots if construction.needs_pipeline else ():
            if slot not in construction.slots:
                fault = f"'{construction.name}' has no slot '{slot}'. {choices(slot, construction.slots)}"
                raise self.study.document.error(place, fault)

    def _check_order(self, construction: Construction, order: list[str], place: Place) -> None:
        error = self.study.document.error
        if construction.tree:
            fault = f"'{construction.name}' is a dependency pattern, whose slots have no order of their own."
            raise error((*place, "reorder"), f"{fault} Write a token pattern, or use `rewrite`.")
        self._check_slots(construction, order, (*place, "order"))
        if missing := [slot for slot in construction.slots if slot not in order]:
            raise error((*place, "order"), f"the slot '{missing[0]}' is missing. List every slot.")
        if tuple(order) == construction.slots:
            raise error((*place, "order"), f"'{construction.name}' has this order already. Give another.")

    def _inject(self, value: str, edit: Edit, place: Place) -> Described:
        path = self.study.path(value, *place)
        if path.is_dir():
            raise self.study.document.error(place, f"{path} is a folder. Inject each of its files by name.")
        column = edit.column or (None if is_table(path) else self.corpus.column)
        read_sentences(path, column, edit.count, self.corpus.seed)
        (file,), (content,) = record_files(self.plan, [path])
        if any(content in self.text.settings[role] for role in ("text", "validation")):
            fault = f"{path} is part of the corpus, so every condition would have it. Move it out."
            raise self.study.document.error(place, fault)
        settings = {"kind": "inject", "name": Path(file).name, "content": content, "column": column}
        return Described(settings | edit.model_dump(include={"times", "count"}), file)
