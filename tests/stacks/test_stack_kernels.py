import os
import subprocess
import sys

import numpy as np
import pytest

from rearing.stacks.memory import move_count, nondeterministic_bytes
from rearing.stacks.nondeterministic_tape import NondeterministicTape

WORKER = """
import sys
import numpy as np
from rearing.stacks.compiling import kernel

@kernel
def twice(values):
    return values[0] + values[0]

print(twice(np.full(1, 21, sys.argv[1])), sum(twice.stats.cache_hits.values()))
"""


def test_workers_that_start_together_compile_each_kernel_once(tmp_path):
    script = tmp_path / "worker.py"
    script.write_text(WORKER)
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    workers = [
        subprocess.Popen([sys.executable, script, dtype], env=environment, stdout=subprocess.PIPE, text=True)
        for dtype in ["float32", "int64", "float32"]
    ]
    assert sorted(worker.communicate()[0].strip() for worker in workers) == ["42 0", "42.0 0", "42.0 1"]


def test_the_memory_formula_needs_neither_torch_nor_numba():
    code = "import sys, rearing.stacks.memory; sys.exit(bool({'torch', 'numba'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("batch", "steps"), [(1, 8), (10, 30)])
def test_the_memory_formula_is_what_the_kernel_allocates(batch, steps):
    tape = NondeterministicTape(batch, steps, np.ones(5), 3, 3)
    logits, pushed = np.zeros((batch, steps, move_count(3, 3))), np.zeros((batch, steps, 5))
    readings = np.zeros((batch, steps, 45))
    tape.forward(0, logits, pushed, readings)
    tape.backward(steps - 1, readings[:, -1:], logits[:, -1:], pushed[:, -1:])
    allocated = sum(table.nbytes for table in (*tape._values, *tape._gradients))
    assert nondeterministic_bytes(batch, steps, 3, 3) == pytest.approx(allocated, rel=0.05)
