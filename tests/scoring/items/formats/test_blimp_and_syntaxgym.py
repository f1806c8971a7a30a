import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from tokenizers import Tokenizer, models

from rearing.analysis.regions import parse_formula
from rearing.corpus.tokenizer import train_bpe
from rearing.errors import InputError
from rearing.scoring.items.read import read_test
from rearing.scoring.items.settings import Items
from rearing.scoring.items.suite import read_suite, write_suite
from rearing.scoring.measures.accuracy import judge
from rearing.scoring.measures.item_test import Test, judge_scores
from rearing.scoring.measures.variants import score_items
from rearing.scoring.scorers.contract import Model
from rearing.scoring.scorers.score_files import read_scores

CONDITIONS = {"a": ["When it rained", ",", "", "we ran ."], "b": ["When it rained", "", "hard", "we ran ."]}
PAIR = '{"sentence_good": "a", "sentence_bad": "b", "pairID": 1}\n'


def gym(formulas="(4;%a%) < (4;%b%)", conditions=CONDITIONS, metric="sum"):
    written = [
        {
            "condition_name": name,
            "regions": [{"region_number": n, "content": c} for n, c in enumerate(words, 1)],
        }
        for name, words in conditions.items()
    ]
    predictions = [{"type": "formula", "formula": formula} for formula in formulas.split("\n")]
    items = [{"item_number": 1, "conditions": written}]
    return json.dumps({"meta": {"name": "s", "metric": metric}, "predictions": predictions, "items": items})


def bigram(tokenizer):
    table = np.log(np.random.default_rng(0).dirichlet(np.ones(size := tokenizer.get_vocab_size()), size))
    return Model(tokenizer, lambda sequences: [table[list(s[:-1]), list(s[1:])] for s in sequences], (0,), 0)


def test_a_folder_of_blimp_keeps_ids_apart_and_flags_identical_pairs(shared_data):
    test = read_test(Items(items=str(shared_data / "blimp"), groups="UID"))
    assert test.stimuli["uid"].value_counts().tolist() == [1000] * 6
    assert (test.chance, set(test.items["prefix"])) == (0.5, {""})
    verdicts = judge(test, test.items.assign(logprob=test.items["good"] - 1.0), "logprob")
    assert list(verdicts["item"][verdicts["correct"] == 0]) == ["passive_1:324", "passive_1:810"]
    assert verdicts["identical"].sum() == 2


def test_json_values_stay_as_typed(read):
    line = (
        '\ufeff{"pairID": "007", "sentence_good": "NA", "sentence_bad": "b", "n": 1.10, "ok": true}\r\n\r\n'
    )
    assert read({"t.jsonl": line}).stimuli.to_dict("records") == [
        {"item": "007", "good": "NA", "bad": "b", "n": "1.10", "ok": "true"}
    ]


def test_the_published_suite_needs_both_of_its_comparisons(shared_data, tmp_path):
    write_suite(tmp_path, read_test(Items(items=str(shared_data / "syntaxgym" / "number_prep.json"))))
    test = read_suite(tmp_path)
    assert (len(test.stimuli), test.alternatives, test.chance, test.metric) == (19, 4, 0.25, "logprob")
    scores = test.items.assign(logprob=-np.random.default_rng(0).random(len(test.items)))
    verb = scores.pivot(index="item", columns="variant", values="logprob").loc[test.stimuli["item"]]
    singular, plural = (verb[f"match_{n}:6"] > verb[f"mismatch_{n}:6"] for n in ("sing", "plural"))
    assert judge(test, scores, "logprob")["correct"].tolist() == (singular & plural).tolist()
    tied = judge(test, scores.assign(logprob=-1.0), "logprob")
    assert (tied["correct"].sum(), tied["tie"].sum()) == (0, 19)


