"""Which of a user's environment variables reach `sbatch`.

Sites and users set defaults such as SBATCH_ACCOUNT there. submitit's `clean_env` hides them, along with the
variables of a job that the command may itself be running in. And `sbatch` lets a variable override the job's
script, so one is passed on only where neither the site file nor Rearing sets that option.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from submitit.helpers import clean_env

from rearing.study.engine.cluster.site import REARINGS_OPTIONS, Site, is_for_gpus

# They say which Slurm to talk to, and `squeue` and `scancel` read them too.
_CONNECTION = ("SLURM_CONF", "SLURM_CLUSTERS", "SLURM_JWT")
# The variables that are not named after their options.
_OPTION_OF = {
    "SBATCH_ARRAY_INX": "array",
    "SBATCH_MEM_PER_NODE": "mem",
    "SBATCH_TIMELIMIT": "time",
    "SLURM_HINT": "hint",
}
# Slurm refuses a job with two options of one group, or lets one replace the other.
_RIVALS = [
    {"mem", "mem-per-cpu", "mem-per-gpu"},
    {"gres", "gpus", "gpus-per-node", "gpus-per-task"},
    {"cpus-per-task", "cpus-per-gpu"},
]


@contextmanager
def environment_for(site: Site) -> Iterator[None]:
    """The environment in which to submit the jobs that `site` describes."""
    kept = {name: value for name, value in os.environ.items() if name.startswith(_CONNECTION)}
    for name, option in _defaults().items():
        if not _why_not(name, option, site):
            kept[name] = os.environ[name]
    with clean_env():
        os.environ.update(kept)
        yield


def unused_variables(site: Site) -> list[str]:
    """A sentence for each variable that is meant for `sbatch`, but reaches none of the study's jobs."""
    sentences = []
    for name, option in _defaults().items():
        reason = _why_not(name, option, site)
        if reason and _why_not(name, option, site.for_cpu_jobs()):
            sentences.append(f"{name} is not passed to Slurm, since {reason}.")
    return sentences


def _defaults() -> dict[str, str]:
    """The option of `sbatch` that each variable stands for, by the variable's name."""
    options = {}
    for name in os.environ:
        # Within a job, Slurm itself sets those of this form.
        if name.startswith("SBATCH_MEM_BIND") and "SLURM_JOB_ID" in os.environ:
            continue
        if name in _OPTION_OF:
            options[name] = _OPTION_OF[name]
        elif name.startswith("SBATCH_"):
            options[name] = name.removeprefix("SBATCH_").lower().replace("_", "-")
    return options


def _why_not(name: str, option: str, site: Site) -> str | None:
    if option in REARINGS_OPTIONS:
        return "Rearing sets that option itself"
    if option == "clusters":
        return "`squeue` would not find the jobs. Set SLURM_CLUSTERS in its place"
    rivals = next((group for group in _RIVALS if option in group), {option})
    if rivals & site.options_set():
        return "the site file decides that"
    if not site.gpus and is_for_gpus(option, os.environ[name]):
        return "no job uses a GPU. For that, give `gpus` in the site file"
    return None
