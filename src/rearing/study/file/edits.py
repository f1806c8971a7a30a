"""How a condition differs from the corpus."""

from typing import Literal

from pydantic import Field, NonNegativeInt, model_validator

from rearing.inputs.yamlfile import OneOrMore, Strict
from rearing.study.file.names import Seed

MAX_INJECTED = 1_000_000

# For each kind of edit, the keys that it needs and those that it may have.
_KINDS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "remove": ((), ("sparing",)),
    "inject": ((), ("times", "column", "count")),
    "reorder": (("order",), ("count", "share", "articles")),
    "balance": (("against", "slots"), ("sparing",)),
    "remove_random": ((), ()),
    "keep": (("variability", "slots"), ()),
    "rewrite": ((), ("where",)),
}


class Amount(Strict):
    as_much_as: str | None = None
    tokens: NonNegativeInt | None = None
    seed: Seed | None = None  # For a draw of its own.

    @model_validator(mode="after")
    def _one_amount(self) -> "Amount":
        if (self.as_much_as is None) == (self.tokens is None):
            raise ValueError("give either `as_much_as: CONDITION` or `tokens: NUMBER`.")
        return self


class Edit(Strict):
    remove: OneOrMore[str] = []
    inject: str | None = None
    reorder: str | None = None
    balance: str | None = None
    remove_random: Amount | None = None
    keep: str | None = None
    rewrite: str | None = None

    sparing: OneOrMore[str] = []
    times: int = Field(1, ge=0, le=MAX_INJECTED)
    column: str | None = None
    count: int | None = Field(None, ge=0, le=MAX_INJECTED)
    order: list[str] = []
    share: float | None = Field(None, ge=0, le=1)
    articles: bool = True
    against: str | None = None
    slots: OneOrMore[str] = []
    variability: Literal["low", "high"] | None = None
    where: str | None = None

    @property
    def kind(self) -> str:
        return next(kind for kind in _KINDS if getattr(self, kind))

    @model_validator(mode="after")
    def _one_edit(self) -> "Edit":
        if sum(bool(getattr(self, kind)) for kind in _KINDS) != 1:
            raise ValueError(
                f"an edit has exactly one of the keys {', '.join(_KINDS)}. List edits one by one."
            )
        needed, optional = _KINDS[self.kind]
        for key in sorted(self.model_fields_set - {*_KINDS, *needed, *optional}):
            owners = " or ".join(f"`{kind}`" for kind, keys in _KINDS.items() if key in sum(keys, ()))
            raise ValueError(f"`{key}` goes with {owners}, not with `{self.kind}`.")
        for key in needed:
            if not getattr(self, key):
                raise ValueError(f"`{self.kind}` needs the key `{key}`. Add it.")
        for key in ("share", "times"):
            if self.count is not None and key in self.model_fields_set:
                raise ValueError(f"give `count` or `{key}`, not both.")
        if self.balance and len(self.slots) != 2:
            raise ValueError("`slots` names two: one of the construction to thin, and one of the other.")
        for key in ("order",) if self.balance else ("order", "slots"):
            if len(set(getattr(self, key))) < len(getattr(self, key)):
                raise ValueError(f"`{key}` names a slot twice. Name each once.")
        return self
