"""Running a plan's steps in a pool, each as soon as what it needs is there."""

import heapq
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import asdict, dataclass

from loky import BrokenProcessPool

from rearing.errors import InputError, Interrupted, StudyFailed
from rearing.study.engine.display import Display
from rearing.study.engine.kinds import KINDS
from rearing.study.engine.plan import Plan, Step
from rearing.study.engine.pool import Worker, share_cores
from rearing.study.engine.store import Store
from rearing.study.engine.worker import DISK_FULL, INTERRUPTED, STOP, Failure, Job, execute

SECONDS_TO_STOP = 90  # After that, a step that has not saved itself is killed.
_KILLED = Failure(
    "its process was killed, most often for lack of memory. Try fewer --jobs or smaller batches."
)


@dataclass(frozen=True)
class Pool:
    workers: int
    threads: int
    cards: Sequence[str] = ()


def run_steps(plan: Plan, store: Store, jobs: int | None, cards: Sequence[str] = ()) -> None:
    """Prepares every corpus and test, and only then trains. A fit that fails leaves the others to go on."""
    # By all the fits, not those left, so that a resumed study rounds its sums as an unbroken one does.
    fits = len(plan.trials + plan.runs)
    pool = Pool(*share_cores(jobs, fits))
    with Runner(plan, store, list(plan.steps)) as runner:
        runner.run([name for name, step in plan.steps.items() if KINDS[step.kind].preparation], pool)
        runner.run(list(plan.steps), Pool(*share_cores(jobs or len(cards), fits), cards) if cards else pool)


class Runner:
    def __init__(self, plan: Plan, store: Store, names: list[str]):
        """`names` are all the steps that it will be asked to run."""
        self.plan, self.store = plan, store
        self.results = store.results(plan, check=set(names))
        self.display = Display([plan.steps[name] for name in names if name not in self.results])
        self.failed: dict[str, Failure] = {}  # By key.
        self.pool = Pool(0, 0)
        self.workers: dict[int, Worker] = {}  # By their places in the pool.
        self.busy: dict[Future, tuple[int, str]] = {}
        self.sharing: dict[str, list[Step]] = {}  # Steps with one key are done once.

    def __enter__(self) -> "Runner":
        self.display.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_workers()
        self.display.__exit__()

    def run(self, names: list[str], pool: Pool) -> None:
        """Leaves out a step whose needs are neither finished nor named. Raises Interrupted after STOP."""
        if pool != self.pool:
            self._stop_workers()
        self.pool = pool
        steps = [self.plan.steps[name] for name in names if name not in self.results]
        self.queue = _Queue(steps, set(self.results))
        while (self.queue.ready or self.busy) and not STOP.is_set():
            while self.queue.ready and len(self.busy) < pool.workers:
                self._start(self.queue.pop())
            self._watch()
        if self.queue.ready or self.busy or any(failure == INTERRUPTED for failure in self.failed.values()):
            self._interrupt()

    def _watch(self) -> None:
        for future in wait(self.busy, 0.5, FIRST_COMPLETED).done:
            self._collect(future)
        for key, (step, *_) in self.sharing.items():
            self.display.update(step, self.store.noted(key, "progress"))

    def _interrupt(self) -> None:
        for place, _ in self.busy.values():
            self.workers[place].interrupt()
        self.display.console.print("Stopping: fits save their checkpoints.")
        deadline = time.monotonic() + SECONDS_TO_STOP
        while self.busy and time.monotonic() < deadline:
            self._watch()
        raise Interrupted

    def _stop_workers(self) -> None:
        while self.workers:
            self.workers.popitem()[1].stop()

    def _start(self, step: Step) -> None:
        key = self.store.key(step, self.results)
        assert key, "the queue gives out only steps whose needs are met"
        if key in self.sharing:
            self.sharing[key].append(step)
        elif key in self.failed or self.store.checked_result(key, step.name):
            self._settle(step, key)
        else:
            inputs = {role: self.results[name].folder / part for role, (name, part) in step.needs.items()}
            checksums = {path: self.plan.checksums[path] for paths in step.files.values() for path in paths}
            device = "cuda" if self.pool.cards and KINDS[step.kind].fit else "cpu"
            job = Job(step, key, self.store, inputs, checksums, self.pool.threads, device)
            place = self._free_place()
            try:
                future = self._worker(place).submit(execute, job)
            except BrokenProcessPool:  # It died while idle.
                self.workers.pop(place).stop()
                future = self._worker(place).submit(execute, job)
            self.busy[future], self.sharing[key] = (place, key), [step]
            self.display.start(step)

    def _free_place(self) -> int:
        """On the card with the least to do, and where a worker has started already."""
        taken, cards = {place for place, _ in self.busy.values()}, len(self.pool.cards) or 1
        load = Counter(place % cards for place in taken)
        free = (place for place in range(self.pool.workers) if place not in taken)
        return min(free, key=lambda place: (load[place % cards], place not in self.workers))

    def _worker(self, place: int) -> Worker:
        if place not in self.workers:
            threads, cards = self.pool.threads, self.pool.cards
            self.workers[place] = Worker(threads, cards[place % len(cards)]) if cards else Worker(threads)
        return self.workers[place]

    def _collect(self, future: Future) -> None:
        place, key = self.busy.pop(future)
        try:
            failure = future.result()
        except BrokenProcessPool:
            failure = INTERRUPTED if STOP.is_set() else _KILLED
            self.workers.pop(place).stop()
        steps = self.sharing.pop(key)
        if failure:
            self.failed[key] = failure
            if failure == INTERRUPTED:
                return self.store.forget(key)
            self.store.note(key, "failure", **asdict(failure))
            if failure.details and self.pool.cards:  # A CUDA error stays with its process.
                self.workers.pop(place).stop()
        for step in steps:
            self._settle(step, key)
        return None

    def _settle(self, step: Step, key: str) -> None:
        failure = self.failed.get(key)
        if failure and failure.cause == DISK_FULL:  # Every later step would fail in the same way.
            raise StudyFailed(f"{self.store.folder}: {DISK_FULL}")
        if failure and KINDS[step.kind].preparation:
            if failure.bad_input:
                raise InputError(f"{step.name}: {failure.cause}")
            raise StudyFailed(
                f"{step.name}: {failure.cause}\nDetails: {self.store.work(key) / 'failure.json'}"
            )
        if result := self.store.result(key):
            self.results[step.name] = result
            self.queue.done(step)
        elif not failure:
            raise StudyFailed(f"{step.name}: its result has gone. Run the same command again.")
        self.display.finish(step, failure.cause if failure else None)


class _Queue:
    """Gives out steps in the plan's order, among those that wait for nothing."""

    def __init__(self, steps: list[Step], finished: set[str]):
        self.steps = steps
        self.waiting = [{name for name, _ in step.needs.values() if name not in finished} for step in steps]
        self.ready = [index for index, needed in enumerate(self.waiting) if not needed]
        self.followers: dict[str, list[int]] = defaultdict(list)
        for index, needed in enumerate(self.waiting):
            for name in needed:
                self.followers[name].append(index)

    def pop(self) -> Step:
        return self.steps[heapq.heappop(self.ready)]

    def done(self, step: Step) -> None:
        for index in self.followers[step.name]:
            self.waiting[index].remove(step.name)
            if not self.waiting[index]:
                heapq.heappush(self.ready, index)
