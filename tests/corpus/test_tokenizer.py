import random

import pytest
from pydantic import TypeAdapter

from rearing.corpus.overlap import find_phrases
from rearing.corpus.tokenizer import BOUNDARY_TEXT, load_tokenizer, tokenize, train_bpe, train_words
from rearing.corpus.vocabulary import TokenizerSettings
from rearing.tokens import BOUNDARY


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    path = tmp_path_factory.mktemp("bpe") / "tokenizer.json"
    train_bpe(["We need a", "lovely five days"] * 50, 400, lowercase=False).save(str(path))
    return load_tokenizer(path)


def test_no_token_crosses_a_word(tokenizer):
    assert tokenizer.encode("lovely five days").tokens == ["Ġlovely", "Ġfive", "Ġdays"]
    assert not any("Ġ" in token[1:] for token in tokenizer.get_vocab())


def test_nothing_is_unknown(tokenizer):
    assert tokenizer.decode(tokenizer.encode("日本語 ±").ids) == " 日本語 ±"


def test_a_boundary_stands_between_lines_and_nowhere_else(tokenizer):
    (tokens,) = tokenize(tokenizer, ["We need a", "lovely five days", f"x {BOUNDARY_TEXT} y"])
    assert (tokens.stored == BOUNDARY).nonzero()[0].tolist() == [3, 7, tokens.size - 1]


@pytest.mark.parametrize("lowercase", [False, True])
def test_encoding_word_by_word_equals_encoding_whole_lines(lowercase):
    rng = random.Random(0)
    parts = [*"     aAb1.'İΣ猫\t\u00a0\u3000\x1c\x85\u200b\u180e\u0301", "'s", BOUNDARY_TEXT]
    lines = ["".join(rng.choices(parts, k=rng.randint(0, 8))) for _ in range(6000)]
    trained = train_bpe(lines, 600, lowercase)
    whole = [[*trained.encode(line).ids, BOUNDARY] for line in lines]
    found = list(tokenize(trained, lines))
    assert [size for part in found for size in part.lengths] == list(map(len, whole))
    assert [token for part in found for token in part.stored] == [token for ids in whole for token in ids]


def test_phrases_are_found_as_whole_words_in_any_case():
    texts = [
        "It took A  MERE\u00a0three years!",
        "a mere three yearsworth",
        "sea mere three years",
        "a mere",
        "three years",
    ]
    assert list(find_phrases(["a mere three years", "Three years."], texts)) == [
        (0, 0),
        (1, 0),
        (1, 2),
        (1, 4),
    ]


def test_phrases_in_other_scripts():
    assert list(find_phrases(["लड़का गया", "猫が寝る"], ["लड़की गयी", "その猫が寝る。", "वह लड़का गया।"])) == [
        (1, 1),
        (0, 2),
    ]


WHOLE = ["wug", "<M>", "🅂", "Dax", "猫猫"]


@pytest.mark.parametrize("lowercase", [False, True])
@pytest.mark.parametrize("kind", ["bpe", "words"])
def test_listed_tokens_stay_whole_and_change_nothing_else(kind, lowercase):
    texts = ["the wuggish dog's bark, (twice) 12 times.", "我 看见 it"] * 3
    settings = {"type": kind, "vocabulary": 400, "lowercase": lowercase}
    plain, whole = (
        TypeAdapter(TokenizerSettings).validate_python({**settings, "tokens": tokens}).train([lambda: texts])
        for tokens in ([], WHOLE)
    )
    for token in WHOLE:
        for before, after in [("", ""), ("the ", "."), ("(", ")"), ("我", "看")]:
            text = before + token + after
            start, end = len(before), len(before) + len(token)
            encoding = whole.encode(text)
            own = [n for n, (a, b) in enumerate(encoding.offsets) if a < end and b > start]
            assert len(own) == 1 and encoding.tokens[own[0]] != "<unk>", (text, encoding.tokens)
    assert [whole.encode(text).tokens for text in texts] == [plain.encode(text).tokens for text in texts]
    lines = ["a wug. <M>the", "  two  spaces wug"]
    assert next(tokenize(whole, lines)).stored.tolist() == [
        n for line in lines for n in (*whole.encode(line).ids, 0)
    ]


def test_a_word_tokenizer_cuts_off_punctuation_and_keeps_the_commonest():
    tokenizer = train_words([["Don't eat, don't sleep.", "well-fed cats eat 猫粮"]], 6, lowercase=True)
    assert [piece for piece, _ in tokenizer.pre_tokenizer.pre_tokenize_str("don't, well-fed 猫粮")] == [
        "don't",
        ",",
        "well-fed",
        "猫",
        "粮",
    ]
    assert tokenizer.encode("DON'T eat cats <|boundary|>").tokens[:3] == ["don't", "eat", "<unk>"]
    assert 0 not in tokenizer.encode("<|boundary|>").ids
