"""Install spaCy's small English pipeline for the Python that runs this script.

It is not on PyPI. spaCy's own download is tried first, then conda-forge. Failing both is not an error,
since only work on English text needs the pipeline.
"""

import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib import invalidate_caches
from importlib.util import find_spec
from pathlib import Path

PIPELINE = "en_core_web_sm"
CONDA_PACKAGE = f"spacy-model-{PIPELINE}"


def installed() -> bool:
    invalidate_caches()
    return find_spec(PIPELINE) is not None


def attempt(command: list[str], seconds: int) -> bool:
    print("Trying:", " ".join(command), flush=True)
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=seconds)
    except (OSError, subprocess.TimeoutExpired) as error:
        print(f"  failed: {error}")
        return False
    if done.returncode:
        last = (done.stderr.strip() or done.stdout.strip() or "no message").splitlines()[-1]
        print(f"  failed: {last[:200]}")
    return done.returncode == 0


def from_spacy() -> bool:
    return attempt([sys.executable, "-m", "spacy", "download", PIPELINE], seconds=90) and installed()


def from_conda(program: str) -> bool:
    """Unpack the package into a scratch environment, and copy the pipeline out of it."""
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch) / "env"
        create = [program, "create", "--yes", "--no-deps", "--prefix", str(prefix)]
        channel = ["--override-channels", "--channel", "conda-forge"]
        if not attempt([*create, *channel, f"{CONDA_PACKAGE}=3.8"], seconds=300):
            return False
        # With no Python in the environment, the installers differ in where they put a package.
        for module in prefix.glob(f"**/{PIPELINE}/__init__.py"):
            for folder in module.parent.parent.glob(f"{PIPELINE}*"):
                shutil.copytree(folder, Path(sysconfig.get_path("purelib"), folder.name), dirs_exist_ok=True)
    return installed()


def main() -> None:
    if installed():
        return
    programs = [name for name in ("micromamba", "mamba", "conda") if shutil.which(name)]
    if from_spacy() or any(from_conda(program) for program in programs):
        print(f"Installed {PIPELINE}.")
    else:
        print(
            f"Could not get {PIPELINE}, which finding constructions in English needs. When you are online, "
            f"run\n  {sys.executable} -m spacy download {PIPELINE}\n"
            f"or install micromamba and run this script again, to get {CONDA_PACKAGE} from conda-forge."
        )


if __name__ == "__main__":
    main()
