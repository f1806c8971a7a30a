import csv
import io
import math
import re
from pathlib import Path

import pytest

from rearing.corpus.editing.injected import possible_sentences, read_sentences
from rearing.errors import InputError
from rearing.inputs.presets import presets
from rearing.scoring.items.read import read_files
from rearing.scoring.items.settings import Items
from rearing.scoring.items.templates.make import make_items
from rearing.study.file.load import load_study

PAIRS = """\
cluster: verb
templates:
  - prefix: "{Who} saw a {noun} that"
    good: "{verb.singular}"
    bad: "{verb}"
    number: singular
  - {prefix: "{Who} saw {noun.plural} that", good: "{verb}", bad: "{verb.singular}", number: plural}
words:
  who: [she, no one, she]
  noun:
    - {singular: owl, plural: owls, legs: 2}
    - {legs: 4, plural: cats, singular: cat}
  verb: [{plural: run, singular: runs}, {plural: go, singular: goes}]
numbers:
  size: noun_legs * 2 - log(words(who))
"""
GAPS = """\
factors: {filler: [what, that], gap: [gap, nogap]}
regions: [start, wh, clause, object, end]
predictions: {filled: "object[what, nogap] > object[that, nogap]"}
templates:
  start: I know
  wh: {what: what, that: that}
  clause: {gap: she ate, nogap: she ate a}
  object: {gap: "", "what, nogap": "{food}", "That,nogap": "{food} pie"}
  end: today.
words: {food: [apple, pear]}
"""
CHOICE = """\
variants: [short, long]
templates: {short: "{a} {b}", long: "{b} {a}"}
words: {a: [A, B, C, D, E, F], b: [u, v, w, x, y, z]}
"""


@pytest.fixture
def read(tmp_path):
    def suite(text, name="items.yaml", **keys):
        (tmp_path / name).write_text(text)
        return read_files(Items(items=[name], **keys), [tmp_path / name], {}, suite.warnings.append)

    suite.warnings = []
    return suite


def test_every_item_is_made_once_with_the_columns_of_its_words(read):
    suite = read(PAIRS)
    made = suite.stimuli.set_index(["prefix", "good"])
    assert len(made) == 16 and made.index.is_unique and not read.warnings
    row = made.loc["No one saw an owl that", "goes"]
    assert list(row[["bad", "number", "template", "who", "verb"]]) == ["go", "singular", "1", "no one", "go"]
    assert list(row[["noun", "noun_plural", "noun_legs"]]) == ["owl", "owls", "2"]
    assert float(row["size"]) == pytest.approx(4 - math.log(2), abs=1e-6)
    assert list(made.loc["She saw cats that", "run"][["bad", "noun", "size"]]) == ["runs", "cat", "8"]
    assert (suite.chance, suite.cluster, set(suite.items["cluster"])) == (0.5, "verb", {"run", "go"})


def test_the_tests_own_keys_come_before_the_files(read):
    suite = read(PAIRS, cluster="noun", where={"number": {"among": "plural"}, "size": {"above": 7.5}})
    assert set(suite.items["prefix"]) == {"She saw cats that"} and set(suite.items["cluster"]) == {"cat"}
    assert not read(CHOICE).judged
    assert read(CHOICE, good="long", bad="short").items["variant"][0] == "long"


def test_a_smaller_count_starts_a_larger_one_and_the_seed_decides_which(read):
    def drawn(text, **keys):
        return list(read(text, **keys).stimuli["short"])

    assert len(set(drawn(CHOICE))) == 36
    assert drawn(CHOICE + "count: 20", count=5) == drawn(CHOICE + "count: 20")[:5] == drawn(CHOICE)[:5]
    assert drawn(CHOICE + "seed: 1", count=5) != drawn(CHOICE, count=5)


def test_factors_give_each_item_all_its_cells(read):
    suite = read(GAPS)
    apple = suite.stimuli.set_index("food").loc["apple"]
    assert {name[9:]: text for name, text in apple.items() if name.startswith("sentence_")} == {
        "what,gap": "I know what she ate today.",
        "what,nogap": "I know what she ate an apple today.",
        "that,gap": "I know that she ate today.",
        "that,nogap": "I know that she ate an apple pie today.",
    }
    assert set(suite.items["outcome"]) == {":filled"} and not read.warnings
    assert "she ate a apple today" in " ".join(read(GAPS + "articles: false").items["sentence"])


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        (PAIRS, {"cluster": "verb"}),
        (GAPS, {"factors": ["filler", "gap"], "regions": ["start", "wh", "clause", "object", "end"]}),
    ],
)
def test_the_printed_table_is_the_same_test(read, cli, tmp_path, text, keys):
    text = re.sub("predictions.*\n", "", text)
    made = read(text)
    status, table, _ = cli("items", tmp_path / "items.yaml")
    typed = read(table, "items.csv", **keys)
    assert status == 0 and made.items.equals(typed.items)
    assert made.stimuli.to_dict("list") == typed.stimuli.to_dict("list")


