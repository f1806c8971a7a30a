import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rearing
from rearing.corpus.editing.editor import Editor
from rearing.files import checksum


def test_a_study_runs_to_its_report(study, done, cli):
    tables = rearing.run(study, "out", overrides={"seeds": [1, 2, 3], "description": "A <b>trial"})

    runs, accounts = tables["runs"], tables["accounting"].set_index("condition")
    assert list(runs["status"]) == ["done"] * 9
    assert runs["updates"].nunique() == 1
    assert set(runs["tokens_trained"]) == set(accounts["tokens_final"]) == set(accounts["tokens_original"])
    assert accounts.loc["removed", "tokens_removed"] == accounts.loc["removed", "tokens_copied"] > 0
    assert accounts.loc["enriched", "tokens_displaced"] == accounts.loc["enriched", "tokens_injected"] > 0

    changes = dict(list(tables["changes"].groupby("action")))
    assert {row.text[row.start : row.end] for row in changes["removed"].itertuples()} == {"very big"}
    assert set(changes["removed"]["reason"]) == {"very"}
    assert not pd.concat([changes["copied"], changes["displaced"]])["text"].str.contains("very").any()
    instances, natural = tables["instances"].query("seed == 1"), len(changes["removed"])
    assert list(instances["in_corpus"]) == [natural, 0, natural + 6]
    assert 0.8 * natural < instances["seen"].iloc[0] <= natural

    assert tables["set_aside"][["item", "condition"]].to_numpy().tolist() == [["seen", "enriched"]]
    assert set(tables["items"]["item"]) == set(tables["scores"]["item"]) == {"007", "no", "nan"}
    assert list(tables["stimuli"]) == ["test", "item", "prefix", "good", "bad"]
    assert list(tables["contrasts"]["measure"]) == ["accuracy", "log perplexity"]
    assert np.log(tables["perplexity"]["perplexity"]).tolist() == pytest.approx(
        runs["validation_loss"].tolist()
    )

    out = Path("out")
    manifest = json.loads((out / "manifest.json").read_text())
    assert (manifest["format"], manifest["seeds"]) == (1, [1, 2, 3])
    assert manifest["inputs"][str(study.parent / "items.csv")] == checksum(study.parent / "items.csv")
    assert {Path(name).suffix for name in manifest["files"] if (out / name).is_file()} == {
        ".html",
        ".csv",
        ".pdf",
        ".tex",
        ".txt",
    }
    assert "<p>A &lt;b&gt;trial</p>" in (out / "report.html").read_text()
    assert "\noriginal,rnn,1,order,007," in (out / "results" / "items.csv").read_text()

    status, printed, _ = cli("score", out / "runs/removed/rnn/seed-2", study.parent / "items.csv")
    ours = tables["scores"].query("condition == 'removed' and seed == 2")["logprob"]
    assert status == 0
    assert pd.read_csv(io.StringIO(printed))["logprob"][:6].tolist() == pytest.approx(ours.tolist(), abs=1e-5)


class TestCache:
    @pytest.fixture(autouse=True)
    def first(self, study, done, no_page):
        self.tables = rearing.run(study, "out")
        done.clear()

    def trained(self, done):
        return [name for name in done if name.startswith("train")]

    def test_a_second_run_does_nothing(self, study, done):
        again = rearing.run(study, "out")
        assert done == []
        assert again.keys() == self.tables.keys()
        assert all(again[name].equals(self.tables[name]) for name in again)

    def test_one_more_seed_trains_only_that(self, study, done):
        rearing.run(study, "out", overrides={"seeds": [1, 2]})
        assert len(self.trained(done)) == 3
        assert all("/ seed 2" in name for name in done)

    def test_one_more_condition_trains_only_that(self, study, done):
        edits = [{"remove": "project/very.yaml"}, {"inject": "project/extra.txt"}]
        tables = rearing.run(study, "out", overrides={"conditions.both": edits})
        assert [name for name in done if "both" not in name] == ["look for order in training"]
        assert self.trained(done) == ["train both / rnn / seed 1"]
        assert tables["instances"]["in_corpus"].iloc[-1] == 2

    def test_an_edited_pattern_rebuilds_only_what_depends_on_it(self, study, done, edit):
        edit(study.parent / "very.yaml", "name: very", "name: very  # a comment\ndescription: new")
        rearing.run(study, "out")
        assert done == []
        edit(study.parent / "very.yaml", "word=big\n", "word=big\n  - noun: word=dog|word=dogs\n")
        rearing.run(study, "out")
        assert self.trained(done) == ["train removed / rnn / seed 1", "train enriched / rnn / seed 1"]
        assert not {"read text", "tokenize", "score original / rnn / seed 1"} & set(done)

    def test_a_pattern_with_the_same_matches_trains_nothing(self, study, done, edit):
        edit(study.parent / "very.yaml", "word=very", "word=very|word=most")
        rearing.run(study, "out")
        assert "search for very" in done
        assert self.trained(done) == []

    def test_new_items_are_scored_without_training(self, study, done, edit):
        edit(study.parent / "items.csv", "old very", "fish old")
        rearing.run(study, "out")
        assert self.trained(done) == []
        assert "test original / rnn / seed 1 on order" in done

    def test_changed_text_trains_everything(self, study, done, edit):
        edit(study.parent / "text" / "a.txt", "horse", "mouse")
        rearing.run(study, "out")
        assert len(self.trained(done)) == 3

    def test_moved_folders_stay_cached(self, study, done):
        moved = study.parent.rename("elsewhere")
        rearing.run(moved / "study.yaml", Path("out").rename("moved"))
        assert done == []
        assert Path("moved/runs/original/rnn/seed-1/model.safetensors").is_file()

    def test_a_truncated_file_is_made_again(self, study, done):
        Path("out/runs/removed/rnn/seed-1/model.safetensors").write_bytes(b"")
        tables = rearing.run(study, "out")
        assert self.trained(done) == ["train removed / rnn / seed 1"]
        assert tables["scores"].equals(self.tables["scores"])

    def test_outdated_results_go_and_the_users_files_stay(self, study):
        Path("out/results/mine.csv").write_text("x")
        assert Path("out/results/contrasts.csv").exists()
        rearing.run(study, "out", overrides={"contrasts": None})
        assert not Path("out/results/contrasts.csv").exists()
        assert Path("out/results/mine.csv").exists()


