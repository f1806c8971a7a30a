"""The kinds of step, and the function that does each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    task: str  # The function that does the work, as module.function within rearing.study.tasks.
    version: int  # Raise it whenever that function's output changes.
    preparation: bool = False  # Training waits for all such steps, and a failure in one stops the study.
    fit: bool = False  # It runs a network, so it wants the GPU if there is one.


KINDS = {
    "text": Kind("text.split", 1, preparation=True),
    "tokens": Kind("text.tokenize_corpus", 1, preparation=True),
    "search": Kind("conditions.search", 2, preparation=True),
    "edit": Kind("conditions.edit", 1, preparation=True),
    "verify": Kind("conditions.verify", 1, preparation=True),
    "retokenize": Kind("text.retokenize", 1, preparation=True),
    "lengths": Kind("text.check_lengths", 1, preparation=True),
    "language": Kind("languages.generate_language", 1, preparation=True),
    "items": Kind("tests.store_items", 1, preparation=True),
    "overlap": Kind("tests.find_overlap", 1, preparation=True),
    "trial": Kind("fits.trial", 1, fit=True),
    "choose": Kind("choice.choose", 1),
    "train": Kind("fits.train_run", 1, fit=True),
    "score": Kind("scores.score_run", 1, fit=True),
    "ngram": Kind("ngrams.estimate_run", 1),
    "query": Kind("ngrams.score_run", 1),
    "tally": Kind("ngrams.tally", 1),
    "baseline": Kind("scores.score_pretrained", 1, fit=True),
    "outside": Kind("outside.read_outside", 1),
    "exposure": Kind("fits.exposure", 1),
}
