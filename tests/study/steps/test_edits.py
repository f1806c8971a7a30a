import random
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rearing.corpus.corpus import Corpus, edited_texts
from rearing.corpus.editing.editor import ARRIVALS
from rearing.errors import InputError
from rearing.files import read_json
from rearing.study.engine.store import Store
from rearing.study.engine.worker import Job, execute
from rearing.study.file.load import load_study
from rearing.study.steps.corpora import search
from rearing.study.steps.plan import make_plan
from rearing.study.steps.slow_checks import check_study

ADJECTIVES = ["good", "odd", "long", "awful", "calm", "dull", "easy", "fine"]
NUMERALS = ["two", "eight", "five"]
CLASSES = f"""\
classes:
  article: {{word: [a, an]}}
  adjective: {{word: {ADJECTIVES}}}
  numeral: {{word: {NUMERALS}}}
  noun: {{word: [days, hours]}}
"""
PATTERNS = {
    "span": (["article", "adjective", "numeral", "noun"], "a good two days"),
    "described": (["article", "adjective"], "a good"),
    "counted": (["numeral", "noun"], "two days"),
}
STUDY = """\
corpus: {text: text.txt, pipeline: "blank:en", validation_words: 20, tokenizer: {vocabulary: 300}}
constructions: [span.yaml, described.yaml, counted.yaml]
models: {rnn: {type: rnn, width: 8, layers: 1}}
"""
CODE = """\
import re

def weeks(text):
    return None if "odd" in text else text.replace("days", "long weeks")

def backwards(text):
    return " ".join(reversed(text.split()))

def pair(text):
    return list(re.finditer(r"(?P<number>two|five) (?P<unit>hours)", text))

def broken(text):
    return text[999]

def lines(text):
    return text + "\\nmore"

def same(text):
    return text

def two(text, other, third):
    return text
"""
APART = """
def boxes(text):
    return list(re.finditer(r"(?P<number>one) (?:more )?(?P<noun>box)", text))
"""
NAAN = {"reorder": "span.yaml", "order": ["numeral", "adjective", "article", "noun"]}
ANAN = {"reorder": "span.yaml", "order": ["article", "numeral", "adjective", "noun"]}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(0)

    def phrase():
        adjective, numeral = rng.choices(ADJECTIVES, [9, 7, 5, 4, 3, 3, 2, 2])[0], rng.choice(NUMERALS)
        kinds = [f"a {adjective} {numeral} days", f"a {adjective} cat", f"{numeral} hours"]
        return rng.choices(kinds, [2, 8, 1])[0]

    marked = [f"we had {' and '.join(phrase() for _ in range(rng.choice([1, 1, 2])))}." for _ in range(300)]
    words = ["yes", "no", "we", "saw", "it", "there", "café"]
    plain = [" ".join(rng.choices(words, k=rng.randint(1, 7))) for _ in range(2000)]
    Path("text.txt").write_text("\n".join(rng.sample(marked + plain, 2300)), "utf-8")
    Path("extra.txt").write_text("An odd eight hours passed.\nIt took a calm five days!\nyes\n")
    for name, (slots, example) in PATTERNS.items():
        pattern = ", ".join(f"{slot}: {slot}" for slot in slots)
        Path(f"{name}.yaml").write_text(f"{CLASSES}pattern: [{pattern}]\nexamples: {{positive: {example}}}\n")
    Path("mine.py").write_text(CODE)
    Path("study.yaml").write_text(STUDY)


class Made:
    def __init__(self, folders, name):
        self.edit = folders[f"edit {name}"]
        texts, order = edited_texts(folders["read text"], self.edit / "corpus")
        self.lines = list(texts.take(order))
        own = folders.get(f"tokenize {name} afresh")
        corpus = Corpus(own) if own else Corpus(folders["tokenize text"], self.edit / "corpus")
        self.tokens, self.tokenizer = corpus.training, corpus.tokenizer
        self.changes = pd.read_parquet(self.edit / "changes.parquet")
        self.notes = " ".join(read_json(self.edit / "notes.json")["notes"])
        self.instances = pd.read_parquet(folders[f"verify {name}"] / "instances.parquet")

    def found(self, construction):
        spans = self.instances[self.instances["construction"] == construction][["start", "end"]].to_numpy()
        return [self.tokenizer.decode(self.tokens.at(np.arange(*span))).strip() for span in spans]

    def of(self, action):
        return self.changes[self.changes["action"] == action]


