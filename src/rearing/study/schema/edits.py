"""How a condition differs from the corpus."""

from pydantic import (
    Field,
    model_validator,
)

from rearing.inputs.yamlfile import OneOrMore, Strict
from rearing.scoring.settings import Column


class Edit(Strict):
    remove: OneOrMore[str] = []
    inject: str | None = None
    times: int = Field(1, ge=0, le=1_000_000)
    column: Column | None = None

    @model_validator(mode="after")
    def _one_edit(self) -> "Edit":
        if bool(self.remove) == bool(self.inject):
            raise ValueError("an edit is either `remove: CONSTRUCTION` or `inject: FILE`. Give one of them.")
        if self.remove and self.model_fields_set & {"times", "column"}:
            raise ValueError("`times` and `column` go with `inject`, not with `remove`.")
        return self
