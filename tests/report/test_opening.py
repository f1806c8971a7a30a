"""The answers with which the page opens and the terminal ends, and the cautions around them."""

import re
from dataclasses import asdict, replace

import numpy as np
import pytest

from rearing.analysis.analyse import analyse
from rearing.analysis.questions.question import Cell, Question, on_log_scale
from rearing.report.cautions import cautions, sign_flips
from rearing.report.figures import answers as figures

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


def cell(weight, condition, **keys):
    return Cell(weight, [condition], ["opt"], ["pairs"], **keys)


def asking(design, *questions):
    return replace(design, questions=list(map(asdict, questions)))


HELPS = Question("helps", "Does <b> help?", "accuracy", [cell(1, "enriched"), cell(-1, "original")])
CHANCE = Question("chance", "Above chance?", "accuracy", [cell(1, "removed")], "chance", 0.5, expect="higher")


def test_the_page_and_the_terminal_give_each_answer_and_a_shared_caution_once(page_of, text_study, drawn):
    tables, design = text_study()
    tables["runs"]["precision"] = np.where(tables["runs"]["seed"].eq(1), "bfloat16", "float32")
    items = tables["items"]
    items["tie"] = (items["condition"].eq("enriched") & items["item"].lt("030")).astype(int)
    page = page_of(tables, asking(design, HELPS, CHANCE))
    first, second = page.tables["answers"]["answer"]
    order = ["Does <b> help?", first, "Many items are ties", "Above chance?", second]
    for text in (page.text, page.printed):
        assert sorted(order, key=text.index) == order
        assert text.count("Many items are ties") == text.count("The runs differ in precision") == 1
    assert page.text.index(second) < page.text.index("The results below are exploratory")
    assert "Do enriched and original differ" not in page.text


def test_every_table_has_its_latex(page_of, tmp_path, text_study, drawn):
    tables, design = text_study()
    page = page_of(tables, asking(design, replace(HELPS, name="50% $x$")))
    named = re.findall(r"tables/\S+\.tex", page.text)
    assert len(named) == page.path.read_text("utf-8").count("<table>") > 8
    assert all((tmp_path / "out" / name).read_text("utf-8").startswith(r"\begin{tabular}") for name in named)
    estimate = 100 * page.tables["answers"]["estimate"].item()
    assert named[0] == "tables/answers.tex"
    assert rf"50\% \$x\$ & {estimate:+.1f} & " in (tmp_path / "out/tables/answers.tex").read_text("utf-8")


def test_the_figure_of_a_comparison_has_its_seeds_chance_estimate_and_band(page_of, text_study, drawn):
    tables, design = text_study()
    answer = page_of(tables, asking(design, replace(HELPS, negligible=0.05))).tables["answers"].iloc[0]
    above, below = figures.many_cells(*drawn["answer-helps"]).axes
    runs = 100 * tables["items"].groupby(["condition", "seed"])["correct"].mean()
    dots, _, chance = above.lines[:3]
    assert list(dots.get_xdata()) == pytest.approx([*runs["enriched"], *runs["original"]])
    assert list(dots.get_ydata().round()) == [0, 0, 0, 1, 1, 1]
    assert list(chance.get_xdata()) == [50, 50]
    assert below.lines[0].get_xdata() == pytest.approx([100 * answer["estimate"]])
    assert below.collections[0].get_segments()[0][:, 0] == pytest.approx(
        100 * answer[["low", "high"]].to_numpy(float)
    )
    assert (below.patches[0].get_x(), below.patches[0].get_width()) == pytest.approx((-5, 10))