@pytest.mark.parametrize("end", [False, True])
@pytest.mark.parametrize("spanning", [False, True])
def test_regions_share_out_the_sentences_tokens(read, spanning, end):
    sentences = ["When it rained, we ran.", "When it rained hard we ran."]
    tokenizer = train_bpe(sentences * 2, 300, False)
    if spanning:
        pieces = [*sorted(set("".join(sentences))), ", ", ", w"]
        tokenizer = Tokenizer(models.BPE({p: n for n, p in enumerate(pieces)}, [(",", " "), (", ", "w")]))
    test, model = read({"t.json": gym()}), bigram(tokenizer)
    assert list(test.items["variant"]) == ["a:1", "a:2", "a:4", "b:1", "b:3", "b:4"]
    regions = score_items(model, test.items, end=end)
    assert regions["tokens"][1] == (0 if spanning else 1)
    whole = pd.DataFrame({"item": "1", "variant": ["a", "b"], "prefix": "", "target": sentences})
    summed = regions.groupby(regions["variant"].str[0])["logprob"].sum()
    assert summed.tolist() == pytest.approx(score_items(model, whole, end=end)["logprob"].tolist())


@pytest.mark.parametrize(
    ("formula", "metric", "bits"),
    [
        ("(4;%a%) + 2.5 < (4;%b%)", "logprob", 0.5),
        ("(4;%a%) + 2.5 < (4;%b%)", "mean", -1),
        ("(*;%b%) - (*;%a%) > -1", "logprob", 7),
        ("(3;%a%) < (3;%b%)", "logprob", 5),
        ("(3;%a%) < (2;%b%)", "logprob", 0),
        ("(4;%b%) - (4;%a%) - (1;%a%) > 0", "logprob", 2),
        ("(4;%b%) - [(4;%a%) - (1;%a%)] > 0", "logprob", 4),
        ("(1;%a%) = (1;%b%)", "logprob", 0.00101),
        ("(2;%a%) > 0 | (2;%a%) > 9 & (2;%a%) > 5", "logprob", -3),
        ("(2;%a%) > 0 | ((2;%a%) > 9 & (2;%a%) > 5)", "logprob", 2),
    ],
)
def test_formulas_are_about_bits(read, formula, metric, bits):
    test = read({"t.json": gym(formula)})
    scores = test.items.assign(logprob=-np.log(2) * np.array([1, 2, 3, 1, 5, 6]), tokens=2)
    (verdict,) = judge(test, scores, metric).to_dict("records")
    assert verdict["margin"] == pytest.approx(bits * np.log(2))
    assert verdict["correct"] == (bits > 0)
    assert np.isnan(verdict["correct_slor"])


@pytest.mark.parametrize(
    ("formula", "chance"),
    [
        ("(1;%a%) < (1;%b%) & (1;%a%) < (1;%c%)", 1 / 3),
        ("(*;%a%) < (*;%b%) | (1;%c%) < (1;%d%)", 3 / 4),
        ("(1;%a%) - (1;%b%) > (1;%c%) - (1;%d%)", 1 / 2),
    ],
)
def test_chance_follows_from_the_formula(formula, chance):
    assert parse_formula(formula).chance() == pytest.approx(chance, abs=0.0015)


def test_each_file_keeps_its_own_prediction(read):
    files = {"x.json": gym(metric="mean"), "y.json": gym(metric="mean")}
    files["z.json"] = gym("(4;%a%) > (4;%b%)", metric="mean")
    test = read(files, exclude="x:1", groups="file")
    scores = test.items.assign(mean=-1.0 - (test.items["variant"] == "a:4"))
    verdicts = judge(test, scores, test.metric)
    assert verdicts[["item", "correct"]].to_numpy().tolist() == [["y:1", 0], ["z:1", 1]]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"t.jsonl": PAIR + PAIR}, "line 2: the item '1' is used twice"),
        ({"t.jsonl": PAIR + PAIR[:-5]}, "line 2: this is not valid JSON"),
        ({"t.jsonl": PAIR + '{"pairID": 2, "sentence_good": "a"}'}, "line 2: item '2' has an empty 'bad'"),
        ({"t.jsonl": PAIR.replace('"a"', r'"\ud800"')}, "half of a character"),
        ({"t.jsonl": "[" * 100_000}, "nested too deeply"),
        ({"t.jsonl": PAIR, "t.csv": "item,good,bad\n1,a,b"}, "two of the test's files are named 't'"),
        ({"t.json": PAIR + PAIR}, r"end the file's name in \.jsonl"),
        ({"t.json": "[]"}, "must be a SyntaxGym suite"),
        ({"t.json": gym(), "u.jsonl": PAIR}, "cannot share a test"),
        ({"t.json": gym(), "u.json": gym(metric="mean")}, "differ in their metric"),
        ({"t.json": gym(metric="median")}, "meta metric: there is no 'median' here"),
        ({"t.json": gym("(5;%a%) < (4;%b%)")}, "no such region"),
        ({"t.json": gym("(4;%A%) < (4;%b%)")}, "no such condition. Did you mean 'a'"),
        ({"t.json": gym("__import__('os')")}, "a region or a number was expected"),
        ({"t.json": gym("1 < (4;%a%) < 2")}, "'<' needs a number on each side"),
        ({"t.json": gym("(4;%a%) - (4;%b%)")}, "must compare regions"),
        ({"t.json": gym("[(4;%a%) < 1)")}, "']' was expected"),
        ({"t.json": gym("[" * 40 + "(4;%a%) < 1" + "]" * 40)}, "nested over 32"),
        ({"t.json": gym("(4;%a%) <" + " 1 +" * 900)}, "over 1,000 parts"),
    ],
)
def test_faults_are_named(read, files, message):
    with pytest.raises(InputError, match=message):
        read(files)


