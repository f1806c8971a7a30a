"""Choosing among a search's trials, on validation loss alone."""

from rearing.files import read_json, write_json
from rearing.study.engine.worker import Job


def choose(job: Job) -> None:
    """best/ holds only the settings, so that more trials with the same winner retrain nothing."""
    trials = {int(number): read_json(path / "trial.json") for number, path in job.inputs_of("trial").items()}
    finite = [number for number in sorted(trials) if trials[number]["validation_loss"] is not None]
    if not finite:
        raise FloatingPointError("every trial diverged. Search lower learning rates.")
    best = min(finite, key=lambda number: trials[number]["validation_loss"])
    (job.out / "best").mkdir()
    write_json(
        job.out / "best" / "settings.json", {key: trials[best][key] for key in job.settings["searched"]}
    )
    write_json(job.out / "choice.json", {"trial": best})
