import re
import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from rearing.analysis.analyse import analyse
from rearing.analysis.columns import check_columns
from rearing.analysis.columns.answers import ANSWERS
from rearing.analysis.columns.derived import DERIVED
from rearing.report.answers.tables import worded_answers
from rearing.report.cautions import cautions
from rearing.report.figures import curves, plots
from rearing.report.figures import rows as figures
from rearing.report.figures.answers import many_cells
from rearing.report.figures.canvas import Gallery
from rearing.report.summary import summary

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


def fail(tables, lost, status="failed"):
    tables["runs"].loc[lost(tables["runs"]), ["status", "error"]] = status, "the loss is not finite"
    for name in ("items", "curves", "perplexity", "lengths", "instances"):
        if name in tables:
            tables[name] = tables[name][~lost(tables[name])]


def test_it_opens_with_the_answer_and_needs_no_network(page_of, tmp_path, text_study):
    tables, design = text_study()
    page = page_of(tables, design)
    accuracy = tables["items"].groupby("condition")["correct"].mean() * 100
    answer = f"Yes. Accuracy on pairs is {accuracy['enriched'] - accuracy['original']:.1f} points higher in"
    order = [
        "Do enriched and original differ",
        answer,
        "Do removed and",
        "exploratory",
        "A large mark",
        "4,321",
    ]
    assert sorted(order, key=page.text.index) == order
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert page.pdfs == {"answer-1", "answer-2", "accuracy", "accuracy-contrasts-conditions", "loss-curves"}
    assert (tmp_path / "out/figures/accuracy.pdf").read_bytes().startswith(b"%PDF")
    assert "a fine five days" in page.pieces  # the match is marked
    assert list(page.summary["Contrasts between conditions: accuracy"]["verdict"]) == ["unclear", "higher"]


def test_names_stay_text(page_of, tmp_path, text_study):
    names = ["<script>", "=1+1", "$x_1$", "_5% ../up", "日本語", "{{ 7*7 }}"]
    study = text_study(names, model="$\\nonsense{$", test="</td><b>")
    page = page_of(*study, name="</title><script>", notes=["<i>"])
    assert not page.tags & {"script", "b", "i"}
    assert {*names, "$\\nonsense{$", "</td><b>"} <= page.labels() & set(page.pieces)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert all(re.fullmatch("[a-z0-9-]+", name) for name in page.pdfs)


def test_the_figure_has_a_dot_for_each_seed_and_the_chance_line(page_of, text_study, drawn):
    tables, design = text_study()
    tables["tests"]["chance"] = 0.2
    page_of(tables, design)
    lines = figures.estimates(*drawn["accuracy"]).axes[0].lines
    dots = next(line for line in lines if line.get_marker() == "o")
    runs = tables["items"].groupby(["condition", "seed"])["correct"].mean()
    rows = [design.conditions[int(y)] for y in dots.get_ydata()]
    assert sorted(zip(rows, dots.get_xdata(), strict=True)) == sorted(
        (c, 100 * a) for (c, _), a in runs.items()
    )
    assert list(next(line for line in lines if line.get_linestyle() == "--").get_xdata()) == [20, 20]


def test_a_grid_of_languages_has_every_figure_and_names_its_gaps(page_of, language_study):
    tables, design = language_study(digits=4, sets=1)
    fail(tables, lambda rows: rows["condition"].eq("01010") & rows["model"].eq("rnn"))
    tables["runs"].loc[:1, "still_improving"] = True
    page = page_of(tables, design)
    wanted = "perplexity perplexity-map loss-parts loss-by-length alignment scatter-1 coefficients tuning"
    assert {*wanted.split(), "accuracy-by-test", "loss-curves-models"} <= page.pdfs
    names = ["00000 (no switch on)", "01010 (complementizer, adjective)", "11110 (all but relative)"]
    assert set(names) <= page.labels()
    assert page.misfits() == []
    assert "3 of 96 runs failed: 01010 (complementizer, adjective) · rnn · seed 1" in page.text
    assert "the loss is not finite" in page.text
    assert (
        "use the 15 of 16 that every model finished. Left out: 01010 (complementizer, adjective)."
        in page.text
    )
    assert re.search(
        r"2 of 93 fits stopped while still[^·]*did for 00000 \(no switch on\) · rnn\.", page.text
    )
    assert "Perplexity, averaged over 15 conditions" in page.summary


