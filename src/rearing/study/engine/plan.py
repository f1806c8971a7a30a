"""What a plan is made of. Plain data, so that a stored plan can be read without the study's inputs."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rearing.errors import InputError
from rearing.files import read_sealed, seal, write_sealed
from rearing.study.engine.kinds import KINDS


@dataclass(frozen=True)
class Step:
    """Its result is cached under its kind, its settings and the content of what it needs."""

    kind: str
    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    # Role -> [step's name, part]. A part is a subfolder of that step's result, or "" for all of it.
    needs: dict[str, list[str]] = field(default_factory=dict)
    # Role -> the user's files. Their content enters the key through the settings, never their paths.
    files: dict[str, list[str]] = field(default_factory=dict)
    # Its kind's, when it was planned. So a stored plan still finds its results once that has been raised.
    version: int = 0

    def need(self, part: str = "") -> list[str]:
        return [self.name, part]


@dataclass(frozen=True)
class Run:
    """One fit: a seed of the study, or a trial of its tuning."""

    condition: str
    model: str
    number: int | None  # None for a model that has no seed.
    steps: dict[str, str]  # Kind -> step's name.


@dataclass
class Plan:
    name: str
    settings: dict[str, Any]
    checksums: dict[str, str] = field(default_factory=dict)
    steps: dict[str, Step] = field(default_factory=dict)  # Each comes after those that it needs.
    runs: list[Run] = field(default_factory=list)
    trials: list[Run] = field(default_factory=list)
    conditions: dict[str, dict[str, str]] = field(default_factory=dict)  # Condition -> kind -> step's name.
    tests: dict[str, dict[str, Any]] = field(default_factory=dict)
    covariates: list[dict[str, Any]] = field(default_factory=list)
    design: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def add(self, step: Step) -> Step:
        step = replace(step, version=KINDS[step.kind].version)
        if self.steps.setdefault(step.name, step) != step:
            raise InputError(f"two parts of the study would both be called '{step.name}'. Rename one.")
        return step

    def part(self, names: Iterable[str]) -> "Plan":
        """The plan with only these steps and all that they need."""
        kept = set(names)
        for name in reversed(self.steps):
            if name in kept:
                kept.update(need for need, _ in self.steps[name].needs.values())
        return replace(self, steps={name: step for name, step in self.steps.items() if name in kept})

    def digest(self) -> str:
        return seal(self._plain())

    def save(self, folder: Path) -> None:
        write_sealed(folder / "plan.json", self._plain())

    def differs_from(self, folder: Path) -> bool:
        """Whether the folder holds another plan, such as that of the study before it was edited."""
        try:
            return seal(read_sealed(folder / "plan.json")) != self.digest()
        except (FileNotFoundError, ValueError):
            return True

    @classmethod
    def load(cls, folder: Path) -> "Plan":
        try:
            saved = read_sealed(folder / "plan.json")
            saved["steps"] = {name: Step(**step) for name, step in saved["steps"].items()}
            for key in ("runs", "trials"):
                saved[key] = [Run(**run) for run in saved[key]]
            return cls(**saved)
        except (FileNotFoundError, NotADirectoryError):
            places = (folder, folder / "rearing-out", folder.parent / "rearing-out", Path("rearing-out"))
            near = next(filter(None, (sorted(place.glob("*/plan.json")) for place in places)), [])
            names = ", ".join(str(path.parent) for path in near[:8]) or "rearing-out/NAME"
            raise InputError(
                f"this is not a study's folder. Give the one that `run` wrote, such as {names}.", folder
            ) from None
        except (ValueError, KeyError, TypeError):
            raise InputError("the file is damaged. Run the study again.", folder / "plan.json") from None

    def _plain(self) -> dict[str, Any]:
        return vars(self) | {
            "steps": {name: vars(step) for name, step in self.steps.items()},
            "runs": [vars(run) for run in self.runs],
            "trials": [vars(run) for run in self.trials],
        }
