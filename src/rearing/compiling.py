"""How every Numba kernel is compiled and cached.

Numba notices edits only to a kernel's own file. After editing what it calls in another, delete `*.nb[ic]`.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock
from numba import njit

_OPTIONS: dict[str, Any] = {"fastmath": {"contract"}, "error_model": "numpy", "no_cfunc_wrapper": True}


def subroutine(function: Callable[..., Any]) -> Any:
    """For a function that only kernels call. It is inlined, and cached as part of them."""
    options: dict[str, Any] = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
    return njit(function, **options)


def kernel(function: Callable[..., Any]) -> Any:
    """Compiled at the first call, for the processor at hand, and cached on disk."""
    try:
        dispatcher: Any = njit(function, cache=True, **_OPTIONS)
    except RuntimeError:  # No folder for the cache can be written.
        return njit(function, **_OPTIONS)
    compile_or_load = dispatcher.compile

    # Numba updates its index without a lock, so workers with different dtypes or processors could file
    # one's code under the other's key. With the lock, one worker compiles and the others load.
    def locked(signature: Any) -> Any:
        with FileLock(Path(dispatcher.stats.cache_path) / f"{function.__module__}.{function.__name__}.lock"):
            return compile_or_load(signature)

    dispatcher.compile = locked
    return dispatcher
