import pytest
from pydantic import ValidationError

from rearing.scoring.measures.item_test import Test, judge_scores

DATIVES = """\
item,prefix,po,do,shifted
1,She gave,a bone to it,it a bone,to it a bone
2,He sent,word to us,us word,to us word
"""
VARIANTS = ["do", "po", "shifted"]


def test_the_first_variant_has_the_score_and_the_margin_and_nothing_is_correct(suite):
    test = suite(DATIVES, variants=VARIANTS)
    (facts,) = Test(items="x").facts("t", test).values()
    assert (facts.judged, facts.chance, facts.variants) == (False, None, tuple(VARIANTS))
    scores = test.items.assign(logprob=[-1.0, -4, -3, -7, -2, -9], tokens=1)
    items = judge_scores("t", test, scores, "logprob")["items"]
    assert items[["score", "margin"]].to_numpy().tolist() == [[-1, 2], [-7, -5]]
    assert items.filter(like="correct").isna().all(axis=None)


def test_any_variant_gives_an_item_away(suite):
    found = Test(items="x").found_in(suite(DATIVES, variants=VARIANTS), ["so he sent word to us"])
    assert list(found) == [("2", "He sent word to us", 0)]


def test_prefixes_from_sentences_and_a_single_variant(suite):
    text = "whole,do,po\nShe gave it a bone today,it a bone,a bone to it\n"
    assert list(suite(text, variants=["do", "po"], sentence="whole").items["prefix"]) == ["She gave"] * 2
    assert suite(text, variants="whole").variants == ("whole",)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"good": "good"}, "cannot go with `good`"),
        ({"bad": "po"}, "cannot go with `bad`"),
        ({"variants": ["do", "DO"]}, "named twice"),
    ],
)
def test_variants_do_not_go_with_a_right_answer(keys, message):
    with pytest.raises(ValidationError, match=message):
        Test(items="x", **({"variants": VARIANTS} | keys))
