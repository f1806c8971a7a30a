"""Each answer of one study, against the same figure worked out from the raw tables."""

import numpy as np
import pytest
import yaml
from scipy import stats
from typer.testing import CliRunner

import rearing
from rearing.analysis.estimates.intervals import holm
from rearing.cli.main import app

PAIR = {"compare": ["dose-16", "none"], "model": "rnn", "test": "order"}
MARGIN = {**PAIR, "outcome": "margin"}
ONE = {"condition": "dose-16", "model": "rnn", "test": "order"}
INTERACTION = "(end[what, gap] - end[that, gap]) - (end[what, nogap] - end[that, nogap])"
QUESTIONS = {
    "accuracy": PAIR,
    "margin": {**MARGIN, "ask": "Does it help?", "expect": "higher"},
    "small": {**MARGIN, "negligible": 50},
    "chance": ONE,
    "untrained": {**ONE, "outcome": "margin", "against": "untrained"},
    "rival": {**MARGIN, "rival": "bad_drop"},
    "preference": {**PAIR, "test": "liking"},
    "weights": {
        **ONE,
        "condition": [],
        "outcome": "score",
        "weights": {"dose-16": 1, "dose-4": -1, "dose-1": -1, "none": 1},
    },
    "models": {"compare": ["rnn", "bigram"], "test": "order", "outcome": "score"},
    "groups": {
        **ONE,
        "outcome": "score",
        "compare": [{"where": {"animal": "pet"}}, {"where": {"animal": "farm"}}],
    },
    "steps": {**ONE, "outcome": "score", "compare": [{"step": "end"}, {"step": 3}]},
    "area": {**MARGIN, "step": "area"},
    "slope": {"model": "rnn", "test": "order", "outcome": "margin", "slope": "dose", "scale": "log"},
    "regress": {**ONE, "outcome": "score", "regress": "length", "holding": "animal"},
    "two-levels": {**ONE, "outcome": "score", "regress": "animal"},
    "reference": {**ONE, "outcome": "score", "regress": "animal", "reference": "pet"},
    "two-of-six": {**ONE, "outcome": "score", "regress": "adjective", "where": {"adjective": ["red", "wet"]}},
    "two-gaps": {**MARGIN, "regress": "animal"},
    "two-slopes": {
        **MARGIN,
        "compare": [{"condition": ["dose-1", "dose-4"]}, {"condition": ["dose-4", "dose-16"]}],
        "slope": "dose",
    },
    "rivals": {**ONE, "compare": [{"rival": "bad_drop"}, {}]},
    "formula": {**ONE, "test": "gaps", "formula": INTERACTION},
    "claim": {**ONE, "test": "gaps", "formula": f"{INTERACTION} < 0"},
    "loss": {**PAIR, "test": "held"},
    "lengths": {**ONE, "test": "held", "regress": "tokens"},
    "validation": {**PAIR, "test": "validation"},
    "curve": {**PAIR, "test": "validation", "step": "area"},
    "seedless": {**MARGIN, "model": "bigram"},
}


def rows(table, **wanted):
    wanted = {"condition": "dose-16", "model": "rnn", "test": "order", **wanted}
    for column, value in wanted.items():
        if column in table and value is not None:
            table = table[table[column] == value]
    return table


def gap(figure):
    return figure("dose-16") - figure("none")


def mean_height(curve, x, y):
    curve = curve.sort_values(x)
    return np.trapezoid(curve[y], curve[x]) / np.ptp(curve[x].to_numpy(float))


