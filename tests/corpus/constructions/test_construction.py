import pytest

from rearing.corpus.constructions.construction import load_construction, open_construction
from rearing.errors import InputError

FILE = """\
name: sample
classes:
  verb: {word: [let, leave]}
  noun: {tag: [NN, NNS], not: verb}
pattern:
  - link: verb word=alone
  - any?
  - second: noun+
filter: verb word=alone
examples:
  positive:
    - No cats, let alone [second dogs] [sic here].
  negative: Let me be.
"""


@pytest.fixture
def load(tmp_path):
    def load(*edits):
        text = FILE
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "mine.yaml").write_text(text, encoding="utf-8")
        return load_construction(tmp_path / "mine.yaml")

    return load


def test_regex_and_filter_take_a_list_as_their_neighbours_do(load):
    listed = load(
        ("{word: [let, leave]}", "{regex: [le+t, leave]}"),
        ("filter: verb word=alone", "filter: [verb, word=alone]"),
    )
    assert listed.fingerprint == load(("{word: [let, leave]}", "[{regex: le+t}, {regex: leave}]")).fingerprint


def test_both_spellings_of_an_accent_give_one_construction(load):
    composed, decomposed = (
        load(("{word: [let, leave]}", f"{{regex: {word}}}")) for word in ("né", "ne\u0301")
    )
    assert composed.fingerprint == decomposed.fingerprint


def test_a_file_gives_slots_annotations_and_examples(load):
    construction = load()
    assert (construction.name, construction.slots) == ("sample", ("link", "second"))
    assert construction.annotations == {"tag"}
    good, bad = construction.examples
    assert (good.text, good.slots) == ("No cats, let alone dogs [sic here].", (("second", (19, 23)),))
    assert good.positive and not bad.positive
    assert load(("name: sample\n", "")).name == "mine"


@pytest.mark.parametrize(
    ("edit", "same"),
    [
        (("name: sample", "name: other  # a comment\ndescription: New."), True),
        (("Let me be.", "Go away."), True),
        (("[let, leave]", "[LEAVE, let]"), True),
        (("verb", "linker"), True),
        (("pattern:", "  unused: {word: no}\npattern:"), True),
        (("[let, leave]", "[let]"), False),
        ((", not: verb", ""), False),
        (("noun+", "noun"), False),
        (("link:", "joint:"), False),
        (("filter: verb word=alone\n", ""), False),
    ],
)
def test_the_fingerprint_follows_only_what_decides_matches(load, edit, same):
    assert (load(edit).fingerprint == load().fingerprint) == same


DOUBLING = "  c0: {word: x}\n" + "".join(f"  c{n + 1}: {{not: [c{n}, c{n}]}}\n" for n in range(60))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("tag:", "tags:"), "line 4: .*unknown key 'tags'. Did you mean 'tag'"),
        (("noun+", "nuon+"), "line 8: .*no class 'nuon'.*Did you mean 'noun'"),
        (("not: verb", "not: noun"), "line 4: .*no class 'noun' is defined before"),
        (("any?", "(any"), "line 7: .*never closed"),
        (("any?", "tga=NN"), "line 7: .*Did you mean 'tag'"),
        (("second:", "link:"), "line 8: .*'link' appears twice"),
        (("second:", "2nd slot:"), "line 8: .*cannot be a name"),
        (("[let, leave]", "let alone"), "line 3: .*not one word"),
        (("[let, leave]", "[]"), "line 3: .*the value is empty"),
        (("{word: [let, leave]}", "{regex: '('}"), "line 3: .*not valid"),
        (("{word: [let, leave]}", "{}"), "line 3: .*no conditions"),
        (("not: verb", "is: verb"), "line 4: .*'is' goes alone"),
        (("filter: verb", "filter: noun"), "line 9: .*cannot test 'tag'"),
        (("filter: verb word=alone", "filter: verb*"), "line 9: .*matches everywhere"),
        (("any?", "(any{999}){999}"), "line 5: .*over the limit"),
        (("pattern:", DOUBLING + "pattern:"), "over the limit of 100 tests"),
    ],
    ids=range(16),
)
def test_a_fault_is_reported_with_its_line(load, edit, message):
    with pytest.raises(InputError, match=f"mine.yaml.*{message}"):
        load(edit)


@pytest.fixture
def built_on(load, tmp_path):
    def built_on(text):
        load()
        (tmp_path / "other.yaml").write_text(f"based_on: mine.yaml\n{text}\n")
        return open_construction("other.yaml", tmp_path)

    return built_on


def test_a_redefined_class_changes_all_that_is_made_from_it(load, built_on):
    wider = load(("{word: [let, leave]}", "[{word: [let, leave]}, {word: keep}]")).fingerprint
    assert built_on("classes: {verb: [verb, word=keep]}").fingerprint == wider
    assert built_on("").fingerprint == load().fingerprint != wider


def test_a_name_examples_and_a_filter_for_another_pattern_are_not_inherited(built_on, tmp_path):
    other = built_on("pattern: noun")
    assert (other.name, other.examples, other.filter) == ("other", (), None)
    assert other.files == (tmp_path / "other.yaml", tmp_path / "mine.yaml")
    assert built_on("").filter is not None and built_on("filter:").filter is None


@pytest.mark.parametrize(("base", "message"), [("mine.yaml", "leads back"), ("aan", "Did you mean 'aann'")])
def test_a_bad_base_is_reported_with_its_line(load, base, message):
    with pytest.raises(InputError, match=f"mine.yaml, line 1: .*{message}"):
        load(("name: sample", f"based_on: {base}"))
