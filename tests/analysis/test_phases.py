from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rearing.analysis.analyse import analyse
from rearing.analysis.design import Design

DESIGN = Design(["plain", "after"], ["m"], [1, 2, 3], [["plain", "after"]], phases={"after": 2})
FALLING = [5.0, 4.5, 4.0, 3.5, 3.0]  # a validation every 100 tokens


def study(after, plain=(FALLING,) * 3, keep=lambda losses: losses[-1]):
    """From each seed's losses in the last phase. The first phase has 150 tokens, and a far lower loss."""
    runs, curves, phases = [], [], []
    for condition, seeds in (("plain", plain), ("after", after)):
        for seed, losses in enumerate(seeds, 1):
            run, earlier = {"condition": condition, "model": "m", "seed": seed}, 150 * (condition == "after")
            last = 100 * len(losses)
            runs.append({**run, "tokens_trained": earlier + last, "validation_loss": keep(losses)})
            if earlier:
                curves.append({**run, "phase": 1, "tokens": earlier, "validation_loss": 0.5})
                phases += [
                    {**run, "phase": n, "tokens_trained": size} for n, size in ((1, earlier), (2, last))
                ]
            for n, loss in enumerate(losses, 1):
                curves.append(
                    {**run, "phase": 1 + bool(earlier), "tokens": earlier + 100 * n, "validation_loss": loss}
                )
    runs = pd.DataFrame(runs).assign(status="done", updates=5)
    perplexity = runs.assign(
        set="validation", text="t", tokens=50, perplexity=np.exp(runs["validation_loss"])
    )
    return {
        "runs": runs,
        "curves": pd.DataFrame(curves),
        "phases": pd.DataFrame(phases),
        "perplexity": perplexity,
    }


def saving(tables, design=DESIGN):
    return analyse(tables, design)["tokens_saved"].iloc[0]


@pytest.mark.parametrize("contrast", [["plain", "after"], ["after", "plain"]])
def test_the_saving_is_where_the_last_phase_crosses_the_baselines_final_loss(contrast):
    tables = study([[4, 3.5, 2.5, 2], [4, 3, 2.5, 2], [4, 3.5, 3.25, 2.25]])
    row = saving(tables, replace(DESIGN, contrasts=[contrast]))
    saved = 500 - np.array([250, 200, 325])
    assert (row["condition"], row["baseline"], row["reached"], row["note"]) == ("after", "plain", 3, "")
    assert (row["tokens_needed"], row["saved"]) == pytest.approx((500 - saved.mean(), saved.mean()))
    for ends, values in ((["low", "high"], saved), (["net_low", "net_high"], saved - 150)):
        assert tuple(row[ends]) == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))


def test_equal_curves_save_nothing_even_if_the_baseline_trained_past_its_best():
    curves = np.random.default_rng(0).normal(FALLING + [3.5, 4], 0.1, (3, 7)).tolist()
    for keep in (min, lambda losses: losses[-1]):
        row = saving(study(curves, curves, keep))
        assert (row["saved"], row["net_saved"]) == pytest.approx((0, -150))


def test_no_mean_is_taken_over_only_the_seeds_that_got_there():
    row = saving(study([[4, 2], [4, 2.5], [4, 3.1]]))
    assert row[["tokens_needed", "saved", "net_saved", "low"]].isna().all()
    assert (row["reached"], row["note"]) == (2, "never reaches the baseline's final loss in 1 of 3 seeds")


def test_a_loss_reached_before_any_validation_is_only_a_bound():
    row = saving(study([[2.5, 2]] * 3))
    assert row["tokens_needed"] == 100
    assert "only an upper bound" in row["note"]


def test_a_rewording_in_more_tokens_must_reach_the_same_total_loss():
    tables = study([[3, 2, 1]] * 3)
    tables["perplexity"].loc[lambda runs: runs["condition"].eq("after"), "tokens"] = 100
    assert saving(tables)["tokens_needed"] == 250


def test_no_saving_is_counted_between_different_texts():
    tables = study([[4, 2]] * 3)
    tables["perplexity"]["text"] = tables["perplexity"]["condition"]
    found = analyse(tables, DESIGN)
    assert "tokens_saved" not in found
    assert found["absent"]["reason"].item() == "'after' and 'plain' are validated on different texts"


def test_accuracy_after_the_last_phase_is_the_final_accuracy(scored):
    tables = scored({(c, "m"): {seed: [1, 1, 1, 0] for seed in (1, 2, 3)} for c in DESIGN.conditions})
    first = tables["items"].query("condition == 'after'")
    tables["phase_items"] = first.assign(phase=1, tie=first["item"].eq("000"))
    found = analyse(tables, DESIGN)["accuracy_phases"][["condition", "phase", "accuracy"]]
    assert found.to_numpy().tolist() == [["after", 1, 0.5], ["after", 2, 0.75]]