def test_a_study_never_reads_its_own_output(study, done, no_page):
    rearing.run(study, study.parent / "text" / "out")
    done.clear()
    rearing.run(study, study.parent / "text" / "out")
    assert done == []


def test_a_warm_up_longer_than_the_run_is_pointed_out(study, done, no_page, caplog):
    rearing.run(study, "out", overrides={"training.warmup": 1000})
    assert "'rnn' stopped within its warm-up" in caplog.text


@pytest.mark.parametrize(("epochs", "caution"), [(1, True), (25, False)])
def test_a_model_that_learned_nothing_is_pointed_out(study, done, no_page, cli, epochs, caution):
    _, out, _ = cli("run", study, "--set", f"training.epochs={epochs}", "--set", "models.rnn.width=32")
    assert ("learned no more than how frequent each token is" in out) == caution
    assert "Set aside from order, for being in training text: 1 item." in out


def test_equal_conditions_are_trained_once(study, done, no_page):
    tables = rearing.run(study, "out", overrides={"conditions.enriched": []})
    assert sum(name.startswith("train") for name in done) == 2
    assert list(tables["runs"]["status"]) == ["done"] * 3


def test_a_construction_that_should_be_gone_stops_the_study(study, done, monkeypatch):
    remove = Editor.remove
    monkeypatch.setattr(Editor, "remove", lambda self, lines, *why: remove(self, lines[1:], *why))
    with pytest.raises(rearing.InputError, match="'very' should be gone, but is still in: .*very big"):
        rearing.run(study, "out")
    assert not any(name.startswith("train") for name in done)


def test_a_file_that_changes_under_a_step_is_not_cached(study, done, monkeypatch):
    refill = Editor.refill
    monkeypatch.setattr(
        Editor, "refill", lambda self: ((study.parent / "extra.txt").write_text("x y"), refill(self))
    )
    with pytest.raises(rearing.InputError, match="extra.txt: the file changed while the study ran"):
        rearing.run(study, "out", overrides={"conditions.removed": None, "contrasts": None})


def test_a_failed_run_is_named_and_the_others_go_on(study, done, cli):
    wild = "models.wild={type: opt, width: 8, layers: 1, training: {learning_rate: 1e30}}"
    status, out, err = cli("run", study, "--out", "out", "--set", wild)
    assert status == 1
    assert "failed: train removed / wild / seed 1: Diverged: the loss or its gradient is not finite" in err
    assert "under three seeds" in err
    assert out.rstrip().endswith("report.html")
    assert list(pd.read_csv("out/results/runs.csv")["status"]) == ["done", "failed"] * 3

    _, out, _ = cli("status", "out")
    assert out.splitlines()[3].split() == ["runs", "3", "0", "0", "3"]
    assert "train enriched / wild / seed 1: Diverged" in out

    Path("out/report.html").unlink()
    study.parent.rename("gone")
    assert cli("report", "out")[0] == 0
    assert "not finite" in Path("out/report.html").read_text()


def test_names_stay_text(study, done, no_page):
    name = "../<b>[red] $x_1$ 日本"
    tables = rearing.run(study, "out", overrides={"conditions": {name: []}, "contrasts": None})
    assert list(tables["runs"]["condition"]) == [name]
    assert len(list(Path("out/runs").glob("*/rnn/seed-1/model.json"))) == 1
