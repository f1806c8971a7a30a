"""Progress on standard error: bars in a terminal, plain lines elsewhere."""

import time
from collections import Counter, defaultdict
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn

from rearing.study.engine.kinds import KINDS
from rearing.study.engine.plan import Step

_LINE_SECONDS = 60


def duration(seconds: float) -> str:
    """A time in the unit that suits it, such as "40 s" or "2.5 h"."""
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 5400:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 48 * 3600 else f"{seconds / 86400:.1f} days"


class Display:
    """Shows the progress of the given steps while its `with` block lasts."""

    def __init__(self, steps: list[Step]):
        self.pending = Counter(step.kind for step in steps)
        self.total = len(steps)
        self.console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self.bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.fields[left]}"),
            console=self.console,
            transient=True,
            disable=not self.console.is_terminal,
        )
        self.overall = self.bars.add_task(f"0 of {self.total} steps", total=self.total, left="")
        self.running: dict[str, tuple[TaskID, float]] = {}
        self.said_at: dict[str, float] = {}
        self.timed: Counter[str] = Counter()
        self.took: dict[str, float] = defaultdict(float)  # By all the timed steps of each kind.

    def __enter__(self) -> None:
        if self.console.is_terminal:
            self.bars.start()

    def __exit__(self, *_: object) -> None:
        if self.console.is_terminal:
            self.bars.stop()

    def start(self, step: Step) -> None:
        """Shows that a worker has taken up a step."""
        self.running[step.name] = (self.bars.add_task(step.name, total=None, left=""), time.monotonic())
        self.said_at[step.name] = time.monotonic()

    def update(self, step: Step, progress: dict[str, Any] | None) -> None:
        """Shows a running step's `progress` note: its `share` done, and its `seconds_left`."""
        if not progress or progress["seconds_left"] is None:
            return
        at_most = "at most " if step.settings.get("training", {}).get("stop_after") else ""
        left = f"{at_most}{duration(progress['seconds_left'])} left"
        self.bars.update(self.running[step.name][0], total=1, completed=progress["share"], left=left)
        if not self.console.is_terminal and time.monotonic() - self.said_at[step.name] > _LINE_SECONDS:
            self.said_at[step.name] = time.monotonic()
            self.console.print(f"  {step.name}: {progress['share']:.0%}, {left}")

    def finish(self, step: Step, failure: str | None) -> None:
        """Shows that a step is done, was found in the cache, or has failed for the cause given."""
        self.pending[step.kind] -= 1
        workers, outcome = len(self.running), "cached"
        if step.name in self.running:
            bar, started = self.running.pop(step.name)
            self.bars.remove_task(bar)
            seconds = time.monotonic() - started
            self.timed[step.kind] += 1
            self.took[step.kind] += seconds
            outcome = f"done in {duration(seconds)}"
        count, left = self.total - self.pending.total(), self._left(workers)
        self.bars.update(
            self.overall, description=f"{count} of {self.total} steps", completed=count, left=left
        )
        if failure:
            self.console.print(f"[{count}/{self.total}] {step.name} FAILED: {failure}")
        elif not self.console.is_terminal:
            self.console.print(f"[{count}/{self.total}] {step.name}: {outcome}{left and '; '}{left}")

    def _left(self, workers: int) -> str:
        """From the steps of each kind so far. Nothing is said until each kind of fit has been timed."""
        fits = [kind for kind, count in self.pending.items() if count and KINDS[kind].fit]
        if not (fits and workers and all(self.timed[kind] for kind in fits)):
            return ""
        work = sum(self.pending[kind] * self.took[kind] / count for kind, count in self.timed.items())
        work -= sum(time.monotonic() - started for _, started in self.running.values())
        return f"about {duration(max(work, 0) / workers)} left"
