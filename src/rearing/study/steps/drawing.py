"""Planning the corpora of one seed, when each seed draws its own."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from rearing.study.engine.keys import digest
from rearing.study.engine.plan import Need, Plan, Step

_SEEDED = re.compile(r"(.*) / seed (\d+)", re.DOTALL)


@dataclass(frozen=True)
class Drawing:
    """Adds the steps of one seed's corpora to a plan. Without `redraw` there is one, and it has no seed.

    A step is the seed's own, and is named after it, if it draws at random or needs a step that does. Any
    other step is the same whichever seed adds it, so the plan has it once.
    """

    plan: Plan
    seed: int | None = None
    _own: set[str] = field(default_factory=set)

    def add(
        self,
        kind: str,
        name: str,
        settings: BaseModel,
        needs: dict[str, Need],
        files: Sequence[str] = (),
        draws: bool = False,
    ) -> Step:
        """As `Plan.add`. A step that `draws` has a seed from `seed_for` among its settings."""
        if self.seed is not None and (draws or self.owns(needs.values())):
            name = with_seed(name, self.seed)
            self._own.add(name)
        return self.plan.add(kind, name, settings, needs, files)

    def owns(self, needs: Iterable[Need]) -> bool:
        """Whether any of these results is this seed's own."""
        return any(step in self._own for step, _ in needs)

    def seed_for(self, purpose: str, given: int) -> int:
        """What takes the place of a seed that the study file gives to a corpus or a source.

        It depends on no other seed of the study. It is a hash, so that no two purposes, and no network, get
        the same random numbers.
        """
        return given if self.seed is None else int(digest([purpose, given, self.seed])[:15], 16)


def with_seed(name: str, seed: int | None) -> str:
    """The name of something that belongs to one seed, if there is a seed."""
    return name if seed is None else f"{name} / seed {seed}"


def split_seed(name: str) -> tuple[str, int | None]:
    """What `with_seed` was given."""
    found = _SEEDED.fullmatch(name)
    return (found[1], int(found[2])) if found else (name, None)
