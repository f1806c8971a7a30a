"""Worker processes on this machine."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from loky import ProcessPoolExecutor, cpu_count

_THREAD_VARIABLES = ["OMP", "MKL", "OPENBLAS", "NUMBA", "RAYON"]
_DEFAULTS = {
    # Threads that spin while they wait make training many times slower as soon as a core is shared.
    "OMP_WAIT_POLICY": "PASSIVE",
    "OPENBLAS_THREAD_TIMEOUT": "4",
    "LOKY_MAX_MEMORY_LEAK_SIZE": "2e9",  # Its own default takes importing torch for a leak.
}


def share_cores(jobs: int | None, fits: int) -> tuple[int, int]:
    """How many workers there are, and how many threads each has."""
    cores = cpu_count()
    workers = max(1, min(jobs or cores, fits or cores))
    return workers, max(1, cores // workers)


class Worker:
    """One process to itself, so that its death fails one step and no other. It is kept between steps."""

    def __init__(self, threads: int):
        limits = {f"{name}_NUM_THREADS": str(threads) for name in _THREAD_VARIABLES}
        limits |= {name: os.environ.get(name, value) for name, value in _DEFAULTS.items()}
        self._executor = ProcessPoolExecutor(1, initializer=_follow, initargs=(os.getpid(),), env=limits)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        return self._executor.submit(function, *arguments)

    def stop(self) -> None:
        self._executor.shutdown(kill_workers=True)


def _follow(parent: int) -> None:
    """Leaves Ctrl-C to the parent, and ends this process when the parent has gone, however it went."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