def test_the_lines_of_a_slope_and_of_a_regression_have_the_answers_slopes(page_of, full_study, drawn):
    tables, design = full_study(models=["opt"], baselines=[])
    doses = np.array([0, 10, 100, 1000])
    centred = on_log_scale(doses) - on_log_scale(doses).mean()
    weights = centred / (centred**2).sum()
    cells = [cell(weight, f"dose-{dose}", dose=dose) for weight, dose in zip(weights, doses, strict=True)]
    slope = Question("slope", "Slope?", "accuracy", cells, slope="dose", log_scale=True)
    regress = Question("rated", "Rated?", "score", [cell(1, "original")], regress="rating")
    design = asking(replace(design, groups={}, ratings={}, contrasts=[]), slope, regress)
    estimates = page_of(tables, design).tables["answers"]["estimate"]

    ax = figures.over_doses(*drawn["answer-slope"]).axes[0]
    assert np.polyfit(*ax.lines[2].get_data(), 1)[0] == pytest.approx(100 * estimates[0])
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["0", "10", "100", "1,000"]
    dots, line = figures.over_items(*drawn["answer-rated"]).axes[0].lines
    scores = tables["items"].query("condition == 'original' and test == 'pairs'").groupby("item")["score"]
    assert list(dots.get_ydata()) == pytest.approx(list(scores.mean()))
    assert np.polyfit(*line.get_data(), 1)[0] == pytest.approx(estimates[1])


def test_an_alignment_has_a_mark_for_each_language(page_of, language_study, drawn):
    tables, design = language_study(5, stacks=["none"], sets=1)
    frequency = tables["covariates"].set_index("condition")["frequency"]
    cells = [Cell(0, [code], ["rnn"], ["short"], dose=dose) for code, dose in frequency.items()]
    design = replace(design, model_contrasts=[], alignment=None, regression=None)
    tables = {name: tables[name] for name in ("runs", "perplexity", "covariates")}
    page = page_of(tables, asking(design, Question("a", "Aligned?", "loss", cells, alignment="frequency")))
    above, below = figures.over_conditions(*drawn["answer-a"]).axes
    losses = np.log(tables["perplexity"]["perplexity"]).groupby(tables["perplexity"]["condition"]).mean()
    assert above.lines[0].get_xydata() == pytest.approx(np.column_stack([frequency, losses]))
    assert below.lines[0].get_xdata() == pytest.approx([page.tables["answers"]["estimate"].item()])


def test_a_test_of_ties_is_no_reversed_effect(page_of, text_study, drawn):
    tables, design = text_study()
    tables["items"] = tables["items"].assign(tie=1, correct=0)
    page = page_of(tables, asking(design, HELPS, CHANCE))
    assert "Undecided by ties. 100.0% of the items are ties" in page.printed
    assert not re.search("reverse|below chance|prefer a bad|at the floor", page.printed)
    assert set(page.summary["Accuracy"]["accuracy"]) == {"– (all ties)"}
    assert drawn["accuracy"][0]["value"].isna().all() and drawn["accuracy"][2].empty

    # Here the items that are no ties do go the wrong way.
    tables["items"]["tie"] = tables["items"]["item"].lt("060").astype(int)
    page = page_of(tables, asking(design, HELPS, CHANCE))
    assert "No, the reverse." in page.printed
    assert set(page.summary["Accuracy"]["accuracy"]) == {"0.0% (30% ties)"}


def test_metrics_that_differ_by_noise_get_no_caution(text_study):
    tables, design = text_study([f"c{n}" for n in range(12)])
    rng, items = np.random.default_rng(1), tables["items"]
    for column in ("correct", "correct_logprob", "correct_mean", "correct_slor"):
        items[column] = (rng.random(len(items)) < 0.7).astype(int)
    del tables["set_aside"]
    tables |= analyse(tables, design)
    estimates = tables["metric_contrasts"].groupby("a")["estimate"]
    assert (estimates.min().lt(0) & estimates.max().gt(0)).sum() > 3
    assert sign_flips(tables).empty and cautions(tables, design) == []


def test_one_odd_run_sets_off_no_caution(text_study):
    tables, design = text_study()
    del tables["set_aside"]
    tables["runs"].loc[0, "still_improving"] = True
    tables["items"].loc[:15, "tie"] = 1  # 8% of the first run's items
    assert cautions(tables | analyse(tables, design), design) == []


@pytest.mark.parametrize(("nats", "is_leak"), [(2, False), (30, True)])
def test_a_loss_just_under_the_floor_is_no_leak(language_study, nats, is_leak):
    tables, design = language_study(seeds=[1])
    runs = tables["perplexity"]
    runs["floor"] = runs["perplexity"] * np.exp(nats / runs["tokens"])
    assert ("leak" in " ".join(cautions(tables | analyse(tables, design), design))) == is_leak
