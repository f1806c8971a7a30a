"""Baselines, metrics, mean scores, groups, ratings, sweeps and snapshots."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rearing.analysis.analyse import analyse
from rearing.analysis.design import Design
from rearing.analysis.estimates.intervals import Sample, over_seeds_and_items

ITEMS = 120
DESIGN = Design(["a", "b"], ["m"], [1, 2, 3], [["a", "b"]], baselines=["big"])


@pytest.fixture
def tables(scored):
    rng = np.random.default_rng(0)
    cells = {
        (c, "m"): {seed: rng.random(ITEMS) < rate for seed in (1, 2, 3)}
        for c, rate in (("a", 0.8), ("b", 0.4))
    }
    found = scored(cells | {("", "big"): {None: rng.random(ITEMS) < 0.95}})
    items, rating = found["items"], rng.integers(1, 11, ITEMS)
    items["metric"] = np.where(items["model"].eq("big"), "mean", "slor")
    items["score"] = items["condition"].map({"a": 2, "b": 1.2, "": -5}) + rng.normal(0, 0.3, len(items))
    items["score"] += (rating[items["item"].astype(int)] - 5.5) / 10
    items["correct_slor"] = items["correct"].where(items["model"].eq("m"))
    items["correct_mean"] = 1.0 - items["correct"]
    stimuli = {"item": [f"{i:03}" for i in range(ITEMS)], "rating": rating.astype(str)}
    stimuli |= {"kind": np.resize(["x", "NA", "z"], ITEMS), "size": np.resize(["10", "9"], ITEMS)}
    found["stimuli"] = pd.DataFrame(stimuli).assign(test="t").sample(frac=1, random_state=0)
    return found


def means(tables, column, *keys):
    return tables["items"].merge(tables["stimuli"]).groupby(list(keys))[column].mean()


def test_a_baseline_stands_against_each_condition_and_its_metric_is_named(tables):
    found = analyse(tables, replace(DESIGN, model_contrasts=[["m", "big"]]))
    plain = means(tables, "correct", "condition")
    assert found["accuracy"].set_index("condition")["accuracy"].to_dict() == pytest.approx(plain.to_dict())
    assert list(found["accuracy"]["metric"]) == ["slor", "slor", "mean"]
    contrasts = found["model_contrasts"]
    assert list(contrasts["estimate"]) == pytest.approx([plain[c] - plain[""] for c in "ab"])
    assert set(contrasts["note"]) == {"the metrics differ: slor against mean"}


def test_baselines_alone_are_a_study(scored):
    tables = scored({("", "x"): {None: [1] * 9 + [0]}, ("", "y"): {None: [0] * 10}})
    found = analyse(tables, Design([], [], [], model_contrasts=[["x", "y"]], baselines=["x", "y"]))
    assert found["model_contrasts"][["estimate", "verdict"]].to_numpy().tolist() == [[0.9, "higher"]]
    assert "absent" not in found


def test_an_unjudged_test_has_scores_and_changes_no_verdict(tables):
    before = analyse(tables, DESIGN)
    tables["items"] = pd.concat([tables["items"], tables["items"].assign(test="u", correct=np.nan, tie=1)])
    tables["tests"] = pd.DataFrame({"test": ["t", "u"], "chance": [0.5, np.nan], "judged": [True, False]})
    after = analyse(tables, DESIGN)
    for name in ("accuracy", "accuracy_runs", "accuracy_metrics", "contrasts"):
        pd.testing.assert_frame_equal(after[name], before[name])
    assert list(after["score_contrasts"]["family_size"]) == [1, 1]


def test_each_metric_has_its_own_accuracy_where_it_exists(tables):
    found = analyse(tables, DESIGN)
    each = found["accuracy_metrics"].set_index(["metric", "condition"])["accuracy"]
    for metric in ("mean", "slor"):
        plain = means(tables, f"correct_{metric}", "condition").dropna()
        assert each[metric].to_dict() == pytest.approx(plain.to_dict())
    estimate = found["contrasts"]["estimate"].item()
    assert list(found["metric_contrasts"]["estimate"]) == pytest.approx([-estimate, estimate])


def test_a_fall_in_score_is_a_share_of_the_first_condition(tables):
    plain = means(tables, "score", "condition")
    found = analyse(tables, replace(DESIGN, one_tokenizer=False))
    assert list(found["mean_scores"]["score"]) == pytest.approx(list(plain[["a", "b", ""]]))
    row = found["score_contrasts"].iloc[0]
    assert row["relative"] == pytest.approx(1 - plain["b"] / plain["a"])
    assert (row["verdict"], row["note"]) == ("higher", "the tokenizers differ")
    for shift in (1.5, plain["a"] + 0.001):  # b across zero, then a at zero
        moved = tables | {"items": tables["items"].assign(score=tables["items"]["score"] - shift)}
        assert analyse(moved, DESIGN)["score_contrasts"]["relative"].isna().all()


def test_an_interval_for_scores_does_not_depend_on_their_unit(tables):
    found = analyse(tables, DESIGN)["mean_scores"]
    plain = stats.ttest_1samp(tables["items"].query("model == 'big'")["score"], 0).confidence_interval()
    assert tuple(found.loc[2, ["low", "high"]]) == pytest.approx(tuple(plain))
    tables["items"]["score"] /= 1000
    assert list(analyse(tables, DESIGN)["mean_scores"]["low"] * 1000) == pytest.approx(list(found["low"]))


def test_intervals_for_scores_cover_the_truth():
    rng = np.random.default_rng(0)
    noise = (
        rng.normal(0, 0.1, (3, 1)) + rng.normal(0, 0.5, 40) + rng.normal(0, 1, (3, 40)) for _ in range(600)
    )
    found = [over_seeds_and_items([Sample(values, np.arange(40))], bounded=False) for values in noise]
    assert 0.93 < np.mean([one.low < 0 < one.high for one in found]) < 0.99


def test_an_infinite_score_gives_no_mean(tables):
    tables["items"].loc[0, "score"] = -np.inf
    found = analyse(tables, replace(DESIGN, ratings={"t": "rating"}))
    assert list(found["mean_scores"]["score"].isna()) == [True, False, False]
    assert list(found["rating_correlations"]["r"].isna()) == [True, False, False]


def test_groups_are_as_if_each_were_a_test_in_one_family(tables):
    found = analyse(tables, replace(DESIGN, groups={"t": ["kind", "size", "missing"]}))
    assert list(found["accuracy_groups"].query("group == 'size'")["value"].unique()) == ["9", "10"]
    items = tables["items"].merge(tables["stimuli"])
    alone = analyse(tables | {"items": items[items["kind"].eq("NA")]}, DESIGN)
    for grouped, whole in (("accuracy_groups", "accuracy"), ("group_contrasts", "contrasts")):
        mine = found[grouped].query("value == 'NA'")[["low", "high", "items"]].to_numpy(float)
        assert mine == pytest.approx(alone[whole][["low", "high", "items"]].to_numpy(float))
    assert set(found["group_contrasts"]["family_size"]) == {5}
    assert found["contrasts"]["family_size"].item() == 1
    assert "no column 'missing'" in found["absent"]["reason"].item()


def test_a_group_that_is_a_cluster_has_an_interval_over_its_items(tables):
    items = tables["items"].merge(tables["stimuli"])
    tables |= {"items": items.assign(cluster=items["kind"]), "tests": tables["tests"].assign(cluster="kind")}
    found = analyse(tables, replace(DESIGN, groups={"t": ["kind"]}))["accuracy_groups"]
    assert set(found["clusters"]) == {ITEMS // 3}


def test_ratings_and_each_run_are_z_scored_over_the_rated_items(tables):
    tables["stimuli"].loc[5, "rating"] = "7.5"
    found = analyse(tables, replace(DESIGN, groups={"t": ["kind", "size"]}, ratings={"t": "rating"}))
    items = tables["items"].merge(tables["stimuli"])
    items["rating"] = items["rating"].astype(float)
    runs = items.groupby(["condition", "seed"], dropna=False)
    items[["score", "rating"]] = runs[["score", "rating"]].transform(stats.zscore)
    plain = items.query("condition == 'b' and kind == 'z' and size == '9'")[["rating", "score"]].mean()
    crossed = found["ratings"].query("value == 'z' and value_2 == '9' and (human or condition == 'b')")
    assert list(crossed["z"]) == pytest.approx(list(plain))
    assert len(found["ratings"]) == 4 * (3 + 2 + 6)

    big, row = items.query("model == 'big'"), found["rating_correlations"].iloc[-1]
    pearson = stats.pearsonr(big["score"], big["rating"])
    assert row["r"] == pytest.approx(pearson.statistic)
    assert row["rho"] == pytest.approx(stats.spearmanr(big["score"], big["rating"]).statistic)
    assert (row["low"], row["high"]) == pytest.approx(tuple(pearson.confidence_interval()), abs=0.03)


@pytest.mark.parametrize("rating", ["7,5", "NA", "good"])
def test_a_rating_that_a_study_refuses_is_not_guessed_at(tables, rating):
    tables["stimuli"].loc[3, "rating"] = rating
    with pytest.raises(ValueError, match=rating):
        analyse(tables, replace(DESIGN, ratings={"t": "rating"}))


def test_a_sweep_leaves_out_the_conditions_outside_it(tables):
    tables["covariates"] = pd.DataFrame({"condition": ["a", "b"], "dose": [np.nan, 0]})
    found = analyse(tables, replace(DESIGN, sweeps=["dose"]))["accuracy_sweeps"]
    assert found[["sweep", "value", "condition"]].to_numpy().tolist() == [["dose", 0, "b"]]
    assert found["accuracy"].item() == pytest.approx(means(tables, "correct", "condition")["b"])


def test_the_last_snapshot_is_the_final_accuracy(tables):
    last = tables["items"].query("model == 'm'").assign(update=100, tokens=6400)
    last = last.drop(columns="metric")
    tables["snapshots"] = pd.concat([last, last.query("seed < 3").assign(update=20, tokens=1280, correct=0)])
    found = analyse(tables, DESIGN)
    steps, shown = found["accuracy_steps"], ["accuracy", "low", "high"]
    assert steps.loc[0, ["update", "tokens", "seeds", "accuracy"]].tolist() == [20, 1280, 2, 0]
    assert steps[shown][2:].to_numpy() == pytest.approx(found["accuracy"][shown][:2].to_numpy())
