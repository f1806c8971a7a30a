"""`inject`: adds the sentences of a file, or sentences made from templates."""

from typing import Self

from pydantic import Field, model_validator

from rearing.corpus.editing.checking import EditContext, EditFacts, NewLines
from rearing.corpus.editing.draft import Draft
from rearing.corpus.editing.injected import MAX_COUNT
from rearing.inputs.keyed import Reference
from rearing.inputs.tables.table import is_table
from rearing.inputs.yamlfile import Strict


class Inject(Strict):
    """Each sentence goes in `times` times, or `count` distinct ones go in once: in all, or `per` word."""

    inject: Reference = Field(min_length=1)
    times: int = Field(1, ge=0, le=MAX_COUNT)
    column: str | None = None
    count: int | None = Field(None, ge=0, le=MAX_COUNT)
    per: str | None = Field(None, min_length=1)

    @model_validator(mode="after")
    def _one_amount(self) -> Self:
        if self.count is not None and self.times != 1:
            raise ValueError("give `count` or `times`, not both.")
        return self

    def check(self, context: EditContext) -> EditFacts:
        scope = context.scope
        path = scope.path_or_preset("templates", self.inject, "inject")
        if path.is_dir():
            raise scope.error(f"{path} is a folder. Inject each of its files by name.", "inject")
        column = self.column or (None if is_table(path) else context.column)
        file = scope.record("inject", path, label=path.name)
        new_lines = NewLines(file=file, column=column, count=self.count, seed=context.seed, per=self.per)
        new_lines.read()
        return EditFacts(named=scope.resolved(), new_lines=new_lines)

    def apply(self, draft: Draft, facts: EditFacts) -> list[str]:
        assert facts.new_lines
        sentences, name = facts.new_lines.read(), facts.new_lines.file.label
        draft.editor.inject(draft.add(sentences), self.times, name)
        total, distinct = len(sentences) * self.times, len(set(sentences))
        return [f"Sentences injected from {name}: {total:,} ({distinct:,} distinct)."]

    def describe(self, facts: EditFacts) -> str:
        assert facts.new_lines
        which = "the sentences of" if self.count is None else f"{self.count:,} sentences from"
        often = "" if self.times == 1 else f" {self.times:,} times each"
        often += f" for each {self.per}" if self.per else ""
        return f"{which} {facts.new_lines.file.label} were injected{often}"
