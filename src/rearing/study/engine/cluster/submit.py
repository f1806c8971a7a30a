"""Handing Slurm whatever is neither finished nor queued, as arrays that wait for each other."""

import logging
import re
import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path

from submitit import SlurmExecutor
from submitit.core.utils import FailedJobError

from rearing.errors import InputError
from rearing.files import read_json, write_json
from rearing.study.engine.cluster.environment import environment_for, unused_variables
from rearing.study.engine.cluster.job import Task
from rearing.study.engine.cluster.packing import Array, pack
from rearing.study.engine.cluster.queue import ClusterJob, array_limit, cancel_arrays
from rearing.study.engine.cluster.site import Site, minutes
from rearing.study.engine.kinds import KINDS
from rearing.study.engine.plan import Plan
from rearing.study.engine.runner import SECONDS_TO_STOP
from rearing.study.engine.status import step_states
from rearing.study.engine.store import Result, Store
from rearing.study.results.published import current_path


@dataclass(frozen=True)
class Submitted:
    """How many jobs were handed to Slurm, and for how many steps."""

    jobs: int
    steps: int
    active: int  # Jobs that Slurm had already.


def check_site(plan: Plan, store: Store, site: Site) -> None:
    """Refuses a study that this machine cannot submit as the site file says."""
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
    """Submits the steps that are neither among the `results` nor in one of the study's `jobs`, and a report.

    `workers` is the number of runs at once within a job.
    """
    active = [job for job in jobs if job.active]
    names = _missing(plan, store, results, active)
    reports = [job for job in active if job.work == "report"]
    if not names and (reports or (not active and _published(store.folder, results))):
        return Submitted(0, 0, len(active))
    for name in names:
        if key := store.key(plan.steps[name], results):
            store.forget(key)
    cancel_arrays(reports)
    site = _site_for(plan, site)
    workers = workers or site.gpus or 1
    arrays = [*pack(plan, names, site.runs_per_job, array_limit(), workers), Array("report", [[]])]
    queued = _Queued(plan)
    for job in active:
        if job.work != "report":
            queued.add(job.array_id, job.work, [name for name in job.steps if name not in results])
    digest = plan.digest()
    for array in arrays:
        array_id = _submit(array, store.folder.resolve(), digest, site, workers, queued.dependency_of(array))
        queued.add(array_id, array.work, array.steps)
    return Submitted(sum(len(array.jobs) for array in arrays), len(names), len(active) - len(reports))


class _Queued:
    """The arrays that Slurm has, by their ids, for later ones to wait for."""

    def __init__(self, plan: Plan):
        self.plan = plan
        self.array_of_step: dict[str, str] = {}
        self.preparing: set[str] = set()
        self.all: set[str] = set()

    def add(self, array_id: str, work: str, steps: list[str]) -> None:
        self.array_of_step.update(dict.fromkeys(steps, array_id))
        self.all.add(array_id)
        if work == "prepare":
            self.preparing.add(array_id)

    def dependency_of(self, array: Array) -> str:
        """A failed control cancels what waits for it. After any other failure, jobs do what they can."""
        needed = set(self.all) if array.work == "report" else set()
        for name in array.steps:
            for need, _ in self.plan.steps[name].needs.values():
                if need in self.array_of_step:
                    needed.add(self.array_of_step[need])
        waits = [f"afterok:{one}" for one in sorted(self.preparing)]
        waits += [f"afterany:{one}" for one in sorted(needed - self.preparing)]
        return ",".join(waits)


def _site_for(plan: Plan, site: Site) -> Site:
    """The site as this study uses it. Warns of whatever the user gave that has no effect."""
    warn, for_gpus = logging.getLogger("rearing").warning, ", ".join(site.gpu_settings())
    if for_gpus and plan.settings["device"] == "cpu":
        warn("The study has `device: cpu`, so these settings of the site file are left out: %s.", for_gpus)
        site = site.without_gpus()
    elif for_gpus and not site.gpus:
        warn("The site file has %s, but no `gpus`, so every network is trained on the CPU.", for_gpus)
    for sentence in unused_variables(site):
        warn(sentence)
    return site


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
    """Whether the folder's report is whole, and of these very steps."""
    try:
        manifest = read_json(current_path(folder, "manifest.json"))
    except (FileNotFoundError, ValueError):
        return False
    steps = {name: result.folder.name for name, result in results.items()}
    return manifest.get("steps") == steps and all((folder / name).exists() for name in manifest["files"])


def _submit(array: Array, study: Path, plan: str, site: Site, workers: int, waits: str) -> str:
    if array.work != "fit":
        site = site.for_cpu_jobs()
        workers = site.cpus if array.work == "prepare" else min(workers, site.cpus)
    number = len(list(study.glob("cluster/*"))) + 1
    folder = study / "cluster" / f"rearing-{number}-{array.work}-{secrets.token_hex(6)}"
    folder.mkdir(parents=True)
    record = {
        "number": number,
        "folder": str(study),
        "plan": plan,
        "work": array.work,
        "jobs": array.jobs,
        "workers": workers,
        "threads": max(1, site.cpus // workers),
        "device": "cuda" if site.gpus else "cpu",
    }
    write_json(folder / "array.json", record)
    executor = _executor(folder, site, len(array.jobs), waits)
    try:
        with environment_for(site):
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
        # Under sbatch's --export=NONE, srun would otherwise drop all that `setup` and submitit have set.
        srun_args=["--output", log, f"--cpus-per-task={site.cpus}", "--export=ALL"],
        additional_parameters={**options, "output": log, "requeue": True, "kill-on-invalid-dep": "yes"},
    )
    return executor
