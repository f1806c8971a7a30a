import pytest
from hypothesis import given
from hypothesis import strategies as st

from rearing.corpus.editing.checking import EditFacts
from rearing.corpus.editing.readers import Readers
from rearing.corpus.editing.rewording import HeldOut
from rearing.corpus.edits.permute import Permute
from rearing.corpus.tokenizer import line_bytes, tokenize, train_bpe, train_words
from rearing.corpus.translation.pieces import Pieces

TEXT = ["The unbelievable dogs barked, and we'll believe it.", "Café dogs: 1,000 barks!", "他看书"] * 3
TOKENIZERS = [
    train_bpe(TEXT, 310, False, ["<R>"], pieces=True),
    train_bpe(TEXT, 270, True, ["<R>"], pieces=True),
    train_words([TEXT], 12, True, ["<R>"]),
]
WORDS = ["The", "unbelievable", "dogs,", "barking", "we'll", "I'd", "(Café)", "naïve", "1,000"]
WORDS += ["他看书", "🐕", "İt", "‿", "--"]


def permuted(lines, kind, tokenizer=None, leaders=None, **keys):
    text = HeldOut(lines, Readers(given_tokenizer=tokenizer), leaders or range(len(lines)))
    return Permute(permute=kind, **keys).reword(text, EditFacts())


def ids(tokenizer, text):
    (tokens,) = tokenize(tokenizer, [text])
    assert tokens.stored[:-1].tolist() == tokenizer.encode(text).ids
    return tokenizer.encode(text).ids


@given(
    st.lists(st.sampled_from(WORDS), min_size=1).map(" ".join),
    st.sampled_from(["reverse", "shuffle", "fixed-shuffle", "even-odd"]),
    st.sampled_from(["words", "tokens"]),
    st.sampled_from([None, 3, 5]),
    st.sampled_from([None, "<R>"]),
)
def test_every_permutation_keeps_an_utterances_tokens(text, kind, unit, window, marker):
    for tokenizer in TOKENIZERS:
        (new,) = permuted([text], kind, tokenizer, unit=unit, window=window, marker=marker)
        assert sorted(ids(tokenizer, new)) == sorted(ids(tokenizer, f"{text} {marker}" if marker else text))


def test_tokens_are_reversed_one_by_one():
    text, tokenizer = "The barking dogs believed, it.", TOKENIZERS[0]
    assert len(Pieces(tokenizer).of_word("barking")) > 2
    (new,) = permuted([text], "reverse", tokenizer, unit="tokens")
    assert ids(tokenizer, new) == ids(tokenizer, text)[::-1]
    assert line_bytes(new) == line_bytes(text) == len(text) + 1


def test_the_joiner_changes_no_token_of_plain_text():
    plain, joining = train_bpe(TEXT, 290, False), train_bpe(TEXT, 290, False, pieces=True)
    assert [ids(plain, line) for line in TEXT] == [ids(joining, line) for line in TEXT]


@pytest.mark.parametrize(
    ("kind", "keys", "expected"),
    [("reverse", {}, "4 3 2 1 0"), ("even-odd", {}, "0 2 4 1 3"), ("reverse", {"window": 2}, "1 0 3 2 4")],
)
def test_the_certain_orders(kind, keys, expected):
    assert permuted(["0 1 2 3 4"], kind, **keys) == [expected]


def test_the_three_marked_languages_have_their_marker_in_one_place():
    line = " ".join("abcdefghijklmnop")
    control, partial, whole = (
        permuted([line], kind, marker="R")[0].split() for kind in ("none", "reverse-after-marker", "reverse")
    )
    place = control.index("R") + 1
    assert 1 < place < 15
    assert partial == control[:place] + control[place:][::-1] and whole == control[::-1]


def test_a_fixed_shuffle_is_one_for_each_length_and_a_fresh_one_is_not():
    lines = [" ".join("abcdefgh"), " ".join("ABCDEFGH")]
    fixed, fresh = permuted(lines, "fixed-shuffle"), permuted(lines, "shuffle")
    assert fixed[0] == fixed[1].lower() != lines[0] and fresh[0] != fresh[1].lower()
    assert permuted(lines, "fixed-shuffle", seed=1) != fixed
    as_a_pair = permuted(lines, "shuffle", leaders=[0, 0])
    assert as_a_pair == [fresh[0], fresh[0].upper()]
