"""No command replaces or deletes a file that Rearing did not write, or a study's results but its own."""

import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

from rearing.files import read_json

pytestmark = pytest.mark.usefixtures("no_page")
KEY = "0123456789abcdef0123"
THEIRS = [
    "plan.json",
    ".lock",
    ".report.lock",
    "manifest.json",
    "report.html",
    "methods.txt",
    "results/runs.csv",
    "figures/accuracy.pdf",
    "tables/accuracy.tex",
    "work/report/results/runs.csv",
    f"work/train-{KEY}/progress.json",
    f"steps/train-{KEY}/step.json",
    "runs/original/bi/model/run.json",
    f"cluster/rearing-1-fit-{KEY[:12]}/array.json",
]
RUN = Path("out/runs/original/bi/model")


@pytest.fixture
def run(study, cli, done, edit):
    """Runs a study of one bigram model, and gives its exit status and its errors."""
    edit(study, "rnn: {type: rnn, width: 8, layers: 1}", "bi: {type: ngram, order: 2}")

    def call(*overrides, file=study, out="out"):
        done.clear()
        overrides = ("conditions={original: []}", "contrasts=", *overrides)
        status, _, errors = cli(
            "run", file, *(["--out", out] if out else []), *(f"--set={o}" for o in overrides)
        )
        return status, errors

    return call


def save(folder, names, text="mine"):
    for name in names:
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def step_of(link):
    return Path("out/steps", link.resolve().name)


def order_of(folder):
    return len(list(Path(folder).glob("*-grams.logprobs.npy")))


@pytest.mark.parametrize("command", ["run", "plan", "report", "status", "clean", "cancel"])
@pytest.mark.parametrize("names", [THEIRS, ["plan.json"], [".lock"], [".origin.json"]], ids=lambda n: n[-1])
def test_a_folder_of_someones_own_files_is_refused_and_unchanged(study, cli, command, names):
    save(
        "mine", names, json.dumps({"name": "my plan", "settings": {}, "steps": {}, "runs": [], "trials": []})
    )
    before = contents("mine")
    arguments = {"run": [study, "--out"], "plan": [study, "--out"], "clean": ["--delete"]}.get(command, [])
    status, _, errors = cli(command, *arguments, "mine")
    assert status == 2 and "not a study's" in errors
    assert contents("mine") == before


def test_litter_and_the_scraps_of_a_killed_start_count_as_empty(run):
    save("out", [".gitkeep", ".DS_Store", ".lock", ".report.lock", ".plan.json.77.tmp"], "")
    assert run()[0] == 0


def test_files_saved_in_a_studys_folder_outlast_every_command(run, cli, done):
    run()
    step = step_of(RUN)
    names = ["results/mine.csv", "figures/mine.pdf", "tables/mine.tex", "work/report/notes.txt"]
    names += ["work/mine/progress.json", f"work/ngram-{KEY}/notes.json", f"work/{step.name}/notes.json"]
    names += [f"steps/ngram-{KEY}/notes.txt", "runs/notes.txt", "runs/original/bi/best/notes.txt"]
    save("out", names)
    save(RUN, ["scores.csv", "more/notes.txt"])
    Path("out/runs/original/bi/favourite").symlink_to(RUN.readlink())
    mine = [Path("out", name) for name in names] + [step / "scores.csv", step / "more/notes.txt"]

    (step / "counts.npy").write_text("changed")
    assert run()[0] == 0 and len(done) == 1  # The step is done again.
    assert (RUN / "scores.csv").exists()
    assert Path("out/outdated/steps", step.name, "counts.npy").read_text() == "changed"

    assert f"stays in {step.absolute()}" in run("models.bi.order=3")[1]
    assert not (RUN / "scores.csv").exists()  # They are another model's.
    for command in (["status"], ["report"], ["cancel"], ["clean", "--delete"]):
        status, printed, _ = cli(*command, "out")
        assert status == 0
    assert f"not as Rearing wrote it: {step / 'scores.csv'}" in printed
    assert {path.name for path in step.iterdir()} == {"scores.csv", "more"}
    assert [path.read_text() for path in mine] == ["mine"] * len(mine)
    assert Path("out/runs/original/bi/favourite").is_symlink()
    assert cli("clean", "out")[1] == "Nothing to delete.\n"


