"""The methods text says what the runs did, and nothing that they were only allowed to do."""

import re
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

from rearing.analysis.analyse import analyse
from rearing.analysis.questions.question import Cell, Question
from rearing.report.methods import methods
from rearing.training.settings import Training


def said(tables, design, **training):
    models = {name: {"training": Training(**training).model_dump()} for name in design.models}
    manifest = {"versions": {"rearing": ["1"]}, "settings": {"models": models}}
    return methods(manifest, tables | analyse(tables, design), design)


def test_the_sources_and_models_are_worded_by_the_design(text_study):
    tables, design = text_study(["original"])
    wording = {"corpus_wording": ["Validation text was held out."], "model_wording": {"opt": "a tiny OPT"}}
    text = said(tables, replace(design, **wording))
    assert "held out. The training text had 1,000,000 tokens." in text
    assert "'opt' is a tiny OPT (250,000 parameters)." in text


@pytest.mark.parametrize(
    ("conditions", "seeds", "corrected"),
    [("abc", (1, 2, 3), True), ("ab", (1, 2, 3), False), ("abc", (1, 2), False), ("abc", [None], False)],
)
def test_a_correction_is_named_only_if_there_were_p_values_to_correct(
    text_study, conditions, seeds, corrected
):
    text = said(*text_study(list(conditions), seeds=seeds))
    assert ("Holm" in text) == corrected
    assert ("crossed random effects" in text) == (len(seeds) == 3)


def test_early_stopping_is_named_only_for_the_runs_that_stopped(text_study):
    tables, design = text_study()
    assert "In every run, training stopped after 3 validations" in said(tables, design, stop_after=3)
    tables["runs"].loc[2:, "stopped"] = "limit"
    assert "In 2 of 9 runs, training stopped after 3 validations" in said(tables, design, stop_after=3)
    tables["runs"]["stopped"] = "limit"
    assert "stopped" not in said(tables, design, stop_after=3)


@pytest.mark.parametrize(
    ("losses", "halved"),
    [([4, 3, 2, 1], False), ([4, 5, 3, 5, 2], False), ([4, 3, 5, 5], False), ([4, 5, 4, 3], True)],
)
def test_halving_is_named_only_if_some_update_had_the_halved_rate(text_study, losses, halved):
    tables, design = text_study()
    log = pd.DataFrame({"update": range(len(losses)), "validation_loss": losses})
    tables["curves"] = log.assign(condition="original", model="opt", seed=1)
    assert ("In 1 of 9 runs, the rate was halved" in said(tables, design, halve_after=2)) == halved


def test_a_warm_up_that_never_ended_is_followed_by_no_decay(text_study):
    assert "0.003 after 100 updates of warm-up, falling linearly" in said(*text_study(), warmup=100)
    text = said(*text_study(), warmup=5000)
    assert "still rising towards 0.003" in text and "falling" not in text


def test_only_what_the_trials_varied_was_chosen_by_them(language_study):
    tables, design = language_study()
    assert "The learning rate was chosen by validation loss, from 4 trials on each of" in said(tables, design)
    tables["trials"]["learning_rate"] = 0.003
    assert "chosen" not in said(tables, design)


def test_a_test_is_described_as_it_was_taken(full_study):
    tables, design = full_study(count=12)
    tables["items"] = tables["items"].query("test == 'pairs'")
    reasons = [None, "dropped by an edit", "dropped by an edit"]
    tables["set_aside"] = pd.DataFrame({"test": "pairs", "item": [*"abc"], "reason": reasons})
    design = replace(design, models=["opt"], groups={}, ratings={})
    text = said(tables, design)
    assert "'rated'" not in text
    assert (
        "12 items, after 1 that occurred in training text and 2 that an edit dropped were set aside" in text
    )
    assert "by SLOR (large, with no unigram model, by mean log-probability per token)" in text
    assert "taken only" not in text
    some = tables | {"items": tables["items"].query("condition == 'removed'")}
    assert "It was taken only in removed." in said(some, design)
    tables["items"] = tables["items"].query("model == 'large'")
    assert "SLOR" not in said(tables, design)


@pytest.mark.parametrize(
    ("match", "columns", "expected"),
    [
        ("refill", {}, "each of 1,000 tokens. '"),
        ("refill", {"tokens_copied": [0, 30]}, "which made up at most 3.0% of a condition"),
        ("downsample", {"utterances_cut": [0, 7]}, "dropped at random from b, down to the size"),
        ("sentences", {"utterances_cut": [7, 0]}, "dropped from all, which took up to 7 more utterances"),
        (
            "none",
            {"tokens_final": [1000, 1100]},
            "each of 90 utterances and 1,000 to 1,100 tokens. The largest",
        ),
        (
            "none",
            {"tokens_final": [1000, 1100], "utterances": [5, 6]},
            "not matched. The largest, 'b', had 10.00% more",
        ),
        ("refill", {"validation_left_out": 34}, "The validation text lost 34 lines"),
    ],
)
def test_matching_is_told_from_the_accounts(text_study, match, columns, expected):
    tables, design = text_study(["a", "b"])
    sizes = pd.DataFrame({"condition": ["a", "b"], "utterances": 90, "tokens_final": 1000})
    tables["accounting"] = sizes.assign(**columns)
    assert expected in said(tables, replace(design, match=match))


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        (819_200, "matched in the tokens of their last phase"),
        (1_024_000, "matched in all the tokens"),
        (9, "neither"),
    ],
)
def test_phases_are_matched_in_all_their_tokens_or_in_the_last_or_in_neither(phased_study, others, expected):
    tables, design = phased_study()
    runs = tables["runs"]
    runs["tokens_trained"] = np.where(runs["condition"].eq("both"), 1_024_000, others)
    assert expected in said(tables, design)


def test_questions_are_described_with_their_family_their_bounds_and_their_corpora(text_study):
    tables, design = text_study()
    cells = [Cell(1, ["enriched"], ["opt"], ["pairs"]), Cell(-1, ["original"], ["opt"], ["pairs"])]
    questions = [
        asdict(Question("helps", "Does it help?", "accuracy", cells)),
        asdict(Question("small", "Is it small?", "accuracy", cells, negligible=0.02)),
    ]
    assert not re.search("question|exploratory", said(tables, design))
    design = replace(design, contrasts=[], questions=questions, corpus_wording=["It was text."])
    text = said(tables, design)
    for words in (
        "2 questions: “Does it help?”, “Is it small?”.",
        "The 2 questions were one family, corrected by Holm's method",
        "that would matter: 2 points for 'small'.",
        "other comparisons were exploratory",
        "for these corpora only",
    ):
        assert words in text
    text = said(tables, replace(design, questions=questions[:1], redraw=True))
    assert "count the variation between corpora" in text
    assert not re.search("Holm|one-sided|these corpora", text)
