import json

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from rearing.errors import InputError
from rearing.inputs.references import Scope
from rearing.inputs.yamlfile import parse_yaml
from rearing.scoring.measures.item_test import Test, judge_scores

TABLE = """\
item,filler,gap,kind,rating,start,wh,verb,object,end
1,what,+gap,x,7,I know,what,you ate,,today .
1,what,-gap,x,2,I know,what,you ate,fish,today .
1,that,+gap,x,1,I know,that,you ate,,today .
1,that,-gap,x,6,I know,that,you ate,fish,today .
2,That,-gap,y,6,We saw,that,it hit,me,there .
2,what,+gap,y,5,We saw,what,it hit,,there .
2,what,-gap,y,0,We saw,what,it hit,me,there .
2,that,+gap,y,3,We saw,that,it hit,,there .
"""
KEYS = {"factors": ["filler", "gap"], "regions": ["start", "wh", "verb", "object", "end"]}
CELLS = ["what,+gap", "what,-gap", "that,+gap", "that,-gap"]
CLAIM = "end[what, +gap] < end[that, +gap]"


def test_a_row_for_each_region_with_words_and_stimuli_for_each_item(suite, caplog):
    test = suite(TABLE, **KEYS, cluster="verb", groups="kind")
    second = test.items[test.items["item"] == "2"]
    assert second[["cluster", "variant", "prefix", "target"]][:4].to_numpy().tolist() == [
        ["it hit", "what,+gap:start", "", "We saw"],
        ["it hit", "what,+gap:wh", "We saw", "what"],
        ["it hit", "what,+gap:verb", "We saw what", "it hit"],
        ["it hit", "what,+gap:end", "We saw what it hit", "there."],
    ]
    (facts,) = Test(items="x").facts("t", test).values()
    assert (facts.items, facts.judged, facts.chance, facts.has_regions) == (2, False, None, True)
    assert facts.variants == tuple(f"{cell}:{region}" for cell in CELLS for region in KEYS["regions"])
    assert facts.columns == ("kind", "start", "verb", "end", *(f"sentence_{cell}" for cell in CELLS))
    assert test.stimuli["sentence_that,-gap"][1] == "We saw that it hit me there."
    (warning,) = caplog.messages
    assert warning.endswith("not used, since an item's rows differ in them: 'rating'.")


@pytest.mark.parametrize(
    ("predictions", "correct"),
    [
        ([], {"t": [-1, -1]}),
        (CLAIM, {"t": [1, 0]}),
        ([CLAIM, "object[what, +gap] < object[WHAT, -gap]"], {"t:1": [1, 0], "t:2": [1, 1]}),
        ({"licensing": CLAIM}, {"t:licensing": [1, 0]}),
    ],
)
def test_predictions_are_optional_and_named(suite, predictions, correct):
    test = suite(TABLE, **KEYS, predictions=predictions)
    odd = (test.items["variant"] == "that,+gap:end") & (test.items["item"] == "1")
    items = judge_scores("t", test, test.items.assign(logprob=-1.0 - odd, tokens=1), "logprob")["items"]
    assert items.fillna(-1).groupby("test")["correct"].agg(list).to_dict() == correct
    assert items["score"].isna().all()
    assert items["margin"][0] == pytest.approx(1 if predictions else np.nan, nan_ok=True)
    assert {one.chance for one in Test(items="x").facts("t", test).values()} == {0.5 if predictions else None}


def test_where_picks_cells_or_whole_items_and_a_join_adds_columns(suite, tmp_path, caplog):
    gaps = suite(TABLE, **KEYS, where={"gap": {"among": "+gap"}}, exclude="1")
    assert list(gaps.items["sentence"].unique()) == ["We saw what it hit there.", "We saw that it hit there."]
    fillers = TABLE + "3,,,filler,4,Hello,,,,\n"
    assert len(suite(fillers, **KEYS, where={"kind": {"among": ["x", "y"]}}).stimuli) == 2
    assert list(suite(TABLE, **KEYS, where={"rating": {"above": 0}}).stimuli["item"]) == ["1"]
    assert "drops a row of each: 2" in caplog.text
    (tmp_path / "verbs.csv").write_text("verb,frequency\nit hit,12\n")
    joined = suite(TABLE, **KEYS, join={"verbs": {"table": "verbs.csv", "on": "verb"}})
    assert joined.stimuli[["item", "frequency"]].to_numpy().tolist() == [["2", "12"]]


