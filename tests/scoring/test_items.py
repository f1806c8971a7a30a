import pandas as pd
import pytest

from rearing.errors import InputError
from rearing.scoring.items import read_test
from rearing.study.load import load_study


def test_the_simplest_form(items):
    table = items("item,note,bad_b,good,bad\n007,x,null,no,nan\n")
    assert table[["item", "prefix", "variant", "target", "good"]].to_numpy().tolist() == [
        ["007", "", "good", "no", True],
        ["007", "", "bad_b", "null", False],
        ["007", "", "bad", "nan", False],
    ]


def test_a_prefix_is_taken_from_the_sentence(items):
    table = items(
        "item,sentence,prefix,good,bad\n"
        "1,We spent a fine five days there.,wrong,a fine five days,fine five days\n"
        "2,A fine five men came.,A fine five men came,A fine five men,fine five men\n",
        sentence="sentence",
    )
    assert list(table["prefix"]) == ["We spent", "We spent", "", ""]
    assert list(table["target"]) == ["a fine five days", "fine five days", "A fine five men", "Fine five men"]


def test_a_prefix_that_holds_the_answer_is_pointed_out(items, caplog):
    items("item,prefix,good,bad\n1,A fine five men came,A fine five men,fine five men\n")
    assert "already holds the good variant (first on line 2)" in caplog.text


def test_joining_filtering_and_clustering(items, tmp_path):
    (tmp_path / "ratings.csv").write_text("good;rating;kind\na;8;x\nb;7;x\nc;9.5;y\nd;10;y\n")
    table = items(
        "item,good,bad\n1,a,z\n2,b,z\n3,c,z\n4,d,z\n5,e,z\n",
        join={"r": {"table": "ratings.csv", "on": "good"}},
        where={"Rating": {"above": 7}},
        exclude=["4"],
        cluster="kind",
    )
    assert table[table["good"]][["item", "cluster"]].to_numpy().tolist() == [["1", "x"], ["3", "y"]]


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("item,good,bad\n1,a,b\nx7,a, \n", {}, "line 3: item 'x7' has an empty 'bad'"),
        ("item,good,bad\n1,a,b\n1,c,d\n", {}, "line 3: the item '1' is used twice"),
        ("item,good,bad,bad2\n1,a,b,c\n", {}, "'bad2' would not be scored. Name it bad_2"),
        ("item,good,bad\n1,a,b\n", {"exclude": ["01"]}, "no item '01' to exclude"),
        ("item,good,worse\n1,a,b\n", {}, "no column holds a bad variant"),
        ("item,good,bad\n1,a,b\n", {"cluster": "adj"}, "no column 'adj'"),
        ("item,good,bad\n1,a,b\n", {"exclude": ["1"]}, "no item is left"),
        ('item,good,bad,r\n1,a,b,"7,5"\n', {"where": {"r": {"above": 7}}}, "line 2: .* is '7,5'"),
        ("item,s,good,bad\n1,a b a,a,c\n", {"sentence": "s"}, "line 2: 'a' occurs 2 times"),
    ],
)
def test_faults_are_named(items, text, settings, message):
    with pytest.raises(InputError, match=message):
        items(text, **settings)


def test_the_preset_reads_the_2027_published_items(shared_data):
    stimuli = shared_data / "aann" / "stimuli"
    files = {"corruption.csv": "aann_corruption.csv"}
    test = load_study("aann-small").settings.tests["aann"]
    table = read_test(test, lambda name: stimuli / f"{files.get(name, name)}.gz").items
    rated = pd.read_csv(stimuli / "rated_items.csv").query("in_test == 1")
    assert sorted(table["item"].unique().astype(int)) == sorted(rated["idx"])
    assert (len(rated), len(table)) == (2027, 2027 * 5)
    bare = table[table["prefix"] == ""]
    assert sorted(bare["item"].unique().astype(int)) == sorted(rated.query("prefix_bug == 1")["idx"])
    assert bare["target"].str[0].str.isupper().all()
