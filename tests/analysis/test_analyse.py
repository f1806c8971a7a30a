import json
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rearing.analysis.analyse import analyse
from rearing.analysis.design import Design

TWO = Design(["a", "b"], ["m"], [1, 2, 3], [["a", "b"]])


def coin(rate, seeds=(1, 2, 3), items=300, stream=0):
    return {seed: np.random.default_rng([stream, seed or 0]).random(items) < rate for seed in seeds}


def test_the_design_survives_json_and_needs_no_pandas():
    assert Design(**json.loads(json.dumps(asdict(TWO)))) == TWO
    check = "import sys, rearing.analysis.design; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_a_contrast_is_a_minus_b_whatever_the_order_of_rows(scored):
    a, b = coin(0.5), coin(0.9, stream=1)
    tables = scored({("a", "m"): a, ("b", "m"): b})
    found = analyse(tables, TWO)["contrasts"]
    assert found["estimate"].item() == pytest.approx(np.mean([*a.values()]) - np.mean([*b.values()]))
    assert found["verdict"].item() == "lower"
    tables["items"] = tables["items"].sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(analyse(tables, TWO)["contrasts"], found)


def test_seeds_are_paired_by_number(scored):
    a = {seed: coin(seed / 5)[1] for seed in (1, 2, 3, 4)}
    found = analyse(scored({("a", "m"): a, ("b", "m"): {seed: a[seed] for seed in (4, 3, 2)}}), TWO)[
        "contrasts"
    ]
    assert (found["estimate"].item(), found["seeds"].item()) == (0, 3)
    assert found["high"].item() < 0.02


def test_two_shared_seeds_give_no_verdict(scored):
    found = analyse(scored({("a", "m"): coin(0.1), ("b", "m"): coin(0.9, (2, 3, 4))}), TWO)["contrasts"]
    assert (found["verdict"].item(), found["seeds"].item()) == ("no verdict", 2)


def test_ties_and_identical_items_earn_nothing_and_are_counted(scored):
    tables = scored({("a", "m"): {1: [1, 1, 1, 1]}}, chance=0.2)
    tables["items"] = tables["items"].assign(tie=[1, 0, 0, 0], identical=[0, 1, 0, 0])
    found = analyse(tables, TWO)
    assert found["accuracy_runs"][["accuracy", "ties", "identical"]].to_numpy().tolist() == [[0.5, 1, 1]]
    assert found["accuracy"][["accuracy", "chance"]].to_numpy().tolist() == [[0.5, 0.2]]


