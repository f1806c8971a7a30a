"""`items`: a test in which a model chooses among each item's variants, or reads sentences in regions."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, Self

import pandas as pd
from tokenizers import Tokenizer

from rearing.analysis.metrics import WITHOUT_UNIGRAM, Metric
from rearing.corpus.overlap import find_phrases
from rearing.errors import InputError
from rearing.inputs.references import Resolved, Scope
from rearing.inputs.text import file_kind
from rearing.scoring.items.formats.item_file import item_files
from rearing.scoring.items.formats.region_table import BadPrediction
from rearing.scoring.items.read import read_files
from rearing.scoring.items.reword import Wording, reword_suite
from rearing.scoring.items.settings import Items
from rearing.scoring.items.suite import Suite, outcomes, whole_texts
from rearing.scoring.measures.accuracy import judge, possible_metric
from rearing.scoring.measures.facts import TestFacts
from rearing.scoring.measures.variants import encode_items, score_tokens
from rearing.scoring.measures.word_surprisals import WORDS, words_table
from rearing.scoring.scorers.contract import Model


class Test(Items):
    """Where the items are, how they are scored, and what of them is looked for in training text."""

    __test__ = False  # Its name makes pytest take it for a class of tests.

    metric: Metric = "logprob"
    search: Literal["sentence", "phrase", "none"] = "sentence"
    end: bool = False

    def check(self, scope: Scope) -> Suite:
        """Finds the test's files, records them in the scope, and reads and checks them."""
        paths: list[Path] = []
        for name in self.items:
            paths += item_files(scope.path_or_preset("items", name, "items"), scope.warn)
        joined = {key: scope.path(join.table, "join", key, "table") for key, join in self.join.items()}
        try:
            suite = read_files(self, paths, joined, scope.warn)
        except BadPrediction as error:
            raise scope.error(str(error), "predictions", error.key) from None
        if self.search == "phrase" and suite.has_regions:
            kind = "a SyntaxGym suite" if file_kind(paths[0]) == ".json" else "a table of regions"
            scope.warn(f"{paths[0]}: `search: phrase` has no effect on {kind}.")
        for path in paths:
            # Among several files, a file's name is part of its items' ids.
            scope.record("items", path, path.name if len(paths) > 1 else file_kind(path))
        for key, path in joined.items():
            scope.record(f"join:{key}", path, file_kind(path))
        return suite

    def read(self, resolved: Resolved) -> Suite:
        """The suite that `check` gave, from the files that it recorded."""
        joined = {key: resolved.paths(f"join:{key}")[0] for key in self.join}
        return read_files(self, resolved.paths("items"), joined, lambda warned_already: None)

    def facts(self, name: str, suite: Suite) -> dict[str, TestFacts]:
        """The facts of each outcome, by the name that its rows get in the `test` column."""
        facts = {}
        for outcome, part in outcomes(name, suite).items():
            facts[outcome] = TestFacts(
                metric=self._settled_metric(suite),
                items=len(part.stimuli),
                alternatives=part.alternatives,
                chance=part.chance if part.judged else None,
                judged=part.judged,
                cluster=self.cluster or suite.cluster,
                groups=tuple(self.groups),
                ratings=None if suite.has_regions else self.ratings,
                variants=part.variants,
                has_regions=part.has_regions,
                columns=tuple(part.stimuli.columns.drop("item")),
            )
        return facts

    def for_scoring(self, suite: Suite) -> Self:
        """A copy with only what `measure` and `found_in` need, so that no other key scores anything again."""
        metric = self._settled_metric(suite)
        return type(self)(items=self.items[:1], metric=metric, search=self.search, end=self.end)

    def _settled_metric(self, suite: Suite) -> Metric:
        """The one that the study names, or else the one that the file asks for."""
        return self.metric if "metric" in self.model_fields_set else suite.metric or self.metric

    def measure(
        self, name: str, model: Model, suite: Suite, bos: bool = True, words: bool = False
    ) -> dict[str, pd.DataFrame]:
        """The tables of `judge_scores`, and with `words` that of `words_table`.

        Call it on the copy from `for_scoring`, whose metric is settled.
        """
        scored = score_tokens(model, suite.items, bos, self.end)
        tables = judge_scores(name, suite, scored.scores, self.metric)
        if words:
            tables[WORDS] = words_table(name, suite, scored)
        return tables

    def found_in(self, suite: Suite, lines: Iterable[str]) -> Iterator[tuple[str, str, int]]:
        """An item's id, the text sought and the line's number from 0, wherever a line gives an item away."""
        if self.search == "none":
            return
        if suite.has_regions:  # No sentence is the good one, so all give the item away.
            rows = suite.items.drop_duplicates(["item", "sentence"])
            texts = list(rows["sentence"])
        else:
            rows = suite.items[suite.items["good"]] if suite.judged else suite.items
            texts = list(rows["target"]) if self.search == "phrase" else whole_texts(rows)
        ids = list(rows["item"])
        for row, line in find_phrases(texts, lines):
            yield ids[row], texts[row], line

    def check_scorable(self, suite: Suite, tokenizer: Tokenizer, limits: dict[str, int]) -> None:
        """Refuses an item that the tokenizer cannot encode, or that is over some model's limit in tokens."""
        sizes = [len(one.prefix) + len(one.target) + self.end for one in encode_items(tokenizer, suite.items)]
        longest = max(sizes)
        item = suite.items["item"].iloc[sizes.index(longest)]
        for model, limit in limits.items():
            if longest > limit:
                raise InputError(
                    f"item '{item}' has {longest} tokens, and the model '{model}' learns {limit} positions. "
                    "Raise block_length and positions, or shorten the item."
                )

    def check_masked(self, suite: Suite, who: str) -> list[str]:
        """Refuses a test that a masked model, which is `who`, cannot take. Gives what to warn of."""
        if (metric := self._settled_metric(suite)) in WITHOUT_UNIGRAM:
            raise InputError(
                f"`{metric}` sets a probability against a unigram model's, and {who} gives none. "
                f"Use the metric `{WITHOUT_UNIGRAM[metric]}`, or a causal model."
            )
        notes = []
        if self.end:
            notes.append(f"`end` has no effect on {who}, which always has the end in view.")
        if suite.has_regions:
            notes.append(f"{who} sees the later regions too, so its values are no incremental surprisals.")
        elif (
            suite.items["prefix"].ne("").any() and suite.items["target"].str[-1].map(str.isalnum).mean() > 0.5
        ):
            notes.append(
                f"most items end in a word, and {who} takes that for the last of its sentence. "
                "If they are only the starts of sentences, give them endings."
            )
        return notes

    def check_rewordable(self, suite: Suite) -> None:
        """Refuses a suite that an edit cannot reach."""
        if suite.has_regions:
            raise InputError(
                "an edit cannot reach a SyntaxGym suite or a table of regions, since the regions are lost "
                "when a sentence changes. Leave `tests` out of the edit's `reach`, or write the items as "
                "good and bad variants."
            )

    def reword(self, suite: Suite, wordings: list[Wording]) -> tuple[list[Suite], list[str]]:
        """The suite in each wording, and the ids of the items that some wording dropped."""
        self.check_rewordable(suite)
        return reword_suite(suite, wordings)


def judge_scores(name: str, suite: Suite, scores: pd.DataFrame, metric: Metric) -> dict[str, pd.DataFrame]:
    """From a score for each row of `suite.items` to a test's two tables, each with a `test` column.

    `scores` has the rows that were given. `items` has those of `judge`, and the `metric` that they were
    judged by, which loses its unigram term if the scores come with no unigram model.
    """
    possible = possible_metric(scores, metric)
    scored, judged = [], []
    for outcome, part in outcomes(name, suite).items():
        own = scores[suite.items.index.isin(part.items.index)]
        scored.append(own.assign(test=outcome))
        judged.append(judge(part, own, possible).assign(test=outcome, metric=possible))
    return {"scores": pd.concat(scored), "items": pd.concat(judged, ignore_index=True)}
