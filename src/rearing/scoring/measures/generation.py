"""`generate`: a test in which a model goes on from a prompt, and what it makes is judged."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from tokenizers import Tokenizer

from rearing.analysis.metrics import METRICS
from rearing.corpus.overlap import find_phrases
from rearing.errors import InputError
from rearing.inputs.keyed import Reference
from rearing.inputs.references import Resolved, Scope
from rearing.inputs.text import file_kind
from rearing.inputs.yamlfile import OneOrMore, Strict
from rearing.scoring.items.read import read_files
from rearing.scoring.items.reword import Wording
from rearing.scoring.items.settings import Column, Items, Kept
from rearing.scoring.items.sheet import Warn
from rearing.scoring.items.suite import Suite, outcomes, whole_texts
from rearing.scoring.measures.decoding import Output, begins_with, decode, first_word, text_after
from rearing.scoring.measures.facts import TestFacts
from rearing.scoring.measures.item_test import Test, judge_scores
from rearing.scoring.measures.variants import encode_items, score_items
from rearing.scoring.scorers.contract import Model
from rearing.scoring.scorers.unknown_words import unknown_token

FIRST, WHOLE = ":first", ":whole"
MAX_RIVALS = 10
SPARE_TOKENS = 10  # An output is cut off when it is this much longer than the item's longest answer.


class Generation(Strict):
    """`generate` names a file of items, or a table that the study's grammar makes.

    Its outcomes are NAME:first and NAME:whole for the target, and NAME:RIVAL:first and NAME:RIVAL:whole.
    """

    generate: Annotated[Reference, Field(min_length=1)]
    id: Column = "item"
    prompt: Column = "prompt"
    target: Column = "target"
    rivals: Annotated[OneOrMore[Column], Field(max_length=MAX_RIVALS)] = []
    where: dict[Column, Kept] = {}
    cluster: Column | None = None
    groups: OneOrMore[Column] = []
    end: bool = True  # Whether an output must end where the answer does.

    @model_validator(mode="after")
    def _columns_differ(self) -> Self:
        named = [self.id, self.prompt, self.target, *self.rivals]
        for name in (name for name in named if named.count(name) > 1):
            raise ValueError(
                f"'{name}' is named twice among `id`, `prompt`, `target` and `rivals`. Keep one."
            )
        for name in {self.id, "item", "test"} & set(self.groups):
            raise ValueError(f"a column '{name}' cannot hold groups. Copy it under another name.")
        return self

    def check(self, scope: Scope) -> Suite:
        """Finds the test's file, records it in the scope, and reads and checks it."""
        made = scope.made_table(self.generate, "generate")
        if made is not None:
            with TemporaryDirectory() as folder, scope.at():
                path = Path(folder, "items.csv")
                made.to_csv(path, index=False)
                return self._suite(path, is_made=True)
        path = scope.path(self.generate, "generate")
        if path.is_dir() or file_kind(path) in (".json", ".txt"):
            fix = f"Give a table or JSON lines, with the columns {self.prompt} and {self.target}."
            raise scope.error(f"{path} cannot hold prompts. {fix}", "generate")
        scope.record("generate", path, file_kind(path))
        suite = self._suite(path, scope.warn)
        used = {"item", self.prompt, self.target, self.cluster, *self.groups, *self.where}
        others = [name for name in suite.stimuli if name not in used and suite.cluster != name]
        if others and not self.rivals:
            scope.warn(
                f"{path}: not judged: {', '.join(others)}. If any holds an output, list it under `rivals`."
            )
        return suite

    def read(self, resolved: Resolved) -> Suite:
        """The suite that `check` gave, from the file that it recorded or that the source has written."""
        return self._suite(resolved.paths("generate")[0], is_made=bool(resolved.made))

    def _suite(self, path: Path, warn: Warn = lambda note: None, is_made: bool = False) -> Suite:
        """The rows of every outcome. Every other column of a source's table is a rival."""
        rivals = self.rivals
        if is_made and not rivals:
            columns = pd.read_csv(path, nrows=0).columns.str.lower()
            rivals = [name for name in columns if name not in (self.id, self.prompt, self.target)]
        settings = Items(
            items=[str(path)],
            prefix=self.prompt,
            variants=[self.target, *rivals],
            na="word" if is_made else None,
            **self.model_dump(include={"id", "where", "cluster", "groups"}, exclude_unset=True),
        )
        suite = read_files(settings, [path], {}, warn)
        for item in suite.items["item"][suite.items["prefix"].str.strip() == ""]:
            raise InputError(f"item '{item}' has an empty '{self.prompt}'. Fill it or drop the row.", path)
        parts = []
        for answer in (self.target, *rivals):
            rows = suite.items.assign(
                good=suite.items["variant"] == answer, place=pd.factorize(suite.items["item"])[0]
            )
            rows = rows.sort_values(["place", "good"], ascending=[True, False], kind="stable").drop(
                columns="place"
            )
            named = "" if answer == self.target else f":{answer}"
            parts.append(rows.assign(target=rows["target"].map(first_word), outcome=named + FIRST))
            parts.append(rows.assign(outcome=named + WHOLE))
        return replace(suite, items=pd.concat(parts, ignore_index=True), chance=math.nan)

    def facts(self, name: str, suite: Suite) -> dict[str, TestFacts]:
        """An output can be right or wrong, but since it is free there is no level of chance."""
        facts = {}
        for outcome, part in outcomes(name, suite).items():
            answer = (
                "the target" if part.variants[0] == suite.variants[0] else f"the rival '{part.variants[0]}'"
            )
            judged = f"began with the first word of {answer}"
            if outcome.endswith(WHOLE):
                judged = f"was {answer}, and then ended" if self.end else f"began with the whole of {answer}"
            facts[outcome] = TestFacts(
                metric="logprob",
                items=len(part.stimuli),
                alternatives=part.alternatives,
                chance=None,
                judged=True,
                cluster=self.cluster or suite.cluster,
                groups=tuple(self.groups),
                variants=part.variants,
                columns=tuple(part.stimuli.columns.drop("item")),
                wording=f"an item counted if the model's greedy output after its prompt {judged}",
            )
        return facts

    def for_scoring(self, suite: Suite) -> Self:
        """A copy without the keys that only say how to read the file."""
        return type(self)(generate=self.generate, end=self.end)

    def measure(
        self, name: str, model: Model, suite: Suite, bos: bool = True, words: bool = False
    ) -> dict[str, pd.DataFrame]:
        """`scores` and `items` as for a test of variants, but judged by the outputs in `generated`."""
        answers = _answers(suite)
        is_first = suite.items["outcome"].str.endswith(FIRST)
        firsts = suite.items[suite.items["outcome"] == FIRST]
        of_firsts = score_items(model, firsts, bos, end=False).assign(first=True)
        of_wholes = score_items(model, answers, bos, self.end).assign(first=False)
        scores = suite.items[["item", "variant"]].assign(first=is_first)
        scores = scores.merge(pd.concat([of_firsts, of_wholes]), how="left").drop(columns="first")
        tables = judge_scores(name, suite, scores, "logprob")

        generated, matches = self._generate(model, answers, bos)
        leading = {outcome: part.variants[0] for outcome, part in outcomes(name, suite).items()}
        items = tables["items"]
        asked = zip(items["test"], items["item"], strict=True)
        correct = [(item, leading[outcome], outcome.endswith(FIRST)) in matches for outcome, item in asked]
        items = items.assign(correct=np.array(correct, np.int8), tie=np.int8(0), identical=np.int8(0))
        items[[f"correct_{metric}" for metric in METRICS]] = np.nan  # No metric plays a part in the verdict.
        return {**tables, "items": items, "generated": generated.assign(test=name + WHOLE)}

    def _generate(
        self, model: Model, answers: pd.DataFrame, bos: bool
    ) -> tuple[pd.DataFrame, set[tuple[str, str, bool]]]:
        """A row for each item; and each item and answer that its output matches, by first word or whole.

        An answer is spelled from its own tokens, so it is in the case and spacing that the model writes.
        """
        tokenizer, unknown = model.tokenizer, unknown_token(model.tokenizer)
        encoded = encode_items(tokenizer, answers, model.line_breaks)
        alone = encode_items(
            tokenizer, answers.assign(target=answers["prefix"], prefix="", gap=""), model.line_breaks
        )
        rows_of = answers.groupby("item", sort=False).indices
        prompts = [alone[rows[0]].target for rows in rows_of.values()]
        limits = [max(len(encoded[row].target) for row in rows) + SPARE_TOKENS for rows in rows_of.values()]
        outputs = decode(model, [(model.start if bos else ()) + prompt for prompt in prompts], limits)

        table, matches, variants = [], set(), answers["variant"].tolist()
        for (item, rows), prompt, output in zip(rows_of.items(), prompts, outputs, strict=True):
            text, equals = text_after(tokenizer, prompt, prompt + output.tokens), []
            for row in rows:
                tokens = encoded[row].target
                answer = text_after(tokenizer, prompt, encoded[row].prefix + tokens)
                # The token for unknown words is not the word that was asked for.
                if first_word(text) == first_word(answer) and tokens[0] != unknown:
                    matches.add((str(item), variants[row], True))
                if self._is_whole(text, answer, output) and unknown not in tokens:
                    matches.add((str(item), variants[row], False))
                    equals.append(variants[row])
            table.append((item, text.strip(), int(output.ended), ", ".join(equals)))
        return pd.DataFrame(table, columns=["item", "output", "ended", "equals"]), matches

    def _is_whole(self, text: str, answer: str, output: Output) -> bool:
        return text == answer and output.ended if self.end else begins_with(text, answer)

    def found_in(self, suite: Suite, lines: Iterable[str]) -> Iterator[tuple[str, str, int]]:
        """A line gives an item away if it holds the prompt and then the target."""
        rows = _answers(suite)
        rows = rows[rows["good"]]
        ids, texts = list(rows["item"]), whole_texts(rows)
        for row, line in find_phrases(texts, lines):
            yield ids[row], texts[row], line

    def check_scorable(self, suite: Suite, tokenizer: Tokenizer, limits: dict[str, int]) -> None:
        """Refuses an item that the tokenizer cannot encode, or that is over some model's limit in tokens."""
        as_variants = Test(items=[self.generate], end=self.end)
        as_variants.check_scorable(replace(suite, items=_answers(suite)), tokenizer, limits)

    def check_masked(self, suite: Suite, who: str) -> list[str]:
        """Always refuses."""
        raise InputError(f"{who} cannot go on from a prompt. Remove this test, or that model.")

    def check_rewordable(self, suite: Suite) -> None:
        """Always refuses."""
        raise InputError(
            "an edit cannot reach a test of generation, since a changed line need not part into a prompt and "
            "an output. Leave `tests` out of the edit's `reach`."
        )

    def reword(self, suite: Suite, wordings: list[Wording]) -> tuple[list[Suite], list[str]]:
        """Always refuses."""
        self.check_rewordable(suite)
        return [], []


def _answers(suite: Suite) -> pd.DataFrame:
    """A row for each item's whole target, and for each of its rivals."""
    return suite.items[suite.items["outcome"] == WHOLE]
