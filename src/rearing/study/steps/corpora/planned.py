"""A corpus as later steps are planned on it, and as they open it."""

from dataclasses import dataclass

from rearing.corpus.corpus import Corpus
from rearing.study.engine.plan import CorpusFacts, Need
from rearing.study.engine.worker import Job
from rearing.study.file.conditions import Phase
from rearing.study.steps.corpora.wording import Wording


@dataclass(frozen=True, eq=False)
class PlannedCorpus:
    """Where a corpus's parts will be, and what is known of it before it is made."""

    name: str
    text: Need  # The unedited lines.
    source: Need  # Any trees of those lines. This and the tokenizer are the same for every seed.
    tokenizer: Need
    seed: int | None  # Under `redraw`, unless nothing in it is drawn and so all seeds share it.
    edit: Need | None  # The order of those lines, and any new ones.
    training: dict[str, Need]  # What `open_corpus` needs.
    verify: Need | None  # Its instances, if constructions are counted in it.
    own_tests: Need | None  # The sets and pairs that its source makes, as it words them.
    scores_validation: bool  # Whether its validation text is also reported as a perplexity set.
    test_wording: Wording
    vocabulary: int  # The most token types that it can have.
    vocabulary_id: str
    longest: int | None  # Its longest utterance in tokens, if that is known before it is tokenized.
    facts: CorpusFacts
    is_few: bool = False  # Whether it is only a few sentences.
    recoded_from: "PlannedCorpus | None" = None  # If it is that one, in a continued model's tokens.


@dataclass(frozen=True)
class PlannedPhase:
    """A phase of a condition."""

    corpus: PlannedCorpus
    settings: Phase


Conditions = dict[str, list[PlannedPhase]]


@dataclass(frozen=True)
class PlannedCorpora:
    """The corpora of every condition, for each seed."""

    by_seed: dict[int | None, Conditions]  # Without `redraw` it has only None, which stands for all seeds.
    tuned_on: Conditions

    @property
    def first(self) -> Conditions:
        """For asking what is the same for every seed."""
        return next(iter(self.by_seed.values()))

    @property
    def undrawn(self) -> list[str]:
        """The conditions that end on one corpus for all seeds, in spite of `redraw`."""
        if None in self.by_seed:
            return []
        return [name for name, phases in self.first.items() if phases[-1].corpus.seed is None]


def open_corpus(job: Job, suffix: str = "") -> Corpus:
    """The corpus that a step was given as `PlannedCorpus.training`. Of several, that whose roles end so."""
    inputs = job.inputs
    return Corpus(inputs[f"tokens{suffix}"], inputs.get(f"edit{suffix}"), inputs.get(f"validation{suffix}"))
