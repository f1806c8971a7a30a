"""Running a plan's steps in a pool, each as soon as what it needs is there."""

import heapq
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import asdict, dataclass

from loky import BrokenProcessPool

from rearing.errors import InputError, Interrupted, StudyFailed
from rearing.study.engine.devices import fits_for_cores
from rearing.study.engine.display import Display
from rearing.study.engine.kinds import KINDS
from rearing.study.engine.plan import Plan, Step
from rearing.study.engine.pool import Worker, share_cores, usable_cores
from rearing.study.engine.store import Result, Store
from rearing.study.engine.worker import DISK_FULL, INTERRUPTED, STOP, Failure, Job, execute

SECONDS_TO_STOP = 90  # After that, a step that has not saved itself is killed.
_KILLED = Failure(
    "its process was killed, most often for lack of memory. Try fewer --jobs or smaller batches."
)


@dataclass(frozen=True)
class Pool:
    """The workers to run steps in. Each has a place: first the `workers`, and then the `spare` ones."""

    workers: int
    threads: int  # Of each worker.
    cards: Sequence[str] = ()  # The `workers` are dealt out among these.
    spare: int = 0  # Workers on the cores beside the cards. They do all the steps that run no network.
    spare_fits: Collection[str] = ()  # The steps that they do although these run a network.

    def places(self, spare: bool) -> range:
        """The places of the spare workers, or of the others."""
        return range(self.workers, self.workers + self.spare) if spare else range(self.workers)

    def is_for_spare(self, step: Step) -> bool:
        """Whether this step is one for the spare workers."""
        return self.spare > 0 and (not KINDS[step.kind].fit or step.name in self.spare_fits)

    def card(self, place: int) -> str | None:
        """The card of the worker in this place, if it has one."""
        return self.cards[place % len(self.cards)] if self.cards and place < self.workers else None


def run_steps(
    plan: Plan,
    store: Store,
    jobs: int | None,
    cards: Sequence[str] = (),
    finished: dict[str, Result] | None = None,
    cores_train: bool = False,
) -> dict[str, Result]:
    """Prepares every corpus and test, and only then trains. A fit that fails leaves the others to go on.

    `finished` are the steps known to be done and undamaged. `cores_train` says that the cores beside the
    `cards` are to train networks too. Gives all the steps that are done at the end, by name.
    """
    # By all the fits, not those left, so that a resumed study rounds its sums as an unbroken one does.
    fits = len(plan.trials + plan.runs)
    pool = Pool(*share_cores(jobs, fits))
    with Runner(plan, store, list(plan.steps), finished or {}) as runner:
        runner.run([name for name, step in plan.steps.items() if KINDS[step.kind].preparation], pool)
        if cards:
            pool = _pool_with_cards(plan, store, jobs, cards, cores_train)
        runner.run(list(plan.steps), pool)
    return {name: runner.results[name] for name in plan.steps if name in runner.results}


def _pool_with_cards(
    plan: Plan, store: Store, jobs: int | None, cards: Sequence[str], cores_train: bool
) -> Pool:
    """`jobs` workers share the cards. By default each card has one, and each other core has one too."""
    if jobs:
        workers, threads = share_cores(jobs, len(plan.trials + plan.runs))
        return Pool(workers, threads, cards)
    spare = max(0, usable_cores(None) - len(cards))
    spare_fits: set[str] = set()
    if spare and cores_train:
        # Listed anew: only now that the corpora are ready are the keys of all finished runs known.
        spare_fits = fits_for_cores(plan, store.results(plan), len(cards), spare)
    return Pool(len(cards), 1, cards, spare, spare_fits)


