import pandas as pd
import pytest

from rearing.errors import InputError
from rearing.scoring.items.read import read_test
from rearing.scoring.items.settings import Items
from rearing.scoring.items.suite import read_suite, write_suite
from rearing.scoring.measures.accuracy import judge
from rearing.study.file.load import load_study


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
    assert "already holds the good variant in item 1." in caplog.text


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
        ("item,good,bad\n1,a,b\n", {"exclude": ["01"]}, "no item '01' to exclude"),
        ("item,good,worse\n1,a,b\n", {}, "no column holds a bad variant"),
        ("item,good,bad\n1,a,b\n", {"cluster": "adj"}, "no column 'adj'"),
        ("item,good,bad\n1,a,b\n", {"exclude": ["1"]}, "no item is left"),
        ('item,good,bad,r\n1,a,b,"7,5"\n', {"where": {"r": {"above": 7}}}, "line 2: .* is '7,5'"),
        ("item;good;r\n1;a;7,5\n", {"ratings": "r"}, "line 2: .* not a decimal comma"),
        ("item,good,r\n1,a,nan\n", {"ratings": "r"}, "line 2: .* Write a number"),
        ("item,good,bad,k\n1,a,b,\n", {"groups": "k"}, "line 2: item '1' has an empty 'k'"),
        ("item,good,bad,k\n" + "".join(f"{n},a,b,{n}\n" for n in range(201)), {"groups": "k"}, "coarser"),
        ("item,s,good,bad\n1,a b a,a,c\n", {"sentence": "s"}, "line 2: 'a' occurs 2 times"),
    ],
)
def test_faults_are_named(items, text, settings, message):
    with pytest.raises(InputError, match=message):
        items(text, **settings)


def test_the_preset_reads_the_2027_published_items(shared_data):
    stimuli = shared_data / "aann" / "stimuli"
    test = load_study("aann-small").settings.tests["aann"]
    table = read_test(test, lambda name: stimuli / f"{name.rpartition('/')[2]}.gz").items
    rated = pd.read_csv(stimuli / "rated_items.csv").query("in_test == 1")
    assert sorted(table["item"].unique().astype(int)) == sorted(rated["idx"])
    assert (len(rated), len(table)) == (2027, 2027 * 5)
    bare = table[table["prefix"] == ""]
    assert sorted(bare["item"].unique().astype(int)) == sorted(rated.query("prefix_bug == 1")["idx"])
    assert bare["target"].str[0].str.isupper().all()


def test_groups_and_ratings_change_nothing_that_is_scored(suite, tmp_path):
    text = "item,good,bad,kind,r\n1,a,b,x,3\n2,c,d,y,4.5\n"
    write_suite(tmp_path / "plain", suite(text))
    write_suite(tmp_path / "rated", suite(text, groups="Kind", ratings="r"))
    for file in (tmp_path / "plain").iterdir():
        assert file.read_bytes() == (tmp_path / "rated" / file.name).read_bytes()


def test_rated_items_need_no_bad_variant(suite, tmp_path):
    text = "item,good,r,ok\n1,a,3,TRUE\n2,b,4,True\n3,c,,FALSE\n"
    write_suite(tmp_path / "s", suite(text, ratings="r", where={"ok": {"among": "true"}}))
    test = read_suite(tmp_path / "s")
    assert (test.judged, test.alternatives) == (False, 1)
    verdicts = judge(test, test.items.assign(logprob=[-1.0, -2.0]), "logprob")
    assert verdicts["score"].tolist() == [-1, -2]
    assert verdicts.filter(like="correct").isna().all(axis=None)


def test_the_3420_rated_items(shared_data):
    settings = Items(
        items="aanns_good.csv.gz",
        id="idx",
        good="construction",
        sentence="sentence",
        join={"rated": {"table": "mturk_ratings_20231004.csv.gz", "on": "sentence"}},
        where={"english": {"among": "true"}},
        ratings="answer",
    )
    assert len(read_test(settings, (shared_data / "aann" / "stimuli").joinpath).stimuli) == 3420


@pytest.mark.parametrize("column", ["bad order", "BadOrder", "bad2", "bad.1", "ungrammatical", "good_2"])
def test_a_column_that_looks_like_a_variant_is_named_and_can_be_scored(suite, caplog, column):
    text = f"item,good,bad,{column}\n1,a,b,c\n"
    assert suite(text, bad=["bad", column]).alternatives == 3
    assert not caplog.text
    assert suite(text).alternatives == 2
    assert f"not scored: '{column.lower()}'" in caplog.text


@pytest.mark.parametrize(
    "key",
    [{"articles": False}, {"first": "bad"}, {"separator": "none"}, {"na": "word"}, {"where": {"bad": {}}}],
)
def test_a_key_that_does_nothing_is_named(suite, caplog, key):
    suite("item,good,bad\n1,a,b\n", **key)
    assert f"`{next(iter(key))}` has no effect" in caplog.text


def test_prefixes_may_be_in_a_column_of_another_name(items, caplog):
    text = "item,context,good,bad\n1,Hens,lay,lays\n"
    assert set(items(text)["prefix"]) == {""}
    assert "give `prefix: context`" in caplog.text
    assert set(items(text, prefix="Context")["prefix"]) == {"Hens"}


@pytest.mark.parametrize("mark", ["<NA>", "#N/A", "N/A", "NaN", "NULL"])
def test_other_programs_marks_of_an_empty_cell_are_no_words_either(items, mark):
    text = f"item,prefix,good,bad\n1,None,lay,lays\n2,{mark},Hens lay,Hens lays\n"
    with pytest.raises(InputError, match=f"line 3: the prefix is {mark},"):
        items(text)
    assert list(items(text, na="empty")["prefix"]) == ["None", "None", "", ""]


def test_the_na_of_r_is_never_a_word_in_silence(items, caplog):
    text = "item,prefix,good,bad\n1,Hens,lay,lays\n2,NA,Hens lay,Hens lays\n"
    with pytest.raises(InputError, match="line 3: the prefix is NA, which is how R"):
        items(text)
    assert list(items(text, na="empty")["prefix"])[2:] == ["", ""]
    assert list(items(text, na="word")["prefix"])[2:] == ["NA", "NA"]
    with pytest.raises(InputError, match="line 2: the bad_2 is NA"):
        items("item,good,bad,bad_2\n1,Hens lay,Hens lays,NA\n")
    assert list(items("item,good,bad\n1,no,NA\n")["target"]) == ["no", "NA"]
    assert "line 2: the bad is NA" in caplog.text
