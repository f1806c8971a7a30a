"""The real pool, in real processes."""

import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

from rearing.study.engine import pool

COMMAND = [sys.executable, "-m", "rearing"]
ENDLESS = ["--set", "models.rnn.training.epochs=100000"]


def heed_ctrl_c():
    """A shell has its background jobs ignore it, and their children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def start(study):
    started = []

    def launch(*more):
        simple = ["--set", "conditions={original: []}", "--set", "contrasts=", "--jobs", "1"]
        started.append(
            psutil.Popen(
                [*COMMAND, "run", study, "--out", "out", *simple, *more],
                stderr=subprocess.PIPE,
                text=True,
                preexec_fn=heed_ctrl_c,
            )
        )
        deadline = time.monotonic() + 200
        while not list(Path("out").glob("work/train-*/progress.json")):
            assert started[-1].poll() is None, started[-1].stderr.read()
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return started[-1]

    yield launch
    for process in started:
        if process.poll() is None:
            process.kill()


def workers(process):
    return [child for child in process.children() if "popen_loky" in " ".join(child.cmdline())]


def imported(*arguments):
    trace = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "rearing", *arguments], capture_output=True, text=True
    )
    assert trace.returncode == 0
    return {line.split("|")[-1].strip() for line in trace.stderr.splitlines()}, trace.stdout


def test_a_killed_worker_fails_its_own_run_and_no_other(start):
    process = start(*ENDLESS, "--set", "models.short={type: rnn, width: 4}")
    modules, printed = imported("status", "out")
    assert "running: train original / rnn / seed 1" in printed
    assert "typer" in modules
    assert not {"torch", "spacy"} & (modules | imported("--help")[0])

    workers(process)[0].kill()

    _, errors = process.communicate(timeout=200)
    assert process.returncode == 1
    assert "train original / rnn / seed 1 FAILED: its process was killed" in errors
    assert re.search(r"^\[\d+/\d+\] train original / short / seed 1: done in \d+ s", errors, re.MULTILINE)
    assert "\x1b" not in errors
    assert list(pd.read_csv("out/results/runs.csv")["status"]) == ["failed", "done"]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_stopping_the_command_leaves_no_worker_and_no_lock(start, study, cli, how):
    process = start(*ENDLESS)
    children = workers(process)
    assert children
    plan = Path("out/plan.json").read_text()
    for second in (["run", study, "--out", "out"], ["clean", "out", "--delete"]):
        assert "another `rearing run` is at work here" in cli(*second)[2]
    assert Path("out/plan.json").read_text() == plan

    process.send_signal(how)

    _, errors = process.communicate(timeout=100)
    _, alive = psutil.wait_procs(children, timeout=1)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    assert "Traceback" not in errors
    assert ("the same command resumes" in errors) == (how == signal.SIGINT)
    assert cli("status", "out")[1].splitlines()[3].split() == ["runs", "0", "0", "1", "0"]
    assert cli("clean", "out")[0] == 0


def test_plan_counts_fits_and_estimates_their_cost(study, cli):
    status, out, err = cli("plan", study, "--jobs", "3", "--set", "tuning={trials: 2, learning_rate: [0.01]}")
    assert status == 0
    assert "Fits:    9, of which 0 are cached" in out
    assert re.search(r"Time: +about \d+ s.*\nTrained: .*\nMemory: +about \d\.\d GB a worker\nDisk: ", out)
    assert "with 3 workers of 1 thread" in out
    assert "under three seeds" in err
    assert not Path("rearing-out").exists()


@pytest.mark.parametrize(
    ("jobs", "variable", "fits", "workers", "threads"),
    [
        (None, "", 100, 8, 1),
        (None, "", 2, 2, 4),
        (1, "", 100, 1, 1),
        (3, "", 100, 3, 1),
        (4, "", 2, 2, 2),
        (16, "", 99, 16, 1),
        (None, "1", 1, 1, 1),
        (None, "3", 100, 3, 1),
        (None, "4,2", 1, 1, 4),
        (None, "64", 1, 1, 8),
        (None, "many", 100, 8, 1),
        (2, "3", 100, 2, 3),
        (2, "3", 1, 1, 3),
        (4, "8", 100, 4, 2),
    ],
)
def test_jobs_and_omp_num_threads_limit_the_cores(monkeypatch, jobs, variable, fits, workers, threads):
    monkeypatch.setattr(pool, "cpu_count", lambda: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", variable)
    assert pool.share_cores(jobs, fits) == (workers, threads)
