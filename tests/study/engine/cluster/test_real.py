"""On a real Slurm: `make test-slurm`. Its node has two CPUs, and its arrays hold at most two jobs."""

import os
import runpy
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

from rearing.files import read_json
from rearing.models.tensor_file import read_tensors

pytestmark = pytest.mark.skipif("REARING_TEST_SLURM" not in os.environ, reason="run `make test-slurm`")

TINY = runpy.run_path(str(Path(__file__).parents[4] / "benchmarks" / "tiny_study.py"))
FORTY = ["--set", f"seeds={list(range(1, 21))}"]
ONE = [f"--set={one}" for one in ("seeds=[1]", "tuning=", "conditions.removed=", "contrasts=")]
# Jobs are submitted to a closed partition, where they stay queued.
CLOSED = "partition: closed\ntime: 1:00:00\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    TINY["write_studies"](tmp_path)
    monkeypatch.chdir(tmp_path)
    yield
    slurm("scancel", "--me", "--signal=KILL")
    slurm("scancel", "--me")
    until(lambda: not queue())


@pytest.fixture
def submit(cli):
    def call(site, *more, out="out"):
        Path("site.yaml").write_text(site)
        return cli("run", "text.yaml", "--out", out, "--cluster", "site.yaml", *more)

    return call


@pytest.fixture
def counts(cli):
    """The table that `status` prints, by row and state, with no zeros."""

    def read(folder="out"):
        _, states, *rows = (line.split() for line in cli("status", folder)[1].splitlines())
        rows = [row for row in rows if row[0] in ("preparation", "trials", "runs", "report")]
        return {row[0]: {s: int(n) for s, n in zip(states, row[1:], strict=True) if n != "0"} for row in rows}

    return read


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def queue(columns="%i", *filters):
    return slurm("squeue", "--noheader", "--array", f"--format={columns}", *filters).splitlines()


def until(condition, pause=0.2):
    deadline = time.monotonic() + 400
    while not (found := condition()):
        assert time.monotonic() < deadline, [log.read_text() for log in Path().glob("*/cluster/*/*.log")]
        time.sleep(pause)
    return found


def training():
    """The folders of the fits that have made some updates and have many to go."""
    found = []
    with suppress(FileNotFoundError):
        for note in Path("out").glob("work/train-*/progress.json"):
            found += [note.parent] if 0 < read_json(note)["share"] < 0.5 else []
    return found


def worker_at(work):
    """It is the process that holds the step's lock."""
    lock = str(work.resolve()) + ".lock"
    for process in psutil.process_iter(["cmdline"]):
        with suppress(psutil.Error):
            ours = "popen_loky" in " ".join(process.info["cmdline"] or [])
            if ours and any(file.path == lock for file in process.open_files()):
                return process
    return None


def freeze_a_fit():
    for work in training():
        if worker := worker_at(work):
            worker.suspend()
            if work.exists() and not any((work / "out").iterdir()) and worker_at(work) == worker:
                return work, worker
            worker.resume()
    return None


def requeued():
    """Slurm holds a requeued job for two minutes, unless it is told not to."""
    jobs = [line.split()[0] for line in queue("%i %r") if line.endswith("BeginTime")]
    for job in jobs:
        slurm("scontrol", "update", f"jobid={job}", "StartTime=now")
    return jobs


