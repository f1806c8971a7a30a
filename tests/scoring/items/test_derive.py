import pandas as pd
import pytest
from pydantic import ValidationError

from rearing.errors import InputError
from rearing.scoring.items.read import read_test
from rearing.scoring.items.settings import Items

SLOTS = ["dt", "adj", "numeral", "noun"]
RULE = {
    "order_swap": {"swap": ["adj", "numeral"]},
    "no_article": {"drop": "dt"},
    "no_modifier": {"drop": "adj"},
    "no_numeral": {"drop": "numeral"},
}
HEADER = "item,sentence,dt,adj,numeral,noun\n"


def test_a_and_an_are_chosen_again(items):
    text = HEADER + "1,We spent a long eight hours.,a,long,eight,hours\n"
    rule = {"order": SLOTS, "corruptions": RULE | {"late": {"order": ["adj", "dt", "noun"]}}}
    table = items(text, sentence="sentence", **rule)
    assert set(table["prefix"]) == {"We spent"}
    assert dict(zip(table["variant"], table["target"], strict=True)) == {
        "good": "a long eight hours",
        "order_swap": "an eight long hours",
        "no_article": "long eight hours",
        "no_modifier": "an eight hours",
        "no_numeral": "a long hours",
        "late": "long an hours",
    }
    assert items(text, articles=False, **rule)["target"][1] == "a eight long hours"


def test_the_capital_stays_at_the_front_and_names_keep_theirs(suite, caplog):
    text = "item,s,v,o\n1,The cat,saw,Lea\n2,Kim,fed,the dog\n"
    test = suite(text, order=["s", "v", "o"], corruptions={"swapped": {"swap": ["o", "s"]}})
    assert list(test.stimuli["good"]) == ["The cat saw Lea", "Kim fed the dog"]
    assert list(test.stimuli["swapped"]) == ["Lea saw the cat", "The dog fed Kim"]
    assert "as names do: Kim." in caplog.text
    late = suite(text, order=["v", "s", "o"], corruptions={"plain": {"order": ["s", "v", "o"]}})
    assert list(late.items["target"][:2]) == ["Saw the cat Lea", "The cat saw Lea"]


def test_slots_may_be_joined_and_must_be_filled(items, tmp_path):
    (tmp_path / "slots.csv").write_text("item,a,b\n2,x,\n1,x,y\n")
    rule = {"order": ["a", "b"], "corruptions": {"bad": {"drop": "a"}}}
    rule["join"] = {"slots": {"table": "slots.csv", "on": "item"}}
    assert list(items("item,note\n1,\n", **rule)["target"]) == ["x y", "y"]
    with pytest.raises(InputError, match=r"slots\.csv, line 2: item '2' has an empty 'b'"):
        items("item,note\n1,\n2,\n", **rule)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"corruptions": RULE}, "Give that too"),
        ({"order": SLOTS, "corruptions": {"x": {"drop": "ajd"}}}, "Did you mean 'adj'"),
        ({"order": SLOTS, "corruptions": {"x": {"order": SLOTS}}}, "must change `order`"),
        ({"order": SLOTS, "corruptions": {"x": {"drop": "dt", "order": "dt"}}}, "give one of"),
        ({"order": SLOTS, "corruptions": {"adj": {"drop": "dt"}}}, "both a variant and a column"),
        ({"phrase": "p"}, "Name that column as `sentence`"),
    ],
)
def test_a_rule_is_checked(settings, message):
    with pytest.raises(ValidationError, match=message):
        Items(items="x", **settings)


@pytest.mark.parametrize(
    ("name", "order", "capitalised"),
    [
        ("aann", SLOTS, ["construction", "no_numeral"]),
        ("anan", ["dt", "numeral", "adj", "noun"], []),
        ("naan", ["numeral", "adj", "dt", "noun"], []),
    ],
)
def test_one_rule_gives_the_published_stimuli_but_for_their_slips(shared_data, name, order, capitalised):
    folder = shared_data / "aann" / "stimuli"
    columns = {"id": "idx", "good": "construction", "sentence": "sentence", "phrase": "construction"}
    settings = Items(items="aanns_good.csv.gz", order=order, corruptions=RULE, **columns)
    ours = read_test(settings, folder.joinpath).items.set_index("item")
    theirs = pd.read_csv(folder / f"{name}_corruption.csv.gz", dtype=str).set_index("idx")
    opens = ours["prefix"][ours["good"]] == ""
    assert (len(opens), opens.sum()) == (12_960, 1_320)
    # Where the phrase opens the sentence, their prefix is that whole sentence ...
    assert list(theirs["prefix"]) == list(
        ours["prefix"][ours["good"]].mask(opens, theirs["sentence"].str[:-1])
    )
    for variant, rows in ours.groupby("variant"):
        # ... and most of their variants lack its capital.
        lowered = rows["target"].str[0].str.lower() + rows["target"].str[1:]
        small = opens & (variant not in capitalised)
        assert list(theirs[variant]) == list(rows["target"].mask(small, lowered))
        assert rows["target"][opens].str[0].str.isupper().all()