def expected_estimates(tables):
    items, steps, scores, losses = (tables[name] for name in ("items", "step_items", "scores", "losses"))

    def mean(column, **wanted):
        return rows(items, **wanted)[column].mean()

    def variant(name, **wanted):
        return rows(scores, variant=name, **wanted)["logprob"].mean()

    def logprobs(name):
        return rows(scores, variant=name)["logprob"].to_numpy()

    def pet_margin(condition):
        with_columns = rows(items, condition=condition).merge(tables["stimuli"], on=["test", "item"])
        return with_columns.groupby("animal")["margin"].mean()[["farm", "pet"]] @ [-1, 1]

    def area(condition):
        curves = rows(steps, condition=condition, step="area").groupby(["seed", "trained"])["margin"].mean()
        return np.mean(
            [mean_height(run, "trained", "margin") for _, run in curves.reset_index().groupby("seed")]
        )

    def curve(condition):
        runs = rows(tables["curves"], condition=condition).groupby("seed")
        return np.mean([mean_height(run, "tokens", "validation_loss") for _, run in runs])

    def loss(test):
        return gap(lambda c: np.divide(*rows(losses, condition=c, test=test)[["nats", "tokens"]].sum()))

    def bits(cell):
        return -rows(scores, test="gaps", variant=f"{cell}:end")["logprob"].to_numpy() / np.log(2)

    own = rows(items).merge(tables["stimuli"], on=["test", "item"])
    is_pet, held = own["animal"] == "pet", rows(losses, test="held")
    interaction = bits("what,gap") - bits("that,gap") - bits("what,nogap") + bits("that,nogap")
    predictors = np.column_stack([np.ones(len(own)), own["length"].astype(float), is_pet])
    by_dose = [mean("margin", condition=f"dose-{dose}") for dose in (1, 4, 16)]
    margin, pets = (
        gap(lambda c: mean("margin", condition=c)),
        own["score"][is_pet].mean() - own["score"][~is_pet].mean(),
    )
    return {
        "accuracy": gap(lambda c: mean("correct", condition=c)),
        "margin": margin,
        "small": margin,
        "chance": mean("correct") - 1 / 3,
        "untrained": mean("margin") - rows(steps, step="untrained")["margin"].mean(),
        "rival": gap(lambda c: variant("good", condition=c) - variant("bad_drop", condition=c)),
        "preference": gap(lambda c: variant("good", condition=c) - variant("bad_swap", condition=c)),
        "weights": np.dot(
            [1, -1, -1, 1], [mean("score", condition=c) for c in QUESTIONS["weights"]["weights"]]
        ),
        "models": mean("score", condition=None) - mean("score", condition=None, model="bigram"),
        "groups": pets,
        "steps": mean("score") - rows(steps, step="3")["score"].mean(),
        "area": gap(area),
        "slope": np.polyfit(np.log10([1, 4, 16]), by_dose, 1)[0],
        "regress": np.linalg.lstsq(predictors, own["score"], rcond=None)[0][1],
        "two-levels": pets,
        "reference": -pets,
        "two-of-six": own.groupby("adjective")["score"].mean()[["red", "wet"]] @ [-1, 1],
        "two-gaps": gap(pet_margin),
        "two-slopes": (by_dose[1] - by_dose[0]) / 3 - (by_dose[2] - by_dose[1]) / 12,
        "rivals": np.mean(logprobs("good") > logprobs("bad_drop") + 1e-6) - mean("correct"),
        "formula": interaction.mean(),
        "claim": np.mean(interaction < -1e-6) - 0.5,
        "loss": loss("held"),
        "lengths": np.polyfit(held["tokens"], held["nats"] / held["tokens"], 1)[0],
        "validation": loss("validation"),
        "curve": gap(curve),
        "seedless": gap(lambda c: mean("margin", condition=c, model="bigram")),
    }


def test_every_kind_of_question(asking, done, no_page):
    as_contrasts = rearing.run(asking(), "out")
    contrasts = as_contrasts["contrasts"]
    assert as_contrasts["answers"][["estimate", "p_holm", "verdict"]].equals(
        contrasts[["estimate", "p_holm", "verdict"]]
    )

    done.clear()
    tables = rearing.run(asking(**QUESTIONS), "out")
    assert done and all(", for " in name for name in done)  # A new question trains and rescores nothing.
    answers = tables["answers"].set_index("question")
    assert list(tables["answers"])[:7] == ["question", "estimate", "low", "high", "p", "p_holm", "verdict"]
    assert answers["estimate"].to_dict() == pytest.approx(expected_estimates(tables), abs=1e-6)
    tested = answers["p"].notna()
    np.testing.assert_allclose(answers["p_holm"][tested], holm(answers["p"].fillna(1).to_numpy())[tested])
    for name, words in {
        "reference": "where animal is farm than where it is pet",
        "two-of-six": "where adjective is wet than where it is red",
        "two-gaps": "(animal: pet less farm)",
        "two-slopes": "in dose-1 and dose-4 than in dose-4 and dose-16",
        "slope": "The slope leaves out none",
        "rivals": "over the best bad variant",
    }.items():
        assert words in answers.loc[name, "answer"]
    assert "where chance is 50.0% and 33.3%" in answers.loc["rivals", "answer"]
    unequal = tables["answer_cautions"]["caution"].str.startswith("Chance is not the same")
    assert list(tables["answer_cautions"]["question"][unequal]) == ["rivals"]

    figures = ["estimate", "low", "high", "p"]
    (contrast,) = rows(contrasts)[figures].to_numpy()
    np.testing.assert_allclose(answers.loc["accuracy", figures].astype(float), contrast)
    seeds = (
        tables["answer_seeds"]
        .query("question == 'curve'")
        .pivot(index="seed", columns="cell", values="value")
    )
    assert answers.loc["curve", "p"] == pytest.approx(stats.ttest_rel(seeds["dose-16"], seeds["none"]).pvalue)

    assert answers.loc["small", "verdict"] == "no effect that matters"
    assert (
        answers.loc["seedless", "verdict"] == "no verdict" and "redraw" in answers.loc["seedless", "answer"]
    )
    assert answers.loc[["preference", "formula"], "outcome"].tolist() == ["preference", "formula"]
    assert answers.loc["formula", "unit"] == "bits"
    unclear = answers[answers["verdict"].str.startswith("unclear")]
    assert len(unclear) and unclear["answer"].str.contains("four times in five").all()

    # The untrained network is the one that training began with.
    start = rearing.run(asking(), "start", overrides={"training.snapshots": [0], "seeds": [2]})["snapshots"]
    untrained = rows(tables["step_items"], step="untrained", seed=2)
    assert untrained["correct"].tolist() == rows(start, update=0)["correct"].tolist()

    advice = CliRunner().invoke(app, ["power", "out"]).stdout
    assert yaml.safe_load(advice)["seeds"][:3] == [1, 2, 3]
    assert "# seedless\n#   There is nothing to forecast from" in advice
    aimed = CliRunner().invoke(app, ["power", "out", "--effect", "margin=0.00001"]).stdout
    assert "An effect of 0.0" in aimed and aimed != advice
