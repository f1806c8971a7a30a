"""Any model that a user can name. Torch is imported only for those that need it."""

from pathlib import Path
from typing import Literal

from rearing.errors import InputError
from rearing.inputs.text import user_path
from rearing.scoring.scorers.contract import Model

Device = Literal["auto", "cpu", "cuda"]
A_RUN = "such as STUDY/runs/CONDITION/MODEL/seed-1"


def load_model(name: str | Path, device: Device = "auto", run_code: bool = False) -> Model:
    """A trained run's folder, an ARPA file, or a Hugging Face name or folder.

    A run whose network is the user's own Python is refused without `run_code`.
    """
    path = user_path(name)
    if (path / "ngram.json").is_file() or _is_arpa(path):
        from rearing.scoring.scorers.ngram import load_arpa, load_ngram_run

        return load_ngram_run(path) if path.is_dir() else load_arpa(path)
    if path.exists() and not any((path / file).is_file() for file in ("model.json", "config.json")):
        fix = f"Give a run, {A_RUN}, an ARPA file, or a Hugging Face folder or name."
        raise InputError(f"this is not a model. {fix}", path)

    from rearing.models.device import choose_device
    from rearing.models.saved import load_network
    from rearing.scoring.scorers.neural import load_run
    from rearing.scoring.scorers.pretrained import load_pretrained

    chosen = choose_device(device)
    if (path / "model.json").is_file():
        return load_run(path, load_network(path), chosen)
    return load_pretrained(str(path if path.exists() else name), chosen)


def _is_arpa(path: Path) -> bool:
    """Toolkits give ARPA files many endings, so any file is tried as one, and its reader names the fault."""
    return path.is_file() or (not path.exists() and ".arpa" in path.name.lower())
