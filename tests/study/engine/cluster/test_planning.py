"""The site file, packing and job scripts. These need no Slurm."""

import os
import re
import runpy
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rearing.errors import InputError
from rearing.study.engine.cluster import queue
from rearing.study.engine.cluster.environment import environment_for, unused_variables
from rearing.study.engine.cluster.packing import pack
from rearing.study.engine.cluster.site import load_site, minutes
from rearing.study.engine.cluster.submit import _executor
from rearing.study.engine.kinds import KINDS
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan


@pytest.fixture
def site(tmp_path):
    def load(text):
        (tmp_path / "site.yaml").write_text(text)
        return load_site(tmp_path / "site.yaml")

    return load


@pytest.fixture(scope="module")
def typology():
    return make_plan(load_study("typology", {}))


def check_order(plan, names, arrays):
    """Each step is sent once, after what it needs: in an earlier array, or earlier in its own job."""
    sent = set()
    for array in arrays:
        for job in array.jobs:
            for place, name in enumerate(job):
                for need, _ in plan.steps[name].needs.values():
                    assert need not in names or need in sent or need in job[:place]
                assert array.work == "fit" or not KINDS[plan.steps[name].kind].fit
        sent.update(name for job in array.jobs for name in job)
    assert sent == names and sum(len(job) for array in arrays for job in array.jobs) == len(names)


def test_thousands_of_runs_are_packed_and_arrays_split(typology):
    def fits(runs_per_job):
        arrays = pack(typology, set(typology.steps), runs_per_job, 1001)
        check_order(typology, set(typology.steps), arrays)
        return [len(array.jobs) for array in arrays if array.work == "fit"]

    assert fits(1) == [1001, 1001, 878, 1001, 439]
    assert fits(None) == [192, 180]


@pytest.mark.parametrize("tuning", [None, {"trials": 2, "learning_rate": [0.1, 0.2]}])
def test_a_shared_phase_is_sent_once_with_its_scores_and_before_what_follows(tmp_path, tuning):
    runpy.run_path(str(Path(__file__).parents[4] / "benchmarks" / "tiny_study.py"))["write_studies"](tmp_path)
    plan = make_plan(load_study(tmp_path / "phases.yaml", {"tuning": tuning} if tuning else {}))
    arrays = pack(plan, set(plan.steps), 1, 1000)
    check_order(plan, set(plan.steps), arrays)
    first, later = (array.jobs for array in arrays[-2:])
    assert [[plan.steps[name].kind for name in job] for job in first] == [
        ["train", "test", "score", "exposure"]
    ] * 2
    assert [sum(plan.steps[name].kind == "train" for name in job) for job in later] == [1, 2, 1, 2]


@given(st.randoms(use_true_random=True), st.none() | st.integers(1, 9), st.integers(1, 9))
def test_whatever_is_left_is_sent_in_order(typology, rng, runs_per_job, limit):
    some = typology.part(name for run in rng.sample(typology.runs, 6) for name in run.steps.values())
    names = {name for name in some.steps if rng.random() < 0.7}
    arrays = pack(some, names, runs_per_job, limit)
    check_order(some, names, arrays)
    assert all(0 < len(array.jobs) <= limit for array in arrays)


@pytest.mark.parametrize(
    ("config", "limit"),
    [
        ("MaxArraySize            = 1001\nMaxJobCount             = 10", 1001),
        ("MaxArraySize            = 100001\nSchedulerParameters     = defer,max_array_tasks=500", 500),
        ("MaxArraySize            = 0", 1),
    ],
)
def test_the_array_limit_is_the_sites(monkeypatch, config, limit):
    monkeypatch.setattr(queue, "_slurm", lambda *command: config)
    assert queue.array_limit() == limit


@pytest.mark.parametrize(("time", "length"), [("90", 90), ("4:00:30", 241), ("2-12", 3600), ("1-0:30", 1470)])
def test_times(time, length):
    assert minutes(time) == length


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time: 4:00", "line 1: time: write it as 4:00:00"),
        ("time: 4", "at least 5 minutes"),
        ("partition: gpu", "'time' is missing"),
        ("time: 60\nmemory: 16", "line 2: memory: give a whole number and its unit"),
        ("time: 60\npartiton: gpu", "Did you mean 'partition'"),
        ('time: 60\naccount: "a\\nrm x"', "one line"),
        ('time: 60\noptions: {comment: "a\\nrm x"}', "one line"),
        ("time: 60\noptions: {qos; ls: x}", "not the long name"),
        ("time: 60\noptions: {--job_name: x}", "sets this option itself"),
        ("time: 60\noptions: {mem: 1G}", "the key 'memory'"),
    ],
)
def test_a_faulty_site_file(site, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        site(text)


def test_only_fits_ask_for_a_card(site, tmp_path, monkeypatch):
    monkeypatch.setattr("submitit.SlurmExecutor.affinity", classmethod(lambda cls: 2))
    given = site("{time: 60, partition: gpu, gpus: 2, gpu_type: a100, cpu_jobs: {partition: cpu}}")
    fit, other = (
        _executor(tmp_path, one, 1, "")._make_submission_file_text("true", "").splitlines()
        for one in (given, given.for_cpu_jobs())
    )
    assert {"#SBATCH --gres=gpu:a100:2", "#SBATCH --partition=gpu"} <= set(fit)
    assert {"#SBATCH --time=60", "#SBATCH --partition=cpu"} <= set(other)
    assert not any("gres" in line for line in other)


def test_options_for_gpus_do_not_reach_the_cpu_jobs(site):
    options = "{qos: long, gpu-bind: closest, mem-per-gpu: 8G, gres-flags: enforce-binding, constraint: a100}"
    given = site(f"{{time: 60, gpus: 1, options: {options}}}")
    assert len(given.options) == 5
    assert given.for_cpu_jobs().options == {"qos": "long"}
    assert site("{time: 60, options: {constraint: avx2}}").for_cpu_jobs().options == {"constraint": "avx2"}
    own = site(f"{{time: 60, gpus: 1, options: {options}, cpu_jobs: {{options: {{constraint: cpu}}}}}}")
    assert own.for_cpu_jobs().options == {"constraint": "cpu"}


def test_variables_reach_sbatch_unless_the_site_file_or_rearing_decides(site, monkeypatch):
    names = "ACCOUNT PARTITION QOS TIMELIMIT MEM_PER_CPU GPU_BIND JOB_NAME"
    for name in [f"SBATCH_{name}" for name in names.split()] + ["SLURM_JOB_ID", "SBATCH_MEM_BIND"]:
        monkeypatch.setenv(name, "1")
    before = dict(os.environ)

    def passed(one):
        with environment_for(one):
            assert "SLURM_JOB_ID" not in os.environ
            return {name.removeprefix("SBATCH_") for name in os.environ if name.startswith("SBATCH_")}

    given = site("{time: 60, gpus: 1, memory: 1G, cpu_jobs: {partition: cpu}}")
    assert passed(given) == {"ACCOUNT", "PARTITION", "QOS", "GPU_BIND"}
    assert passed(given.for_cpu_jobs()) == {"ACCOUNT", "QOS"}
    named = {sentence.split()[0] for sentence in unused_variables(given)}
    assert named == {"SBATCH_TIMELIMIT", "SBATCH_MEM_PER_CPU", "SBATCH_JOB_NAME"}
    assert dict(os.environ) == before