def test_several_files_json_lines_another_id_and_no_spaces(read):
    rows = [{"set": 1, "kind": kind, "a": "她养了两", "b": b} for kind, b in enumerate(["只猫。", "本猫。"])]
    files = {"x.jsonl": "\n".join(map(json.dumps, rows)), "y.csv": pd.DataFrame(rows).to_csv(index=False)}
    keys = {"id": "set", "factors": "kind", "regions": ["a", "b"]}
    assert read(files, **keys).stimuli[["item", "file", "sentence_1"]].to_numpy().tolist() == [
        ["x:1", "x", "她养了两本猫。"],
        ["y:1", "y", "她养了两本猫。"],
    ]
    assert read(files, **keys, separator="space").stimuli["sentence_1"][0] == "她养了两 本猫。"
    for name, text in files.items():
        with pytest.raises(InputError, match="no column 'good'.*give `factors` and `regions`"):
            read({name: text})


def test_na_is_an_empty_region_only_if_the_test_says_so(suite):
    marked = TABLE.replace(",,", ",NA,")
    assert suite(marked, **KEYS, na="empty").items.equals(suite(TABLE, **KEYS).items)
    with pytest.raises(InputError, match="line 2: the object is NA"):
        suite(marked, **KEYS)


@pytest.mark.parametrize(
    ("text", "keys", "warning"),
    [
        (TABLE.replace(",,", ",__,"), {}, "'__' is scored as a word in items 1, 2"),
        (TABLE, {"regions": ["start", "wh", "object", "end"]}, "no model reads 'verb'"),
        (TABLE.replace("fish", "'s fish"), {}, "next to an apostrophe or punctuation, in item 1"),
        (TABLE.replace("it hit", "it  hit"), {}, "read as one plain space in item 2"),
    ],
)
def test_likely_slips_are_named(suite, caplog, text, keys, warning):
    suite(text, **(KEYS | keys))
    assert warning in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "keys", "message"),
    [
        ("2,what,-gap", "3,what,-gap", {"exclude": "3"}, r"line 6: item '2' lacks the cell \[what,-gap\]"),
        ("2,what,-gap", "2,what,+gap", {}, r"line 8: item '2' has the cell \[what,\+gap\] on line 7 too"),
        ("2,what,-gap", "3,waht,-gap", {}, r"line 8: item '3' has the cell \[waht,-gap\], which most"),
        ("2,what,-gap", ",what,-gap", {}, "line 8: the item is empty"),
        ("2,what,-gap", "2,,-gap", {}, "line 8: item '2' has an empty 'filler'"),
        ("+gap", "[+gap]", {}, "line 2: the gap is .* a comma or a bracket"),
        ("We saw,what,it hit,,there .", ",,,,", {}, "line 7: every region is empty"),
        ("y,0", "z,0", {"groups": "kind"}, "line 8: 'kind' differs between the rows of item '2'"),
        ("object", "objet", {}, "line 1: there is no column 'object'"),
        ("", "", {"where": {"rating": {"below": 1.5}}}, "no item has all its cells"),
    ],
)
def test_faults_have_their_line(suite, old, new, keys, message):
    with pytest.raises(InputError, match=message):
        suite(TABLE.replace(old, new), **KEYS, **keys)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"factors": "a"}, "needs both `factors`"),
        ({"predictions": CLAIM}, "Only such a table takes `predictions`"),
        (KEYS | {"good": "end"}, "`good` has no meaning"),
        (KEYS | {"factors": "wh"}, "'wh' is named twice"),
        (KEYS | {"regions": "all"}, "could not name the region 'all'"),
    ],
)
def test_keys_that_disagree_are_refused(keys, message):
    with pytest.raises(ValidationError, match=message):
        Test(items="x", **keys)


def test_a_prediction_over_a_missing_region_is_refused_at_its_line(tmp_path):
    (tmp_path / "t.csv").write_text(TABLE)
    lines = ["items: t.csv", "factors: [filler, gap]", "regions: [start, end]", "predictions:"]
    document = parse_yaml("\n".join([*lines, f"  a: {CLAIM}", "  b: wh[what, +gap] > 0"]), "study.yaml")
    with pytest.raises(InputError, match="study.yaml, line 6: predictions.b: .*no region 'wh'"):
        document.validate(Test).check(Scope(document, tmp_path))
