"""When the kernels are used, and how they are compiled."""

import numba
import torch
from torch import Tensor

# The kernels use one thread, so with more than this torch's own parallel operators win.
MAX_THREADS = 2

# Sums may be reordered, to fill vector lanes, but NaN and infinity keep their meaning. A loop that sums must
# store nothing: the compiler would choose its order by the arrays' addresses, and runs would not repeat.
kernel = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})


def suits_kernels(x: Tensor) -> bool:
    return x.device.type == "cpu" and x.dtype == torch.float32 and torch.get_num_threads() <= MAX_THREADS
