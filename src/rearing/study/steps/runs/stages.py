"""Which phases the conditions of a study have in common, so that each is trained once."""

from dataclasses import dataclass

from rearing.study.engine.keys import digest
from rearing.study.engine.plan import Need
from rearing.study.file.conditions import Phase
from rearing.study.steps.corpora.planned import Conditions, PlannedCorpus
from rearing.training.phases import Part


@dataclass(eq=False)
class Stage:
    """A phase, after all those that come before it. Conditions that begin alike share their stages."""

    label: str  # That of a condition which ends here, or else of the first phase that is this.
    corpus: PlannedCorpus
    settings: Phase
    number: int  # From 1.
    previous: "Stage | None"
    final: PlannedCorpus | None  # The corpus that the condition ends on, if that has another vocabulary.
    ends_a_condition: bool = False
    keeps_optimizer: bool = False  # For a later stage that goes on with it.

    @property
    def reset(self) -> list[Part]:
        """A first phase's network is new, so it has nothing to reset."""
        if self.previous is None:
            return []
        # A phase in which only new words learn neither takes over the optimizer's moments nor hands them on.
        teaches = "new_words" in (self.settings.learns, self.previous.settings.learns)
        return sorted({*self.settings.reset, "optimizer"} if teaches else self.settings.reset)

    @property
    def new_words(self) -> list[str]:
        """Those whose embeddings are drawn before it."""
        return sorted(self.settings.new_words)

    @property
    def taught(self) -> list[str]:
        """The new words of this stage and of those before it."""
        return [*(self.previous.taught if self.previous else []), *self.new_words]

    @property
    def freeze(self) -> list[Part]:
        """The parts that do not learn in it."""
        return sorted(self.settings.freeze)

    def corpus_needs(self) -> dict[str, Need]:
        """What a network needs to be built for this stage, and trained on its corpus."""
        needs = dict(self.corpus.training)
        if self.final:
            needs["final tokens"] = self.final.training["tokens"]
        return needs

    def identity(self) -> tuple[object, ...]:
        """Equal for two stages that would train the same network."""
        settings = digest(
            [self.settings.own_training(), self.reset, self.freeze, self.new_words, self.settings.learns]
        )
        return (self.previous, self.corpus, settings, self.final.vocabulary_id if self.final else None)


def share_stages(conditions: Conditions) -> dict[str, list[Stage]]:
    """A stage for each phase of each condition."""
    known: dict[tuple[object, ...], Stage] = {}
    stages: dict[str, list[Stage]] = {}
    for name, phases in conditions.items():
        own: list[Stage] = []
        last = phases[-1].corpus
        for number, phase in enumerate(phases, 1):
            previous = own[-1] if own else None
            final = last if phase.corpus.vocabulary_id != last.vocabulary_id else None
            stage = Stage(f"{name}, phase {number}", phase.corpus, phase.settings, number, previous, final)
            own.append(known.setdefault(stage.identity(), stage))
            if previous and "optimizer" not in stage.reset:
                previous.keeps_optimizer = True
        if not own[-1].ends_a_condition:
            own[-1].label, own[-1].ends_a_condition = name, True
        stages[name] = own
    return stages
