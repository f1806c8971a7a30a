"""Finding the words of the tests that a condition's training text never has."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from rearing.corpus.corpus import Corpus, edited_texts
from rearing.corpus.sets import OwnTests
from rearing.corpus.split import read_lines
from rearing.corpus.word_counts import WordCutter
from rearing.inputs.yamlfile import Strict
from rearing.scoring.items.suite import Suite, outcomes, read_suite, suite_of, whole_texts
from rearing.study.engine.plan import Need, Plan
from rearing.study.engine.worker import Job
from rearing.study.file.recipes import Corpora
from rearing.study.steps.corpora.planned import PlannedCorpora, PlannedCorpus
from rearing.study.steps.drawing import split_seed, with_seed
from rearing.study.steps.tests.plan import PlannedTest

_EXAMPLES = 5


class CountWords(Strict):
    """Writes words.parquet, with each `word` of an unedited text and its `count`."""

    cutter: WordCutter

    def run(self, job: Job) -> None:
        counts = self.cutter.count(read_lines(job.inputs["text"] / "train.txt"))
        table = pd.DataFrame(counts.items(), columns=["word", "count"]).astype(
            {"word": str, "count": "int64"}
        )
        table.to_parquet(job.out / "words.parquet")


class FindUnseen(Strict):
    """Writes unseen.parquet: `test`, `items`, `affected`, `words` and `examples`, for tests with such words.

    Each phase's corpus is given as `text:NUMBER` and `words:NUMBER`, with `edit:NUMBER` if it has one. The
    tests are `items:NAME`, and the pairs among the source's `own`. Given the source's own `tokens`, its sets
    are tests too.
    """

    cutter: WordCutter

    def run(self, job: Job) -> None:
        tests = {name: self._words_by_item(suite) for name, suite in _suites(job)}
        tests.update(_sets(job))
        unseen = {word for items in tests.values() for words in items for word in words}
        for number, text in job.inputs_of("text").items():
            counted = pd.read_parquet(job.inputs[f"words:{number}"] / "words.parquet")
            counted = counted[counted["word"].isin(unseen)]
            counts = Counter(dict(zip(counted["word"], counted["count"], strict=True)))
            if edit := job.inputs.get(f"edit:{number}"):
                counts = self._after_edits(counts, text, edit)
            unseen = {word for word in unseen if counts[word] <= 0}
        rows = []
        for name, items in sorted(tests.items()):
            lacking = [[word for word in words if word in unseen] for words in items]
            if commonest := Counter(word for words in lacking for word in words).most_common():
                examples = " ".join(word for word, _ in commonest[:_EXAMPLES])
                rows.append((name, len(items), sum(map(bool, lacking)), len(commonest), examples))
        table = pd.DataFrame(rows, columns=["test", "items", "affected", "words", "examples"])
        table.to_parquet(job.out / "unseen.parquet", index=False)

    def _words_by_item(self, suite: Suite) -> list[list[str]]:
        """The distinct words of each item, over all its variants."""
        texts = suite.items["sentence"] if suite.has_regions else whole_texts(suite.items)
        words: dict[str, list[str]] = {}
        for item, text in dict.fromkeys(zip(suite.items["item"], texts, strict=True)):
            words.setdefault(item, []).extend(self.cutter.words(text))
        return [list(dict.fromkeys(own)) for own in words.values()]

    def _after_edits(self, unedited: Counter[str], text: Path, edit: Path) -> Counter[str]:
        """Counts that are over zero for the words that are left. Only the lines that changed are read."""
        texts, order = edited_texts(text, edit)
        stored = len(texts) - len(texts.added)
        present = np.bincount(order, minlength=len(texts)) > 0
        gone = np.flatnonzero(~present[:stored])
        if len(gone) > stored / 2:  # Then it is quicker to read what is left.
            return self.cutter.count(texts.take(np.flatnonzero(present)))
        added = self.cutter.count(texts.take(stored + np.flatnonzero(present[stored:])))
        return unedited - self.cutter.count(texts.take(gone)) + added


def _suites(job: Job) -> Iterator[tuple[str, Suite]]:
    """Each test, by the name that the results give it."""
    for name, folder in job.inputs_of("items").items():
        yield from outcomes(name, read_suite(folder)).items()
    if "own" in job.inputs:
        for name, items in OwnTests(job.inputs["own"]).pairs().items():
            yield name, suite_of(items)


def _sets(job: Job) -> Iterator[tuple[str, list[list[str]]]]:
    """Each of the source's own sets, with the distinct words of each sentence."""
    if "tokens" in job.inputs:
        own, tokenizer = OwnTests(job.inputs["own"]), Corpus(job.inputs["tokens"]).tokenizer
        spelled = {token: word for word, token in tokenizer.get_vocab().items()}
        for facts in own.sets():
            sentences = own.sentences(facts)
            words = [spelled[token] for token in sentences.stored.tolist()]
            spans = zip(sentences.starts.tolist(), sentences.lengths.tolist(), strict=True)
            yield facts.name, [list(dict.fromkeys(words[start : start + size - 1])) for start, size in spans]


def plan_unseen(plan: Plan, corpora: Corpora, planned: PlannedCorpora, tests: dict[str, PlannedTest]) -> None:
    """Adds a step for each condition with items or a source's sets, and names it in its last phase."""
    with_items = {facts.get("of") for facts in plan.tests.values()}  # A source's own pairs are of None.
    cutter = WordCutter(lowercase=corpora.settings.tokenizer.lowercase, at_spaces=corpora.own_tokens)
    counted: dict[tuple[str, ...], Need] = {}  # By text.
    for seed, conditions in planned.by_seed.items():
        for condition, phases in conditions.items():
            last = phases[-1].corpus
            needs = {
                f"items:{name}": test.items_for(last) for name, test in tests.items() if name in with_items
            }
            if last.own_tests and None in with_items:
                needs["own"] = last.own_tests
            if last.own_tests and corpora.own_tokens:
                needs.update(own=last.own_tests, tokens=last.tokenizer)
            if not needs:
                continue
            for number, phase in enumerate(phases):
                corpus = phase.corpus
                if tuple(corpus.text) not in counted:
                    counted[tuple(corpus.text)] = _plan_count(plan, corpus, cutter)
                needs.update({f"text:{number}": corpus.text, f"words:{number}": counted[tuple(corpus.text)]})
                if corpus.edit:
                    needs[f"edit:{number}"] = corpus.edit
            is_drawn = any(phase.corpus.seed is not None for phase in phases)
            name = with_seed(f"find the words that {condition} lacks", seed if is_drawn else None)
            facts = plan.phases_of(condition, seed)
            facts[-1] = replace(
                facts[-1], unseen=plan.add("unseen", name, FindUnseen(cutter=cutter), needs).name
            )


def _plan_count(plan: Plan, corpus: PlannedCorpus, cutter: WordCutter) -> Need:
    """A text's words are counted once, for all the corpora that are made from it."""
    step, _ = corpus.text
    seed = None if corpus.seed is None else split_seed(step)[1]
    name = with_seed(f"list the words of the text for {corpus.name}", seed)
    return plan.add("words", name, CountWords(cutter=cutter), {"text": corpus.text}).need()
