import logging
import os
import shutil
from concurrent.futures import Future
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

# Test processes share the cores, and threads that wait for each other would crawl.
for pool in ("OMP", "MKL", "OPENBLAS"):
    os.environ.setdefault(f"{pool}_NUM_THREADS", "1")

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


def _require(present, reason):
    if not present:
        (pytest.fail if os.environ.get("REARING_REQUIRE_DATA") else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def _own_parses(tmp_path_factory):
    os.environ["REARING_PARSES"] = str(tmp_path_factory.mktemp("parses"))


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    _require(folder.is_dir(), "the reference data is not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def english_pipeline():
    _require(find_spec("en_core_web_sm"), "spaCy's en_core_web_sm is not installed; run `make setup`")
    return "en_core_web_sm"


@pytest.fixture(scope="session")
def chromium():
    _require(shutil.which("chromium"), "chromium is not on PATH")
    _require(find_spec("playwright"), "Playwright is not installed; run `make setup`")


def _downloaded(name):
    from huggingface_hub import snapshot_download

    try:
        snapshot_download(name, allow_patterns=["config.json", "model.safetensors"])
    except OSError as error:
        _require(False, f"{name} cannot be downloaded: {error}")
    return name


@pytest.fixture(scope="session")
def gpt2():
    return _downloaded("openai-community/gpt2")


@pytest.fixture(scope="session")
def distilgpt2():
    return _downloaded("distilbert/distilgpt2")


@pytest.fixture(scope="session")
def distilbert():
    return _downloaded("distilbert/distilbert-base-uncased")


@pytest.fixture
def inline_worker():
    """Stands in for `Worker`. It works in this process, which saves each test the start of another."""

    class Inline:
        def __init__(self, threads):
            pass

        def submit(self, function, *arguments):
            future = Future()
            future.set_result(function(*arguments))
            return future

        def stop(self):
            pass

    return Inline


@pytest.fixture
def done(inline_worker, monkeypatch):
    """Runs steps in this process, and lists their names."""
    from rearing.study.engine import runner

    names = []

    class Listing(inline_worker):
        def submit(self, function, job):
            names.append(job.step.name)
            return super().submit(function, job)

    monkeypatch.setattr(runner, "Worker", Listing)
    monkeypatch.setattr(runner, "share_cores", lambda jobs, fits: (2, int(os.environ["OMP_NUM_THREADS"])))
    return names


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command in this process, and gives its exit status, output and errors."""
    from rearing.cli.main import main

    def call(*arguments):
        monkeypatch.setattr("sys.argv", ["rearing", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main()
        return (stopped.value.code, *capsys.readouterr())

    yield call
    logging.getLogger("rearing").handlers.clear()