def test_a_second_study_of_the_same_name_is_refused(run, study, edit, done):
    second = Path(shutil.copytree(study.parent, "second"), "study.yaml")
    assert run(out=None)[0] == 0
    assert run(file=second, out=None)[0] == 0 and not done  # So far it is the same study.
    assert run(out=None)[0] == 0
    before = contents("rearing-out")
    edit(second.parent / "items.csv", "old fish", "old hens")
    status, errors = run(file=second, out=None)
    assert status == 2 and "--out" in errors and str(study) in errors
    assert contents("rearing-out") == before

    Path("rearing-out/study/.origin.json").unlink()  # As in format 1.
    assert run(file=second, out=None)[0] == 2
    assert run("models.bi.order=3", out=None)[0] == 0
    assert run(file=second, out=None)[0] == 2
    Path("rearing-out/study/.origin.json").write_text("")
    assert run(file=second, out=None)[0] == 0


@pytest.mark.parametrize("format_1", [False, True])
@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_study_that_goes_elsewhere_with_its_folder_resumes(run, study, edit, done, carry, format_1):
    run(out="project/out")
    if format_1:
        Path("project/out/.origin.json").unlink()
    carry("project", "elsewhere")
    assert run("models.tri={type: ngram, order: 3}", file="elsewhere/study.yaml", out="elsewhere/out")[0] == 0
    assert done and all("tri" in name for name in done)


def test_a_renamed_study_resumes_and_a_preset_is_no_other_study(run, study, cli):
    run()
    assert run("models.bi.order=3", file=study.rename(study.with_name("final.yaml")))[0] == 0
    status, _, errors = cli("run", "demo", "--out", "out")
    assert status == 2 and "final.yaml" in errors


def test_names_that_differ_by_case_get_distinct_folders(run):
    models = "models={bi: {type: ngram, order: 2}, BI: {type: ngram, order: 3}, Uni: {type: ngram, order: 1}}"
    run()
    assert run(models)[0] == 0
    folders = sorted(Path("out/runs/original").iterdir())
    assert [path.name.partition("-")[0] for path in folders] == ["BI", "Uni", "bi"]
    assert len({path.name.lower() for path in folders}) == 3 and folders[1].name == "Uni"
    assert [order_of(path / "model") for path in folders] == [3, 1, 2]


@pytest.mark.parametrize("mine", [[], ["scores.csv"]])
def test_a_copy_without_links_gives_the_new_model(run, mine):
    run("models.gone={type: ngram, order: 1}", out="first")
    shutil.copytree("first", "out")  # As `cp -rL` does.
    backup = shutil.copytree(RUN.parent, RUN.parent.with_name("backup"))
    save(RUN, mine)
    assert run("models.bi.order=3")[0] == 0
    step = next(key for key in read_json(Path("out/manifest.json"))["steps"].values() if "ngram" in key)
    assert order_of(RUN) == 3 and order_of(backup / "model") == 2
    new = {path.name: content for path, content in contents(Path("out/steps", step)).items()}
    assert {path.name: path.read_bytes() for path in RUN.iterdir()} == {**new, **dict.fromkeys(mine, b"mine")}
    assert not Path("out/runs/original/gone").exists()


def test_a_link_that_became_a_file_leads_to_the_model_again(run, cli):
    run()
    target = RUN.readlink()
    RUN.unlink()
    RUN.write_text(str(target))  # As Git writes it on Windows.
    assert cli("report", "out")[0] == 0 and order_of(RUN) == 2


def test_without_links_runs_holds_copies(run, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError("A required privilege is not held by the client")

    monkeypatch.setattr(os, "symlink", refuse)
    for order in (3, 2):
        status, errors = run(f"models.bi.order={order}")
        assert status == 0 and order_of(RUN) == order and "out of date" not in errors
    assert list(pd.read_csv("out/results/runs.csv")["status"]) == ["done"]