def make(conditions, **overrides):
    """Does the corpus steps alone, in a new folder."""
    study = load_study("study.yaml", {"conditions": {"original": [], **conditions}, **overrides})
    plan, store, folders = make_plan(study), Store(Path(f"out{len(list(Path().glob('out*')))}")), {}
    check_study(study, plan, ())
    store.folder.mkdir()
    for number, step in enumerate(plan.steps.values()):
        if step.kind in ("text", "tokens", "search", "edit", "verify", "retokenize"):
            inputs = {role: folders[name] / part for role, (name, part) in step.needs.items()}
            if failure := execute(Job(step, f"{number:032}", store, inputs, {}, 1)):
                raise InputError(failure.cause) if failure.bad_input else AssertionError(failure.details)
            folders[step.name] = store.result(f"{number:032}").folder
    return {name: Made(folders, name) for name in plan.conditions}


def test_any_edits_in_any_order_keep_the_token_count_and_are_accounted_for():
    edits = [
        {"inject": "extra.txt", "times": 3},
        NAAN | {"share": 0.3},
        {"remove": "described.yaml", "sparing": "span.yaml"},
        {"remove_random": {"tokens": 333}},
        {"keep": "span.yaml", "variability": "high", "slots": ["adjective", "numeral"]},
        {"balance": "described.yaml", "against": "counted.yaml", "slots": ["adjective", "numeral"]},
    ]
    made = make({f"c{seed}": random.Random(seed).sample(edits, len(edits)) for seed in range(4)})
    original = made.pop("original")
    for one in made.values():
        assert one.tokens.size == original.tokens.size
        came = one.changes["action"].isin(ARRIVALS)
        assert one.changes["tokens"][came].sum() == one.changes["tokens"][~came].sum()
        expected = Counter(original.lines + list(one.changes["text"][came]))
        assert Counter(one.lines) + Counter(one.changes["text"][~came]) == expected
        assert one.tokens.lengths.tolist() == [len(one.tokenizer.encode(line)) + 1 for line in one.lines]


def test_reordering_all_or_the_same_few():
    made = make({"naan": NAAN, "few-naan": NAAN | {"count": 10}, "few-anan": ANAN | {"count": 10}})
    total = len(made["original"].found("span"))
    assert made["naan"].found("span") == []
    assert f"{total} of {total}" in made["naan"].notes
    assert len(made["few-naan"].found("span")) == len(made["few-anan"].found("span")) == total - 10
    assert made["few-naan"].found("span") == made["few-anan"].found("span")
    rewritten = made["few-anan"].of("rewritten")
    assert list(rewritten["before"]) == list(made["few-naan"].of("replaced")["text"])
    assert rewritten["text"].str.contains("an eight").any()


def test_a_reordered_line_that_still_matches_is_removed():
    Path("extra.txt").write_text("a good odd two days\n")
    swap = {"reorder": "described.yaml", "order": ["adjective", "article"]}
    made = make({"c": [{"inject": "extra.txt", "times": 2}, swap]})["c"]
    assert list(made.of("removed")["text"]) == ["a good odd two days"] * 2
    assert made.found("described") == []
    assert "were removed: 2" in made.notes


def test_a_line_in_which_an_instance_does_not_fit_the_template_is_left_as_it_is():
    Path("mine.py").write_text(CODE + APART)
    Path("extra.txt").write_text("one more box and one box\none box\n")
    edit = {"reorder": "mine.py:boxes", "template": "{noun} {number}", "count": 3}
    made = make({"c": [{"inject": "extra.txt"}, edit]}, constructions=[])["c"]
    assert "one more box and one box" in made.lines
    assert list(made.of("rewritten")["text"]) == ["box one"]
    assert ": 1 of 3" in made.notes and "were kept: 1" in made.notes


def test_later_edits_see_rewritten_lines_by_their_own_matches():
    made = make(
        {"c": [ANAN, {"remove": "counted.yaml"}], "back": [{"remove": "span.yaml"}, {"inject": "extra.txt"}]}
    )
    assert made["c"].found("counted") == []
    assert any("a two good days" in line for line in made["c"].lines)
    assert "after its removal: 2" in made["back"].notes


