"""What each released format stored must still open. benchmarks/stored_study.py wrote the archives."""

import io
import tarfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from rearing.files import read_json
from rearing.study.engine.kinds import KINDS
from rearing.training.checkpoint import load_checkpoint


@pytest.fixture(
    params=sorted(Path(__file__).parent.glob("format-?.tar.xz")), ids=lambda path: path.name, autouse=True
)
def unpacked(request, tmp_path, monkeypatch):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)


def read(source):
    return pd.read_csv(source, dtype={"condition": str, "item": str})


@pytest.mark.parametrize("folder", ["text", "languages"])
def test_a_finished_study_gives_its_tables_again(folder, cli, monkeypatch):
    stored = {path: read(path) for path in Path(folder).glob("results/*.csv")}
    assert len(stored) > 10
    for name, kind in KINDS.items():  # As after a release that changed what every step writes.
        monkeypatch.setitem(KINDS, name, replace(kind, version=kind.version + 1))
    for path in stored:
        path.unlink()
    assert cli("status", folder)[0] == cli("report", folder)[0] == 0
    for path, table in stored.items():
        pd.testing.assert_frame_equal(read(path)[table.columns], table, obj=str(path))


def test_every_stored_model_gives_its_scores_again(cli):
    scores = read("text/results/scores.csv").query("condition == 'removed'")
    runs = sorted(Path("text/runs/removed").glob("*/*"))
    assert len(runs) == 5
    for run in runs:
        status, printed, errors = cli("score", run, "items.csv")
        assert status == 0, errors
        expected = scores["logprob"][scores["model"] == run.parent.name]
        assert list(read(io.StringIO(printed))["logprob"]) == pytest.approx(list(expected), abs=1e-4)


def test_a_stopped_fit_goes_on_from_its_checkpoint(cli):
    (path,) = Path("unfinished").glob("work/*/checkpoint.safetensors")
    before = load_checkpoint(path).progress
    assert cli("run", "unfinished.yaml", "--out", "unfinished", "--jobs", "1")[0] == 0
    run = Path("unfinished/steps") / path.parent.name
    assert read_json(run / "run.json")["summary"]["updates"] > before.updates > 0
