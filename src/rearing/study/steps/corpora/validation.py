"""The validation text of the corpora that share one: what leaves it, and how each corpus words the rest."""

from collections.abc import Iterable
from itertools import compress

from rearing.corpus.corpus import Corpus, write_validation
from rearing.corpus.editing.checking import NewLines
from rearing.corpus.split import read_lines, write_lines
from rearing.errors import InputError
from rearing.inputs.yamlfile import Strict
from rearing.study.engine.worker import Job
from rearing.study.steps.corpora.wording import Wording


class WordValidation(Strict):
    """Writes a folder for each wording, by its number, unless that leaves the validation text as it was.

    A line leaves the validation text of all if any edit drops it, or if any of them trains on it: because it
    is `injected`, or is in an `earlier` phase's text. So they go on being validated on the same sentences.
    """

    wordings: list[Wording]
    injected: list[NewLines] = []

    def run(self, job: Job) -> None:
        lines = list(read_lines(job.inputs["text:0"] / "validation.txt"))
        unseen = set(map(_folded, lines))
        for trained_on in self._other_texts(job):
            unseen.difference_update(map(_folded, trained_on))
        kept = [_folded(line) in unseen for line in lines]
        worded = []
        for number, wording in enumerate(self.wordings):
            worded.append(wording.function(job, job.inputs[f"text:{number}"])(lines))
            kept = [keep and line is not None for keep, line in zip(kept, worded[-1], strict=True)]
        if not any(kept):
            raise InputError(
                "no validation text is left: every line is injected, dropped by an edit, or in an earlier "
                "phase's text. Name other text as `validation`."
            )
        for number, forms in enumerate(worded):
            left = [line for line in compress(forms, kept) if line is not None]
            if left != lines:
                folder = job.out / str(number)
                folder.mkdir()
                write_lines(folder / "validation.txt", left)
                tokenizer = Corpus(job.inputs[f"tokens:{number}"]).tokenizer
                write_validation(folder, tokenizer, left, left_out=len(lines) - len(left))

    def _other_texts(self, job: Job) -> list[Iterable[str]]:
        earlier = [read_lines(folder / "train.txt") for folder in job.inputs_of("earlier").values()]
        return [*(lines.read() for lines in self.injected), *earlier]


def _folded(line: str) -> str:
    """A line gives another away whatever their case and spacing."""
    return " ".join(line.split()).casefold()