def test_forty_runs_with_a_requeue_give_the_results_of_the_local_pool(submit, counts, cli):
    local = [sys.executable, "-m", "rearing", "run", "text.yaml", "--out", "local", *FORTY]
    one_core = os.environ | {"LOKY_MAX_CPU_COUNT": "1"}
    with subprocess.Popen(local, env=one_core, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as pool:
        site = "partition: main\ntime: 1:00:00\nmemory: 2G\nruns_per_job: 14\n"
        status, printed, errors = submit(site, *FORTY)
        assert status == 0, errors
        assert printed.startswith("Submitted 7 jobs")
        assert psutil.Process().children() == [psutil.Process(pool.pid)]
        arrays = [read_json(path) for path in sorted(Path("out").glob("cluster/*/array.json"))]
        sizes = [(array["work"], len(array["jobs"])) for array in arrays]
        assert sizes == [("prepare", 1), ("fit", 1), ("other", 1), ("fit", 2), ("fit", 1), ("report", 1)]
        assert counts()["runs"] == {"queued": 40}

        work, worker = until(freeze_a_fit, 0.005)
        own = worker.environ()
        job = next(line.split()[0] for line in queue("%i %A") if line.split()[1] == own["SLURM_JOB_ID"])
        assert counts()["runs"]["running"] >= 1
        assert submit(site, *FORTY)[1].startswith("Submitted nothing")
        time.sleep(3)  # It goes into the fit's `seconds`, and shows later that the fit did not start afresh.
        slurm("scancel", "--signal=USR2", job)
        until(lambda: any("Stopping" in log.read_text() for log in Path("out").glob("cluster/*/*.log")))
        worker.resume()
        until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
        saved = read_tensors(work / "checkpoint.safetensors")[1]["progress"]
        assert len(until(requeued)) == 1
        until(lambda: not queue(), 0.5)
    assert pool.returncode == 0

    resumed = read_json(Path("out/steps") / work.name / "run.json")["summary"]
    assert 0 < saved["updates"] < resumed["updates"]
    assert resumed["seconds"] >= 3
    assert counts()["runs"] == {"done": 40} and counts()["report"] == {"done": 1}
    assert list(pd.read_csv("out/results/runs.csv")["status"]) == ["done"] * 40
    found = TINY["outcome"](Path("out"))
    assert sum(name.endswith(".safetensors") for name in found) == 40
    assert found == TINY["outcome"](Path("local"))
    print(f"Requeued after update {saved['updates']} of {resumed['updates']}; {len(found)} files are equal.")
    assert submit(site, *FORTY)[1].startswith("The study is finished.")
    assert not queue()


def test_a_phase_that_runs_share_is_trained_once_and_before_them(cli, counts):
    Path("site.yaml").write_text("time: 60\nmemory: 2G\n")
    status, _, errors = cli("run", "phases.yaml", "--out", "out", "--cluster", "site.yaml", "--set=seeds=[1]")
    assert status == 0, errors
    until(lambda: not queue(), 0.5)
    assert counts()["runs"] == {"done": 3} and counts()["report"] == {"done": 1}
    logs = "".join(log.read_text() for log in Path("out").glob("cluster/*/*.log"))
    assert logs.count("] train ") == len(list(Path("out").glob("steps/train-*"))) == 4


def test_the_time_limit_with_no_retries_left_is_a_failure(submit, counts, cli):
    """The fit saves itself on the signal that Slurm itself sends."""
    site, endless = "time: 5\nretries: 0\nmemory: 2G\n", "--set=training.epochs=100000"
    assert submit(site, *ONE, endless)[0] == 0
    (work,) = until(training)
    (job,) = queue("%i", "--states=RUNNING")
    slurm("scontrol", "update", f"jobid={job}", "TimeLimit=2")
    until(lambda: not queue(), 0.5)

    assert counts()["runs"] == {"failed": 1}
    *_, cause, details = cli("status", "out")[1].splitlines()
    assert "more often than `retries` allows" in cause
    assert "timed-out too many times" in Path(details.removeprefix("  details: ")).read_text()
    assert "`retries`" in pd.read_csv("out/results/runs.csv")["error"].item()
    first = read_tensors(work / "checkpoint.safetensors")[1]["progress"]["updates"]

    # The same command goes on. Cancelling saves the fit again, and does not bring its job back.
    assert submit(site, *ONE, endless)[1].startswith("Submitted 2 jobs")
    until(training)
    assert cli("cancel", "out")[1].startswith("Jobs cancelled: 2.")
    assert not queue()
    assert read_tensors(work / "checkpoint.safetensors")[1]["progress"]["updates"] > first > 0
    assert counts()["runs"] == {"pending": 1}


def test_a_failure_in_preparation_cancels_all_that_waits(submit, counts, cli):
    assert submit("time: 5\nsetup: [echo no such module, exit 1]\n")[0] == 0
    until(lambda: not queue())
    assert set(counts()["preparation"]) == {"failed", "pending"}
    assert len(list(Path("out").glob("cluster/*/*.log"))) == 1
    *_, cause, details = cli("status", "out")[1].splitlines()
    assert "its job ended without a word" in cause
    assert "no such module" in Path(details.removeprefix("  details: ")).read_text()


def test_cancel_stops_this_study_and_no_other(submit, counts, cli):
    slurm("sbatch", "--partition=closed", "--job-name=rearing", "--wrap=true")
    submit(CLOSED, out="another")
    others = queue()
    submit(CLOSED)
    shutil.copytree("another", "copy", symlinks=True)
    assert cli("cancel", "copy")[1] == "The study has no jobs.\n"
    assert cli("cancel", "out")[1].startswith(f"Jobs cancelled: {len(others) - 1}.")
    assert queue() == others
    assert (counts()["runs"], counts("another")["runs"]) == ({"pending": 4}, {"queued": 4})


def test_the_same_command_submits_only_what_is_missing(submit, counts, cli):
    submit(CLOSED)
    jobs = queue("%i %j")
    assert submit(CLOSED)[1].startswith("Submitted nothing")
    assert queue("%i %j") == jobs

    last_fit = max((job for job in jobs if "-fit-" in job), key=lambda job: job.split()[1]).split()[0]
    slurm("scancel", last_fit)
    assert counts()["runs"] == {"queued": 3, "pending": 1}
    assert submit(CLOSED)[1].startswith("Submitted 2 jobs, for 4 steps")
    assert len(queue()) == len(jobs)

    for refused in (submit(CLOSED, *ONE), cli("run", "text.yaml", "--out", "out"), cli("clean", "out")):
        assert refused[0] == 2 and "rearing cancel" in refused[2]


def test_the_sites_resources_reach_slurm_and_text_stays_text(submit):
    text = "a b'c\"d $(touch ran) `touch ran`; # 100%"
    site = f"{CLOSED}account: lab\nmemory: 3 GB\ncpus: 2\ncpu_jobs: {{memory: 1G, cpus: 1, time: 10}}\n"
    assert submit(f"{site}options:\n  comment: >-\n    {text}\n", *ONE, out=text)[0] == 0
    asked = {line.split("-")[2]: line.split("|")[1:] for line in queue("%j|%P|%a|%l|%m|%c|%k")}
    assert asked["fit"] == ["closed", "lab", "1:00:00", "3G", "2", text]
    assert asked["prepare"] == asked["report"] == ["closed", "lab", "10:00", "1G", "1", text]

    (job,) = (line.split()[0] for line in queue("%i %j") if "-prepare-" in line)
    slurm("scontrol", "update", f"jobid={job}", "Partition=main")
    until(lambda: job not in queue())
    (log,) = Path(text).glob("cluster/*/0.log")
    assert "read text: done" in log.read_text()
    assert not list(Path().rglob("ran"))


def test_slurms_refusal_is_passed_on(submit):
    status, _, errors = submit("partition: nowhere\ntime: 5\n")
    assert status == 2 and "invalid partition" in errors.lower() and "Traceback" not in errors
    assert not queue()


def test_the_users_variables_reach_slurm_but_do_not_override_the_site_file(submit, monkeypatch):
    given = {"ACCOUNT": "lab", "PARTITION": "closed", "TIMELIMIT": "7", "JOB_NAME": "mine", "EXPORT": "NONE"}
    for name, value in given.items():
        monkeypatch.setenv(f"SBATCH_{name}", value)
    site = f"time: 60\ncpu_jobs: {{account: other}}\nsetup: [export PYTHONPATH={os.pathsep.join(sys.path)}]\n"
    status, _, errors = submit(site, *ONE)
    assert status == 0 and "SBATCH_TIMELIMIT is not passed" in errors and "SBATCH_JOB_NAME is not" in errors
    asked = {line.split("-")[2]: line.split("|")[1:] for line in queue("%j|%P|%a|%l")}
    assert asked["fit"] == ["closed", "lab", "1:00:00"]
    assert asked["prepare"] == ["closed", "other", "1:00:00"]

    (job,) = (line.split()[0] for line in queue("%i %j") if "-prepare-" in line)
    slurm("scontrol", "update", f"jobid={job}", "Partition=main")
    until(lambda: job not in queue())
    (log,) = Path("out").glob("cluster/*/0.log")
    assert ": done in" in log.read_text()


def test_options_for_gpus_reach_only_the_jobs_that_fit(submit):
    """This node has no card, so Slurm takes the corpora's job and refuses the next."""
    status, _, errors = submit(f"{CLOSED}gpus: 1\noptions: {{gpus-per-task: 1, constraint: a100}}\n", *ONE)
    assert status == 2 and "Slurm refused" in errors
    assert [name.split("-")[2] for name in queue("%j")] == ["prepare"]
