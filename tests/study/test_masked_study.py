import io
import re
from pathlib import Path

import pandas as pd
import pytest

import rearing
from rearing.errors import InputError
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan

GPT = {"type": "gpt", "layers": 1, "width": 8}
MODELS = {
    "cloze": {**GPT, "objective": "masked"},
    "both": {**GPT, "objective": "mixed"},
    "both-masked": {**GPT, "objective": "mixed", "scored_as": "masked"},
}
BASE = {"models": MODELS, "tests.order.metric": "logprob", "training.block_length": 32}


def test_from_the_file_to_the_report(study, done, tmp_path, cli):
    asked = {"condition": "original", "model": "both-masked", "outcome": "score", "against": "untrained"}
    more = {"conditions.enriched": None, "training.snapshots": 1, "questions": {"learned": asked}}
    out = tmp_path / "out"
    rearing.run(study, out=out, overrides={**BASE, **more})
    assert sum(name.startswith("train original") for name in done) == 2  # The mixed one is trained once.
    assert set(pd.read_csv(out / "results/perplexity.csv")["model"]) == {"both"}
    assert set(pd.read_csv(out / "results/accuracy_steps.csv")["model"]) == set(MODELS)
    assert pd.read_csv(out / "results/answers.csv")["estimate"].notna().all()
    methods = (out / "methods.txt").read_text()
    assert methods.count("pseudo-log-likelihood") == 2 and "predict masked tokens (40%" in methods

    scores, items = pd.read_csv(out / "results/scores.csv"), study.parent / "items.csv"
    found = {}
    for name, options in (("cloze", []), ("both", []), ("both-masked", ["--scored-as", "masked"])):
        status, table, err = cli("score", out / f"runs/original/{name}/seed-1", items, *options)
        assert status == 0 and ("pseudo-log-likelihood" in err) == (name != "both")
        found[name] = list(pd.read_csv(io.StringIO(table))["logprob"])
        in_study = scores[scores["model"].eq(name) & scores["condition"].eq("original")]["logprob"]
        assert found[name] == pytest.approx(list(in_study), abs=1e-4)
    assert found["both"] != found["both-masked"]

    cloze = out / "runs/original/cloze/seed-1"
    for arguments, message in (
        (["score", cloze, items, "--scored-as", "causal"], "cannot be scored as causal"),
        (["score", cloze, items, "--metric", "slor"], "this masked model gives none"),
        (["export", cloze, tmp_path / "exported"], "masked run cannot be exported"),
    ):
        status, _, err = cli(*arguments)
        assert status == 2 and message in " ".join(err.split())
    assert cli("export", out / "runs/original/both/seed-1", tmp_path / "exported")[0] == 0


def question(**keys):
    return {"questions": {"q": {"condition": "original", **keys}}}


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"tests.order.metric": "slor"}, "`slor` sets a probability .* masked model 'cloze' gives none"),
        ({"tests.news": {"perplexity": "project/extra.txt"}}, "'cloze' gives no probabilities"),
        (question(model="cloze", outcome="loss", against="untrained"), "'cloze' .* has no perplexity"),
        (question(compare=["both", "both-masked"], outcome="margin"), "margins are on different scales"),
        (question(compare=["cloze", "both"], outcome="score"), "scores are on different scales"),
        ({"models.cloze.scored_as": "causal"}, "objective is masked, so it cannot be scored as causal"),
        ({"models.rnn": {"type": "rnn", "scored_as": "masked"}}, "objective is causal"),
        ({"models.cloze.objective": "cloze"}, "masked"),
    ],
)
def test_what_makes_no_sense_is_refused_in_the_plan(study, overrides, message):
    with pytest.raises(InputError, match=message):
        make_plan(load_study(study, {**BASE, **overrides}))


def test_accuracies_can_be_compared_and_an_unused_key_is_named(study):
    overrides = {**BASE, **question(compare=["cloze", "both"]), "tests.order.end": True}
    warnings = " ".join(make_plan(load_study(study, overrides)).warnings)
    assert "`end` has no effect" in warnings and "most items end in a word" in warnings


def test_the_manuals_study_of_invented_words_runs(study, done, no_page, tmp_path):
    page = (Path(__file__).parents[2] / "docs/masked.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"```\w+\n# (\S+)\n(.*?)```", page, re.S):
        (tmp_path / name).write_text(text)
    small = {"corpus.text": study.parent / "text", "models.cloze": MODELS["cloze"], "seeds": [1]}
    tables = rearing.run(
        tmp_path / "dose.yaml", tmp_path / "out", overrides={**small, "sweep.dose": [0, 1, 5]}
    )
    assert list(tables["accounting"]["utterances_injected"]) == [0, 6, 30]
    assert tables["answers"]["estimate"].notna().all()
