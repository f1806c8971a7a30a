"""What a plan is made of. Plain data, so that a stored plan can be read without the study's inputs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rearing.errors import InputError
from rearing.files import read_sealed, seal, write_sealed
from rearing.study.engine.keys import fingerprint
from rearing.study.engine.kinds import KINDS

if TYPE_CHECKING:
    from pydantic import BaseModel

PLAN_FORMAT = 2
# A step's name, and a part of its result: a subfolder, or "" for all of it.
Need = list[str]


@dataclass(frozen=True)
class Step:
    """Its result is cached under its kind, its settings and the content of what it needs."""

    kind: str
    name: str
    settings: dict[str, Any] = field(default_factory=dict)  # Its kind's class reads them again in the worker.
    needs: dict[str, Need] = field(default_factory=dict)  # By the role that each has for this step.
    files: list[str] = field(default_factory=list)  # The user's, which must not change while it runs.
    # Its kind's, when it was planned. So a stored plan still finds its results once that has been raised.
    version: int = 0
    fingerprint: str = ""  # Of those settings that enter its key.
    former: dict[str, Any] | None = None  # What an earlier format called the same work. See format1.py.

    def need(self, part: str = "") -> Need:
        """For a later step that needs this one's result, or one subfolder of it."""
        return [self.name, part]


@dataclass(frozen=True)
class Run:
    """One model in one condition: a seed of the study, or a trial of its tuning."""

    condition: str
    model: str
    number: int | None  # None for a model that has no seed.
    # Steps' names, by role. The first makes its model. The roles are `train`, `score` (on the corpus's own
    # text), `test:NAME` and `exposure`; those of an earlier phase start with its number, as in `1/train`.
    steps: dict[str, str]

    @staticmethod
    def phase_of(role: str) -> tuple[int | None, str]:
        """The number of a role's phase, or None for the last, and the role within that phase."""
        number, _, rest = role.partition("/")
        return (int(number), rest) if number.isdigit() else (None, role)


@dataclass(frozen=True)
class CorpusFacts:
    """What the results need to know of one phase of a condition: its corpus's steps, and facts to show."""

    tokens: Need
    source: str = ""
    edit: str | None = None  # The step that lists its changes.
    verify: str | None = None
    validation: Need | None = None
    unseen: str | None = None  # Of a last phase: the step that finds the tests' words that no phase has.
    references: str | None = None  # Of a last phase: the step that scores a unigram and a trigram.
    templates: Need | None = None  # The text in which its source lists the templates of its pairs.
    # Ids of the sentences that its validation text, its own sets, and no other text, are made of.
    validation_id: str = ""
    sets_id: str = ""
    # The reasons under which edits with no `reach` list what they reworded. None stands for all.
    unreached: list[str] | None = None
    translations: list[str] = field(default_factory=list)  # Likewise, of edits that make another language.
    reset: list[str] = field(default_factory=list)
    freeze: list[str] = field(default_factory=list)


