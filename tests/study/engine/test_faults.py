"""Each fault ends in a resumed run with the same results, or in a clear message."""

import errno
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rearing
from rearing import files
from rearing.corpus.annotation.shards import Shards
from rearing.study.engine.store import Store
from rearing.study.steps.runs.train import Train

pytestmark = pytest.mark.usefixtures("no_page")
SMALL = ["--set", "conditions.enriched="]
SWEPT = [{"inject": "extra.txt", "times": f"${name}"} for name in "abcd"]
TRAIN = "train removed / rnn / seed 1"


@pytest.fixture
def run(study, cli, done):
    def call(*more, out="out"):
        done.clear()
        return cli("run", study, "--out", out, *SMALL, *more)

    return call


@pytest.fixture
def finished(run, tmp_path_factory):
    """The scores of an unbroken run, whose folder is `out`. It is trained once for all the tests."""
    kept = tmp_path_factory.getbasetemp() / "unbroken-study"
    if not kept.exists():
        assert run(out=kept)[0] == 0
    shutil.copytree(kept, "out", symlinks=True)
    return scores()


def scores(out="out"):
    return Path(out, "results/scores.csv").read_text()


def folder_of(step, out="out"):
    return Path(out, "steps", files.read_json(Path(out, "manifest.json"))["steps"][step])


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def largest(folder):
    found = [path for path in folder.rglob("*") if path.is_file() and path.name != "step.json"]
    return max(found, key=lambda path: (path.suffix != ".json", path.stat().st_size))


@pytest.mark.parametrize("damage", [cut, flip])
def test_a_damaged_token_file_model_result_or_record_is_made_again(finished, run, done, damage):
    steps = ["tokenize text", TRAIN, "score original / rnn / seed 1"]
    for path in [*(largest(folder_of(step)) for step in steps), folder_of("edit original") / "step.json"]:
        damage(path)
    damage(Path("out/plan.json"))
    assert run()[0] == 0
    assert {*steps, "edit original"} <= set(done)
    assert "train original / rnn / seed 1" not in done
    assert scores() == finished


def test_a_changed_annotation_is_not_believed(tmp_path):
    Shards(tmp_path).put({"a line": "NOUN"})
    (shard,) = tmp_path.iterdir()
    assert b"NOUN" in shard.read_bytes()
    shard.write_bytes(shard.read_bytes().replace(b"NOUN", b"VERB"))
    assert Shards(tmp_path).get(["a line"]) == {}


def test_a_report_leaves_out_a_damaged_result(finished, cli):
    flip(largest(folder_of("score original / rnn / seed 1")))
    status, _, errors = cli("report", "out")
    assert status == 0 and "is damaged" in errors
    assert list(pd.read_csv("out/results/runs.csv")["status"]) == ["pending", "done"]
    assert set(pd.read_csv("out/results/scores.csv")["condition"]) == {"removed"}


def test_no_model_is_kept_that_learned_from_tokens_damaged_meanwhile(finished, run, monkeypatch):
    def damaging(settings, job):
        monkeypatch.setattr(Train, "run", real)
        real(settings, job)
        flip(largest(job.inputs["tokens"]))

    real = Train.run
    monkeypatch.setattr(Train, "run", damaging)
    shutil.rmtree(trained := folder_of(TRAIN))
    status, _, errors = run()
    assert status != 0 and "the result of 'tokenize text' is damaged" in errors
    assert not trained.exists()
    assert run()[0] == 0 and scores() == finished


def test_a_disk_that_fills_again_and_again(finished, run, done, monkeypatch):
    """Each command gets room for a few more files than the last."""

    def fsync(descriptor):
        if not next(room, 0):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    stops = 0
    for size in range(0, 200, 2):
        room, kept = iter([1] * size), set(Path("full").glob("steps/*"))
        status, _, errors = run(out="full")
        assert kept <= set(Path("full").glob("steps/*"))
        if status == 0:
            break
        assert status == 1 and "the disk is full" in errors and "Traceback" not in errors
        stops += 1
    assert stops >= 5
    assert scores("full") == finished


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    "write",
    [
        lambda path: pd.DataFrame({"a": range(9)}).to_parquet(path),
        lambda path: pd.DataFrame({"a": range(9)}).to_csv(path),
        lambda path: np.save(path, np.zeros(9)),
    ],
)
def test_each_librarys_error_for_a_full_disk_is_known(write, tmp_path):
    (path := tmp_path / "file.npy").symlink_to("/dev/full")
    with pytest.raises(OSError) as raised:
        write(path)
    assert files.is_disk_full(raised.value, tmp_path)
    assert not files.is_disk_full(PermissionError(errno.EACCES, "Permission denied"), tmp_path)


