import json
from pathlib import Path

import numpy as np
import pytest

import rearing
from rearing.inputs.presets import presets
from rearing.scoring.measures.word_surprisals import read_words
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan

STUDY = """\
corpus:
  grammar: cross-serial
  languages: [00000, 00101]
  words: {N: 25, VI: 20, VT: 4, VC: 2, ADJ: 3, P: 2, CAUS_ga: 2, CAUS_o: 2, CAUS_ni: 2}
  sentences: {train: 800, validation: 200, short: 300, medium: 0, long: 0, rel: 50,
              conj1: 0, conj2: 0, nested: 0, case: 12, crossing-plain: 0, crossing-rel: 0,
              crossing-conj1: 0, crossing-conj2: 0, crossing-nested: 0}
models:
  rnn: {type: rnn, width: 16, layers: 1}
training: {epochs: 4, learning_rate: 0.02, batch_tokens: 256}
seeds: [1]
contrasts: [[00000, 00101]]
"""


@pytest.fixture
def languages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("languages.yaml").write_text(STUDY)
    return Path("languages.yaml")


def test_two_languages_run_to_their_report(languages, done):
    tables = rearing.run(languages)

    perplexity = tables["perplexity"]
    assert perplexity[["condition", "set", "sentences"]].to_numpy().tolist() == [
        [code, name, size] for code in ("00000", "00101") for name, size in (("short", 300), ("rel", 50))
    ]
    short = perplexity.query("set == 'short'")
    assert ((short["floor"] < short["perplexity"]) & (short["perplexity"] < 2 * short["floor"])).all()
    # Short sentences and validation sentences are drawn alike, but are scored by different code.
    assert np.log(short["perplexity"]).tolist() == pytest.approx(
        tables["runs"]["validation_loss"].tolist(), abs=0.1
    )
    assert perplexity[["ending", "class", "word"]].sum(axis=1).tolist() == pytest.approx(
        np.log(perplexity["perplexity"])
    )
    by_length = tables["lengths"].query("set == 'short' and condition == '00000'")
    assert list(by_length["length"]) == [3, 4, 5, 6, 7, 8]
    assert list(by_length["tokens"]) == list(by_length["sentences"] * (by_length["length"] + 1))
    assert set(tables["scores"]["tokens"]) == {9}
    assert list(tables["accuracy"]["chance"]) == [0.5, 0.5]
    assert tables["covariates"].iloc[1].tolist() == ["00101", 0, 0, 1, 0, 1, 8.375]
    out = Path("rearing-out/languages")
    assert "\n00101,rnn,1,short," in (out / "results/perplexity.csv").read_text()
    assert "00101" in (out / "report.html").read_text()
    words = [read_words(path.parent, tables["items"]["item"]) for path in out.glob("steps/*/words.arrow")]
    nats = sum(one["bits"][one["scored"]].sum() for one in words) * np.log(2)
    assert -nats == pytest.approx(tables["scores"]["logprob"].sum())

    done.clear()
    rearing.run(languages, overrides={"corpus.sentences.rel": 60})
    assert {name.split()[0] for name in done} == {"generate", "list", "find", "gauge", "score"}


def test_tuning_chooses_on_validation_loss_then_trains_fresh_seeds(languages, done, no_page):
    def run(rates):
        tuning = {"search": "grid", "learning_rate": rates, "epochs": 1, "condition": "00101"}
        return rearing.run(languages, "out", overrides={"tuning": tuning})

    tables = run([1e-5, 0.02, 1e38])
    trials = tables["trials"]
    assert list(trials["status"]) == ["done", "done", "diverged"]
    assert list(trials["chosen"]) == list(trials["validation_loss"] == trials["validation_loss"].min())
    assert list(tables["runs"]["learning_rate"]) == [0.02, 0.02]
    steps = json.loads(Path("out/plan.json").read_text())["steps"].values()
    seeds = {
        kind: {step["settings"]["seed"] for step in steps if step["kind"] == kind}
        for kind in ("trial", "train")
    }
    assert not seeds["trial"] & seeds["train"]

    done.clear()
    run([1e-5, 0.02, 1e38, 1e-4])
    assert done == ["tune 00101 / rnn / trial 4", "choose 00101 / rnn"]


