"""When these kernels are used.

In all of them, a loop that sums to one number stores nothing. Otherwise the compiler would choose the order
of the sum by the arrays' addresses, and runs would not repeat to the bit.
"""

import torch
from torch import Tensor

# The kernels use one thread, so with more than this torch's own parallel operators are preferred.
MAX_THREADS = 2


def suits_kernels(x: Tensor) -> bool:
    """Whether x is float32 on the CPU, and torch has few enough threads."""
    return x.is_cpu and x.dtype == torch.float32 and torch.get_num_threads() <= MAX_THREADS