@dataclass
class Plan:
    """All that a study does, and all that its results are put together from."""

    name: str
    settings: dict[str, Any]
    checksums: dict[str, str] = field(default_factory=dict)
    steps: dict[str, Step] = field(default_factory=dict)  # Each comes after those that it needs.
    runs: list[Run] = field(default_factory=list)
    trials: list[Run] = field(default_factory=list)
    conditions: dict[str, list[CorpusFacts]] = field(default_factory=dict)  # Each one's phases, in order.
    # Under `redraw`, the same for each seed, by its number. `conditions` are then the first seed's.
    redrawn: dict[str, dict[str, list[CorpusFacts]]] = field(default_factory=dict)
    # By the name that results give each outcome of a test: its facts, and `of`, the test in the study file.
    tests: dict[str, dict[str, Any]] = field(default_factory=dict)
    test_steps: dict[str, dict[str, str]] = field(default_factory=dict)  # By test: its `items` and `overlap`.
    covariates: list[dict[str, Any]] = field(default_factory=list)
    design: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    from_format_1: bool = False  # Whether its folder may hold work that format 1 stored.

    def add(
        self,
        kind: str,
        name: str,
        settings: "BaseModel",
        needs: dict[str, Need] | None = None,
        files: Sequence[str] = (),
    ) -> Step:
        """Adds a step, after all that it needs. `settings` are of the class that `KINDS` names."""
        plain = settings.model_dump(mode="json", exclude_unset=True)
        step = Step(kind, name, plain, needs or {}, list(files), KINDS[kind].version, fingerprint(settings))
        if self.steps.setdefault(name, step) != step:
            raise InputError(f"two parts of the study would both be called '{name}'. Rename one.")
        return step

    def outcomes_of(self, test: str) -> list[str]:
        """The names under which the results list one of the study's tests."""
        return [name for name, facts in self.tests.items() if facts.get("of") == test] or [test]

    def corpora(self) -> Iterator[tuple[str, int | None, list[CorpusFacts]]]:
        """Each condition with its phases: once for each seed under `redraw`, or else once with no seed."""
        for condition in self.conditions:
            for seed in map(int, self.redrawn) if self.redrawn else [None]:
                yield condition, seed, self.phases_of(condition, seed)

    def phases_of(self, condition: str, seed: int | None) -> list[CorpusFacts]:
        """The corpora that a condition's run of this seed learns from."""
        return self.redrawn.get(str(seed), self.conditions).get(condition, [])

    def fits(self) -> list[str]:
        """The steps that make a model, each once: trials, runs, and the earlier phases of runs."""
        names = []
        for run in self.runs + self.trials:
            names += [name for role, name in run.steps.items() if Run.phase_of(role)[1] == "train"]
            names.append(next(iter(run.steps.values())))
        return list(dict.fromkeys(names))

    def part(self, names: Iterable[str]) -> "Plan":
        """The plan with only these steps and all that they need."""
        kept = set(names)
        for name in reversed(self.steps):
            if name in kept:
                kept.update(need for need, _ in self.steps[name].needs.values())
        return replace(self, steps={name: step for name, step in self.steps.items() if name in kept})

    def digest(self) -> str:
        """Tells this plan from any other."""
        return seal(self._plain())

    def save(self, folder: Path) -> None:
        """Writes plan.json."""
        write_sealed(folder / "plan.json", self._plain(), PLAN_FORMAT)

    def differs_from(self, folder: Path) -> bool:
        """Whether the folder holds another plan, such as that of the study before it was edited."""
        try:
            return seal(read_sealed(folder / "plan.json")) != self.digest()
        except (FileNotFoundError, ValueError):
            return True

    @classmethod
    def load(cls, folder: Path) -> "Plan":
        """The plan that a study's folder holds, in whichever format."""
        from rearing.study.format1_plan import upgrade_plan

        try:
            saved = upgrade_plan(read_sealed(folder / "plan.json"))
            for conditions in (saved["conditions"], *saved.get("redrawn", {}).values()):
                for name, phases in conditions.items():
                    conditions[name] = [CorpusFacts(**phase) for phase in phases]
            saved["steps"] = {name: Step(**step) for name, step in saved["steps"].items()}
            for key in ("runs", "trials"):
                saved[key] = [Run(**run) for run in saved[key]]
            return cls(**saved)
        except (FileNotFoundError, NotADirectoryError):
            raise InputError("the file is missing. Run the study again.", folder / "plan.json") from None
        except (ValueError, KeyError, TypeError):
            raise InputError("the file is damaged. Run the study again.", folder / "plan.json") from None

    def _plain(self) -> dict[str, Any]:
        plain = dict(vars(self))
        plain["steps"] = {name: vars(step) for name, step in self.steps.items()}
        plain["runs"] = [vars(run) for run in self.runs]
        plain["trials"] = [vars(run) for run in self.trials]
        plain["conditions"] = _plain_facts(self.conditions)
        plain["redrawn"] = {seed: _plain_facts(conditions) for seed, conditions in self.redrawn.items()}
        return plain


def _plain_facts(conditions: dict[str, list[CorpusFacts]]) -> dict[str, list[dict[str, Any]]]:
    return {name: list(map(vars, phases)) for name, phases in conditions.items()}