def test_own_items_for_a_language(languages, done, no_page):
    Path("items.csv").write_text("item,good,bad\n1,ga o,o ga\n")
    asked = {"tests.own": {"items": "items.csv"}}
    assert list(rearing.run(languages, "out", overrides=asked)["accuracy"]["test"].unique()) == [
        "case",
        "own",
    ]
    Path("items.csv").write_text("item,good,bad\n1,ga o,o Lea\n")
    with pytest.raises(rearing.InputError, match="item '1' has the word 'Lea'"):
        rearing.run(languages, "out", overrides=asked)


def test_the_default_regression_never_pools_two_models(languages):
    def formula(second):
        plan = make_plan(load_study(languages, {"analysis.regression": "default", "models.second": second}))
        return plan.design["regression"]

    assert formula({"type": "lstm"}).startswith("log(perplexity) ~ architecture * stack + base_order")
    assert formula({"type": "rnn"}).startswith("log(perplexity) ~ model + base_order")


def test_own_covariates(languages):
    Path("counts.csv").write_text("Condition;Frequency;family\n00101;3;a\n00000;5;b\n11111;x;c\n")
    plan = make_plan(load_study(languages, {"analysis.covariates": "counts.csv"}))
    assert [(row["frequency"], row["family"]) for row in plan.covariates] == [(5, "b"), (3, "a")]
    Path("counts.csv").write_text("condition;size\n00101;3,5\n00000;1 200\n")
    with pytest.raises(rearing.InputError, match="line 3: 'size' is '1 200'. Give a number"):
        make_plan(load_study(languages, {"analysis.covariates": "counts.csv"}))
    Path("counts.csv").write_text("condition,tokens\n00101,3\n00000,5\n")
    with pytest.raises(rearing.InputError, match="a column 'tokens' of their own"):
        make_plan(load_study(languages, {"analysis.covariates": "counts.csv"}))
    Path("counts.csv").write_text("condition,frequency\n101,3\n0,5\n")
    with pytest.raises(rearing.InputError, match="no row for the condition '00000'.*dropped its zeros"):
        make_plan(load_study(languages, {"analysis.covariates": "counts.csv"}))


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("corpus.languages=[0010]", "corpus.languages: "),
        ("corpus.languages=[00101, 00101]", "listed twice"),
        ("corpus.sentences.validation=0", "needs the grammar's 'validation' set"),
        ("corpus.sentences.train=90000", "train"),
        ("corpus.words.NOUN=3", "NOUN"),
        ("conditions.a=[]", "this stands for 2 languages, and a corpus has one"),
        ("models.rnn={type: opt, positions: 8}", "limit of 8 positions"),
    ],
)
def test_a_fault_is_reported_by_plan(languages, cli, override, message):
    status, _, err = cli("plan", languages, "--set", override)
    assert status == 2
    assert message in err


@pytest.mark.parametrize(
    ("preset", "fits"),
    [
        ("typology", 4320),
        ("typology-ablations", 2880),
        ("typology-small", 384),
        ("typology-medium", 864 + 9 * 8),
        ("crossing", 333),
        ("demo", 12),
    ],
)
def test_the_presets_plan_their_fits(preset, fits):
    plan = make_plan(load_study(preset))
    assert len(plan.runs) + len(plan.trials) == fits


def test_init_lists_and_writes_the_presets(languages, cli):
    assert [line.split()[0] for line in cli("init")[1].splitlines()] == [
        *presets("study"),
        *presets("construction"),
        *presets("grammar"),
        *presets("items"),
        *presets("templates"),
    ]
    assert cli("init", "demo")[0] == cli("init", "six-orders")[0] == 0
    assert (
        len(
            make_plan(
                load_study(
                    "demo.yaml",
                    {"corpus": {"grammar": "six-orders.yaml"}, "contrasts": [], "questions": None},
                )
            ).conditions
        )
        == 6
    )
    assert load_study("demo.yaml").settings == load_study("demo").settings
    assert cli("init", "dem")[0] == 2


@pytest.mark.parametrize(("options", "kind"), [((), "study"), (("--kind", "construction"), "construction")])
def test_init_tells_presets_of_one_name_apart(cli, tmp_path, options, kind):
    assert cli("init", "aann", "--out", tmp_path / "a.yaml", *options)[0] == 0
    assert (tmp_path / "a.yaml").read_bytes() == presets(kind)["aann"].read_bytes()