@pytest.mark.parametrize("digits", [1, 4])
@pytest.mark.parametrize(
    ("lost", "said"),
    [
        (lambda rows: rows["seed"].gt(0), "no run has been scored yet"),
        (lambda rows: rows["seed"].eq(3), "no condition has all its runs finished"),
        (lambda rows: rows["model"].eq("rnn"), "no condition has all its runs finished"),
        (lambda rows: rows["condition"].ne("00000"), "use the 1 of"),
    ],
)
def test_an_unfinished_study_says_what_is_absent(page_of, language_study, drawn, digits, lost, said):
    tables, design = language_study(digits)
    fail(tables, lost, "pending")
    page = page_of(tables, design)
    assert said in page.text
    assert said in " ".join(page.summary["Cautions"]["caution"])
    assert not re.search(r"\bnan\b|<NA>|None", page.text)


def test_what_differs_between_conditions_is_shown(page_of, text_study, drawn):
    tables, design = text_study()
    assert "conditions are equal in: parameters, learning rate" in page_of(tables, design).text
    tables["runs"].loc[:2, ["learning_rate", "updates"]] = 0.0125, 799
    text = page_of(tables, design).text
    assert "conditions differ in: learning rate; updates." in text
    assert "original opt 250,000 0.0125 1,024 799" in text


def test_a_model_without_seeds_is_marked(page_of, text_study, drawn):
    tables, design = text_study(seeds=[None])
    page = page_of(tables, replace(design, seeds=[1]))
    assert re.search(r"No verdict\. Accuracy [^(]*\(95% interval [^:]*: items alone", page.text)
    assert "leave out the variation between corpora" in page.text
    assert "A verdict takes" not in page.text


def test_different_tokenizers_show_no_perplexity(page_of, language_study, drawn):
    tables, design = language_study()
    runs = tables["perplexity"]
    runs[["floor", "ending", "class", "word"]] = np.nan
    runs["tokens"] += runs["condition"].eq("00000")
    page = page_of(tables, replace(design, one_tokenizer=False))
    assert "Bits per byte" in page.summary
    assert "Perplexity" not in page.summary
    assert drawn["perplexity"][2]["value"].max() == runs["bits_per_byte"].max()


def test_a_perplexity_below_the_floor_is_called_a_leak(page_of, language_study, drawn):
    tables, design = language_study(sets=3)
    tables["perplexity"].loc[lambda runs: runs["set"].eq("long"), "floor"] = 99  # only a bound
    assert "leak" not in page_of(tables, design).text
    tables["perplexity"]["floor"] = 99.0
    assert "leak" in page_of(tables, design).text


def only(tables, kept):
    return {
        name: rows[kept(rows)] if {"condition", "model"} <= set(rows) else rows
        for name, rows in tables.items()
    }


