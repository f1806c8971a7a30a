"""Worker processes on this machine."""

import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing import Pipe, resource_tracker
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from loky import ProcessPoolExecutor, cpu_count

from rearing.errors import InputError
from rearing.study.engine.worker import STOP

_DRIVERS = [Path("/dev/nvidiactl"), Path("/dev/dxg"), Path("/dev/kfd")]  # NVIDIA, the same under WSL, AMD.
_PARENTS_SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGUSR2]  # These come to a whole group or job.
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


def visible_cards(device: str) -> list[str]:
    """The GPUs to use, as CUDA_VISIBLE_DEVICES names them."""
    if device == "cpu" or (device == "auto" and not any(map(Path.exists, _DRIVERS))):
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
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0


class Worker:
    """One process to itself, so that its death fails one step and no other. It is kept between steps."""

    def __init__(self, threads: int, card: str | None = None):
        settings = {f"{name}_NUM_THREADS": str(threads) for name in _THREAD_VARIABLES}
        settings |= {name: os.environ.get(name, value) for name, value in _DEFAULTS.items()}
        settings |= {"CUDA_VISIBLE_DEVICES": card} if card else {}
        listening, self._telling = Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(1, initializer=_follow, initargs=(listening,), env=settings)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        # The process starts here and inherits the mask, so no signal reaches it before it can ignore them.
        resource_tracker.ensure_running()  # Its start would lift the mask.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, _PARENTS_SIGNALS)
        try:
            return self._executor.submit(function, *arguments)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def interrupt(self) -> None:
        """Asks the step to save itself and stop."""
        self._telling.send_bytes(b"stop")

    def stop(self) -> None:
        self._executor.shutdown(kill_workers=True)


def _follow(parent: Connection) -> None:
    """Leaves signals to the parent, and ends this process when the parent has gone, however it went."""

    def listen() -> None:
        with suppress(EOFError):
            while parent.recv_bytes():
                STOP.set()
        os._exit(1)

    for number in _PARENTS_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=listen, daemon=True).start()
