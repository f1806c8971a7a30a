"""The sets and pairs that a source makes, in a corpus's wording and under its tokenizer."""

from collections.abc import Callable

import numpy as np
from tokenizers import Tokenizer

from rearing.corpus.corpus import Corpus
from rearing.corpus.sets import OwnTests, SetFacts
from rearing.corpus.tokenizer import tokenize
from rearing.files import seal
from rearing.inputs.yamlfile import Strict
from rearing.scoring.items.reword import reword_suite
from rearing.scoring.items.suite import suite_of
from rearing.study.engine.worker import Job
from rearing.study.steps.corpora.wording import Wording


class WordOwnTests(Strict):
    """The result is a folder of `OwnTests`. A set that an edit changes has no floor."""

    wording: Wording = Wording()

    def run(self, job: Job) -> None:
        made, worded = OwnTests(job.inputs["own"]), OwnTests(job.out)
        lexicon, tokenizer = (
            Corpus(job.inputs["own tokens"]).tokenizer,
            Corpus(job.inputs["tokens"]).tokenizer,
        )
        reword = self.wording.function(job, job.inputs["text"])
        sets = []
        for facts in made.sets():
            sentences = made.sentences(facts)
            each = np.split(sentences.stored, sentences.starts[1:])
            lines = [" ".join(map(str, map(lexicon.id_to_token, ids[:-1].tolist()))) for ids in each]
            sets += _word_set(facts, lines, made.logprobs(facts), reword, tokenizer, worded)
        pairs = {}
        for name, items in made.pairs().items():
            if self.wording.edits:
                (suite,), _ = reword_suite(suite_of(items), [reword])
                items = suite.items
            if len(items):
                pairs[name] = items
        worded.write_index(sets, pairs)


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
    worded.write_set(
        facts.stem, list(tokenize(tokenizer, left)), logprobs if left == lines else np.full(len(left), np.nan)
    )
    changed = {
        "exact": facts.exact and left == lines,
        "bytes": sum(len(line.encode()) + 1 for line in left),
        "subset": "" if len(left) == len(lines) else seal(list(kept))[:8],
    }
    return [facts.model_copy(update=changed)]
