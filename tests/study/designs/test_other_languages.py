"""Whole studies in French and in Chinese."""

import random
import unicodedata
from pathlib import Path

import pytest

NETWORK = {
    "models": "{rnn: {type: rnn, width: 16, layers: 1}, tri: {type: ngram, order: 3}}",
    "training": "{block_length: 16, batch_tokens: 256, learning_rate: 0.03, epochs: 3}",
    "seeds": "[1]",
}


def write(name, text, form="NFC"):
    Path(name).write_text(unicodedata.normalize(form, text), encoding="utf-8")


def lines(*slots):
    rng = random.Random(0)
    return "\n".join("".join(map(rng.choice, slots)) for _ in range(900))


def french(form):
    write(
        "fr.txt",
        lines(
            ["Zoé ", "Noël ", "l'élève "],
            ["a mangé ", "a jeté ", "va manger "],
            [f"{n} " for n in range(40)],
            ["pâtés.", "crêpes."],
        ),
        form,
    )
    write(
        "fr.csv",
        "item;prefix;good;bad\n"
        + "".join(f"{n};Zoé a;mangé {n} crêpes;manger {n} crêpes\n" for n in (71, 72, 73)),
        form,
    )
    write(
        "passé.yaml", "name: passé\npattern: [{verbe: word=mangé}]\nexamples: {positive: [il a mangé]}", form
    )


def test_french_gives_one_result_however_its_accents_are_encoded(run):
    results = []
    for form in ("NFC", "NFD"):
        french(form)
        conditions = {"tout": "[]", "sans-passé": "[{remove: passé.yaml}]"}
        keys = {"conditions": conditions, "tests": "{accord: {items: fr.csv}}", **NETWORK}
        results.append(run("text: fr.txt, pipeline: 'blank:fr'", out=form, **keys))
    assert results[0]["scores"].equals(results[1]["scores"])
    margins = results[1]["items"].groupby(["model", "condition"])["margin"].mean()
    assert all(margins[model, "tout"] > margins[model, "sans-passé"] + 1 for model in ("rnn", "tri"))


@pytest.mark.parametrize("tokenizer", ["{vocabulary: 400}", "{type: words}"])
def test_chinese_has_a_budget_in_tokens_and_no_added_space(run, stored, tokenizer):
    write(
        "zh.txt",
        lines(["我", "他", "老师"], ["买了", "看见"], "一二三四五", ["本书", "只猫", "条鱼"], "。！"),
    )
    rows = ["1,学生买了三本书。,本书,只书", "2,学生看见两只猫。,只猫,本猫", "seen,老师买了三条鱼。,条鱼,本鱼"]
    write("zh.csv", "\n".join(["item,sentence,good,bad", *rows]))
    write("mine.py", "def 猫(text):\n    return '猫' in text\n")
    tables = run(
        f"{{text: zh.txt, train_tokens: 2000, tokenizer: {tokenizer}}}",
        conditions={"全部": "[]", "无猫": "[{remove: 'mine.py:猫'}]"},
        tests="{量词: {items: zh.csv, sentence: sentence}}",
        **NETWORK,
    )
    assert list(tables["accounting"]["tokens_final"]) == [2000, 2000]
    assert not any("猫" in line for line in stored("无猫")[0])
    assert set(tables["set_aside"]["item"]) == {"seen"}
    assert list(tables["accuracy"].query("condition == '全部'")["accuracy"]) == [1, 1]
    encode = stored("全部")[1].tokenizer.encode
    assert tables["scores"]["tokens"][0] <= len(encode("学生买了三本书")) - len(encode("学生买了三")) + 1


def test_a_budget_of_words_in_a_script_without_spaces_is_pointed_out(plan):
    write("zh.txt", "我买了三本书。\n" * 50)
    assert any("`train_tokens`" in warning for warning in plan("{text: zh.txt, train_words: 20}").warnings)