def test_a_copy_is_cached_and_stands_alone(finished, run, done):
    shutil.copytree("out", "copy", symlinks=True)
    shutil.rmtree("out")
    assert run(out="copy")[0] == 0
    assert done == [] and scores("copy") == finished
    assert Path("copy/runs/removed/rnn/seed-1/model.safetensors").is_file()


def test_an_input_changed_in_place_with_its_old_size_and_date_is_noticed(finished, study, run, edit):
    before = (text := study.parent / "text" / "a.txt").stat()
    edit(text, "cats", "fish")
    os.utime(text, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run()[0] == 0
    assert scores() != finished


def test_locks_and_scraps_of_a_dead_process_hold_nothing_up(finished, run, done):
    work = Path("out/work", (step := folder_of(TRAIN)).name)
    work.mkdir()
    step.rename(work / "out")
    (work / "out" / "scrap").write_text("x")
    (work / "checkpoint.safetensors").write_text("cut short")
    for lock in ("out/.lock", "out/.report.lock", f"{work}.lock"):
        Path(lock).write_text("1\n")
    assert run()[0] == 0
    assert done[0] == TRAIN and scores() == finished
    assert not (step / "scrap").exists() and not list(Path("out/work").iterdir())


def test_a_newer_format_anywhere_is_refused_and_nothing_is_changed(finished, run, cli):
    for path in (folder_of(TRAIN) / "step.json", Path("out/manifest.json"), Path("out/plan.json")):
        text = path.read_text()
        path.write_text(json.dumps(json.loads(text) | {"format": files.FORMAT + 1}))
        before = {file: file.read_bytes() for file in Path("out").rglob("*") if file.is_file()}
        for status, _, errors in (run("--set", "contrasts="), cli("report", "out")):
            assert status == 2 and "Upgrade Rearing" in errors
        if path.name != "manifest.json":
            assert cli("clean", "out", "--delete")[0] == 2
        assert before == {file: file.read_bytes() for file in Path("out").rglob("*") if file.is_file()}
        path.write_text(text)


def test_clean_deletes_only_what_the_study_no_longer_uses(finished, run, cli, done):
    assert cli("clean", "out")[1] == "Nothing to delete.\n"
    old = folder_of(TRAIN)
    run("--set", "seeds=[2]")
    (mine := Path("out/steps/notes")).mkdir()
    listed = cli("clean", "out")[1]
    assert f"{old.relative_to('out')}  {TRAIN}" in listed and "seed 2" not in listed
    assert old.exists()

    assert "Deleted: 8 " in cli("clean", "out", "--delete")[1]
    assert not old.exists() and mine.exists()
    assert run("--set", "seeds=[2]")[0] == 0 and done == []


def test_clean_keeps_what_an_unfinished_study_may_yet_use(finished, run, cli, done):
    shutil.rmtree(folder_of("tokenize text"))
    assert "Kept, since the unfinished study may yet use them" in cli("clean", "out", "--delete")[1]
    assert run()[0] == 0 and done == ["tokenize text"]


@pytest.mark.parametrize(
    "overrides",
    [
        {"seeds": list(range(40_000))},
        {"tuning": {"search": "random", "trials": 10**9, "learning_rate": {"between": [0.001, 0.1]}}},
        {"sweep": {name: list(range(100)) for name in "abcd"}, "conditions.c$a-$b-$c-$d": SWEPT},
        {
            "conditions": {f"c{number}": [] for number in range(320)},
            "models": {f"m{number}": {"type": "ngram"} for number in range(320)},
            "contrasts": None,
        },
    ],
)
def test_too_many_runs_are_refused_before_any_work(study, done, overrides):
    with pytest.raises(rearing.InputError, match="limit|at most"):
        rearing.run(study, "out", overrides=overrides)
    assert not done and not Path("out").exists()


def test_a_run_lists_the_finished_steps_once(finished, run, monkeypatch):
    listings, real = [], Store.results
    monkeypatch.setattr(Store, "results", lambda *given, **more: listings.append(1) or real(*given, **more))
    assert run("--set", "seeds=[1, 2]")[0] == 0 and len(listings) == 1
