"""Worker processes on this machine."""

import os
import shutil
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from multiprocessing import Pipe, resource_tracker
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from loky import ProcessPoolExecutor, cpu_count

from rearing.errors import InputError
from rearing.study.engine.worker import STOP

_DRIVERS = [Path("/dev/nvidiactl"), Path("/dev/dxg"), Path("/dev/kfd")]  # NVIDIA, the same under WSL, AMD.
# These come to a whole group or job. No system has all four.
_SIGNAL_NAMES = ["SIGINT", "SIGTERM", "SIGUSR2", "SIGBREAK"]
_PARENTS_SIGNALS = [getattr(signal, name) for name in _SIGNAL_NAMES if hasattr(signal, name)]
_THREAD_VARIABLES = [f"{name}_NUM_THREADS" for name in ("OMP", "MKL", "OPENBLAS", "NUMBA", "RAYON")]
_THREAD_VARIABLES += ["VECLIB_MAXIMUM_THREADS"]  # Apple's.
_DEFAULTS = {
    # Threads that spin while they wait make training many times slower as soon as a core is shared.
    "OMP_WAIT_POLICY": "PASSIVE",
    "OPENBLAS_THREAD_TIMEOUT": "4",
    "LOKY_MAX_MEMORY_LEAK_SIZE": "2e9",  # Its own default takes importing torch for a leak.
}


def usable_cores(jobs: int | None) -> int:
    """How many cores a study may keep busy.

    `jobs` workers get one each, or OMP_NUM_THREADS each if that is set. With no `jobs`, that variable is the
    limit for all the workers together.
    """
    threads = _asked_threads()
    if jobs:
        return min(cpu_count(), jobs * (threads or 1))
    return min(cpu_count(), threads or cpu_count())


def share_cores(jobs: int | None, fits: int) -> tuple[int, int]:
    """How many workers there are for a study of so many fits, and how many threads each has."""
    cores = usable_cores(jobs)
    workers = min(jobs or cores, fits or cores)
    threads = max(1, cores // workers)
    return workers, min(threads, _asked_threads() or threads)


def limits_in_words(jobs: int | None, fits: int) -> list[str]:
    """Sentences on whatever gives a study fewer workers or cores than a user may expect."""
    if jobs and 0 < fits < jobs:
        return [f"--jobs is {jobs}, but the study has work for only {fits} at once."]
    if not jobs and usable_cores(None) < cpu_count():
        return [
            f"OMP_NUM_THREADS limits the study to {usable_cores(None)} of {cpu_count()} cores. "
            "To use more, unset it or give --jobs."
        ]
    return []


def _asked_threads() -> int | None:
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()  # It may be a list, as 4,2.
    return int(outermost) if outermost.isdecimal() and int(outermost) > 0 else None


def visible_cards(device: str) -> list[str]:
    """The GPUs to use for a study's `device`, as CUDA_VISIBLE_DEVICES names them."""
    has_driver = any(path.exists() for path in _DRIVERS) or shutil.which("nvidia-smi")
    if device == "cpu" or (device == "auto" and not has_driver):
        return []
    count, visible = _count_cards(), os.environ.get("CUDA_VISIBLE_DEVICES")
    if device == "cuda" and not count:
        raise InputError(
            "the study asks for a GPU, but PyTorch finds none here. Check that this machine has one and that "
            "PyTorch was built for it, or use --set device=cpu."
        )
    return [name.strip() for name in visible.split(",")][:count] if visible else list(map(str, range(count)))


def _count_cards() -> int:
    """In another process, so that this one holds neither torch nor a card."""
    worker = Worker(1)
    try:
        return int(worker.submit(_ask_torch).result())
    finally:
        worker.stop()


def _ask_torch() -> int:
    from rearing.models.device import usable_cards

    return usable_cards()


class Worker:
    """One process to itself, so that its death fails one step and no other. It is kept between steps."""

    def __init__(self, threads: int, card: str | None = None):
        """The process has so many threads, and sees only this card if one is named."""
        settings = dict.fromkeys(_THREAD_VARIABLES, str(threads))
        for name, value in _DEFAULTS.items():
            settings[name] = os.environ.get(name, value)
        if card:
            settings["CUDA_VISIBLE_DEVICES"] = card
        listening, self._telling = Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(1, initializer=_follow, initargs=(listening,), env=settings)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        """Calls the function in the process, which starts now if it has not yet."""
        with _signals_held():
            return self._executor.submit(function, *arguments)

    def interrupt(self) -> None:
        """Asks the step to save itself and stop."""
        self._telling.send_bytes(b"stop")

    def stop(self) -> None:
        """Kills the process, whatever it is doing."""
        self._executor.shutdown(kill_workers=True)


@contextmanager
def _signals_held() -> Iterator[None]:
    """A process that starts in this block gets no signal before it can ignore them. Windows cannot do so."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # Its start would lift the mask.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _PARENTS_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow(parent: Connection) -> None:
    """Leaves signals to the parent, and ends this process when the parent has gone, however it went."""

    def listen() -> None:
        with suppress(EOFError, OSError):
            while parent.recv_bytes():
                STOP.set()
        os._exit(1)

    for number in _PARENTS_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=listen, daemon=True).start()
