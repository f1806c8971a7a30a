"""Numba kernels for a CPU. Each function that uses one has a plain PyTorch form for everywhere else."""