def test_a_number_is_empty_where_its_template_lacks_the_list_and_an_unused_list_is_named(read):
    suite = read(
        "templates: [{good: '{n} cats', bad: x}, {good: dogs, bad: x}]\n"
        "words: {n: [3], spare: [a]}\nnumbers: {half: -n / 2, twice: half * 4 + characters(good)}"
    )
    found = suite.stimuli.set_index("good")
    assert (dict(found["half"]), dict(found["twice"])) == (
        {"3 cats": "-1.5", "dogs": ""},
        {"3 cats": "0", "dogs": ""},
    )
    assert len(read.warnings) == 1 and "spare" in read.warnings[0]


HUGE = f"templates: {{good: '{' '.join(f'{{w{n}}}' for n in range(20))}', bad: x}}\nwords:\n"
HUGE += "".join(f"  w{n}: [b, c, d]\n" for n in range(20))
FAULTS = [
    (PAIRS + "count: 17", "at most 16 items"),
    ("count: 2\ntemplates: [{good: a, bad: b}, {good: a, bad: b}]", "repeat themselves after 1 "),
    (HUGE, "over the limit of 100,000 items. Say how many"),
    (PAIRS.replace("{verb.singular}", "{verb.singlar}", 1), "line 4: .*Did you mean 'singular'"),
    (PAIRS.replace("{Who}", "{Who.plural}", 1), "line 3: .*plain words"),
    (PAIRS.replace('bad: "{verb}"', "bad: {verb}"), "line 5: .*needs quotes"),
    (PAIRS.replace("number: singular", "number:"), 'line 6: .*write ""'),
    (PAIRS.replace("number: plural", "numbr: plural"), "line 7: .*Did you mean 'number'"),
    (PAIRS.replace(", number: plural", ""), "line 7: .*lacks 'number'"),
    (PAIRS.replace("legs: 4, ", ""), "line 12: .*the same keys"),
    (PAIRS.replace("number:", "item:"), "line 6: .*filled for it"),
    (PAIRS.replace("{Who}", "{bad_one}").replace("who", "bad_one"), "line 9: .*would be scored"),
    (PAIRS.replace("cluster: verb", "cluster: verbs"), "line 1: .*Did you mean 'verb'"),
    (PAIRS.replace("noun_legs *", "noun *"), "line 15: .*not a number"),
    (PAIRS.replace("noun_legs *", "legs *"), "line 15: .*no column 'legs'"),
    (PAIRS.replace("words(who)", "words(who) - 1"), "line 15: .*log of 0"),
    (PAIRS.replace("* 2", "/ 0"), "line 15: .*divides by zero"),
    (PAIRS.replace("* 2", "** 2"), "line 15: .*cannot have"),
    (PAIRS.replace("* 2", "2"), "line 15: .*cannot read the formula"),
    (PAIRS.replace("size:", "who:"), "line 15: .*already"),
    (
        GAPS.replace("{what: what, that: that}", "{what: what}"),
        r"line 6: .*no text for the cell \[that, gap\]",
    ),
    (GAPS.replace("that: that}", "that: that, gap: x}"), "line 6: .*both 'what' and 'gap'"),
    (GAPS.replace("that: that}", "taht: that}"), "line 6: .*Did you mean 'that'"),
    (GAPS.replace("[gap, nogap]", "[what, nogap]"), "line 6: .*several factors"),
    (GAPS.replace("[gap, nogap]", "[gap, Gap]"), "line 1: .*named twice"),
    (GAPS.replace("object[that,", "object[who,"), "line 3: .*cannot use the prediction"),
    (GAPS.replace("end]", "ending]"), "line 2: .*no 'ending'"),
    (re.sub("regions.*\n", "", GAPS), "needs both `factors`"),
    (CHOICE.replace('"{a} {b}"', "{x: y}"), "line 2: .*no `factors`"),
    (CHOICE.replace("variants: [short, long]", ""), "no column 'good'"),
    ("templates: [The cat sleeps.]", "line 1: .*for `inject`"),
    ("models: {a: {type: gpt}}", "this is a study"),
]


