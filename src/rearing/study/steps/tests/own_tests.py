"""The sets and pairs that a source makes, in a corpus's wording and under its tokenizer."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from tokenizers import Tokenizer

from rearing.corpus.corpus import Corpus
from rearing.corpus.sets import OwnTests, SetFacts
from rearing.corpus.tokenizer import line_bytes, tokenize
from rearing.files import seal
from rearing.inputs.yamlfile import Strict
from rearing.scoring.items.reword import reword_suite
from rearing.scoring.items.suite import suite_of, whole_texts
from rearing.study.engine.plan import Need, Plan
from rearing.study.engine.worker import Job
from rearing.study.steps.corpora.planned import Conditions
from rearing.study.steps.corpora.unedited import PlannedText
from rearing.study.steps.corpora.wording import Wording
from rearing.study.steps.tests.overlap import DROPPED, SET_ASIDE

_DROPPED_FILE = "dropped.parquet"  # The `test`, `item` and `text` of each pair that the edits drop.


class WordOwnTests(Strict):
    """The result is a folder of `OwnTests`. A set that an edit changes has no floor."""

    wording: Wording = Wording()

    def run(self, job: Job) -> None:
        made, worded = OwnTests(job.inputs["own"]), OwnTests(job.out)
        lexicon = Corpus(job.inputs["own tokens"]).tokenizer
        tokenizer = Corpus(job.inputs["tokens"]).tokenizer
        reword = self.wording.function(job, job.inputs["text"], job.inputs["tokens"])
        sets = []
        for facts in made.sets():
            sentences = made.sentences(facts)
            each = np.split(sentences.stored, sentences.starts[1:])
            lines = [" ".join(map(str, map(lexicon.id_to_token, ids[:-1].tolist()))) for ids in each]
            sets += _word_set(facts, lines, made.logprobs(facts), reword, tokenizer, worded)
        pairs = made.pairs()
        dropped = []
        for name in list(pairs) if self.wording.edits else ():
            items = pairs[name].drop_duplicates("item")
            (suite,), gone = reword_suite(suite_of(pairs[name]), [reword])
            pairs[name], lost = suite.items, items[items["item"].isin(gone)]
            dropped += [(name, *row) for row in zip(lost["item"], whole_texts(lost), strict=True)]
        worded.write_index(sets, pairs)
        pd.DataFrame(dropped, columns=["test", "item", "text"], dtype=str).to_parquet(job.out / _DROPPED_FILE)


class ListDropped(Strict):
    """Writes set_aside.parquet with the pairs that any `worded` corpus dropped, so that none counts them."""

    test: str

    def run(self, job: Job) -> None:
        dropped = pd.concat(pd.read_parquet(one / _DROPPED_FILE) for one in job.inputs_of("worded").values())
        own = dropped[dropped["test"] == self.test].drop_duplicates("item")
        own.assign(condition="", reason=DROPPED)[SET_ASIDE].to_parquet(
            job.out / "set_aside.parquet", index=False
        )


def plan_own_tests(plan: Plan, corpus: str, unedited: PlannedText, tokens: Need, wording: Wording) -> Need:
    """Adds the wording of a source's own tests, under the tokenizer of a corpus that is made from it."""
    assert unedited.own_tests, "only a source with a lexicon has them"
    source, _ = unedited.own_tests
    needs = {
        "own": unedited.own_tests,
        "own tokens": [source, "training"],
        "text": unedited.source,
        "tokens": tokens,
    }
    settings = WordOwnTests(wording=wording)
    return plan.add("sets", f"word the sets of {corpus}", settings, needs, wording.detection.paths()).need()


def plan_dropped_pairs(plan: Plan, pairs: Iterable[str], conditions: Conditions) -> None:
    """Adds a step for each of the sources' sets of pairs, if an edit reaches them."""
    needs: dict[str, Need] = {}
    for corpus in dict.fromkeys(phases[-1].corpus for phases in conditions.values()):
        if corpus.own_tests and corpus.test_wording.edits:
            needs[f"worded:{len(needs)}"] = corpus.own_tests
    for name in pairs if needs else ():
        step = plan.add("dropped", f"list the pairs that leave {name}", ListDropped(test=name), needs)
        plan.test_steps[name] = {"overlap": step.name}


def _word_set(
    facts: SetFacts,
    lines: list[str],
    logprobs: np.ndarray,
    reword: Callable[[list[str]], list[str | None]],
    tokenizer: Tokenizer,
    worded: OwnTests,
) -> list[SetFacts]:
    """Writes the set, and gives its facts, or none if the edits drop all of it."""
    kept = {position: line for position, line in enumerate(reword(lines)) if line is not None}
    left = list(kept.values())
    if not left:
        return []
    known = logprobs if left == lines else np.full(len(left), np.nan)
    worded.write_set(facts.stem, list(tokenize(tokenizer, left)), known)
    changed = {
        "exact": facts.exact and left == lines,
        "bytes": sum(map(line_bytes, left)),
        "subset": "" if len(left) == len(lines) else seal(list(kept))[:8],
    }
    return [facts.model_copy(update=changed)]
