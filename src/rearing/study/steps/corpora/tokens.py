"""Training tokenizers, and turning text into token files."""

from collections.abc import Callable, Iterator
from functools import partial

from tokenizers import Tokenizer

from rearing.corpus.corpus import edited_texts, write_validation
from rearing.corpus.split import read_lines
from rearing.corpus.tokenizer import load_tokenizer, tokenize
from rearing.corpus.vocabulary import TokenizerSettings
from rearing.inputs.yamlfile import Strict
from rearing.study.engine.plan import Need, Plan
from rearing.study.engine.worker import Job
from rearing.tokens import write_tokens


class TrainTokenizer(Strict):
    """One tokenizer for several sources, from their unedited text in equal parts: tokenizer.json."""

    tokenizer: TokenizerSettings

    def run(self, job: Job) -> None:
        texts = [partial(read_lines, folder / "train.txt") for folder in job.inputs_of("text").values()]
        self.tokenizer.train(texts).save(str(job.out / "tokenizer.json"))


class Tokenize(Strict):
    """The tokens of an unedited text. With `tokenizer` it trains one on that text, or else it needs one."""

    tokenizer: TokenizerSettings | None = None

    def run(self, job: Job) -> None:
        lines = partial(read_lines, job.inputs["text"] / "train.txt")
        if self.tokenizer:
            _write(job, self.tokenizer.train([lines]), lines)
        else:
            _write(job, load_tokenizer(job.inputs["tokenizer"] / "tokenizer.json"), lines)


class Retokenize(Strict):
    """The tokens of one edited text, under a tokenizer that is trained on it."""

    tokenizer: TokenizerSettings

    def run(self, job: Job) -> None:
        texts, order = edited_texts(job.inputs["text"], job.inputs["edit"])
        lines = partial(texts.take, order)
        _write(job, self.tokenizer.train([lines]), lines)


def _write(job: Job, tokenizer: Tokenizer, lines: Callable[[], Iterator[str]]) -> None:
    tokenizer.save(str(job.out / "tokenizer.json"))
    write_tokens(job.out / "train", tokenize(tokenizer, lines()))
    write_validation(job.out, tokenizer, list(read_lines(job.inputs["text"] / "validation.txt")))


def plan_tokenizer(plan: Plan, name: str, tokenizer: TokenizerSettings, texts: dict[str, Need]) -> Need:
    """Adds the training of a tokenizer. `texts` are sorted by id, so that their order changes nothing."""
    needs = {f"text:{number}": texts[source] for number, source in enumerate(sorted(texts))}
    return plan.add("tokenizer", name, TrainTokenizer(tokenizer=tokenizer), needs).need()
