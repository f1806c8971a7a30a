"""Edits that reach validation text and tests, and held-out text that must stay held out."""

from pathlib import Path

import pytest

from rearing.errors import InputError


def backwards(reach=None):
    edit = "rewrite: 'mine.py:backwards'" + (f", reach: {reach}" if reach else "")
    return {"original": "[]", "backwards": f"[{{{edit}}}]"}


def validation(corpus):
    return [line.strip() for line in corpus.tokenizer.decode_batch(sentences(corpus.validation))]


def sentences(tokens):
    return [
        tokens.stored[start : start + length - 1].tolist()
        for start, length in zip(tokens.starts, tokens.lengths, strict=True)
    ]


def worse_by(tables):
    perplexity = tables["perplexity"].set_index("condition")["perplexity"]
    return perplexity["backwards"] / perplexity["original"] - 1


def test_a_reversed_language_is_validated_and_tested_on_reversed_text(run, stored):
    tables = run("text: books.txt", conditions=backwards("all"))
    english = validation(stored("original")[1])
    assert validation(stored("backwards")[1]) == [" ".join(line.split()[::-1]) for line in english]
    assert abs(worse_by(tables)) < 0.1
    assert list(tables["accuracy"]["accuracy"]) == [1, 1]
    # Reversal leaves no common prefix, so both conditions score whole sentences.
    assert tables["scores"].groupby("condition")["tokens"].min().min() >= 6
    assert "(in the training text, the validation text and the tests)" in Path("out/methods.txt").read_text()


def test_with_no_reach_perplexity_gets_no_verdict(run):
    network = "{rnn: {type: rnn, width: 4, layers: 1}, tri: {type: ngram, order: 3}}"
    tables = run(
        "text: books.txt", conditions=backwards(), models=network, contrasts="[[backwards, original]]"
    )
    assert worse_by({"perplexity": tables["perplexity"].query("model == 'tri'")}) > 3
    assert list(tables["accounting"]["unreached_share"]) == [0, 1]
    row = tables["contrasts"].query("test == 'validation' and model == 'rnn'")
    assert row["p"].isna().all() and "`reach`" in row["note"].item()


@pytest.mark.parametrize(
    ("reach", "changed"),
    [
        ("train", "training"),
        ("validation", "validation"),
        ("tests", "tests"),
        ("[tests, train]", "training tests"),
    ],
)
def test_an_edit_changes_just_the_parts_that_it_reaches(run, stored, reach, changed):
    tables = run("text: books.txt", conditions=backwards(reach))
    (english, plain), (lines, corpus) = stored("original"), stored("backwards")
    differs = {
        "training": lines != english,
        "validation": validation(corpus) != validation(plain),
        "tests": tables["scores"]["tokens"].min() >= 6,
    }
    assert [part for part, found in differs.items() if found] == changed.split()
    assert not tables["accounting"]["unreached_share"].any()


def test_stopping_and_tuning_use_the_conditions_own_validation_text(run):
    keys = {
        "models": "{rnn: {type: rnn, width: 16, layers: 1, dropout: 0}}",
        "seeds": "[1]",
        "tuning": "{trials: 1, learning_rate: 0.03}",
    }
    keys["training"] = "{block_length: 16, batch_tokens: 256, epochs: 3}"
    losses = {}
    for reach in ("train", "[train, validation]"):
        tables = run(
            "text: books.txt",
            out=f"out-{len(reach)}",
            conditions={"c": backwards(reach)["backwards"]},
            **keys,
        )
        losses[reach] = (
            tables["trials"]["validation_loss"].item(),
            tables["curves"]["validation_loss"].iloc[-1],
        )
    for own, english in zip(losses["[train, validation]"], losses["train"], strict=True):
        assert own < english - 0.2


