"""Trees here are written as words with their heads, counted from 1, and their relations."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rearing.corpus.annotation.annotate import Annotated
from rearing.corpus.edits.linearize import Linearize
from rearing.corpus.formats.conllu import Analysis, read_conllu
from rearing.corpus.translation.phrases import as_phrases
from rearing.corpus.translation.variants import like_leader
from rearing.corpus.translation.weights import read_weights
from rearing.errors import InputError


def parsed(text, tree):
    words, heads, relations = zip(*(word.split() for word in tree.split("|")), strict=True)
    starts, end = [], 0
    for word in words:
        starts.append(text.index(word, end))
        end = starts[-1] + len(word)
    ends = [start + len(word) for start, word in zip(starts, words, strict=True)]
    tags = ["DT" if relation == "det" else "X" for relation in relations]
    lemmas = [word if word in ("Kim", "I") else word.lower() for word in words]
    columns = [tags, ["X"] * len(words), lemmas, [""] * len(words), list(relations)]
    heads = [int(head) - 1 if int(head) else index for index, head in enumerate(heads)]
    return text, Analysis(list(words), Annotated(starts, ends, columns, heads))


def linearized(sentence, kind, tally=None, **keys):
    edit = Linearize(linearize=kind, **keys)
    ((_, new),) = edit._linearized([sentence], edit.weights, Counter() if tally is None else tally)
    return new


READ = parsed(
    "The boy read an old book in bed.",
    "The 2 det|boy 3 nsubj|read 0 root|an 6 det|old 6 amod|book 3 obj|in 8 case|bed 3 obl:in|. 3 punct",
)


@pytest.mark.parametrize(
    ("kind", "keys", "expected"),
    [
        ("swap", {"relations": "obj"}, "The boy an old book read in bed."),
        ("swap", {"relations": "amod"}, "The boy read a book old in bed."),
        ("swap", {"relations": ["nsubj", "case"]}, "Read the boy an old book bed in."),
        ("sides", {"before": "all"}, "The boy in bed an old book read."),
        ("sides", {"before": "obl", "after": "all"}, "Bed in read boy the book old an."),
        ("shortest-first", {}, "The boy read in bed an old book."),
        ("shortest-first", {"relations": "obj"}, READ[0]),
        ("longest-first", {"before": "all"}, "An old book the boy in bed read."),
        ("weights", {"weights": {"nsubj": 2, "obj": 1}}, "Read an old book the boy in bed."),
    ],
)
def test_each_order(kind, keys, expected):
    assert linearized(READ, kind, **keys) == expected


@pytest.mark.parametrize(
    ("text", "tree", "relation", "expected"),
    [
        (
            "When I came, Kim left.",
            "When 3 mark|I 3 nsubj|came 6 advcl|, 6 punct|Kim 6 nsubj|left 0 root|. 6 punct",
            "advcl",
            "Kim left, when I came.",
        ),
        (
            "I ran. Kim sat!",
            "I 2 s|ran 0 root|. 2 punct|Kim 5 s|sat 0 root|! 5 punct",
            "s",
            "Ran I. Sat Kim!",
        ),
        (
            'She said "no way" twice',
            'She 2 s|said 0 root|" 2 punct|no 5 det|way 2 obj|" 2 punct|twice 2 advmod',
            "obj",
            'She "no way" said twice',
        ),
        (
            "Kim's well-fed dog isn't here",
            "Kim 6 poss|'s 1 case|well 5 advmod|- 5 punct|fed 6 amod|dog 7 s|is 0 root|n't 7 neg|here 7 x",
            "all",
            "Here isn't dog well-fed Kim's",
        ),
        ("他看书。", "他 2 s|看 0 root|书 2 obj|。 2 punct", "obj", "他书看。"),
    ],
)
def test_marks_capitals_and_spaces_are_mended(text, tree, relation, expected):
    assert linearized(parsed(text, tree), "swap", relations=relation) == expected


def test_a_crossing_dependent_is_lifted_or_its_utterance_dropped():
    crossing = parsed("a man came with wings", "a 2 det|man 3 nsubj|came 0 root|with 5 case|wings 2 nmod")
    tally = Counter()
    assert linearized(crossing, "swap", tally, relations="nmod") == "a man with wings came"
    assert linearized(crossing, "original", tally, non_projective="drop") is None
    assert linearized(READ, "original", tally, non_projective="drop") == READ[0]
    assert tally["crossing"] == 2


@st.composite
def sentences(draw):
    """Any tree at all, over words and marks with any spacing."""
    words = draw(
        st.lists(st.sampled_from(["ab", "Cd", "n't", "-", ",", '"', "(", ")", "—", "书"]), min_size=1)
    )
    order = draw(st.permutations(range(len(words))))
    heads = {
        word: draw(st.sampled_from([0, *(one + 1 for one in order[:at])])) for at, word in enumerate(order)
    }
    text = "".join(word + draw(st.sampled_from(["", " ", " ", "  "])) for word in words).strip()
    relations = [draw(st.sampled_from("xy")) if word[0].isalpha() else "punct" for word in words]
    return parsed(text, "|".join(f"{word} {heads[at]} {relations[at]}" for at, word in enumerate(words)))


def letters(text):
    return Counter("".join(text.lower().split()))


@settings(max_examples=150)
@given(sentences())
def test_the_original_order_gives_the_text_back_and_any_other_keeps_its_words(sentence):
    assert linearized(sentence, "original") == sentence[0]
    words = [phrase.text.lower() for phrase in as_phrases(*sentence).phrases]
    for new in (
        linearized(sentence, "swap", relations="x"),
        linearized(sentence, "longest-first", after="y"),
    ):
        assert letters(new) == letters(sentence[0])
        assert all(word in new.lower() for word in words)


def test_a_whole_treebank_comes_back_in_its_own_order(shared_data):
    for _, text, analysis in read_conllu(shared_data / "ud/en_ewt-ud-dev.conllu"):
        assert linearized((text, analysis), "original") == text


def test_a_chain_of_thousands_of_words_is_no_trouble():
    words = [f"w{number}" for number in range(5000)]
    chain = parsed(" ".join(words), "|".join(f"{word} {at} conj" for at, word in enumerate(words)))
    assert linearized(chain, "sides", before="conj") == " ".join(reversed(words))


def test_a_variant_takes_the_tree_of_the_good_one_unless_its_words_have_moved():
    _, good = parsed("dogs chase cats", "dogs 2 nsubj|chase 0 root|cats 2 obj")
    text, misread = parsed("dogs chases cats", "dogs 3 compound|chases 3 compound|cats 0 root")
    assert linearized((text, like_leader(misread, good)), "swap", relations="obj") == "dogs cats chases"
    _, moved = parsed("chase dogs cats", "chase 0 root|dogs 1 iobj|cats 1 obj")
    assert like_leader(moved, good) is moved


@pytest.mark.parametrize(
    ("row", "fault"), [("obj;0", "neither side"), ("obj;1,5", "with a point"), ("nsubj;1", "listed twice")]
)
def test_a_table_of_weights(tmp_path, row, fault):
    (path := tmp_path / "weights.csv").write_text("\ufeffRelation;Weight\r\nnsubj;−2\r\n")
    assert read_weights(path) == {"nsubj": -2}
    path.write_text(f"relation;weight\nnsubj;-2\n{row}\n")
    with pytest.raises(InputError, match=f"line 3: .*{fault}"):
        read_weights(path)
