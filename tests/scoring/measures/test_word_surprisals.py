import numpy as np
import pytest
from tokenizers import Tokenizer, models

from rearing.corpus.tokenizer import train_bpe
from rearing.scoring.measures.item_test import Test
from rearing.scoring.measures.word_surprisals import read_words, write_words
from rearing.scoring.scorers.contract import Model

BYTES = train_bpe(["a"], 257, False)
REGIONS = 'item,cell,a,b,c,d\n1,x,If it rains,",",,we run .\n1,y,If it rains,,hard,we run .\n'


@pytest.fixture
def words(tmp_path):
    """Scores a suite with a random bigram model, and checks that the words add up to the scores."""

    def scored(suite, tokenizer=BYTES, bos=True, end=False, start=(0,)):
        size = tokenizer.get_vocab_size()
        table = np.log(np.random.default_rng(0).dirichlet(np.ones(size), size))
        model = Model(tokenizer, lambda each: [table[list(s[:-1]), list(s[1:])] for s in each], start, 0)
        tables = Test(items="x", end=end).measure("t", model, suite, bos, words=True)
        write_words(tmp_path, tables["words"])
        found, scores = read_words(tmp_path, {"1"}), tables["scores"].query("item == '1'")
        nats = scores.groupby(["test", scores["variant"].str.split(":").str[0]])["logprob"].sum()
        bits = found[found["scored"]].groupby(["test", "variant"])["bits"].sum()
        assert (bits * -np.log(2)).to_dict() == pytest.approx(nats.to_dict())
        return found

    return scored


def shown(found, variant):
    own = found[found["variant"] == variant]
    assert list(own["place"]) == list(range(1, len(own) + 1))
    return " ".join(f"[{row.word}]" if row.scored else row.word for row in own.itertuples())


@pytest.mark.parametrize(
    "tokenizer", [BYTES, train_bpe(["The hen lays eggs. 她养了两只猫。"] * 2, 300, False)]
)
@pytest.mark.parametrize(
    ("row", "keys", "expected"),
    [
        ("The hen,lays café eggs.,lay", {}, "The hen [lays] [café] [eggs.]"),
        (",Hens lay.,lay", {}, "[Hens] [lay.]"),
        ("The hen,'s egg,s egg", {"separator": "none"}, "The hen ['s] [egg]"),
        ("猫が,CDを見た。,を", {}, "猫 が [CD] [を] [見] [た] [。]"),
        (",กินน้ำ,ก", {}, "[กิ] [น] [น้] [ำ]"),
    ],
)
def test_words_are_whole_and_end_where_the_target_begins(words, suite, tokenizer, row, keys, expected):
    found = words(suite(f"prefix,good,bad\n{row}\nAn,other,item\n", **keys), tokenizer)
    assert (shown(found, "good"), set(found["item"])) == (expected, {"1"})
    assert (found["bits"] > 0).all()


def test_a_token_that_spans_words_makes_them_one(words, suite):
    pieces = ["a", "b", " ", "猫", "狗", "b ", "b a", "猫狗"]
    merges = [("b", " "), ("b ", "a"), ("猫", "狗")]
    tokenizer = Tokenizer(models.BPE({piece: number for number, piece in enumerate(pieces)}, merges))
    found = words(suite("good,bad\na b a b b,猫狗猫\n"), tokenizer)
    assert (shown(found, "good"), shown(found, "bad")) == ("[a] [b a] [b] [b]", "[猫狗] [猫]")


def test_the_start_and_the_end_of_an_utterance(words, suite):
    test = suite("prefix,good,bad\nThe hen,lays,lay\n")
    plain = words(test)
    assert words(test, start=(0, 0)).equals(plain)
    bare = words(test, bos=False, end=True)
    assert shown(bare, "bad") == "The hen [lay] [<end>]"
    assert np.isnan(bare["bits"][0]) and bare["bits"][1] == plain["bits"][1]


@pytest.mark.parametrize("options", [{}, {"bos": False, "end": True}])
def test_regions_give_a_sentence_for_each_cell_and_prediction(words, suite, options):
    test = suite(REGIONS, factors="cell", regions=list("abcd"), predictions=["d[x] < d[y]", "d[x] > d[y]"])
    found = words(test, **options)
    assert shown(found[found["test"] == "t:2"], "x").startswith("[If] [it] [rains,] [we] [run.]")


def test_a_folder_without_words_and_an_unknown_item_give_no_rows(words, suite, tmp_path):
    absent = read_words(tmp_path, ["1"])
    found = words(suite("good,bad\na,b\n"))
    assert list(found) == ["test", "item", "variant", "place", "word", "bits", "scored"]
    for empty in (absent, read_words(tmp_path, ["9"]), read_words(tmp_path, [])):
        assert empty.empty and list(empty) == list(found)
