"""Handing Slurm whatever is neither finished nor queued, as arrays that wait for each other."""

import os
import re
import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path

from submitit import SlurmExecutor
from submitit.core.utils import FailedJobError
from submitit.helpers import clean_env

from rearing.errors import InputError
from rearing.files import read_json, write_json
from rearing.study.engine.cluster.job import Task
from rearing.study.engine.cluster.packing import Array, pack
from rearing.study.engine.cluster.queue import ClusterJob, array_limit, cancel_arrays
from rearing.study.engine.cluster.site import Site, minutes
from rearing.study.engine.kinds import KINDS
from rearing.study.engine.plan import Plan
from rearing.study.engine.runner import SECONDS_TO_STOP
from rearing.study.engine.status import step_states
from rearing.study.engine.store import Result, Store


@dataclass(frozen=True)
class Submitted:
    jobs: int
    steps: int
    active: int  # Jobs that Slurm had already.


def check_site(plan: Plan, store: Store, site: Site) -> None:
    if not all(map(shutil.which, ("sbatch", "srun", "squeue", "scontrol"))):
        raise InputError("Slurm's commands are not here. Run this on the cluster's login node.", "--cluster")
    # Neither submitit nor Slurm has a way to quote these in the path of a log.
    if found := re.search(r"%[jtAa]|[\\\x00-\x1f]", str(store.folder.resolve())):
        raise InputError(f"Slurm cannot use a folder with {found[0]!r} in its path. Give another with --out.")
    if plan.settings["device"] == "cuda" and not site.gpus:
        raise InputError("the study has `device: cuda`, so add `gpus: 1` to the site file.", "--cluster")


def submit(
    plan: Plan,
    store: Store,
    results: dict[str, Result],
    site: Site,
    jobs: list[ClusterJob],
    workers: int | None,
) -> Submitted:
    active = [job for job in jobs if job.active]
    names = _missing(plan, store, results, active)
    reports = [job for job in active if job.work == "report"]
    if not names and (reports or (not active and _published(store.folder, results))):
        return Submitted(0, 0, len(active))
    for name in names:
        if key := store.key(plan.steps[name], results):
            store.forget(key)
    cancel_arrays(reports)
    if plan.settings["device"] == "cpu":
        site = site.model_copy(update={"gpus": 0})
    workers = workers or site.gpus or 1
    arrays = [*pack(plan, names, site.runs_per_job, array_limit(), workers), Array("report", [[]])]
    ids = {name: job.array_id for job in active for name in job.steps if name not in results}
    controls = [job.array_id for job in active if job.work == "prepare"]
    every = {job.array_id for job in active if job.work != "report"}
    digest = plan.digest()
    for array in arrays:
        steps = [name for job in array.jobs for name in job]
        needed = {ids[need] for name in steps for need, _ in plan.steps[name].needs.values() if need in ids}
        after = (every if array.work == "report" else needed) - set(controls)
        # A failed control cancels what waits for it. After any other failure, jobs do what they still can.
        waits = [f"afterok:{one}" for one in controls] + [f"afterany:{one}" for one in sorted(after)]
        array_id = _submit(array, store.folder.resolve(), digest, site, workers, ",".join(waits))
        ids |= dict.fromkeys(steps, array_id)
        controls += [array_id] if array.work == "prepare" else []
        every.add(array_id)
    return Submitted(sum(len(array.jobs) for array in arrays), len(names), len(active) - len(reports))


def _missing(plan: Plan, store: Store, results: dict[str, Result], active: list[ClusterJob]) -> set[str]:
    """A queued step is sent again if it needs one that is sent now, since its job would not wait for that."""
    states = step_states(plan, store, results, jobs=active)
    names = {name for name, state in states.items() if state.state in ("pending", "failed")}
    prepares = any(KINDS[plan.steps[name].kind].preparation for name in names)
    for name, step in plan.steps.items():
        held_back = prepares and not KINDS[step.kind].preparation
        if states[name].state == "queued" and (held_back or any(n in names for n, _ in step.needs.values())):
            names.add(name)
    return names


def _published(folder: Path, results: dict[str, Result]) -> bool:
    try:
        manifest = read_json(folder / "manifest.json")
    except (FileNotFoundError, ValueError):
        return False
    steps = {name: result.folder.name for name, result in results.items()}
    return manifest["steps"] == steps and all((folder / name).exists() for name in manifest["files"])


def _submit(array: Array, study: Path, plan: str, site: Site, workers: int, waits: str) -> str:
    if array.work != "fit":
        site = site.for_cpu_jobs()
        workers = site.cpus if array.work == "prepare" else min(workers, site.cpus)
    number = len(list(study.glob("cluster/*"))) + 1
    folder = study / "cluster" / f"rearing-{number}-{array.work}-{secrets.token_hex(6)}"
    folder.mkdir(parents=True)
    record = {"number": number, "folder": str(study), "plan": plan, "work": array.work, "jobs": array.jobs}
    pool = {
        "workers": workers,
        "threads": max(1, site.cpus // workers),
        "device": "cuda" if site.gpus else "cpu",
    }
    write_json(folder / "array.json", record | pool)
    executor = _executor(folder, site, len(array.jobs), waits)
    which_slurm = {name: value for name, value in os.environ.items() if name.startswith("SLURM_CONF")}
    try:
        with clean_env():  # Of the job that this command may itself be running in.
            os.environ.update(which_slurm)
            first, *_ = executor.map_array(Task(), [str(folder)] * len(array.jobs), range(len(array.jobs)))
    except FailedJobError as error:
        shutil.rmtree(folder)
        raise InputError(
            f"Slurm refused a job:\n{error}\nCheck the site file. Jobs that Slurm took go on, and the same "
            "command submits the rest.",
            "--cluster",
        ) from None
    return str(first.job_id).partition("_")[0]


def _executor(folder: Path, site: Site, size: int, waits: str) -> SlurmExecutor:
    log = str(folder).replace("%", "%%") + ("/%a.log" if size > 1 else "/0.log")
    options = {name: value or True for name, value in site.options.items()}
    cards = ":".join(str(part) for part in ("gpu", site.gpu_type, site.gpus) if part)
    executor = SlurmExecutor(folder / "submitit", max_num_timeout=site.retries)
    executor.update_parameters(
        job_name=folder.name,
        partition=site.partition,
        account=site.account,
        time=minutes(site.time),
        mem=site.memory,
        cpus_per_task=site.cpus,
        gres=cards if site.gpus else None,
        dependency=waits or None,
        array_parallelism=size,
        signal_delay_s=SECONDS_TO_STOP + 30,
        setup=site.setup,
        wckey=None,
        stderr_to_stdout=True,
        srun_args=["--output", log, f"--cpus-per-task={site.cpus}"],
        additional_parameters=options | {"output": log, "requeue": True, "kill-on-invalid-dep": "yes"},
    )
    return executor
