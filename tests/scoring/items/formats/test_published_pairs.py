import json

import pytest

from rearing.errors import InputError
from rearing.scoring.items.read import read_test
from rearing.scoring.items.settings import Items

PAIRS = [["1", "A hen lays.", "A hen lay."], ["2", "Hens lay.", "Hens lays."]]


def pairs(test):
    return test.stimuli[["item", "good", "bad"]].to_numpy().tolist()


def json_lines(*names):
    return "".join(json.dumps(dict(zip(names, pair[1:], strict=True))) + "\n" for pair in PAIRS)


@pytest.mark.parametrize(
    ("name", "text", "settings"),
    [
        ("t.jsonl", json_lines("sentence_good", "sentence_bad"), {}),
        ("t.jsonl", json_lines("good_sentence", "bad_sentence"), {}),
        ("t.csv", "good,bad\nA hen lays.,A hen lay.\n,\nHens lay.,Hens lays.\n", {}),
        (
            "t.csv",
            "Hens;\nID;Target_sentence;Source_sentence\n1;A hen lay.;A hen lays.\n2;Hens lays.;Hens lay.",
            {},
        ),
        ("t.tsv", "id\tsen\twrong_sen\n7\tA hen lays.\tA hen lay.\n7\tHens lay.\tHens lays.\n", {}),
        ("t.txt", "item\tgood\tbad\n1\tA hen lays.\tA hen lay.\n2\tHens lay.\tHens lays.\n", {}),
        ("t.txt", "\ufeffA hen lay.\r\nA hen lays.\r\n\r\nHens lays.\r\nHens lay.\r\n", {"first": "bad"}),
        ("t.txt", "A hen lays.\nA hen lay.\nHens lay.\nHens lays.", {"first": "good"}),
        ("t.txt", "Hens\nTrue\tA hen lays.\nFalse\tA hen lay.\nTRUE\tHens lay.\nfalse\tHens lays.\n", {}),
        ("t.csv", '"True";"A hen lays."\n"False";"A hen lay."\nTrue;Hens lay.\nFalse;Hens lays.\n', {}),
        ("t.tsv", "False\tA hen lay.\nTrue\tA hen lays.\nFalse\tHens lays.\nTrue\tHens lay.\n", {}),
    ],
)
def test_every_layout_gives_the_same_pairs(read, name, text, settings):
    test = read({name: text}, **settings)
    assert pairs(test) == PAIRS
    assert list(test.items["target"][test.items["good"]]) == ["A hen lays.", "Hens lay."]


def test_published_ids_are_kept_and_a_prefix_is_not_read_twice(read, caplog):
    test = read({"t.csv": "id,prefix,sen,wrong_sen\nx9,A hen,A hen lays.,A hen lay.\n"})
    assert test.items[["item", "prefix", "target"]].to_numpy().tolist()[0] == ["x9", "", "A hen lays."]
    assert "not put before them again" in caplog.text


def test_a_true_line_may_have_several_false_ones(read):
    test = read({"t.txt": "True\ta\nFalse\tb\nFalse\tc\nTrue\td\nFalse\te\nFalse\tf\n"})
    assert (test.alternatives, "".join(test.items["target"])) == (3, "abcdef")


def test_a_folder_of_text_files_is_read_and_what_is_left_is_named(tmp_path, caplog):
    for name in ("one.txt", "two.txt", "README.txt"):
        (tmp_path / name).write_text("Hens lays.\nHens lay.\n")
    (tmp_path / "more").mkdir()
    test = read_test(Items(items=str(tmp_path), first="bad"))
    assert list(test.stimuli["item"]) == ["one:1", "two:1"]
    assert "not read as items: README.txt, more." in caplog.text


def test_lines_that_are_out_of_step_are_pointed_out(read, caplog):
    read({"t.txt": "Agreement\nHens lays.\nHens lay.\nThe end\n"}, first="bad")
    assert "2 of 2 pairs the two sentences share no word (first on line 1)" in caplog.text


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("Hens lays.\nHens lay.\n", {}, "`first: good` or `first: bad`"),
        ("Hens\nHens lays.\nHens lay.\n", {"first": "bad"}, "3 sentences, so one has no partner"),
        ("x\tHens lays.\ny\tHens lay.\n", {"first": "bad"}, "line 1: the line holds a tab"),
        ("True\ta\nFalse\tb\nTrue\tc\nTrue\td\nFalse\te\n", {}, "line 3: .* 2 True and 1 False"),
        ("True\ta\nFalse\tb\nTrue\tc\n", {}, "line 3: .* 1 True and 0 False"),
        ("True\ta\nFalse\tb\nMaybe\tc\n", {}, "line 3: a line must have True or False"),
        ("good\tbad\na\tb\n", {"id": "number"}, "no column 'number'"),
    ],
)
def test_faults_are_named(read, text, settings, message):
    with pytest.raises(InputError, match=message):
        read({"t.txt": text}, **settings)
