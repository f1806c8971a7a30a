"""Running a plan's steps in a pool, each as soon as what it needs is there."""

import heapq
from collections import defaultdict
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import asdict

from loky import BrokenProcessPool

from rearing.errors import InputError, StudyFailed
from rearing.study.display import Display
from rearing.study.kinds import KINDS
from rearing.study.pool import Worker, share_cores
from rearing.study.steps import Plan, Step
from rearing.study.store import Store
from rearing.study.worker import Failure, Job, execute

_KILLED = Failure(
    "its process was killed, most often for lack of memory. Try fewer --jobs or smaller batches."
)


def run_steps(plan: Plan, store: Store, jobs: int | None) -> None:
    """Prepares every corpus and test, and only then trains. A fit that fails leaves the others to go on."""
    runner = _Runner(plan, store, jobs)
    try:
        with runner.display:
            for preparation in (True, False):
                runner.run(
                    [step for step in plan.steps.values() if KINDS[step.kind].preparation == preparation]
                )
    finally:
        runner.stop_workers()


class _Runner:
    def __init__(self, plan: Plan, store: Store, jobs: int | None):
        self.plan, self.store = plan, store
        self.results = store.results(plan)
        self.display = Display([step for step in plan.steps.values() if step.name not in self.results])
        self.failed: dict[str, Failure] = {}  # By key.
        self.idle: list[Worker] = []
        self.busy: dict[Future, tuple[Worker, str]] = {}
        self.sharing: dict[str, list[Step]] = {}  # Steps with one key are done once.
        # By all the fits, not those left, so that a resumed study rounds its sums as an unbroken one does.
        self.size, self.threads = share_cores(jobs, len(plan.trials + plan.runs))

    def run(self, steps: list[Step]) -> None:
        self.results = self.store.results(self.plan)
        self.display.skip([step for step in steps if step.name in self.results])
        steps = [step for step in steps if step.name not in self.results]
        self.queue = _Queue(steps)
        while self.queue.ready or self.busy:
            while self.queue.ready and len(self.busy) < self.size:
                self._start(self.queue.pop())
            for future in wait(self.busy, 0.5, FIRST_COMPLETED).done:
                self._collect(future)
            for key, (step, *_) in self.sharing.items():
                self.display.update(step, self.store.noted(key, "progress"))

    def stop_workers(self) -> None:
        for worker in [*self.idle, *(worker for worker, _ in self.busy.values())]:
            worker.stop()

    def _start(self, step: Step) -> None:
        key = self.store.key(step, self.results)
        assert key, "the queue gives out only steps whose needs are met"
        if key in self.sharing:
            self.sharing[key].append(step)
        elif key in self.failed or self.store.result(key):
            self._settle(step, key)
        else:
            inputs = {role: self.results[name].folder / part for role, (name, part) in step.needs.items()}
            checksums = {path: self.plan.checksums[path] for paths in step.files.values() for path in paths}
            worker = self.idle.pop() if self.idle else Worker(self.threads)
            job = Job(step, key, self.store, inputs, checksums, self.threads)
            try:
                future = worker.submit(execute, job)
            except BrokenProcessPool:  # It died while idle.
                worker = Worker(self.threads)
                future = worker.submit(execute, job)
            self.busy[future], self.sharing[key] = (worker, key), [step]
            self.display.start(step)

    def _collect(self, future: Future) -> None:
        worker, key = self.busy.pop(future)
        try:
            failure = future.result()
            self.idle.append(worker)
        except BrokenProcessPool:
            failure = _KILLED
            worker.stop()
        if failure:
            self.failed[key] = failure
            self.store.note(key, "failure", **asdict(failure))
        for step in self.sharing.pop(key):
            self._settle(step, key)

    def _settle(self, step: Step, key: str) -> None:
        failure = self.failed.get(key)
        if failure and KINDS[step.kind].preparation:
            if failure.bad_input:
                raise InputError(f"{step.name}: {failure.cause}")
            raise StudyFailed(
                f"{step.name}: {failure.cause}\nDetails: {self.store.work(key) / 'failure.json'}"
            )
        if result := self.store.result(key):
            self.results[step.name] = result
            self.queue.done(step)
        self.display.finish(step, failure.cause if failure else None)


class _Queue:
    """Gives out steps in the plan's order, among those that wait for nothing."""

    def __init__(self, steps: list[Step]):
        self.steps = steps
        names = {step.name for step in steps}
        self.waiting = [{name for name, _ in step.needs.values()} & names for step in steps]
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