def test_sparing():
    made = make({"c": {"remove": "described.yaml", "sparing": "span.yaml"}})
    assert made["c"].found("span") == made["original"].found("span")
    assert all("days" in line for line in made["c"].lines if " cat" in line)


def test_balancing_matches_rank_by_rank():
    made = make(
        {"c": {"balance": "described.yaml", "against": "counted.yaml", "slots": ["adjective", "numeral"]}}
    )
    assert made["c"].found("counted") == made["original"].found("counted")
    ranked = Counter(text.split()[1] for text in made["original"].found("described")).most_common(3)
    targets = Counter(text.split()[0] for text in made["original"].found("counted")).most_common()
    left = Counter(text.split()[1] for text in made["c"].found("described"))
    assert [left[word] for word, _ in ranked] == [count for _, count in targets]
    assert all("days" in line or "hours" in line for line in made["c"].lines if "calm" in line)


def test_the_random_control_loses_as_much_and_nothing_returns():
    control = [{"remove_random": {"as_much_as": "large"}}, {"remove": "span.yaml"}]
    made = make({"random": control, "large": {"remove": "described.yaml"}})
    assert list(made) == ["original", "random", "large"]
    removed = made["random"].of("removed")
    assert removed["tokens"].sum() == made["large"].of("removed")["tokens"].sum()
    by_chance = removed[removed["reason"] == "random, as much as large"]
    assert not by_chance["text"].str.contains("had").any()
    assert by_chance["utterance"].mean() == pytest.approx(1150, abs=120)
    assert not set(by_chance["text"]) & set(made["random"].of("copied")["text"])


def test_the_two_halves_are_equal_and_share_no_filler():
    keep = {"keep": "span.yaml", "slots": "adjective"}
    made = make(
        {half: keep | {"variability": half} for half in ("low", "high")},
        start_with={"inject": "extra.txt", "times": 4},
    )
    low, high = ([text.split()[1] for text in made[half].found("span")] for half in ("low", "high"))
    assert len(low) == len(high) > 20
    assert not set(low) & set(high)
    assert len(set(low)) < len(set(high))


def test_every_condition_starts_from_the_same_corpus():
    Path("more.txt").write_text("no\nwe\nit\n")
    start = [{"remove": "span.yaml"}, {"inject": "extra.txt", "times": 9}]
    made = make({"more": {"inject": "more.txt"}}, start_with=start)
    shared = made["original"].changes
    assert made["more"].changes[: len(shared)].equals(shared)
    assert len(made["original"].found("span")) == 18


BALANCE = {"balance": "described.yaml", "against": "counted.yaml"}
FAULTS = [
    (NAAN | {"order": ["numeral", "adjectve"]}, "conditions.c.order: 'span' has no slot 'adjectve'. Did you"),
    (NAAN | {"order": ["numeral", "adjective"]}, "the slot 'article' is missing"),
    (NAAN | {"order": PATTERNS["span"][0]}, "has this order already"),
    (NAAN | {"count": 1, "share": 0.5}, "not both"),
    (NAAN | {"count": 9999}, "`count` is 9,999, but 'span' has"),
    ({"reorder": "span.yaml"}, "give either the `order`"),
    (BALANCE | {"slots": ["numeral", "adjective"]}, "'described' has no slot 'numeral'"),
    (BALANCE | {"slots": "adjective"}, "`slots` names two"),
    ({"remove": "span.yaml", "sparing": "span.yaml"}, "conditions.c.sparing: 'span' is also what"),
    ({"remove": "span.yaml", "keep": "span.yaml"}, "not remove and keep"),
    ({"remove_random": {"as_much_as": "orginal"}}, "Did you mean 'original'"),
    ({"remove_random": {"as_much_as": "c"}}, "depend on each other .c > c."),
    ([{"remove": "span.yaml"}, {"remove_random": {"as_much_as": "original"}}], "removes no text"),
    ({"remove_random": {"tokens": 10**9}}, "cannot remove exactly"),
    ({"keep": "span.yaml", "variability": "low", "slots": "noun"}, "cannot be halved by noun"),
    ([{"remove": "span.yaml"}, NAAN], "earlier edits left no instance"),
    ({"rewrite": "mine.py:broken"}, "mine.py.* 13: IndexError.*on the utterance"),
    ({"rewrite": "mine.py:lines"}, "mine.py.* 15: lines returned"),
    ({"rewrite": "mine.py:same"}, "same changed none"),
    ({"rewrite": "mine.py:two"}, "mine.py.* 21: .*called with one text"),
    ({"rewrite": "mine.py:week"}, "Did you mean 'weeks'"),
    ({"reorder": "mine.py:pair", "order": ["unit", "numbr"]}, "no instance has a slot 'numbr'"),
    ({"inject": "extra.txt", "count": 4}, "there are 3 distinct sentences"),
]