@pytest.mark.parametrize(("text", "message"), FAULTS, ids=[fault[1] for fault in FAULTS])
def test_bad_templates_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_keys_that_cannot_go_with_the_files_are_refused(read, tmp_path):
    with pytest.raises(InputError, match="this file lists its items"):
        read("good,bad\na,b\n", "items.csv", count=1)
    with pytest.raises(InputError, match="gives the test `factors`.*`ratings` has no meaning"):
        read(GAPS, ratings="food")
    (tmp_path / "pairs.yaml").write_text(PAIRS)
    with pytest.raises(InputError, match="is not that of items.yaml"):
        read_files(Items(items="x"), [tmp_path / "items.yaml", tmp_path / "pairs.yaml"], {}, print)


@pytest.mark.parametrize("name", presets("items"))
def test_a_study_anywhere_names_a_preset_unless_it_has_a_file_of_that_name(tmp_path, name):
    def checked():
        study = load_study(tmp_path / "study.yaml")
        test, scope = study.settings.tests["t"], study.scope.within("tests", "t")
        suite = test.check(scope)
        assert not scope.warnings and suite.items.equals(test.read(scope.resolved()).items)
        return next(iter(test.facts("t", suite).values()))

    models = "models: {m: {type: ngram}}\n"
    (tmp_path / "study.yaml").write_text(f"{models}tests: {{t: {{items: {name}, count: 9}}}}")
    assert (checked().items, checked().cluster) == (9, "theme" if name == "new-verb" else "verb")
    (tmp_path / name).mkdir()
    (tmp_path / name / "plan.json").touch()  # What a study of that name wrote.
    assert checked().items == 9
    (tmp_path / name / "plan.json").rename(tmp_path / name / "a.csv")
    with pytest.raises(InputError, match="lists its items"):
        checked()
    (tmp_path / "study.yaml").write_text(f"{models}tests: {{t: {{items: {name}x}}}}")
    with pytest.raises(InputError, match=f"Did you mean '{name}'"):
        checked()


def test_rearing_score_takes_a_preset(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    unigrams = ["-1\t<unk>", "-99\t<s>", "-1\t</s>", "-2\tto"]
    Path("m.arpa").write_text(
        "\n".join(["\\data\\", "ngram 1=4", "", "\\1-grams:", *unigrams, "", "\\end\\", ""])
    )
    status, out, _ = cli("score", "m.arpa", "datives", "--set", "count=3")
    scores = [float(row["logprob"]) for row in csv.DictReader(io.StringIO(out))]
    assert status == 0 and len(scores) == 6
    assert scores[0] - scores[1] == pytest.approx(2 * math.log(10), abs=1e-4)  # The cost of "to".


def test_the_shipped_items_are_what_their_columns_say(cli):
    def rows(name):
        return list(csv.DictReader(io.StringIO(cli("items", name, "--count", 300)[1])))

    for row in rows("datives"):
        assert sorted([*row["double_object"][:-1].split(), "to"]) == sorted(row["prepositional"][:-1].split())
        ratio = len(row["recipient"].split()) / len(row["theme"].split())
        assert float(row["length_difference"]) == pytest.approx(math.log(ratio), abs=1e-6)
    for row in rows("verb-agreement"):
        assert row["good"] == row["form"] != row["bad"]
        assert row["good"].endswith("s") == (row["number"] == "singular")
        assert row[f"noun_{row['number']}"] in row["prefix"].split()


def test_the_sentences_to_inject_have_just_the_verbs_that_the_items_say():
    items = make_items(presets("items")["filler-gap"], None, print).table
    path = presets("templates")["filler-gap"]
    sentences = read_sentences(path, None, 1000)
    injected = {word for sentence in sentences for word in sentence.split()}
    assert list(items["verb"].isin(injected)) == list(items["verb_injected"] == "yes")
    assert possible_sentences(path, None, [*sentences[:20], "I know what the man found."]) == sentences[:20]


def test_the_manuals_examples_make_items(read):
    page = (Path(__file__).parents[3] / "docs" / "item-templates.md").read_text(encoding="utf-8")
    files = [text for text in re.findall(r"```yaml\n(.*?)```", page, re.DOTALL) if "templates:" in text]
    assert [len(read(text).stimuli) for text in files] == [16, 8, 4] and not read.warnings
