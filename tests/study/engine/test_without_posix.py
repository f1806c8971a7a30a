"""The package imports, and a study runs, with the names that Windows lacks taken away.

This emulates what Rearing's own code would meet there. It is no test on Windows.
"""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd

# Python runs this at the start of every process, and so of every worker too.
SITECUSTOMIZE = """
import builtins, errno, fcntl, os, signal, sys

with open(os.environ["PROCESSES"], "a") as started:
    print(os.getpid(), file=started)

for name in "SIGUSR1 SIGUSR2 SIGHUP SIGALRM SIGQUIT pthread_sigmask pthread_kill alarm setitimer".split():
    delattr(signal, name)
for name in "fork forkpty killpg setsid getloadavg sched_getaffinity sched_setaffinity fchown".split():
    delattr(os, name)

def fsync(descriptor, real=os.fsync):
    if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
        raise OSError(errno.EBADF, "Bad file descriptor")
    real(descriptor)

def no_link(*arguments, **options):
    raise OSError(errno.EPERM, "A required privilege is not held by the client")

def guarded(name, globals=None, *more, real=builtins.__import__, **options):
    ours = (globals or {}).get("__name__", "").startswith("rearing")
    if ours and name in ("fcntl", "resource", "pwd", "grp", "termios", "posix"):
        raise ModuleNotFoundError(name)
    return real(name, globals, *more, **options)

os.fsync, os.symlink, builtins.__import__ = fsync, no_link, guarded
"""
IMPORT_ALL_AND_RUN = """
import importlib, pkgutil, rearing
from rearing.cli.main import main

for module in pkgutil.walk_packages(rearing.__path__, "rearing."):
    importlib.import_module(module.name)
main()
"""
SMALL_DEMO = [
    "corpus.languages=['00000']",
    "corpus.sentences.train=300",
    "corpus.sentences.validation=50",
    "corpus.sentences.short=50",
    "corpus.sentences.medium=0",
    "corpus.sentences.rel=0",
    "training.epochs=1",
    "seeds=[1]",
    "questions=",
    "contrasts=[[rnn+stack, rnn]]",
]


def test_the_package_imports_and_the_demo_runs_without_posix(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SITECUSTOMIZE)
    environment = {**os.environ, "PROCESSES": str(tmp_path / "processes")}
    environment["PYTHONPATH"] = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    environment["REARING_CHECKPOINT_SECONDS"] = "0"
    del environment["OMP_NUM_THREADS"]
    command = [sys.executable, "-c", IMPORT_ALL_AND_RUN, "run", "demo", "--jobs", "1"]
    command += [f"--set={override}" for override in SMALL_DEMO]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    assert len((tmp_path / "processes").read_text().split()) > 1
    out = Path(tmp_path, "rearing-out/demo")
    assert list(pd.read_csv(out / "results/runs.csv")["threads"]) == [1, 1]  # As --jobs 1 asks.
    model = out / "runs/00000/rnn/seed-1"
    assert not model.is_symlink() and (model / "model.safetensors").is_file()
