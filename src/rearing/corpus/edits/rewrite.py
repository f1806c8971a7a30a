"""`rewrite`: changes or drops utterances by a function that the user wrote in Python."""

import re
from collections.abc import Callable
from itertools import count

import numpy as np
from pydantic import Field

from rearing.corpus.editing.checking import EditContext, EditFacts, Reach
from rearing.corpus.editing.draft import Draft
from rearing.corpus.editing.rewording import HeldOut
from rearing.corpus.formats.lines import MAX_LINE
from rearing.errors import InputError
from rearing.inputs.keyed import Reference
from rearing.inputs.python.usercode import UserCode
from rearing.inputs.text import normalised
from rearing.inputs.yamlfile import OneOrMore, Strict

_TRIED_TWICE = 1_000
_UNSTORABLE = re.compile("[\r\n\0\ud800-\udfff]")


class Rewrite(Strict):
    """The function is given each utterance, or with `where` each that has one of those constructions."""

    rewrite: Reference = Field(min_length=1)
    where: OneOrMore[Reference] | None = None
    reach: Reach | None = None

    def check(self, context: EditContext) -> EditFacts:
        for reference in self.where or []:
            context.construction("where", reference)
        code = context.scope.read_code("rewrite", self.rewrite)
        code.load()
        return EditFacts(named=context.scope.resolved(), reach=self.reach, rewords_as=code.name, certain=True)

    def apply(self, draft: Draft, facts: EditFacts) -> list[str]:
        editor, name, where = draft.editor, facts.rewords_as, facts.names("where")
        function = rewriter(facts.named.code["rewrite"])
        offered = np.arange(len(editor.order))
        if where:
            offered = np.unique(np.concatenate([draft.present(one)["row"] for one in where]))
        answers: dict[int, str | None] = {}
        for number in np.unique(editor.order[offered]).tolist():
            text = draft.texts[number]
            answer = function(text)
            if answer != text:
                answers[number] = answer
        if not answers:
            raise InputError(
                f"{name} changed none of the {len(offered):,} utterances that it was given. Mend it."
            )

        written, dropped = {}, []
        for row in np.flatnonzero(np.isin(editor.order, list(answers))).tolist():
            answer = answers[editor.order[row]]
            if answer is None:
                dropped.append(row)
            else:
                written[row] = answer
        rows, new = draft.add_rewritten(written)
        draft.inherit_standing(rows, new)
        marked = where[0] if where else None
        editor.replace(rows, new, name, marked)
        editor.remove_rows(np.array(dropped, np.int64), name, marked)
        given = f"Utterances{self._having(facts)} given to {name}: {len(offered):,}."
        return [f"{given} It rewrote {len(rows):,} and dropped {len(dropped):,}."]

    def reword(self, text: HeldOut, facts: EditFacts) -> list[str | None]:
        function = rewriter(facts.named.code["rewrite"])
        offered = text.having(facts.names("where")) if self.where else range(len(text.lines))
        return [function(line) if position in offered else line for position, line in enumerate(text.lines)]

    def describe(self, facts: EditFacts) -> str:
        return f"utterances{self._having(facts)} were rewritten by the function {facts.rewords_as}"

    def _having(self, facts: EditFacts) -> str:
        return f" with {' or '.join(facts.names('where'))}" if self.where else ""


def rewriter(code: UserCode) -> Callable[[str], str | None]:
    """The user's function, held to giving one line or None, and always the same for one text."""
    function = code.load()

    calls = count()

    def rewrite(text: str) -> str | None:
        new = once(text)
        if next(calls) < _TRIED_TWICE and once(text) != new:
            fix = "Nobody could repeat the study. For chance, use random.Random(text)."
            raise code.fault(f"{code.name} gave two different answers to {text[:200]!r}. {fix}")
        return new

    def once(text: str) -> str | None:
        doing = f"on the utterance {text[:200]!r}"
        try:
            with code.errors(doing):
                new = function(text)
        except TypeError as error:  # raised outside the user's file, by a wrong number of arguments
            raise code.fault(f"{error}. A rewrite is called with one text.") from None
        if new is None:
            return None
        if (
            not isinstance(new, str)
            or not 0 < len(new.strip()) <= MAX_LINE
            or _UNSTORABLE.search(new.strip())
        ):
            fix = f"Return one line of 1 to {MAX_LINE:,} characters, or None to drop the utterance."
            raise code.fault(f"{code.name} returned {repr(new)[:80]} {doing}. {fix}")
        return normalised(new.strip())

    return rewrite