def test_names_stay_text_in_every_figure_and_its_file_name(page_of, tmp_path, full_study):
    conditions = ["<script>", "=1+1", "$x_1$", "_5%", "../up", "日本語"]
    tables, design = full_study(
        conditions, ["<b>", "$\\no{$"], ["_<i>"], ["../../$t$", "試験%"], ["../<script>", "$日本$"], count=12
    )
    tables["covariates"] = tables["covariates"].rename(columns={"dose": "/$d$"})
    tables["stimuli"] = tables["stimuli"].rename(columns={"kind": "../=k"})
    groups = {test: ["../=k"] for test in design.groups}
    design = replace(design, sweeps=["/$d$"], groups=groups, contrasts=[], model_contrasts=[])
    page = page_of(tables, design, methods="<script>5% of $x_1$")
    assert not page.tags & {"script", "b", "i"}
    assert {*conditions, *design.models, *design.figures, "_<i> (mean)", "../../$t$", "/$d$"} <= page.labels()
    assert "Methods <script>5% of $x_1$" in page.text
    files = [path for path in tmp_path.rglob("*") if path.is_file() and path.name != "report.html"]
    assert {path.parent for path in files} == {tmp_path / "out/figures", tmp_path / "out/tables"}
    assert len(page.pdfs) == sum(link.startswith("data:image") for link in page.links) == 8
    assert all(re.fullmatch(r"\w[\w+-]*\.(pdf|tex)", path.name) for path in files)
    assert page.misfits() == []


def test_the_new_figures_draw_the_tables_numbers(page_of, full_study, drawn):
    tables, design = full_study()
    page = page_of(tables, design)
    means = (
        tables["items"].query("test == 'pairs'").groupby(["model", "condition"])[["correct", "score"]].mean()
    )
    accuracy, score = means["correct"] * 100, means["score"]

    def lines(figure, panel, **style):
        found = figure.axes[panel].lines
        return [line for line in found if all(getattr(line, f"get_{k}")() == v for k, v in style.items())]

    figure = figures.estimates(*drawn["accuracy"])
    assert lines(figure, 0, marker="s")[0].get_xdata() == pytest.approx(
        list(accuracy["4gram"][design.conditions])
    )
    assert lines(figure, 0, linestyle=":")[0].get_xdata()[0] == pytest.approx(accuracy["large", ""])

    figure = figures.estimates(*drawn["figure-quantity"])
    unseen = lines(figure, 1, marker="s")[0]
    assert (figure.axes[1].get_title(), list(unseen.get_ydata().round())) == ("4gram", [0, 1])
    assert unseen.get_xdata() == pytest.approx(list(score["4gram"][["dose-10", "dose-1000"]]))
    references = [line.get_xdata()[0] for line in lines(figure, 1, linestyle=":")]
    assert references == pytest.approx(list(score["4gram"][["original", "removed"]]))

    figure = plots.trend(*drawn["sweep-dose"])
    doses, values = lines(figure, 0, marker="o")[0].get_data()
    assert values == pytest.approx([accuracy["opt", f"dose-{n}"] for n in (0, 10, 100, 1000)])
    steps = np.diff(figure.axes[0].xaxis.get_transform().transform(doses))
    assert steps == pytest.approx([steps[0]] * 3)

    assert list(drawn["ratings-rated-kind-noun"][0]["series"].unique()[:2]) == ["humans", "original · opt"]
    assert "Only the first 4 of 12 reared models are drawn" in page.text
    assert "slor for opt, 4gram; mean for large" in page.text
    assert "the metrics differ: slor against mean" in page.text
    assert re.search("No seeds vary for 4gram, [^:]*variation between corpora", page.text)
    assert "We had a fine five quantity. → We had a five fine days" in page.text
    assert "Reordered 12 of quantity." in page.text
    assert " on rated" not in page.text[: page.text.index("exploratory")]
    assert not re.search(r"\bnan\b|<NA>|None", page.text)


def test_a_training_curve_is_not_moved_by_seeds_that_stopped(page_of, full_study, drawn):
    tables, design = full_study(count=12)
    tables["snapshots"] = tables["snapshots"].query("update < 800 or seed == 1")
    assert "only some seeds reached" in page_of(tables, replace(design, ratings={}, groups={})).text
    assert set(drawn["accuracy-steps"][0]["x"]) == {50, 200}


