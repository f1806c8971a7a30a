"""Any model that a user can name. Torch is imported only for those that need it."""

import logging
from pathlib import Path
from typing import Literal

from rearing.errors import InputError
from rearing.files import read_json
from rearing.inputs.text import user_path
from rearing.models.objectives import Way
from rearing.scoring.scorers.contract import Model

Device = Literal["auto", "cpu", "cuda"]
A_RUN = "such as STUDY/runs/CONDITION/MODEL/seed-1"


def load_model(
    name: str | Path, device: Device = "auto", run_code: bool = False, scored_as: Way | None = None
) -> Model:
    """A trained run's folder, an ARPA file, or a Hugging Face name or folder.

    A run whose network is the user's own Python is refused without `run_code`. `scored_as` chooses between
    the two ways of scoring a run of the mixed objective.
    """
    model = _load(name, device, run_code, scored_as)
    own_way = "masked" if model.is_masked else "causal"
    if scored_as not in (None, own_way):
        raise InputError(
            f"'{name}' is {own_way}, so it cannot be scored as {scored_as}. Leave out --scored-as."
        )
    return model


def _load(name: str | Path, device: Device, run_code: bool, scored_as: Way | None) -> Model:
    path = user_path(name)
    if run_code and not _is_own_code(path):
        logging.getLogger("rearing").warning(
            "--run-code has no effect, since this is no run of a user's Python."
        )
    if (path / "ngram.json").is_file() or _is_arpa(path):
        from rearing.scoring.scorers.ngram import load_arpa, load_ngram_run

        if device == "cuda":
            logging.getLogger("rearing").warning("--device has no effect, since n-gram models use no GPU.")
        return load_ngram_run(path) if path.is_dir() else load_arpa(path)
    if path.exists() and not any((path / file).is_file() for file in ("model.json", "config.json")):
        fix = f"Give a run, {A_RUN}, an ARPA file, or a Hugging Face folder or name."
        if run := _first_run_within(path):
            fix = f"Give one of the runs in it, such as {run}."
        raise InputError(f"this is not a model. {fix}", path)
    if not path.exists() and "runs" in path.parts[:-2] and (run := _first_run_within(path.parent)):
        raise InputError(f"there is no such run. Give one that exists, such as {run}.", path)

    from rearing.models.device import choose_device
    from rearing.models.saved import load_network
    from rearing.scoring.scorers.neural import load_run
    from rearing.scoring.scorers.pretrained.load import load_pretrained

    chosen = choose_device(device)
    if (path / "model.json").is_file():
        return load_run(path, load_network(path, run_code), chosen, scored_as)
    return load_pretrained(str(path if path.exists() else name), chosen)


def _first_run_within(folder: Path) -> Path | None:
    """A run under a study's folder, or under its `runs`, a condition's folder or a model's."""
    for pattern in ("*", "*/*", "*/*/*") if "runs" in folder.absolute().parts else ("runs/*/*/*",):
        for run in sorted(folder.glob(pattern)):
            if (run / "model.json").is_file() or (run / "ngram.json").is_file():
                return run
    return None


def _is_own_code(path: Path) -> bool:
    saved = path / "model.json"
    return saved.is_file() and "code" in read_json(saved)["settings"]


def _is_arpa(path: Path) -> bool:
    """Toolkits give ARPA files many endings, so any file is tried as one, and its reader names the fault."""
    return path.is_file() or (not path.exists() and ".arpa" in path.name.lower())
