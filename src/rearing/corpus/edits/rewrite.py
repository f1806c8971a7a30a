"""`rewrite`: changes or drops utterances by a function that the user wrote in Python."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from pydantic import Field

from rearing.corpus.constructions.instance_table import matches_in
from rearing.corpus.constructions.instances import Match
from rearing.corpus.constructions.utterance import Utterance, takes_utterance, with_analyses
from rearing.corpus.editing.checking import EditContext, EditFacts, Reach
from rearing.corpus.editing.draft import Draft
from rearing.corpus.editing.readers import Readers
from rearing.corpus.editing.rewording import HeldOut, not_in_treebank
from rearing.corpus.editing.rewriting import Answer, rewrite_utterances
from rearing.corpus.formats.lines import MAX_LINE
from rearing.errors import InputError
from rearing.inputs.keyed import Reference
from rearing.inputs.python.usercode import UserCode
from rearing.inputs.text import normalised
from rearing.inputs.yamlfile import OneOrMore, Strict

MAX_LINES = 1_000  # in place of one utterance
_TRIED_TWICE = 1_000
_UNSTORABLE = re.compile("[\r\n\0\ud800-\udfff]")

Found = Mapping[str, list[Match]]  # One utterance's instances, by construction.


class Rewrite(Strict):
    """The function is given each utterance, or with `where` each that has one of those constructions."""

    rewrite: Reference = Field(min_length=1)
    where: OneOrMore[Reference] | None = None
    reach: Reach | None = None

    def check(self, context: EditContext) -> EditFacts:
        for reference in self.where or []:
            context.construction("where", reference)
        code = context.scope.read_code("rewrite", self.rewrite)
        parses = takes_utterance(code.load())
        named = context.scope.resolved()
        return EditFacts(
            named=named, reach=self.reach, rewords_as=code.name, parses=parses, certain=not parses
        )

    def apply(self, draft: Draft, facts: EditFacts) -> list[str]:
        editor, name, where = draft.editor, facts.rewords_as, facts.names("where")
        offered = np.arange(len(editor.order))
        if where:
            offered = np.unique(np.concatenate([draft.present(one)["row"] for one in where]))
        numbers = np.unique(editor.order[offered])
        each = [matches_in(draft.instances[one], numbers) for one in where]
        found = (dict(zip(where, map(next, each), strict=True)) for _ in numbers)
        seeds = (f"{draft.seed} {text}" for text in draft.texts.take(numbers))
        unannotated = draft.readers.unannotated
        answers = _answers(facts, draft.read(numbers), found, seeds, draft.readers)
        done = rewrite_utterances(draft, numbers, answers, name, where[0] if where else None)
        if not done.changed and not done.dropped:
            raise InputError(
                f"{name} changed none of the {len(offered):,} utterances that it was given. Mend it."
            )
        given = f"Utterances{self._having(facts)} given to {name}: {len(offered):,}."
        gained = f" It made {done.gained:,} further utterances of them." if done.gained else ""
        notes = [f"{given} It rewrote {done.changed:,} and dropped {done.dropped:,}.{gained}"]
        if lacking := draft.readers.unannotated - unannotated:
            notes.append(f"Of those, {lacking:,} are not in the treebank, so their words had no annotations.")
        return notes

    def reword(self, text: HeldOut, facts: EditFacts) -> list[str | None]:
        instances = {name: text.instances(name) for name in facts.names("where")}
        offered = sorted(set().union(*instances.values())) if self.where else range(len(text.lines))
        found = ({name: own.get(position, []) for name, own in instances.items()} for position in offered)
        seeds = (f"0 {text.lines[text.leaders[position]]}" for position in offered)
        unannotated = text.readers.unannotated
        answers = _answers(facts, (text.lines[position] for position in offered), found, seeds, text.readers)
        lines: list[str | None] = list(text.lines)
        for position, answer in zip(offered, answers, strict=True):
            if answer is not None:
                lines[position] = " ".join(answer) or None  # All conditions must keep one line for each.
        if lacking := text.readers.unannotated - unannotated:
            raise not_in_treebank(lacking, f"{facts.rewords_as} cannot be given their parses")
        return lines

    def describe(self, facts: EditFacts) -> str:
        return f"utterances{self._having(facts)} were rewritten by the function {facts.rewords_as}"

    def _having(self, facts: EditFacts) -> str:
        return f" with {' or '.join(facts.names('where'))}" if self.where else ""


def _answers(
    facts: EditFacts, texts: Iterable[str], found: Iterator[Found], seeds: Iterator[str], readers: Readers
) -> Iterator[Answer]:
    """What the user's function makes of each text. It is held to giving always the same for one."""
    code = facts.named.code["rewrite"]
    function = code.load()

    def calls() -> Iterator[tuple[str, Callable[[], Any]]]:
        if not facts.parses:
            yield from ((text, partial(function, text)) for text in texts)
            return
        for text, analysis in with_analyses(texts, readers.parser):
            yield text, partial(_call_with_utterance, function, text, analysis, next(found), next(seeds))

    for number, (text, call) in enumerate(calls()):
        lines = _lines(code, text, call)
        if number < _TRIED_TWICE and _lines(code, text, call) != lines:
            generator = "the `random` of its second argument" if facts.parses else "random.Random(text)"
            fix = f"Nobody could repeat the study. For chance, use {generator}."
            raise code.fault(f"{code.name} gave two different answers to {text[:200]!r}. {fix}")
        yield None if lines == [text] else lines


def _call_with_utterance(function: Callable[..., Any], text: str, *known: Any) -> Any:
    return function(text, Utterance(text, *known))


def _lines(code: UserCode, text: str, call: Callable[[], Any]) -> list[str]:
    doing = f"on the utterance {text[:200]!r}"
    try:
        with code.errors(doing):
            new = call()
            if isinstance(new, list | tuple | Iterator):
                lines = list(islice(new, MAX_LINES + 1))
            else:
                lines = [] if new is None else [new]
    except TypeError as error:  # raised outside the user's file, by a wrong number of arguments
        fix = "A rewrite is called with one text, or with a text and what is known of it."
        raise code.fault(f"{error}. {fix}") from None
    if len(lines) > MAX_LINES:
        raise code.fault(f"{code.name} returned over the limit of {MAX_LINES:,} lines {doing}.")
    for line in lines:
        if (
            not isinstance(line, str)
            or not 0 < len(line.strip()) <= MAX_LINE
            or _UNSTORABLE.search(line.strip())
        ):
            fix = f"Return one line of 1 to {MAX_LINE:,} characters, or None to drop it, or a list of lines."
            raise code.fault(f"{code.name} returned {repr(new)[:80]} {doing}. {fix}")
    return [normalised(line.strip()) for line in lines]
