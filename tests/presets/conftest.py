import os
from concurrent.futures import Future

import pytest

from rearing.study.engine import runner


class Inline:
    """Runs a step in this process, which saves the start of a worker."""

    def __init__(self, threads):
        pass

    def submit(self, function, job):
        future = Future()
        future.set_result(function(job))
        return future

    def stop(self):
        pass


@pytest.fixture
def in_this_process(monkeypatch):
    monkeypatch.setattr(runner, "Worker", Inline)
    monkeypatch.setattr(runner, "share_cores", lambda jobs, fits: (1, int(os.environ["OMP_NUM_THREADS"])))
