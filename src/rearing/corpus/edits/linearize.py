"""`linearize`: orders each head's dependents, with all that hangs on them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from rearing.corpus.annotation.annotate import pipeline_labels
from rearing.corpus.annotation.parser import has_tree
from rearing.corpus.editing.checking import PARTS, EditContext, EditFacts, Reach
from rearing.corpus.editing.draft import Draft
from rearing.corpus.editing.rewording import HeldOut, not_in_treebank
from rearing.corpus.editing.rewriting import as_answer, rewrite_utterances
from rearing.corpus.formats.conllu import Analysis
from rearing.corpus.translation.phrases import Phrase, as_phrases
from rearing.corpus.translation.spelling import written
from rearing.corpus.translation.variants import like_leader
from rearing.corpus.translation.weights import ZERO, read_weights
from rearing.errors import InputError, choices
from rearing.inputs.keyed import Reference
from rearing.inputs.yamlfile import OneOrMore, Strict

ALL = "all"
_BY_LENGTH = ("relations", "before", "after")
_KEYS = {
    "original": (),
    "sides": ("before", "after"),
    "swap": ("relations",),
    "shortest-first": _BY_LENGTH,
    "longest-first": _BY_LENGTH,
    "weights": ("weights", "table"),
}


class Linearize(Strict):
    """A dependent that changes sides goes next to its head, and several that do keep their distances."""

    linearize: Literal["original", "sides", "swap", "shortest-first", "longest-first", "weights"]
    before: OneOrMore[str] = []
    after: OneOrMore[str] = []
    relations: OneOrMore[str] = []
    weights: dict[str, float] = {}
    table: Reference | None = None
    non_projective: Literal["lift", "drop"] = "lift"
    reach: Reach | None = None

    @model_validator(mode="after")
    def _keys_fit(self) -> Self:
        own = _KEYS[self.linearize]
        for key in ("before", "after", "relations", "weights", "table"):
            if getattr(self, key) and key not in own:
                raise ValueError(f"`{key}` does not go with `linearize: {self.linearize}`. Remove it.")
        if own not in ((), _BY_LENGTH) and not any(getattr(self, key) for key in own):
            raise ValueError(f"`linearize: {self.linearize}` needs `{'` or `'.join(own)}`.")
        if self.weights and self.table:
            raise ValueError("give `weights` or a `table` of them, not both.")
        if 0 in self.weights.values():
            raise ValueError(ZERO)
        for relation in set(self.before) & set(self.after):
            raise ValueError(f"'{relation}' is under both `before` and `after`. Keep one.")
        return self

    def check(self, context: EditContext) -> EditFacts:
        scope = context.scope
        if self.table:
            path = scope.path(self.table, "table")
            scope.record("table", path, path.name)
        facts = EditFacts(
            named=scope.resolved(),
            reach=self.reach or list(PARTS),
            rewords_as=f"linearizing as {self.linearize}",
            parses=True,
            translates=True,
            certain=True,
        )
        weights = self._weights(facts)
        if context.pipeline:
            with scope.at():
                self._check_relations(
                    pipeline_labels(context.pipeline), weights, f"the pipeline '{context.pipeline}'"
                )
        return facts

    def _weights(self, facts: EditFacts) -> dict[str, float]:
        return read_weights(facts.named.paths("table")[0]) if facts.named.files else self.weights

    def _check_relations(
        self, labels: Mapping[str, list[str]], weights: Collection[str], source: str
    ) -> None:
        if not labels.get("dep"):
            raise InputError(f"{source} gives no trees. Name a `pipeline` with a parser, or use a treebank.")
        known = sorted({*labels["dep"], *(label.partition(":")[0] for label in labels["dep"])})
        for relation in (*self.before, *self.after, *self.relations, *weights):
            if relation != ALL and relation not in known:
                raise InputError(f"{source} has no relation '{relation}'. {choices(relation, known)}")

    def apply(self, draft: Draft, facts: EditFacts) -> list[str]:
        parser, weights, total = draft.readers.parser, self._weights(facts), len(draft.editor.order)
        if parser.treebank:
            self._check_relations(parser.treebank.labels, weights, "the treebank")
        numbers = np.unique(draft.editor.order)
        tally: Counter[str] = Counter()
        lines = self._linearized(parser.parse(draft.read(numbers)), weights, tally)
        answers = (as_answer(old, new) for old, new in lines)
        done = rewrite_utterances(draft, numbers, answers, facts.rewords_as, translates=True)
        if not done.changed and self.linearize != "original":
            fix = "Name relations that it has, or the other side."
            raise InputError(
                f"`linearize: {self.linearize}` changed none of the text's {total:,} utterances. {fix}"
            )
        if self.non_projective == "drop":
            fate = "They were dropped."
        else:
            fate = "A dependent that crossed was attached to the nearest head above at which it did not."
        notes = [
            f"Utterances put in another order: {done.changed:,} of {total:,}.",
            f"Utterances whose trees were not projective: {tally['crossing']:,}. {fate}",
        ]
        if tally["no tree"]:
            notes.append(f"Utterances dropped for having no tree: {tally['no tree']:,}.")
        if done.changed:
            notes.append("The new order may lose information, since two sentences can come to read the same.")
        return notes

    def reword(self, text: HeldOut, facts: EditFacts) -> list[str | None]:
        parser = text.readers.parser
        analyses = [analysis for _, analysis in parser.parse(text.lines)]
        # A line that an earlier edit rewrote is dropped, as in training. If all other new lines were too,
        # only those that the training text has would be left.
        treeless = [at for at, one in enumerate(analyses) if not has_tree(one) and at not in text.rewritten]
        if parser.treebank and (
            lacking := sum(not parser.treebank.analyses(text.lines[at]) for at in treeless)
        ):
            raise not_in_treebank(lacking, "they have no trees to reorder")
        led = (like_leader(own, analyses[leader]) for own, leader in zip(analyses, text.leaders, strict=True))
        return [
            new
            for _, new in self._linearized(zip(text.lines, led, strict=True), self._weights(facts), Counter())
        ]

    def _linearized(
        self, parsed: Iterable[tuple[str, Analysis]], weights: Mapping[str, float], tally: Counter[str]
    ) -> Iterator[tuple[str, str | None]]:
        """Each text with its new form, which is None if it is dropped."""
        sides = {**dict.fromkeys(self.before, -1.0), **dict.fromkeys(self.after, 1.0), **weights}
        for text, analysis in parsed:
            line = as_phrases(text, analysis) if has_tree(analysis) else None
            tally["no tree"] += line is None
            tally["crossing"] += bool(line and line.lifted)
            if line is None or (line.lifted and self.non_projective == "drop"):
                yield text, None
                continue
            for phrase in line.phrases:
                if phrase.before or phrase.after:
                    self._arrange(phrase, sides)
            yield text, written(line, analysis)

    def _arrange(self, head: Phrase, sides: Mapping[str, float]) -> None:
        forward = [one for one in head.before if self._changes_side(one, -1, sides)]
        back = [one for one in head.after if self._changes_side(one, 1, sides)]
        before = back + [one for one in head.before if one not in forward]
        after = forward + [one for one in head.after if one not in back]
        if self.linearize == "weights":
            before.sort(key=lambda one: _distance(one, sides))
            after.sort(key=lambda one: _distance(one, sides))
        elif self.linearize in ("shortest-first", "longest-first"):
            before, after = self._by_length(before[::-1])[::-1], self._by_length(after)
        head.before, head.after = before, after

    def _changes_side(self, dependent: Phrase, side: int, sides: Mapping[str, float]) -> bool:
        if self.linearize == "swap":
            return _listed_as(dependent, self.relations) is not None
        listed = _listed_as(dependent, sides)
        return listed is not None and sides[listed] * side < 0

    def _by_length(self, dependents: list[Phrase]) -> list[Phrase]:
        """From left to right. Those of `relations` exchange places, and equally long ones stay in order."""
        moves = [_listed_as(one, self.relations or [ALL]) is not None for one in dependents]
        moving = [one for one, does in zip(dependents, moves, strict=True) if does]
        moving.sort(key=lambda one: one.length, reverse=self.linearize == "longest-first")
        in_turn = iter(moving)
        return [next(in_turn) if does else one for one, does in zip(dependents, moves, strict=True)]

    def describe(self, facts: EditFacts) -> str:
        clauses = []
        for side, relations in (("before", self.before), ("after", self.after)):
            if relations:
                clauses.append(f"{_dependents(relations)} were put {side} their heads")
        if self.linearize == "swap":
            clauses.append(f"{_dependents(self.relations)} were put on the other side of their heads")
        elif self.linearize == "weights":
            source = facts.named.files["table"][0].label if facts.named.files else "a table"
            clauses.append(f"each head's dependents were ordered by the weights of {source}")
        elif self.linearize == "original":
            clauses.append("each tree was written out in its own order")
        elif self.linearize != "sides":
            first = self.linearize.replace("-", " ")
            clauses.append(
                f"{_dependents(self.relations or [ALL])} on each side of a head were ordered {first}"
            )
        fate = "dropped" if self.non_projective == "drop" else "made projective by lifting"
        return f"{' and '.join(clauses)}, with non-projective trees {fate}"


def _listed_as(dependent: Phrase, listed: Collection[str]) -> str | None:
    """The entry that holds for it: its relation, or else that without its subtype, or else `all`."""
    for name in (dependent.relation, dependent.relation.partition(":")[0], ALL):
        if name in listed:
            return name
    return None


def _distance(dependent: Phrase, weights: Mapping[str, float]) -> float:
    listed = _listed_as(dependent, weights)
    return np.inf if listed is None else abs(weights[listed])


def _dependents(relations: list[str]) -> str:
    return "all dependents" if relations == [ALL] else f"dependents of the relations {', '.join(relations)}"
