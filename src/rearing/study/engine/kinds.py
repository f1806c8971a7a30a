"""The kinds of step. They are named here, and not imported, so that `status` starts quickly."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any


@dataclass(frozen=True)
class Kind:
    """What the engine knows of a kind of step."""

    settings: str  # The class of its settings, whose `run` does the work, within rearing.study.steps.
    version: int  # Raise it whenever that work's output changes.
    preparation: bool = False  # Training waits for all such steps, and a failure in one stops the study.
    fit: bool = False  # It runs a network, so it wants the GPU if there is one.
    source: bool = False  # It makes a source's text, from no other step.

    def settings_class(self) -> Any:
        """Imports the class."""
        module, _, name = self.settings.rpartition(".")
        return getattr(import_module(f"rearing.study.steps.{module}"), name)


KINDS = {
    "text": Kind("corpora.source.WriteSource", 1, preparation=True, source=True),
    "language": Kind("corpora.source.WriteSource", 1, preparation=True, source=True),
    "regenerate": Kind("corpora.source.Regenerate", 1, preparation=True),
    "tokenizer": Kind("corpora.tokens.TrainTokenizer", 1, preparation=True),
    "mix": Kind("corpora.mix.Mix", 1, preparation=True),
    "sample": Kind("corpora.sample.DrawSample", 1, preparation=True),
    "tokens": Kind("corpora.tokens.Tokenize", 1, preparation=True),
    "search": Kind("corpora.search.Search", 1, preparation=True),
    "edit": Kind("corpora.edit.MakeEdits", 1, preparation=True),
    "aim": Kind("corpora.match.Aim", 1, preparation=True),
    "cut": Kind("corpora.match.Cut", 1, preparation=True),
    "retokenize": Kind("corpora.tokens.Retokenize", 1, preparation=True),
    "verify": Kind("corpora.verify.Verify", 1, preparation=True),
    "validation": Kind("corpora.validation.WordValidation", 1, preparation=True),
    "sets": Kind("tests.own_tests.WordOwnTests", 1, preparation=True),
    "dropped": Kind("tests.own_tests.ListDropped", 1, preparation=True),
    "items": Kind("tests.items.StoreItems", 1, preparation=True),
    "wording": Kind("tests.wording.WordItems", 1, preparation=True),
    "overlap": Kind("tests.overlap.FindOverlap", 1, preparation=True),
    "words": Kind("tests.unseen.CountWords", 1, preparation=True),
    "unseen": Kind("tests.unseen.FindUnseen", 1, preparation=True),
    "references": Kind("tests.references.ScoreReferences", 1, preparation=True),
    "grow": Kind("continuing.recode.GrowTokenizer", 1, preparation=True),
    "recode": Kind("continuing.recode.Recode", 1, preparation=True),
    "novelty": Kind("continuing.checks.CheckNewWords", 1, preparation=True),
    "separators": Kind("runs.pair_lines.CheckSeparators", 1, preparation=True),
    "lengths": Kind("runs.lengths.CheckLengths", 1, preparation=True),
    "trial": Kind("runs.tuning.Trial", 1, fit=True),
    "choose": Kind("runs.tuning.Choose", 1),
    "train": Kind("runs.train.Train", 1, fit=True),
    "score": Kind("runs.score.ScoreCorpus", 1, fit=True),
    "test": Kind("runs.score.TakeTest", 1, fit=True),
    "exposure": Kind("runs.exposure.Exposure", 1),
    "ngram": Kind("runs.ngram.Estimate", 1),
    "query": Kind("runs.score.ScoreCorpus", 1),
    "lookup": Kind("runs.score.TakeTest", 1),
    "tally": Kind("runs.exposure.Tally", 1),
    "probe": Kind("questions.probe.Probe", 1, fit=True),
    "reread": Kind("questions.probe.Probe", 1),
    "baseline": Kind("runs.pretrained.ScorePretrained", 1, fit=True),
    "outside": Kind("runs.score_files.ReadScores", 1),
}