def test_what_an_edit_drops_leaves_for_every_condition(run, stored):
    with Path("items.csv").open("a") as file:
        file.write("\nowl,the lady saw 99,grey owls,owls grey")
    conditions = {"original": "[]", "no-owls": "[{rewrite: 'mine.py:no_owls', reach: all}]"}
    tables = run("text: books.txt", conditions=conditions)
    left = validation(stored("original")[1])
    assert left == validation(stored("no-owls")[1]) and not any("owl" in line for line in left)
    assert tables["accounting"]["validation_left_out"].min() > 5
    assert tables["set_aside"][["item", "reason"]].to_numpy().tolist() == [["owl", "dropped by an edit"]]
    assert "owl" not in set(tables["items"]["item"])


def test_a_removal_and_a_reordering_can_reach_too(run, stored):
    pattern = "pattern: [{colour: word=grey}, {noun: word=hens}]\nexamples: {positive: [grey hens]}"
    Path("phrase.yaml").write_text(pattern)
    conditions = {
        "swapped": "[{reorder: phrase.yaml, order: [noun, colour], reach: all}]",
        "no-big": "[{remove: 'mine.py:big', reach: [train, validation]}]",
    }
    tables = run("text: books.txt, pipeline: 'blank:en'", conditions=conditions)
    swapped, plain = (" | ".join(validation(stored(name)[1])) for name in conditions)
    assert swapped == plain.replace("grey hens", "hens grey") != plain and "big" not in plain
    assert tables["items"].groupby("condition", sort=False)["identical"].all().to_dict() == {
        "swapped": True,
        "no-big": False,
    }


def test_an_item_that_is_in_training_text_only_as_reworded_is_set_aside(run):
    Path("books.txt").write_text(Path("books.txt").read_text() + "hens grey 70 saw lady the\n" * 20)
    conditions = {"probe": "[{rewrite: 'mine.py:backwards', reach: tests}]"}
    assert list(run("text: books.txt", conditions=conditions)["set_aside"]["item"]) == ["0"]


def test_injected_lines_leave_the_validation_text_of_all_conditions(run, stored, done):
    run("text: books.txt", conditions={"original": "[]"})
    held_out = validation(stored("original")[1])
    Path("new.txt").write_text("nobody wrote this\n")
    done.clear()
    conditions = {"original": "[]", "more": "[{inject: new.txt}]"}
    run("text: books.txt", conditions=conditions)
    assert "estimate original / tri" not in done

    Path("new.txt").write_text("\n".join(line.upper() for line in held_out[:10]))
    tables = run("text: books.txt", conditions=conditions)
    left = [line for line in held_out if line not in held_out[:10]]
    assert validation(stored("original")[1]) == validation(stored("more")[1]) == left
    assert list(tables["accounting"]["validation_left_out"]) == [len(held_out) - len(left)] * 2
    assert list(tables["perplexity"]["sentences"]) == [len(left)] * 2


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (
            "{rewrite: 'mine.py:backwards', reach: test}",
            "line 5: .*cannot reach 'test'. Did you mean 'tests'",
        ),
        (
            "{inject: talk.txt, reach: all}",
            "`reach` goes with `remove` or `reorder` or .*, not with `inject`",
        ),
        ("{reorder: aann, order: [a, b], count: 3, reach: all}", "With `reach`, give `share`"),
    ],
)
def test_a_bad_reach_is_refused_by_plan(plan, edit, message):
    with pytest.raises(InputError, match=message):
        plan("text: books.txt", conditions={"bad": f"[{edit}]"})


def test_where_takes_a_list_as_remove_does(run, stored):
    Path("mine.py").write_text(Path("mine.py").read_text() + "\ndef owls(text):\n    return 'owls' in text\n")
    edit = "[{rewrite: 'mine.py:backwards', where: ['mine.py:big', 'mine.py:owls']}]"
    run("text: books.txt, match: none", conditions={"some": edit})
    for line in stored("some")[0]:
        assert line.endswith((" the", " a")) == ("big" in line or "owls" in line)