def test_a_caution_when_only_some_conditions_needed_a_fallback(text_study):
    tables, design = text_study()
    tables |= analyse(tables, design)
    for notes, expected in ((["fallback"], False), (["fallback", ""], True)):
        tables["runs"]["note"] = np.resize(notes, len(tables["runs"]))
        assert any("in the same way" in line for line in cautions(tables, design)) == expected


def test_cautions_on_hardware_and_on_a_sign_that_the_metric_changes(text_study):
    def said():
        return " ".join(dict(summary(tables | analyse(tables, design), design))["Cautions"]["caution"])

    tables, design = text_study(("original", "enriched"))
    tables["runs"] = tables["runs"].assign(device="cpu", precision="float32")
    items = tables["items"]
    items["correct_slor"] = items["correct_mean"] = items["correct"]
    assert not re.search("sign|differ in", said())
    tables["runs"].loc[0, "precision"] = "bfloat16"
    items["correct_mean"] = 1 - items["correct"]
    assert "differ in precision (bfloat16, float32)" in said()
    assert "depends on the metric: enriched − original on pairs with opt." in said()


@pytest.mark.parametrize("study", ["baselines", "outside scores", "unjudged", "only baselines finished"])
def test_a_study_with_little_in_it(page_of, full_study, drawn, study):
    tables, design = full_study(count=12, baselines=["large", "larger"])
    if study == "baselines":
        tables = only(tables, lambda rows: rows["condition"].eq(""))
        design = replace(design, conditions=[], models=[], contrasts=[], sweeps=[], figures={})
        design = replace(design, model_contrasts=[design.baselines])
    elif study == "outside scores":
        tables["runs"] = tables["runs"][["condition", "model", "seed", "status"]]
    elif study == "unjudged":
        tables |= {name: tables[name].query("test == 'rated'") for name in ("items", "tests")}
    else:
        runs = tables["runs"].assign(status=np.where(tables["runs"]["condition"].eq(""), "done", "pending"))
        tables = only(tables, lambda rows: rows["condition"].eq("")) | {"runs": runs}
    page = page_of({name: tables[name] for name in ("runs", "items", "tests", "stimuli")}, design)
    assert not re.search(r"\bnan\b|<NA>|None", page.text)
    assert "larger" in page.summary["Mean score" if study == "unjudged" else "Accuracy"].to_string()
    assert ("accuracy" in drawn) == (study != "unjudged")
    draws = {name: many_cells if name.startswith("answer-") else figures.estimates for name in drawn}
    assert {draw(*drawn[name]).axes[0].has_data() for name, draw in draws.items()} == {True}


def test_the_summary_of_many_conditions_is_short_and_has_the_baselines(full_study):
    tables, design = full_study([f"c{n}" for n in range(35)], tests=["x", "y", "rated"], count=6)
    design = replace(design, groups={}, ratings={})
    tables["items"] = tables["items"].drop(columns=tables["items"].filter(like="correct_").columns)
    shown = summary(tables | analyse(tables, design), design)
    assert sum(len(rows) for _, rows in shown) < 45
    assert "the first 8 of 35 conditions" in shown[0][0]
    assert "large (mean)" in list(shown[0][1]["model"])


def test_of_many_contrasts_a_few_are_put_in_words(page_of, full_study, drawn):
    tables, design = full_study([f"c{n}" for n in range(13)], tests=[*"wx", "rated"], count=60)
    design = replace(design, groups={}, ratings={}, sweeps=[], figures={})
    tables["items"] = tables["items"].drop(columns=tables["items"].filter(like="correct_").columns)
    tables["accounting"].loc[:1, "tokens_copied"] = [100, 400]
    page = page_of({name: rows for name, rows in tables.items() if name != "snapshots"}, design)
    asked = re.findall(r"Do (c0 and c\d+) differ.*?\? (\w+)", page.text)
    assert len({pair for pair, _ in asked}) == len(asked) == 6  # No contrast crowds out the others.
    answers = page.tables["answers"]
    clear = answers["verdict"].isin(["higher", "lower"]).sum() - sum(short == "Yes" for _, short in asked)
    assert asked[0][1] == "Yes" and f"Of the other {len(answers) - 6}, {clear or 'none'} " in page.text
    assert sum(name.startswith("answer-") for name in drawn) == 6
    copies = "over 10% of the tokens in c1 (40.0%). "
    assert page.text.index(copies) < page.text.index("exploratory")
    assert copies in " ".join(page.summary["Cautions"]["caution"])


