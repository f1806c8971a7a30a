"""From the user's text files to token files."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from rearing.corpus.annotation.treebank import write_treebank
from rearing.corpus.formats.utterances import is_treebank, read_utterances
from rearing.corpus.split import read_lines, write_split
from rearing.corpus.tokenizer import tokenize, train_bpe
from rearing.files import write_json
from rearing.models.build import check_length
from rearing.models.settings import network_settings
from rearing.study.engine.worker import Job
from rearing.study.tasks.stored import condition_texts, condition_tokens
from rearing.tokens import read_tokens, write_tokens


def split(job: Job) -> None:
    def texts(files: list[Path]) -> Iterator[str]:
        utterances = read_utterances(files, job.settings["split_sentences"], job.settings["column"])
        return (utterance.text for utterance in utterances)

    validation = partial(texts, job.files("validation")) if job.files("validation") else None
    sizes = (job.settings[key] for key in ("train_words", "validation_words", "seed"))
    write_split(job.out, partial(texts, job.files("text")), validation, *sizes)
    if is_treebank(job.files("text")):
        write_treebank(job.files("text"), job.out / "treebank")


def tokenize_corpus(job: Job) -> None:
    _tokenize(job, partial(read_lines, job.inputs["text"] / "train.txt"))


def retokenize(job: Job) -> None:
    """As `tokenize_corpus`, for one condition's edited text."""
    texts, order = condition_texts(job.inputs["text"], job.inputs["edit"])
    _tokenize(job, partial(texts.take, order))


def _tokenize(job: Job, lines: Callable[[], Iterator[str]]) -> None:
    validation = job.inputs["text"] / "validation.txt"
    tokenizer = train_bpe(lines(), job.settings["vocabulary"], job.settings["lowercase"])
    tokenizer.save(str(job.out / "tokenizer.json"))
    write_tokens(job.out / "train", tokenize(tokenizer, lines()))
    write_tokens(job.out / "validation", tokenize(tokenizer, read_lines(validation)))
    write_json(job.out / "validation.json", {"bytes": validation.stat().st_size})


def check_lengths(job: Job) -> None:
    edits = job.inputs_of("edit")
    longest = max(
        int(corpus.lengths.max())
        for name, folder in job.inputs_of("tokens").items()
        for corpus in (read_tokens(folder / "validation"), condition_tokens(folder, edits.get(name)))
    )
    check_length(network_settings(job.settings["network"]), longest, job.settings["batch_tokens"])
