import json

import pandas as pd
import pytest
from tokenizers import Tokenizer, models

from rearing.corpus.tokenizer import train_bpe, whole_words
from rearing.errors import InputError
from rearing.scoring.items.suite import COLUMNS, whole_texts
from rearing.scoring.measures.item_test import Test
from rearing.scoring.measures.variants import encode_items


@pytest.mark.parametrize(
    ("row", "whole"),
    [
        ("她养了两,只猫。,本猫。", ["她养了两只猫。", "她养了两本猫。"]),
        ("iPhone,を買った。,が買った。", ["iPhoneを買った。", "iPhoneが買った。"]),
        ("他买了,3本书,3只书", ["他买了3本书", "他买了3只书"]),
        ("我很喜欢去New,York玩,的玩", ["我很喜欢去New York玩", "我很喜欢去New的玩"]),
        ("แมวกินปลา แล้วหมา,กินข้าว,ข้าวกิน", ["แมวกินปลา แล้วหมากินข้าว", "แมวกินปลา แล้วหมาข้าวกิน"]),
        ("她 养 了 两,只 猫,本 猫", ["她 养 了 两 只 猫", "她 养 了 两 本 猫"]),
        ("The word for cat is,猫,犬", ["The word for cat is 猫", "The word for cat is 犬"]),
        ("고양이가,잔다,자다", ["고양이가 잔다", "고양이가 자다"]),
    ],
)
def test_no_space_is_added_that_the_language_lacks(items, row, whole):
    table = items(f"item,prefix,good,bad\n1,{row}\n")
    assert whole_texts(table) == whole
    assert (list(table) == COLUMNS) == (whole[1] == f"{table['prefix'][1]} {table['target'][1]}")


@pytest.mark.parametrize(("separator", "gap"), [("auto", " "), ("none", ""), ("newline", "\n")])
def test_the_separator_can_be_chosen(items, caplog, separator, gap):
    table = items("item,prefix,good,bad\n1,The hen,'s egg,'re egg\n", separator=separator)
    assert whole_texts(table)[0] == f"The hen{gap}'s egg"
    assert ("`separator: none`" in caplog.text) == (separator == "auto")


@pytest.mark.parametrize(
    ("row", "whole"),
    [
        ("她养了两只猫。,只猫,本猫", ["她养了两只猫", "她养了两本猫"]),
        ("Je vois l'arbre.,arbre,chêne", ["Je vois l'arbre", "Je vois l'chêne"]),
        ("The hen's egg broke.,'s egg,is egg", ["The hen's egg", "The hen is egg"]),
        ("我 在 书店 买 书,书,吃", ["我 在 书店 买 书", "我 在 书店 买 吃"]),
    ],
)
def test_a_sentence_shows_what_follows_its_prefix(items, row, whole):
    assert whole_texts(items(f"item,s,good,bad\n1,{row}\n", sentence="s")) == whole


def test_a_phrase_within_a_word_must_be_asked_for(items):
    text = "item,s,good,bad\n1,Hens walked.,ed,en\n"
    with pytest.raises(InputError, match="only as part of a word"):
        items(text, sentence="s")
    assert whole_texts(items(text, sentence="s", separator="none")) == ["Hens walked", "Hens walken"]


def test_derived_variants_and_the_search_need_no_spaces(suite):
    rule = {"order": ["n", "cl", "noun"], "corruptions": {"bad": {"drop": "cl"}}}
    test = suite("item,s,n,cl,noun\n1,她养了两只猫。,两,只,猫\n", sentence="s", **rule)
    assert whole_texts(test.items) == ["她养了两只猫", "她养了两猫"]
    lines = ["她养了两只狗。", "听说她养了两只猫呢。"]
    assert list(Test(items="x").found_in(test, lines)) == [("1", "她养了两只猫", 1)]
    (same,), _ = Test(items="x").reword(test, [lambda texts, leaders: texts])
    pd.testing.assert_frame_equal(same.items, test.items)


def test_both_variants_pay_for_a_prefix_letter_that_one_shares_a_token_with(items):
    tokenizer = Tokenizer(models.BPE({"她": 0, "两": 1, "只": 2, "本": 3, "两只": 4}, [("两", "只")]))
    good, bad = encode_items(tokenizer, items("item,prefix,good,bad\n1,她两,只,本\n"))
    assert (good.prefix, good.target, bad.prefix, bad.target) == ((0,), (4,), (0,), (1, 3))


def test_a_model_of_whole_words_still_gets_its_spaces(items):
    good, _ = encode_items(whole_words(["猫", "吃", "的"]), items("item,prefix,good,bad\n1,猫,吃,的\n"))
    assert (good.prefix, good.target) == ((1,), (2,))


@pytest.mark.parametrize(
    "files",
    [
        {"t.jsonl": json.dumps({"prefix": "A:  Hi.\r\n\r\n", "good": "B:\tHi.\n", "bad": "No."})},
        {"t.csv": 'prefix,good,bad\n"A:  Hi.\n\n",B:\tHi. ,No.\n'},
    ],
)
def test_line_breaks_are_kept_for_a_model_that_has_them(read, caplog, files):
    table, tokenizer = read(files).items, train_bpe(["A"], 260, False)

    def as_read(line_breaks):
        good, _ = encode_items(tokenizer, table, line_breaks)
        return tokenizer.decode(good.prefix), tokenizer.decode(good.target)

    assert as_read(True) == (" A: Hi.", "\n\nB:\tHi.")
    assert as_read(False) == (" A: Hi.", " B: Hi.")
    assert "line breaks" in caplog.text


def test_other_white_space_is_one_space_unless_it_is_kept(items, caplog):
    text = "item,good,bad\n7,Il vient\u00a0?,Il  vient\n"
    assert whole_texts(items(text, white_space="keep")) == ["Il vient\u00a0?", "Il  vient"]
    assert not caplog.text
    assert whole_texts(items(text)) == ["Il vient ?", "Il vient"]
    assert "one plain space in item 7" in caplog.text
