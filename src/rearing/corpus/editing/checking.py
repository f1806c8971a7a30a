"""What an edit is given when it is checked, and what it gives back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from rearing.corpus.constructions.construction import Construction, load_construction, open_construction
from rearing.corpus.editing.injected import possible_sentences, read_sentences
from rearing.errors import choices
from rearing.inputs.python.usercode import names_code, read_code
from rearing.inputs.references import InputFile, Resolved, Scope
from rearing.inputs.yamlfile import Strict

Part = Literal["train", "validation", "tests"]
PARTS: tuple[Part, ...] = get_args(Part)


def _parts(value: Any) -> Any:
    listed = value if isinstance(value, list | tuple) else [value]
    for part in listed:
        if part not in (*PARTS, "all"):
            raise ValueError(f"an edit cannot reach '{part}'. {choices(str(part), [*PARTS, 'all'])}")
    return [part for part in PARTS if part in listed or "all" in listed]


# The parts of a corpus that an edit applies to. An edit that does not say reaches the training text alone.
Reach = Annotated[list[Part], Field(min_length=1), BeforeValidator(_parts)]


class NewLines(Strict):
    """Sentences from outside the corpus: all those of a file, or `count` of them."""

    file: InputFile
    column: str | None = None
    count: int | None = None
    seed: int = 0
    per: str | None = None  # A word list of templates, for each of whose entries `count` holds.

    def read(self) -> list[str]:
        """The sentences, which are the same each time."""
        return read_sentences(Path(self.file.path), self.column, self.count, self.seed, self.per)

    def under_any_seed(self, candidates: Iterable[str]) -> list[str]:
        """Sentences that `read` may give under some seed, with every one of the `candidates` that it may."""
        return (
            possible_sentences(Path(self.file.path), self.column, candidates) if self.count else self.read()
        )


class EditFacts(Strict):
    """What `check` found out. The steps that make and verify a corpus ask only this of an edit."""

    named: Resolved = Resolved()
    reach: list[Part] | None = None  # None if the study file does not say.
    gone: list[str] = []  # Constructions that must have no instance left, but in utterances that are spared.
    new_lines: NewLines | None = None
    as_much_as: str | None = None  # The condition whose removals this edit must equal. It is made last.
    rewords_as: str = ""  # If it rewords utterances: the `reason` under which its changes are listed.
    parses: bool = False  # Whether it needs `Readers.parser`.
    counts_tokens: bool = False  # Whether it needs `Readers.tokenizer`, and may cut words up.
    markers: list[str] = []  # What it puts into the text, and the tokenizer must keep whole.
    translates: bool = False  # Whether it makes another language, in which no parse or pattern holds.
    # Whether it makes no random choice, so that under `redraw` seeds may share it. Only planning asks.
    certain: bool = Field(False, exclude=True)
    leaves_dose: bool = Field(False, exclude=True)  # Whether it leaves a set number of instances. Likewise.

    def reaches(self, part: Part) -> bool:
        """Whether the edit applies to this part of the corpus."""
        return part in (self.reach or ["train"])

    def names(self, key: str) -> list[str]:
        """The constructions that the edit names under a key, if any."""
        return self.named.constructions.get(key, [])


@dataclass
class Constructions:
    """All the constructions that a study names, each read once."""

    by_name: dict[str, Construction] = field(default_factory=dict)
    _by_reference: dict[str, Construction] = field(default_factory=dict)

    def open(self, scope: Scope, key: str, reference: str) -> Construction:
        """The construction that a file, a preset or FILE.py:FUNCTION names. It is noted under `key`."""
        if reference not in self._by_reference:
            self._by_reference[reference] = self._read(scope, key, reference)
        construction = self._by_reference[reference]
        names = scope.constructions.setdefault(key, [])
        if construction.name not in names:
            names.append(construction.name)
        return construction

    def _read(self, scope: Scope, key: str, reference: str) -> Construction:
        if names_code(reference):
            with scope.at(key):
                new = open_construction(reference, scope.base(reference, key), scope.code_reads)
            scope.record_code(read_code(reference, scope.base(reference, key)), scope.base(reference, key))
        else:
            new = load_construction(scope.file_or_preset("construction", reference, key))
        if self.by_name.setdefault(new.name, new).fingerprint != new.fingerprint:
            raise scope.error(f"two different constructions are named '{new.name}'. Rename one.", key)
        return new


@dataclass(frozen=True)
class EditContext:
    """An edit's place in the study file, and what it may know of the corpus that it will change."""

    scope: Scope
    constructions: Constructions
    seed: int
    column: str  # Where the corpus's own files keep their text.
    pipeline: str | None = None  # What will parse the text, unless that is a treebank.

    def construction(self, key: str, reference: str) -> Construction:
        """The construction that the edit names under `key`."""
        return self.constructions.open(self.scope, key, reference)

    def spare(self, references: Sequence[str], removed: Sequence[Construction]) -> None:
        """Reads `sparing`, which must not name what the edit removes."""
        for reference in references:
            spared = self.construction("sparing", reference)
            if any(spared.name == construction.name for construction in removed):
                fault = f"'{spared.name}' is also what this edit removes. Spare another construction."
                raise self.scope.error(fault, "sparing")

    def check_slots(self, key: str, construction: Construction, slots: Sequence[str]) -> None:
        """Refuses a slot that is named twice, or that the construction lacks."""
        if len(set(slots)) < len(slots):
            raise self.scope.error(f"`{key}` names a slot twice. Name each once.", key)
        if construction.is_code:
            return  # A detector in Python does not declare its slots.
        for slot in slots:
            if slot not in construction.slots:
                advice = choices(slot, construction.slots)
                raise self.scope.error(f"'{construction.name}' has no slot '{slot}'. {advice}", key)
