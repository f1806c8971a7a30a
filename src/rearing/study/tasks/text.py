"""From the user's text files to token files."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from rearing.corpus.read import read_utterances
from rearing.corpus.split import read_lines, write_split
from rearing.corpus.tokenizer import tokenize, train_bpe
from rearing.files import write_json
from rearing.models.build import check_length
from rearing.models.settings import network_settings
from rearing.study.tasks.stored import condition_tokens
from rearing.study.worker import Job
from rearing.tokens import read_tokens, write_tokens


def split(job: Job) -> None:
    def texts(files: list[Path]) -> Iterator[str]:
        return (utterance.text for utterance in read_utterances(files, job.settings["split_sentences"]))

    validation = partial(texts, job.files("validation")) if job.files("validation") else None
    sizes = (job.settings[key] for key in ("train_words", "validation_words", "seed"))
    write_split(job.out, partial(texts, job.files("text")), validation, *sizes)


def tokenize_corpus(job: Job) -> None:
    text = job.inputs["text"]
    tokenizer = train_bpe(
        read_lines(text / "train.txt"), job.settings["vocabulary"], job.settings["lowercase"]
    )
    tokenizer.save(str(job.out / "tokenizer.json"))
    for part in ("train", "validation"):
        write_tokens(job.out / part, tokenize(tokenizer, read_lines(text / f"{part}.txt")))
    write_json(job.out / "validation.json", {"bytes": (text / "validation.txt").stat().st_size})


def check_lengths(job: Job) -> None:
    folder = job.inputs["tokens"]
    corpora = chain(
        [read_tokens(folder / "validation")],
        map(partial(condition_tokens, folder), job.inputs_of("edit").values()),
    )
    longest = max(int(corpus.lengths.max()) for corpus in corpora)
    check_length(network_settings(job.settings["network"]), longest, job.settings["batch_tokens"])
