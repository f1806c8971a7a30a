"""N-grams, pretrained models, outside scores and the user's own network, within a study."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rearing
from rearing.errors import InputError
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan
from rearing.study.steps.runs.pretrained import is_absent

pytestmark = pytest.mark.usefixtures("done", "no_page")

THEIRS = {"type": "scores", "values": "sum", "base": "e"}
OWN = """\
from torch import nn

def build(vocabulary, width):
    return nn.Sequential(nn.Embedding(vocabulary, width), nn.Linear(width, vocabulary))
"""


def scored(cli, *arguments):
    status, printed, errors = cli("score", *arguments)
    assert status == 0, errors
    return pd.read_csv(io.StringIO(printed), dtype={"item": str}, keep_default_na=False)["logprob"]


def test_an_ngram_is_estimated_once_a_condition(study, done, cli):
    models = {"uni": {"type": "ngram", "order": 1}, "tri": {"type": "ngram", "order": 3}}
    tables = rearing.run(study, "out", overrides={"models": models, "seeds": [1, 2, 3]})
    runs = tables["runs"].set_index(["condition", "model"])
    assert len(runs) == 6 and runs["seed"].isna().all()
    assert runs.loc[("original", "tri"), "validation_loss"] < runs.loc[("original", "uni"), "validation_loss"]
    # Every order of the same words is as likely under a unigram, and a tie is no win.
    assert tables["items"].query("model == 'uni'")["tie"].all()
    assert tables["instances"].query("condition == 'removed'")["seen"].tolist() == [0, 0]
    ours = tables["scores"].query("condition == 'removed' and model == 'tri'")["logprob"]
    again = scored(cli, "out/runs/removed/tri/model", study.parent / "items.csv")
    assert again[:6].tolist() == pytest.approx(ours.tolist())


def test_an_ngram_on_a_language_does_not_beat_the_floor():
    sizes = {"train": 2000, "validation": 200, "short": 500, "medium": 0, "embedded": 0, "transitivity": 0}
    corpus = {"grammar": "six-orders", "languages": ["000"], "sentences": sizes | {"case": 20}}
    overrides = {"corpus": corpus, "models": {"tri": {"type": "ngram", "order": 3}}, "contrasts": None}
    tables = rearing.run("demo", "out", overrides={**overrides, "questions": None})
    (row,) = tables["perplexity"].itertuples()
    assert row.floor < row.perplexity < 3 * row.floor
    assert len(tables["items"]) == 20


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_pretrained_model_is_a_baseline_with_no_condition(study, edit, cli):
    opt = {"type": "opt", "layers": 1, "width": 8, "heads": 1}
    rearing.run(study, "first", overrides={"models": {"opt": opt}, "conditions": None, "contrasts": None})
    assert cli("export", "first/runs/original/opt/seed-1", study.parent / "exported")[0] == 0
    edit(study, "models:\n", "models:\n  old: {type: pretrained, name: exported}\n")
    absent = {"type": "pretrained", "name": "no/such/folder", "optional": True}
    overrides = {"models.huge": absent, "contrasts": [["rnn", "old"], ["rnn", "huge"]]}
    tables = rearing.run(study, "out", overrides=overrides)

    assert list(tables["models"]["model"]) == ["old", "rnn"]
    own = tables["items"].query("model == 'old'")
    assert (set(own["condition"]), set(own["metric"]), len(own)) == ({""}, {"mean"}, 3)
    assert set(tables["model_contrasts"]["b"]) == {"old"}
    direct = scored(cli, "first/runs/original/opt/seed-1", study.parent / "items.csv")[:6]
    assert tables["scores"].query("model == 'old'")["logprob"].tolist() == pytest.approx(
        list(direct), abs=1e-4
    )


def test_snapshots_give_accuracy_by_update(study):
    tables = rearing.run(study, "out", overrides={"training.snapshots": 2, "training.epochs": 2})
    steps = tables["accuracy_steps"].query("condition == 'original'")
    final = tables["runs"]["updates"].iloc[0]
    assert len(steps) == 3 and steps["update"].iloc[-1] == final
    assert steps["accuracy"].iloc[-1] == tables["accuracy"]["accuracy"].iloc[0]
    assert set(tables["snapshots"]["item"]) == {"007", "no", "nan"}


def test_the_users_network_is_retrained_when_its_source_changes(study, done, edit):
    (code := study.parent / "mine.py").write_text(OWN)
    edit(
        study, "{type: rnn, width: 8, layers: 1}", "{type: python, code: mine.py:build, options: {width: 4}}"
    )
    runs = rearing.run(study, "out")["runs"]
    assert list(runs["status"]) == ["done"] * 3
    assert str(code) in json.loads(Path("out/manifest.json").read_text())["inputs"]
    done.clear()
    rearing.run(study, "out")
    assert not done
    edit(code, "nn.Linear(width, vocabulary)", "nn.Linear(width, vocabulary, bias=False)")
    assert rearing.run(study, "out")["runs"]["parameters"].iloc[0] < runs["parameters"].iloc[0]
    edit(code, "nn.Embedding", "nn.Embeding")
    with pytest.raises(InputError, match=r"mine.py, line 4: AttributeError"):
        rearing.run(study, "out")


def test_the_published_scores_give_the_published_figures(shared_data, tmp_path, monkeypatch):
    for name in ("stimuli", "scores"):
        (tmp_path / f"aann-{name}").symlink_to(shared_data / "aann" / name)
    monkeypatch.setenv("REARING_DATA", str(tmp_path))
    flags = {"table": str(shared_data / "aann/stimuli/rated_items.csv"), "on": "idx"}
    overrides = {f"tests.{t}.join.flags": flags for t in ("aann", "anan", "naan")}
    overrides |= {f"tests.{t}.groups": "prefix_bug" for t in ("aann", "anan", "naan")}
    tables = rearing.run("aann-published", "out", overrides=overrides)

    names = ["original", "no-aann", "naan", "naan", "anan", "anan", "no-measure", "", ""]
    expected = pd.read_csv(shared_data / "aann/scores/expected.csv")[: len(names)]
    keys = list(zip(names, ["opt"] * 7 + ["gpt2-xl", "llama-2-7b"], expected["test"], strict=True))

    def found(table, column):
        return table.set_index(["condition", "model", "test"])[column][keys].to_numpy()

    assert found(tables["accuracy"], "accuracy") == pytest.approx(expected["accuracy"].to_numpy(), abs=1e-6)
    assert found(tables["mean_scores"], "score")[:7] == pytest.approx(expected["mean_slor"][:7], abs=1e-6)
    for value, column in {"0": "accuracy_1932_clean", "1": "accuracy_95_prefix_bug"}.items():
        part = tables["accuracy_groups"].query(f"value == '{value}'")
        assert found(part, "accuracy") == pytest.approx(expected[column].to_numpy(), abs=1e-6)
    fall = tables["score_contrasts"].query("a == 'original' and b == 'no-measure' and test == 'aann'")
    assert np.round(fall["relative"].item(), 3) == 0.366
    answers = tables["answers"].set_index("question").loc[["reading-helps", "above-chance"]]
    assert answers["estimate"].round(3).tolist() == [0.229, 0.273]
    assert answers["verdict"].eq("higher").all() and answers["answer"].str.startswith("Yes. ").all()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([{"test": "ordre", "tables": "s.csv"}], "no test 'ordre'. Did you mean 'order'"),
        ([{"test": "order", "condition": "other", "tables": "s.csv"}], "no condition 'other'"),
        ([{"test": "order", "tables": {1: "s.csv"}}], "a baseline has no seeds"),
        ([{"test": "order", "condition": "original", "tables": {1: "s.csv", 2: "s.csv"}}], "named twice"),
        ([{"test": "order", "tables": "s.csv"}], "sums with no token counts"),
    ],
)
def test_faulty_outside_scores_are_refused_before_any_work(study, done, tmp_path, files, message):
    (tmp_path / "s.csv").write_text("item,good,bad\n007,-1,-2\nno,-1,-2\nnan,-1,-2\nseen,-1,-2\n")
    metric = {} if "token counts" in message else {"tests.order.metric": "logprob"}
    with pytest.raises(InputError, match=message):
        rearing.run(study, "out", overrides={"models.theirs": THEIRS | {"files": files}} | metric)
    assert not done


def test_a_contrast_between_two_metrics_gets_no_verdict(tmp_path):
    def table(name, good, bad):
        Path(name).write_text("item,good,bad\n" + "".join(f"{n},{good},{bad}\n" for n in range(30)))
        return name

    files = [
        {"test": "t", "condition": "a", "tables": table("a.csv", -2, -1), "unigram": table("u.csv", -9, -1)},
        {"test": "t", "condition": "b", "tables": table("b.csv", -2, -1)},
    ]
    study = {"models": {"m": THEIRS | {"files": files}}, "contrasts": [["a", "b"]]}
    study["tests"] = {"t": {"items": table("items.csv", "x y", "y x"), "metric": "logratio"}}
    Path("study.yaml").write_text(json.dumps(study))
    tables = rearing.run("study.yaml", "out")
    assert tables["contrasts"][["estimate", "verdict"]].to_numpy().tolist() == [[1, "no verdict"]]
    assert set(tables["long"]["metric"]) == {"logratio", "logprob"}


@pytest.mark.parametrize("scale", [{"base": "10"}, {"values": "mean"}])
def test_a_unigram_column_of_unknown_scale_is_refused(study, scale):
    rows = [
        f"{item},{variant},-5,2,-8" for item in ("007", "no", "nan", "seen") for variant in ("good", "bad")
    ]
    Path("s.csv").write_text("\n".join(["item,variant,logprob,tokens,unigram_logprob", *rows]))
    theirs = THEIRS | scale | {"files": [{"test": "order", "tables": "s.csv"}]}
    with pytest.raises(InputError, match="another scale"):
        rearing.run(study, "out", overrides={"models.theirs": theirs})


def test_an_optional_model_needs_its_weights_here(study, monkeypatch):
    cached = {"config.json"}
    monkeypatch.setattr(
        "huggingface_hub.try_to_load_from_cache", lambda _, file: file if file in cached else None
    )
    loaded = load_study(study, {"models.big": {"type": "pretrained", "name": "a/b", "optional": True}})
    assert is_absent(loaded.settings.models["big"], loaded.scope)
    cached.add("model.safetensors.index.json")
    assert not is_absent(loaded.settings.models["big"], loaded.scope)


@pytest.mark.parametrize(("preset", "runs"), [("aann", 23 * 4), ("aann-ngram", 23)])
def test_the_full_presets_can_be_planned(preset, runs, study, shared_data, english_pipeline, monkeypatch):
    Path("aann-stimuli").symlink_to(shared_data / "aann/stimuli")
    monkeypatch.setenv("REARING_DATA", str(Path.cwd()))
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    plan = make_plan(load_study(preset, {"corpus.text": study.parent / "text", "corpus.validation": None}))
    assert len(plan.runs) == runs
    assert [test["items"] for test in plan.tests.values()] == [2027, 2027, 2027, 3420]


@pytest.mark.parametrize("preset", ["aann", "aann-quick"])
def test_every_condition_is_in_a_question_or_a_figure(
    preset, study, shared_data, english_pipeline, monkeypatch
):
    Path("aann-stimuli").symlink_to(shared_data / "aann/stimuli")
    Path("aann-sentences").mkdir()
    Path("aann-sentences/aann_sentences.txt").write_text("We spent a beautiful five days there.\n")
    monkeypatch.setenv("REARING_DATA", str(Path.cwd()))
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    overrides = {"corpus": {"text": str(study.parent / "text")}}
    design = make_plan(load_study(preset, overrides)).design
    shown = {name for asked in design["questions"] for cell in asked["cells"] for name in cell["conditions"]}
    for figure in design["figures"].values():
        shown.update(name for row in figure["rows"].values() for name in row.values())
    assert shown == set(design["conditions"])
