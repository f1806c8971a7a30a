"""A study's corpora under the tokenizer of a continued model."""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from tokenizers import Tokenizer, models

from rearing.corpus.corpus import Corpus, ValidationFacts, edited_texts
from rearing.corpus.sets import OwnTests
from rearing.corpus.split import read_lines
from rearing.corpus.texts import Texts
from rearing.corpus.tokenizer import load_tokenizer
from rearing.files import write_json
from rearing.inputs.yamlfile import Strict
from rearing.scoring.scorers.unknown_words import require_known_words
from rearing.study.engine.plan import Plan
from rearing.study.engine.worker import Job
from rearing.study.file.continued import Earlier, Start
from rearing.study.steps.corpora.planned import Conditions, PlannedCorpora, PlannedCorpus, open_corpus
from rearing.study.steps.drawing import with_seed
from rearing.tokens import BOUNDARY, Tokens, write_tokens

_LINES_AT_ONCE = 5000


class GrowTokenizer(Strict):
    """Writes the tokenizer.json of the model that is continued, with its new words."""

    start: Start

    def run(self, job: Job) -> None:
        self.start.tokenizer().save(str(job.out / "tokenizer.json"))


class Recode(Strict):
    """Writes corpus/, which is the whole of a `Corpus`, from the very lines that other models get.

    If the corpus has them, it also writes its instances in verify/ and its own tests in own/.
    """

    boundary: int = BOUNDARY

    def run(self, job: Job) -> None:
        tokenizer, corpus = load_tokenizer(job.inputs["tokenizer"] / "tokenizer.json"), open_corpus(job)
        if "lines" in job.inputs:
            texts, order = edited_texts(job.inputs["text"], job.inputs["lines"])
        else:
            texts = Texts(job.inputs["text"] / "train.txt")
            order = np.arange(len(texts))
        has_own = corpus.held_out is not None and corpus.held_out.exists()
        held_out = list(read_lines(job.inputs["validation" if has_own else "text"] / "validation.txt"))

        folder = job.out / "corpus"
        folder.mkdir()
        shutil.copy(job.inputs["tokenizer"] / "tokenizer.json", folder)
        write_tokens(folder / "train", self._tokenize(tokenizer, texts.take(order)))
        write_tokens(folder / "validation", self._tokenize(tokenizer, held_out))
        facts = ValidationFacts(bytes=sum(len(line.encode()) + 1 for line in held_out))
        write_json(folder / "validation.json", facts.model_dump(exclude_defaults=True))
        if "verify" in job.inputs:
            instances = pd.read_parquet(job.inputs["verify"] / "instances.parquet")
            (job.out / "verify").mkdir()
            moved = _moved(instances, corpus, Corpus(folder), texts, order)
            moved.to_parquet(job.out / "verify" / "instances.parquet")
        if "own" in job.inputs:
            self._recode_own(OwnTests(job.inputs["own"]), corpus.tokenizer, tokenizer, job.out / "own")

    def _tokenize(self, tokenizer: Tokenizer, lines: Iterable[str]) -> Iterator[Tokens]:
        """Whole lines, as in scoring, since another tokenizer need not treat each word alike in any place."""
        remaining = iter(lines)
        while batch := list(islice(remaining, _LINES_AT_ONCE)):
            require_known_words(tokenizer, (f"the line '{line[:60]}'" for line in batch), batch)
            each = [
                [*one.ids, self.boundary]
                for one in tokenizer.encode_batch_fast(batch, add_special_tokens=False)
            ]
            yield Tokens.of(np.concatenate(each), np.array(list(map(len, each))))

    def _recode_own(self, own: OwnTests, before: Tokenizer, tokenizer: Tokenizer, folder: Path) -> None:
        folder.mkdir()
        recoded = OwnTests(folder)
        for facts in own.sets():
            sentences = own.sentences(facts)
            lines = [
                _spelled(before, ids[:-1].tolist())
                for ids in np.split(sentences.stored, sentences.starts[1:])
            ]
            recoded.write_set(facts.stem, list(self._tokenize(tokenizer, lines)), own.logprobs(facts))
        recoded.write_index(own.sets(), own.pairs())


def _spelled(tokenizer: Tokenizer, ids: list[int]) -> str:
    if isinstance(tokenizer.model, models.WordLevel):
        return " ".join(str(tokenizer.id_to_token(token)) for token in ids)
    return tokenizer.decode(ids).strip()


def _moved(
    instances: pd.DataFrame, before: Corpus, after: Corpus, texts: Texts, order: np.ndarray
) -> pd.DataFrame:
    """The instances' spans of tokens in the recoded stream, by way of the characters that they cover."""
    spans = instances[["start", "end"]].to_numpy(np.int64, copy=True)
    rows = np.searchsorted(before.training.starts, spans[:, 0], side="right") - 1
    for span, row, line in zip(spans, rows, texts.take(order[rows]), strict=True):
        first, stop = span - before.training.starts[row]
        offsets = before.tokenizer.encode(line, add_special_tokens=False).offsets
        starts, ends = np.array(after.tokenizer.encode(line, add_special_tokens=False).offsets).T
        text = line[offsets[first][0] : offsets[stop - 1][1]]
        begins = offsets[first][0] + len(text) - len(text.lstrip())
        within = np.count_nonzero(ends <= begins), np.count_nonzero(starts < offsets[stop - 1][1])
        span[:] = after.training.starts[row] + within
    return instances.assign(start=spans[:, 0], end=spans[:, 1])


def plan_recoding(plan: Plan, model: str, earlier: Earlier, corpora: PlannedCorpora) -> PlannedCorpora:
    """Adds the steps, and gives the study's corpora as this model meets them."""
    grow = GrowTokenizer(start=earlier.first)
    files = next(iter(earlier.files.values()))
    tokenizer = plan.add("grow", f"take over the tokenizer of {model}", grow, files=files).need()
    recoded: dict[PlannedCorpus, PlannedCorpus] = {}

    def recode(corpus: PlannedCorpus) -> PlannedCorpus:
        needs = {**corpus.training, "text": corpus.text, "tokenizer": tokenizer}
        for role, need in (("lines", corpus.edit), ("verify", corpus.verify), ("own", corpus.own_tests)):
            if need:
                needs[role] = need
        name = with_seed(f"tokenize {corpus.name} for {model}", corpus.seed)
        step = plan.add("recode", name, Recode(boundary=earlier.boundary), needs)
        return replace(
            corpus,
            training={"tokens": step.need("corpus")},
            verify=step.need("verify") if corpus.verify else None,
            own_tests=step.need("own") if corpus.own_tests else None,
            vocabulary=earlier.vocabulary,
            vocabulary_id=model,
            longest=None,
            recoded_from=corpus,
        )

    def recode_all(conditions: Conditions) -> Conditions:
        for phases in conditions.values():
            for phase in phases:
                if phase.corpus not in recoded:
                    recoded[phase.corpus] = recode(phase.corpus)
        return {
            name: [replace(phase, corpus=recoded[phase.corpus]) for phase in phases]
            for name, phases in conditions.items()
        }

    by_seed = {seed: recode_all(conditions) for seed, conditions in corpora.by_seed.items()}
    return PlannedCorpora(by_seed, recode_all(corpora.tuned_on))