class Runner:
    """Runs steps in worker processes, which it stops at the end of its `with` block."""

    def __init__(self, plan: Plan, store: Store, names: list[str], finished: dict[str, Result]):
        """`names` are all the steps that it will be asked to run, and `finished` those that are done."""
        self.plan, self.store = plan, store
        self.results = dict(finished)
        self.display = Display([plan.steps[name] for name in names if name not in self.results])
        self.failed: dict[str, Failure] = {}  # By key.
        self.pool = Pool(0, 0)
        self.workers: dict[int, Worker] = {}  # By their places in the pool.
        self.busy: dict[Future, tuple[int, str]] = {}  # The place and the key of each step at work.
        self.sharing: dict[str, list[Step]] = {}  # Steps with one key are done once.

    def __enter__(self) -> "Runner":
        self.display.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_workers()
        self.display.__exit__()

    def run(self, names: list[str], pool: Pool) -> None:
        """Runs the named steps, but for any whose needs are neither finished nor named.

        Raises Interrupted once STOP is set and the steps at work have saved themselves.
        """
        if pool != self.pool:
            self._stop_workers()
        self.pool = pool
        steps = [self.plan.steps[name] for name in names if name not in self.results]
        self.queue = _Queue(steps, set(self.results), pool)
        while (self.queue.has_ready() or self.busy) and not STOP.is_set():
            for spare in (False, True):
                while self.queue.ready[spare] and (place := self._free_place(spare)) is not None:
                    self._start(self.queue.pop(spare), place)
            self._watch()
        if self.queue.has_ready() or self.busy or INTERRUPTED in self.failed.values():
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

    def _start(self, step: Step, place: int) -> None:
        key = self.store.key(step, self.results)
        assert key, "the queue gives out only steps whose needs are met"
        if key in self.sharing:
            self.sharing[key].append(step)
        elif key in self.failed or self.store.checked_result(key, step.name):
            self._settle(step, key)
        else:
            job = self._job(step, key, place)
            try:
                future = self._worker(place).submit(execute, job)
            except BrokenProcessPool:  # It died while idle.
                self.workers.pop(place).stop()
                future = self._worker(place).submit(execute, job)
            self.busy[future], self.sharing[key] = (place, key), [step]
            self.display.start(step)

    def _job(self, step: Step, key: str, place: int) -> Job:
        inputs = {role: self.results[name].folder / part for role, (name, part) in step.needs.items()}
        checksums = {path: self.plan.checksums[path] for path in step.files}
        device = "cuda" if self.pool.card(place) and KINDS[step.kind].fit else "cpu"
        cores = self.pool.workers * self.pool.threads
        return Job(step, key, self.store, inputs, checksums, self.pool.threads, device, cores)

    def _free_place(self, spare: bool) -> int | None:
        """On the card with the least to do, and where a worker has started already. None if all are busy."""
        taken = {place for place, _ in self.busy.values()}
        load = Counter(self.pool.card(place) for place in taken)
        free = [place for place in self.pool.places(spare) if place not in taken]
        return min(
            free, key=lambda place: (load[self.pool.card(place)], place not in self.workers), default=None
        )

    def _worker(self, place: int) -> Worker:
        if place not in self.workers:
            threads, card = self.pool.threads, self.pool.card(place)
            self.workers[place] = Worker(threads, card) if card else Worker(threads)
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
                self.store.forget(key)
                return
            self.store.note(key, "failure", **asdict(failure))
            if failure.details and self.pool.card(place):  # A CUDA error stays with its process.
                self.workers.pop(place).stop()
        for step in steps:
            self._settle(step, key)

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

    def __init__(self, steps: list[Step], finished: set[str], pool: Pool):
        self.steps, self.pool = steps, pool
        self.ready: dict[bool, list[int]] = {False: [], True: []}  # By whether they are for spare workers.
        self.waiting: list[set[str]] = []  # For each step, what it still needs.
        self.followers: dict[str, list[int]] = defaultdict(list)
        for index, step in enumerate(steps):
            self.waiting.append({name for name, _ in step.needs.values() if name not in finished})
            for name in self.waiting[index]:
                self.followers[name].append(index)
            self._offer(index)

    def has_ready(self) -> bool:
        return any(self.ready.values())

    def pop(self, spare: bool) -> Step:
        return self.steps[heapq.heappop(self.ready[spare])]

    def done(self, step: Step) -> None:
        for index in self.followers[step.name]:
            self.waiting[index].remove(step.name)
            self._offer(index)

    def _offer(self, index: int) -> None:
        if not self.waiting[index]:
            heapq.heappush(self.ready[self.pool.is_for_spare(self.steps[index])], index)
