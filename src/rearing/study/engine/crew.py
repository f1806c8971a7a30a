"""Extra processes for one step, with which it takes all of the study's cores for a while."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from typing import Any

from rearing.study.engine.pool import Worker
from rearing.study.engine.store import Store


class StepCrew:
    """Only one step of a study has its crew at a time, so the cores are not taken twice.

    The others wait for their turn, and often find that their lines have been parsed meanwhile.
    """

    def __init__(self, store: Store, cores: int, at_end: ExitStack, before_waiting: Callable[[], None]):
        self._store, self._cores, self._at_end, self._before_waiting = store, cores, at_end, before_waiting
        self._turn: ExitStack | None = None
        self._workers: list[Worker] = []

    def wait_for_turn(self) -> None:
        """The turn lasts until the step ends, unless it is passed on."""
        if not self._turn:
            self._before_waiting()
            self._turn = self._at_end.enter_context(ExitStack())
            self._turn.enter_context(self._store.claim("crew"))

    def pass_turn(self) -> None:
        """For a step that has nothing to share out after all. One whose crew has started keeps its turn."""
        if self._turn and not self._workers:
            self._turn.close()
            self._turn = None

    def map(self, function: Callable[[Any], Any], tasks: Sequence[Any]) -> Iterator[Any]:
        """The function's result for each task, in order."""
        while len(self._workers) < min(self._cores, len(tasks)):
            self._workers.append(Worker(1))
            self._at_end.callback(self._workers[-1].stop)
        idle = list(self._workers)
        busy: dict[Future, Worker] = {}
        futures = []
        for task in tasks:
            if not idle:
                idle = [busy.pop(future) for future in wait(busy, return_when=FIRST_COMPLETED).done]
            worker = idle.pop()
            futures.append(worker.submit(function, task))
            busy[futures[-1]] = worker
        return (future.result() for future in futures)