def test_without_seeds_the_answers_keep_their_sizes_and_no_caption_has_seeds(page_of, text_study, drawn):
    tables, design = text_study(seeds=[None])
    page = page_of(tables, replace(design, seeds=[]))
    estimate, low, high = 100 * page.tables["contrasts"].iloc[-1][["estimate", "low", "high"]]
    assert (
        f"{estimate:.1f} points higher in enriched than in original (95% interval {low:.1f} to {high:.1f}"
        in page.text
    )
    assert not re.search("one seed|by seed|over seeds|corrected for", page.text)


def test_equal_lines_do_not_hide_each_other():
    found = pd.DataFrame({"series": [*"aabb"], "x": [1, 100] * 2})
    figure = plots.trend(found.assign(panel="t", value=60, low=55, high=65, reference=np.nan), "x", "y")
    ax = figure.axes[0]
    a, b = (line.get_transform().transform(line.get_xydata()) for line in ax.lines)
    assert (b - a) / figure.dpi == pytest.approx(np.array([[0.045, 0]] * 2))
    assert ax.get_xlim()[0] < 1 < 100 < ax.get_xlim()[1]


def test_phases_are_shown_with_their_boundaries_and_what_they_saved(page_of, phased_study, drawn):
    tables, design = phased_study()
    page = page_of(tables, design)
    assert "matched in the tokens of their last phase (819,200), and not in all" in page.text
    assert "both opt 2 novels/ embeddings,optimizer 1,000,000 819,200 800" in page.text
    saving = analyse(tables, design)["tokens_saved"].iloc[0]
    needed, saved = saving[["tokens_needed", "saved"]]
    said = f"after {needed:,.0f} tokens of its last phase. Against novels that is {saved:,.0f} fewer"
    assert said in page.text
    assert said in page.summary["Tokens saved"]["saving"].item()

    lines = curves.losses(*drawn["loss-curves"]).axes[0].lines
    spans = {(min(line.get_xdata()), max(line.get_xdata())) for line in lines}
    assert spans == {(51_200, 819_200), (51_200, 204_800), (204_800, 204_800), (256_000, 1_024_000)}
    assert drawn["loss-last-phase"][0].groupby("condition")["tokens"].max().tolist() == [819_200] * 2
    after = drawn["accuracy-phases"][0].set_index("label")["value"]
    final = 100 * tables["items"].query("condition == 'both'")["correct"].mean()
    assert after.to_dict() == pytest.approx({"both, phase 1": 50, "both, phase 2": final})
    assert not re.search(r"\bnan\b|<NA>|None", page.text)


def test_a_first_phase_that_does_not_help_is_said_plainly(page_of, phased_study, drawn):
    tables, design = phased_study()
    tables["curves"].loc[lambda log: log["phase"].eq(2), "validation_loss"] += 1
    assert "With opt, both never reaches the final loss of novels, so" in page_of(tables, design).text


def test_different_texts_and_sources_are_named(page_of, phased_study, drawn):
    tables, design = phased_study()
    tables["accounting"] = tables["accounting"].assign(
        tokens_final=[400_000, *[1_000_000] * 3],
        unknown_share=[0.01, 0.08, 0.08, 0.08],
        validation_left_out=[34, 0, 0, 0],
    )
    text = page_of(tables, replace(design, match="none")).text
    for said in (
        "The set validation is 2 different texts: one for child; one for novels, reversed, both.",
        "No verdict. The loss on validation is",
        "To compare the conditions, add a perplexity set",
        "Their sizes were not matched.",
        "The largest, 'novels', had 2.50 times as many tokens as the smallest, 'child'.",
        "child childes/ 150,000 400,000 1.0% 40.0% 34",
        "differ in size: child and novels (400,000 and 1,000,000 tokens)",
        "does not know some of the validation tokens: novels (8.0%)",
        "divided by the second one's length",
    ):
        assert said in text