def test_clusters_widen_the_interval_of_items_that_go_together(scored):
    outcomes = np.repeat([1, 0, 1, 1, 0, 1, 1, 0, 1, 1], 30)
    cells = {("a", "m"): {None: outcomes}, ("b", "m"): {None: np.zeros(300)}}
    alone = analyse(scored(cells), TWO)["contrasts"].iloc[0]
    clustered = analyse(scored(cells, clusters=np.arange(300) // 30), TWO)["contrasts"].iloc[0]
    assert clustered["se"] == pytest.approx(stats.sem(outcomes[::30]))
    assert alone["se"] == pytest.approx(stats.sem(outcomes))
    assert (clustered["note"], clustered["seeds"], clustered["clusters"]) == (
        "items alone; a verdict takes seeds",
        0,
        10,
    )


def test_items_that_only_share_their_ids_are_not_paired(scored):
    same = coin(0.5, [None])
    found = analyse(scored({("a", "m"): same, ("b", "m"): same}, paired=False), TWO)["contrasts"]
    welch = stats.ttest_ind(same[None] * 1.0, same[None] * 1.0, equal_var=False).confidence_interval()
    assert (found["low"].item(), found["high"].item()) == pytest.approx(tuple(welch))


def test_a_model_without_seeds_stands_against_each_seed(scored):
    net, ngram = coin(0.9), coin(0.5, [None], stream=1)
    design = Design(["a"], ["net", "ngram"], [1, 2, 3], model_contrasts=[["net", "ngram"]])
    found = analyse(scored({("a", "net"): net, ("a", "ngram"): ngram}), design)["model_contrasts"].iloc[0]
    assert found["estimate"] == pytest.approx(np.mean([*net.values()]) - ngram[None].mean())
    assert (found["seeds"], found["verdict"]) == (3, "higher")


@pytest.mark.parametrize("paired", [True, False])
def test_averages_leave_out_a_condition_that_any_model_has_not_finished(scored, paired):
    cells = {(c, m): coin(rate, stream=ord(c)) for c in "abc" for m, rate in (("x", 0.8), ("y", 0.6))}
    cells["c", "x"] = coin(0.0)
    tables = scored(cells, paired=paired)
    pending = pd.DataFrame([{"condition": "c", "model": "y", "seed": 4, "status": "pending"}])
    tables["runs"] = pd.concat([tables["runs"], pending])
    found = analyse(tables, Design(list("abc"), ["x", "y"], [1, 2, 3], model_contrasts=[["x", "y"]]))
    x, y = (np.mean([[*cells[c, m].values()] for c in "ab"]) for m in "xy")
    assert found["accuracy_models"]["accuracy"].tolist() == pytest.approx([x, y])
    pooled = found["model_contrasts"].query("pooled").iloc[0]
    assert (pooled["estimate"], pooled["conditions"]) == pytest.approx((x - y, 2))


def test_nothing_finished_is_said():
    design = Design(["a"], ["m"], [1], alignment="frequency", regression="perplexity ~ model")
    assert list(analyse({}, design)["absent"]["what"]) == ["results", "alignment", "regression"]


def test_perplexity_is_averaged_and_compared_as_its_logarithm(languages):
    rng = np.random.default_rng(0)
    tables, design = languages(
        lambda runs: 4 + runs["s1"] - 0.1 * runs["stack"].eq("sup") + rng.normal(0, 0.05, len(runs)),
        contrasts=[["10000", "00000"]],
        model_contrasts=[["rnn-sup", "rnn-none"]],
    )
    found = analyse(tables, design)
    loss = np.log(tables["perplexity"].set_index(["model", "condition", "seed"])["perplexity"]).sort_index()
    assert found["perplexity_models"]["perplexity"][0] == pytest.approx(stats.gmean(np.exp(loss["rnn-none"])))

    by_seed = loss.groupby(["model", "seed"]).mean()
    pooled = found["model_contrasts"].query("pooled").iloc[0]
    assert pooled["p"] == pytest.approx(stats.ttest_rel(by_seed["rnn-sup"], by_seed["rnn-none"]).pvalue)
    assert (pooled["verdict"], pooled["family_size"]) == ("lower", 1)
    within = found["model_contrasts"].query("not pooled")
    assert within["p_holm"].min() == pytest.approx(32 * within["p"].min())

    plain = stats.ttest_rel(loss["rnn-none", "10000"], loss["rnn-none", "00000"]).confidence_interval()
    assert tuple(found["contrasts"].loc[0, ["low", "high"]]) == pytest.approx(tuple(plain))


def test_different_tokenizers_are_compared_in_bits_per_byte(languages):
    tables, design = languages(
        lambda runs: 4 + runs["s1"],
        contrasts=[["10000", "00000"]],
        regression="log(perplexity) ~ s1",
        one_tokenizer=False,
    )
    runs = tables["perplexity"]
    coarse = runs["condition"].str.startswith("1")
    bits = 2 - coarse * (0.5 + 0.01 * runs["seed"])
    tables["perplexity"] = runs.assign(floor=np.nan, tokens=700 - 300 * coarse, bits_per_byte=bits)
    found = analyse(tables, design)
    contrast = found["contrasts"].iloc[0]
    assert (contrast["measure"], contrast["verdict"]) == ("bits per byte", "lower")
    assert found["perplexity_models"]["perplexity"].isna().all()
    assert "tokenizers differ" in found["absent"]["reason"].item()


def test_loss_by_length_weighs_tokens_and_keeps_an_unknown_floor_unknown():
    rows = pd.DataFrame(
        {"condition": ["a", "b"], "tokens": [10, 30], "nats": [10, 90], "floor_nats": [5, None]}
    )
    rows = rows.assign(model="m", seed=1, set="short", length=4, status="done")
    found = analyse({"lengths": rows, "runs": rows}, TWO)["loss_by_length"]
    assert found["loss"].item() == 2.5
    assert found["floor"].isna().all()


def test_a_test_that_some_conditions_lack_is_averaged_over_the_others(scored):
    cells = {(c, m): coin(rate, stream=ord(c)) for c in "abc" for m, rate in (("x", 0.8), ("y", 0.6))}
    tables = scored(cells)
    tables["items"] = tables["items"].query("condition != 'c'")
    found = analyse(tables, Design(list("abc"), ["x", "y"], [1, 2, 3], [["a", "c"]], [["x", "y"]]))
    x, y = (np.mean([[*cells[c, m].values()] for c in "ab"]) for m in "xy")
    assert found["accuracy_models"]["accuracy"].tolist() == pytest.approx([x, y])
    pooled = found["model_contrasts"].query("pooled").iloc[0]
    assert (pooled["estimate"], pooled["conditions"]) == pytest.approx((x - y, 2))
    assert set(found["contrasts"]["note"]) == {"not scored on this test"}