def test_each_of_a_files_predictions_is_judged_by_itself(read):
    files = {"x.json": gym("(4;%a%) < (4;%b%)\n(4;%a%) = (4;%b%)")}

    def judged(test):
        scores = test.items.assign(logprob=-1.0 - (test.items["variant"] == "b:4"), tokens=1)
        facts = Test(items="x").facts("t", test)
        verdicts = judge_scores("t", test, scores, "logprob")["items"]
        return [(row.test, row.item, row.correct, facts[row.test].chance) for row in verdicts.itertuples()]

    assert judged(read(files)) == [("t:1", "1", 1, 0.5), ("t:2", "1", 0, 0.001)]
    assert [row[:3] for row in judged(read(files | {"y.json": gym()}))] == [
        ("t:x:1", "x:1", 1),
        ("t:x:2", "x:1", 0),
        ("t", "y:1", 1),
    ]


def test_regions_keep_their_line_breaks_and_gain_no_space_in_japanese(read):
    conditions = {"a": ["猫が", "", "魚を", "食べた。"], "b": ["Who?\n", "The", "cat", "did ."]}
    test = read({"t.json": gym(conditions=conditions)})
    assert list(test.items["sentence"].unique()) == ["猫が魚を食べた。", "Who?\nThe cat did."]
    model = bigram(train_bpe(["Who?"], 260, False))
    for model_of_lines in (model, replace(model, line_breaks=True)):
        tokens = score_items(model_of_lines, test.items)["tokens"].tolist()
        assert tokens == [1 + 6, 6, 12, 1 + 4, 4, 4, 5]


def test_a_key_that_a_suite_has_no_use_for_is_named_and_not_refused(read, caplog):
    assert read({"t.json": gym()}, id="number", ratings="r", articles=False).chance == 0.5
    assert all(f"`{key}` has no effect" in caplog.text for key in ("id", "ratings", "articles"))


def test_an_edit_cannot_reach_regions(read):
    with pytest.raises(InputError, match="cannot reach a SyntaxGym suite"):
        Test(items="x").check_rewordable(read({"t.json": gym()}))


def test_scores_made_elsewhere_serve_every_prediction(read, tmp_path):
    test = read({"x.json": gym("(4;%a%) < (4;%b%)\n(4;%a%) > (4;%b%)")})
    rows = test.items.drop_duplicates("variant")
    rows.assign(logprob=-1.0 - (rows["variant"] == "b:4"), tokens=1).to_csv(tmp_path / "scores.csv")
    scores = read_scores(tmp_path / "scores.csv", test, id="item")
    assert list(judge_scores("t", test, scores, "logprob")["items"]["correct"]) == [1, 0]


def test_the_facts_name_every_region_of_every_condition_in_order(read):
    (facts,) = Test(items="x").facts("t", read({"t.json": gym()})).values()
    assert facts.variants == ("a:1", "a:2", "a:3", "a:4", "b:1", "b:2", "b:3", "b:4")
    assert (facts.has_regions, facts.columns) == (True, ("suite", "sentence_a", "sentence_b"))
    (facts,) = Test(items="x").facts("t", read({"t.csv": "bad,good,kind\na,b,c"})).values()
    assert (facts.variants, facts.has_regions) == (("good", "bad"), False)
    assert facts.columns == ("bad", "good", "kind")