def test_over_different_texts_models_are_answered_for_within_each_condition(page_of, language_study, drawn):
    tables, design = language_study(sets=1)
    tables["perplexity"]["text"] = tables["perplexity"]["condition"]
    shown = page_of(tables, design).summary
    assert list(shown["Contrasts between models: perplexity, over 2 conditions"]["verdict"]) == ["no verdict"]
    assert list(shown["Contrasts between models: perplexity"]["verdict"]) == ["lower"] * 2
    assert "Contrasts between models: accuracy" not in shown


def test_a_text_can_stand_beside_a_grammars_languages(page_of, language_study, drawn):
    tables, design = language_study()
    runs = tables["perplexity"]
    is_text = runs["condition"].eq("10000")
    runs.loc[is_text, ["set", "floor", "ending", "class", "word"]] = ["validation", *[np.nan] * 4]
    tables["perplexity"] = runs.drop_duplicates(["condition", "model", "seed", "set"])
    tables |= {name: tables[name].query("condition != '10000'") for name in ("items", "lengths")}
    page = page_of(tables, replace(design, contrasts=[design.conditions]))
    assert set(drawn["loss-parts"][0]["condition"]) == {"00000 (no switch on)"}
    assert list(page.summary["Contrasts between conditions: accuracy"]["note"].unique()) == [
        "not scored on this test"
    ]
    within = analyse(tables, design)["model_contrasts"].query("not pooled and measure == 'accuracy'")
    assert set(within["condition"]) == {"00000"}
    assert "'00000' and '10000' are scored on no set in common" in page.text
    assert not re.search(r"\bnan\b|<NA>|None", page.text)


def test_the_caution_on_a_missing_reach_names_the_key(phased_study):
    tables, design = phased_study()
    for share, expected in ((0.05, False), (0.98, True)):
        tables["accounting"]["unreached_share"] = [0, 0, share, np.nan]
        said = " ".join(cautions(tables | analyse(tables, design), design))
        assert ("reversed (98.0%)" in said and "`reach: all`" in said) == ("`reach" in said) == expected


def test_a_refill_of_a_fifth_of_the_tokens_gets_the_caution_and_its_remedy(text_study):
    tables, design = text_study()
    tables["accounting"]["tokens_copied"] = [0, 220_000, 19_000]
    (said,) = [line for line in cautions(tables | analyse(tables, design), design) if "refill" in line]
    assert "tokens in removed (22.0%). " in said and "`match: downsample`" in said


def test_every_derived_table_is_as_declared(full_study, language_study, phased_study):
    studies = [full_study(count=12), language_study(2), phased_study(), ({}, phased_study()[1])]
    studies[0][0]["items"]["margin"] = studies[0][0]["items"]["score"]  # The unjudged test's preference.
    names = set()
    for tables, design in studies:
        derived = analyse(tables, design)
        for name, table in (derived | worded_answers(tables | derived, design)).items():
            if len(table):
                check_columns(name, table)
        names |= set(derived)
    assert names - set(ANSWERS) == set(DERIVED)


def test_figures_whose_names_differ_only_by_case_get_different_files(tmp_path):
    gallery = Gallery(tmp_path)
    for name in ("figure-rnn", "figure-RNN", "figure-rnn_", "figure-\u212b", "figure-\u00e5"):
        gallery.add(name, "", Figure)
    assert len({unicodedata.normalize("NFD", path.name.casefold()) for path in tmp_path.iterdir()}) == 5