@pytest.mark.parametrize(("edits", "message"), FAULTS, ids=[message for _, message in FAULTS])
def test_a_bad_edit_is_refused(edits, message):
    with pytest.raises(InputError, match=message):
        make({"c": edits}, constructions=[])


def test_a_fault_in_the_starting_edits_is_placed_there():
    Path("study.yaml").write_text(STUDY + "start_with:\n  - inject: extra.txt\n  - remove: spam.yaml\n")
    with pytest.raises(InputError, match="line 6: start_with.remove: "):
        make({"c": {"remove": "span.yaml"}})


def test_a_stored_search_that_is_wrong_stops_the_study(monkeypatch):
    find = search.find_instances
    monkeypatch.setattr(search, "find_instances", lambda detector, texts: find(detector, texts, 0)[::2])
    with pytest.raises(InputError, match="a second search for 'span' differs"):
        make({})


def test_doses_nest():
    words = {"adjective": ADJECTIVES, "numeral": NUMERALS}
    Path("t.yaml").write_text(f"templates: 'A {{adjective}} {{numeral}} days.'\nwords: {words}")
    doses = {str(count): {"inject": "t.yaml", "count": count} for count in (0, 5, 20)}
    made = make(doses, start_with={"remove": "span.yaml"})
    none, few, many = (made[count].found("span") for count in doses)
    assert [len(none), len(set(few)), len(set(many))] == [0, 5, 20]
    assert set(few) < set(many)
    assert made["0"].lines == made["original"].lines


def test_each_condition_can_have_its_own_tokenizer():
    Path("extra.txt").write_text("zyzzyva a good two days\n")
    tokenizer = {"corpus.tokenizer.per_condition": True}
    made = make({"c": {"inject": "extra.txt", "times": 90}}, **tokenizer)
    assert len(made["c"].tokenizer.encode("zyzzyva")) < len(made["original"].tokenizer.encode("zyzzyva"))
    assert made["c"].tokens.size == sum(len(made["c"].tokenizer.encode(line)) + 1 for line in made["c"].lines)
    added = Counter(made["c"].found("span")) - Counter(made["original"].found("span"))
    assert added == {"a good two days": 90}


def test_a_rewrite_changes_or_drops_utterances_with_a_construction():
    made = make({"c": {"rewrite": "mine.py:weeks", "where": "span.yaml"}})
    before = [line for line in made["original"].lines if "days" in line]
    after = [line.replace("days", "long weeks") for line in before if "odd" not in line]
    assert [line for line in made["c"].lines if "weeks" in line] == after
    assert len(made["c"].of("removed")) == len(before) - len(after)
    assert any("odd cat" in line for line in made["c"].lines)
    assert made["c"].tokens.size == made["original"].tokens.size


def test_a_whole_corpus_can_be_rewritten():
    made = make({"c": [{"rewrite": "mine.py:backwards"}, {"remove_random": {"tokens": 500}}]})
    assert {" ".join(reversed(line.split())) for line in made["c"].lines} <= set(made["original"].lines)
    assert sum("had" in line for line in made["c"].lines) == sum("had" in n for n in made["original"].lines)
    assert not set(made["c"].of("removed")["text"]) & set(made["c"].of("copied")["text"])


def test_a_detector_in_python_has_slots_like_any_other():
    made = make({"c": {"reorder": "mine.py:pair", "order": ["unit", "number"]}}, constructions=[])
    assert (
        " ".join(made["c"].lines).count("hours two") == made["original"].found("pair").count("two hours") > 0
    )
    assert made["c"].found("pair") == []
