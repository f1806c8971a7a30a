import pytest

from rearing.corpus.editing.injected import read_sentences
from rearing.corpus.templates.sentences import make_sentences
from rearing.errors import InputError

TEMPLATES = """\
templates:
  - "{Who} saw a {size} {thing}."
  - A {thing} is an {thing}.
words:
  who: [she, no]
  size: ["", old]
  thing: [hour, cat, cat]
"""


@pytest.fixture
def make(tmp_path):
    def sentences(text, count, seed=0):
        (tmp_path / "t.yaml").write_text(text)
        return read_sentences(tmp_path / "t.yaml", None, count, seed)

    return sentences


def test_every_sentence_can_be_made_with_its_articles_and_capitals(make):
    things = ["an hour", "a cat", "an old hour", "an old cat"]
    expected = [f"{who} saw {thing}." for who in ("She", "No") for thing in things]
    assert sorted(make(TEMPLATES, 10)) == sorted([*expected, "An hour is an hour.", "A cat is a cat."])
    assert "A hour is an hour." in make(TEMPLATES + "articles: false", 10)


def test_a_smaller_count_starts_a_larger_one_in_a_product_too_large_to_list(make):
    text = f"templates: '{' '.join(f'{{w{n}}}' for n in range(40))}'\nwords:\n"
    text += "".join(f"  w{n}: [b, c, d, e, f]\n" for n in range(40))
    many = make(text, 200)
    assert len(set(many)) == 200
    assert make(text, 10) == many[:10] != make(text, 10, seed=1)
    assert make(text, 0) == []
    assert {sentence[-1] for sentence in many} == set("bcdef")


FAULTS = [
    (TEMPLATES, 11, "at most 10 sentences"),
    (TEMPLATES, None, "Say how many"),
    ("templates: [same, same]", 2, "repeat themselves after 1 "),
    (TEMPLATES.replace("a {size}", "a {sise}"), 1, "line 2: .*Did you mean 'size'"),
    (TEMPLATES.replace("is an {thing}", "is an {thing"), 1, "line 3: .*a brace"),
    (TEMPLATES.replace("A {thing} is an {thing}.", "{thing}"), 1, "line 3: .*needs quotes"),
    (TEMPLATES.replace("[she, no]", "[]"), 1, "line 5: words.who"),
]


@pytest.mark.parametrize(("text", "count", "message"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_bad_templates_are_refused(make, text, count, message):
    with pytest.raises(InputError, match=message):
        make(text, count)


def test_an_article_before_an_empty_gap_is_chosen_for_the_next_word(tmp_path):
    (path := tmp_path / "mine.yaml").write_text("templates: I ate a {size} apple.\nwords: {size: ['', big]}")
    assert sorted(make_sentences(path, 2, 0)) == ["I ate a big apple.", "I ate an apple."]


def test_per_gives_each_word_the_same_dose_in_the_same_frames(tmp_path):
    (path := tmp_path / "t.yaml").write_text(
        "templates: ['The {noun} is {size}.', 'No {noun} was {size}.']\n"
        "words: {noun: [wug, dax, fep], size: [old, big, shy, red]}"
    )
    five = read_sentences(path, None, 5, 3, per="noun")
    frames = [{one.replace(noun, "_") for one in five if noun in one} for noun in ("wug", "dax", "fep")]
    assert len(five) == 15 and len(frames[0]) == 5 and frames[0] == frames[1] == frames[2]
    assert set(read_sentences(path, None, 2, 3, per="noun")) < set(five)
    with pytest.raises(InputError, match="at most 8 sentences for each noun"):
        read_sentences(path, None, 9, per="noun")
    with pytest.raises(InputError, match="Did you mean 'noun'"):
        read_sentences(path, None, 1, per="nouns")
    path.write_text(TEMPLATES)
    with pytest.raises(InputError, match="template 2 has no {who}"):
        read_sentences(path, None, 1, per="who")
