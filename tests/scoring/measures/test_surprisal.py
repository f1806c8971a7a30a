from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from rearing.corpus.tokenizer import train_bpe, whole_words
from rearing.errors import InputError
from rearing.models.architectures import RecurrentSettings
from rearing.scoring.measures.surprisal import row_surprisals, word_surprisals
from rearing.scoring.measures.variants import score_items
from rearing.scoring.scorers.contract import Model
from rearing.scoring.scorers.neural import network_model

TOKENS = ["<end>", "▁pan", "try", "pan"]


def pieces(first_space=True):
    vocabulary = [(token, -1.0) for token in TOKENS]
    tokenizer = Tokenizer(models.Unigram(vocabulary, 0))
    scheme = "always" if first_space else "never"
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme=scheme)
    tokenizer.decoder = decoders.Metaspace(prepend_scheme=scheme)
    return tokenizer


def bigram(tokenizer, table):
    table = np.array(table) + 1e-30
    return Model(
        tokenizer,
        lambda sequences: [np.log(table[s[:-1], s[1:]]) for s in sequences],
        (0,),
        0,
        log_mass=lambda sequences, mask: [np.log(table[list(s)] @ mask) for s in sequences],
    )


def neural(tokenizer):
    torch.manual_seed(0)
    network = RecurrentSettings(type="rnn", width=8).build(tokenizer.get_vocab_size()).eval()
    network.output_weight().data *= 20
    return network_model(network, tokenizer, 64)  # It starts with two boundaries.


def chances(model, sentences, corrected):
    return (2 ** -word_surprisals(model, sentences, corrected)["surprisal_bits"]).tolist()


def test_with_the_correction_pan_and_pantry_sum_to_one():
    model = bigram(pieces(), [[0, 1, 0, 0], [0.06, 0.04, 0.9, 0], [0.5, 0.5, 0, 0], [1, 0, 0, 0]])
    assert chances(model, ["pan", "pantry"], False) == pytest.approx([1, 0.9])
    assert chances(model, ["pan", "pantry"], True) == pytest.approx([0.1, 0.9])
    # The second word takes 0.04 of the 0.1 that is left once the first has ended.
    assert chances(model, ["pan pantry"], True) == pytest.approx([0.1, 0.4 * 0.9])


@pytest.mark.parametrize("first_space", [True, False])
def test_corrected_words_and_the_end_make_a_distribution(first_space):
    start = [0.1, 0.5, 0.1, 0.3]
    model = bigram(pieces(first_space), [start, [0.3, 0.5, 0.1, 0.1], *[[0.6, 0.35, 0.03, 0.02]] * 2])
    tails = ["".join(tail) for length in range(7) for tail in product(["try", "pan"], repeat=length)]
    words = [f"pan{tail}" for tail in tails]
    firsts, ending = (words, 0.1 / 0.6) if first_space else (tails[1:], 0.1 / 0.5)
    assert sum(chances(model, firsts, True)) + ending == pytest.approx(1, abs=1e-5)
    seconds = chances(model, [f"pantry {word}" for word in words], True)[1::2]
    assert sum(seconds) + 0.6 / 0.95 == pytest.approx(1, abs=1e-5)


def test_whole_words_need_no_correction():
    model = neural(whole_words(["cats", "sleep"]))
    assert chances(model, ["cats sleep"], True) == chances(model, ["cats sleep"], False)
    with pytest.raises(InputError, match="sentence 2 has the word 'dogs'"):
        word_surprisals(model, ["cats", "dogs sleep"])


@pytest.mark.parametrize("trimmed", [True, False])
def test_words_keep_their_text_and_add_up_to_the_sentence(trimmed):
    tokenizer = train_bpe(["we spent five days"] * 2, 300, True)
    tokenizer.post_processor = processors.ByteLevel(trim_offsets=trimmed)
    model, words = neural(tokenizer), ["猫が", "We", "İ", "<|boundary|>", "days,", "🐑", "five"]
    table = word_surprisals(model, ["  " + "\u00a0 ".join(words)])
    assert list(table["word"]) == words
    assert list(table["tokens"]) == [len(tokenizer.encode(word).ids) for word in words]
    starts = [" ".join(words[:count]) for count in range(1, len(words) + 1)]
    items = pd.DataFrame({"item": starts, "variant": "good", "prefix": "", "target": starts})
    bits = -score_items(model, items)["logprob"] / np.log(2)
    assert table["surprisal_bits"].cumsum().tolist() == pytest.approx(bits.tolist(), abs=1e-3)


def test_the_correction_of_a_network_follows_its_definition():
    tokenizer = train_bpe(["we spent"] * 2, 300, False)
    model, (we, spent) = neural(tokenizer), tokenizer.encode("we spent").ids
    ends = [0] + [
        token for token in range(tokenizer.get_vocab_size()) if tokenizer.decode([token])[:1].isspace()
    ]
    contexts = [model.start, (*model.start, we), (*model.start, we, spent)]
    masses = [sum(np.exp(s[-1]) for s in model.logprobs([(*c, end) for end in ends])) for c in contexts]
    expected = np.array(chances(model, ["we spent"], False)) * masses[1:] / masses[:-1]
    assert chances(model, ["we spent"], True) == pytest.approx(expected, rel=1e-4)


def test_what_has_no_surprisal_by_word_is_refused():
    spanning = Tokenizer(
        models.BPE({"x": 0, "a": 1, " ": 2, "b": 3, " b": 4, "a b": 5}, [(" ", "b"), ("a", " b")])
    )
    with pytest.raises(InputError, match="drops 'a' or joins it"):
        word_surprisals(neural(spanning), ["a b"])
    dropping = whole_words(["a", "b"])
    dropping.normalizer = normalizers.Replace("b", "")
    with pytest.raises(InputError, match="drops 'b'"):
        word_surprisals(neural(dropping), ["a b a"])
    unmarked = Tokenizer(models.BPE({"x": 0, "a": 1, "b": 2}, []))
    unmarked.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    with pytest.raises(InputError, match="do not show where words begin"):
        word_surprisals(neural(unmarked), ["ab a"], True)


@pytest.mark.parametrize("corrected", [False, True])
@pytest.mark.parametrize("window", [2, 3, 6])
def test_a_window_that_slides_changes_nothing_for_a_bigram(corrected, window, caplog):
    model = bigram(pieces(), np.random.default_rng(0).dirichlet(np.ones(4), 4))
    text = ["pan pantry pantrytry pan pan pantry pan"]
    slid = chances(replace(model, max_length=window), text, corrected)
    assert slid == pytest.approx(chances(model, text, corrected))
    assert f"windows that overlap by {window // 2} tokens" in caplog.text


def test_a_later_window_has_the_start_and_half_a_window_of_context():
    model, words = neural(whole_words(list("abcdefghij"))), list("abcdefghij")
    slid = chances(replace(model, max_length=5), [" ".join(words)], False)
    first, second = chances(model, ["a b c d"], False), chances(model, ["c d e f"], False)
    assert slid[:6] == pytest.approx(first + second[2:], rel=1e-4)


@pytest.mark.parametrize("corrected", [False, True])
def test_rows_are_scored_in_context_and_may_hold_several_words(corrected):
    model = neural(train_bpe(["we spent five days"] * 2, 300, True))
    we, spent, five, days = word_surprisals(model, ["we spent five days."], corrected)["surprisal_bits"]
    rows = row_surprisals(model, [["we", "spent  five", "days."]], corrected)
    assert list(rows["surprisal_bits"]) == pytest.approx([we, spent + five, days])


def test_rows_without_spaces_gain_none_and_a_shared_token_goes_to_the_later(caplog):
    model = neural(
        Tokenizer(models.BPE({"x": 0, "猫": 1, "が": 2, "寝": 3, " ": 4, "猫が": 5}, [("猫", "が")]))
    )
    rows = row_surprisals(model, [["猫", "が", "寝"]])
    assert (list(rows["tokens"]), list(rows["surprisal_bits"].isna())) == ([0, 1, 1], [True, False, False])
    assert rows["surprisal_bits"].sum() == pytest.approx(
        word_surprisals(model, ["猫が寝"])["surprisal_bits"][0]
    )
    assert "span two words: 1" in caplog.text
    assert list(row_surprisals(model, [["猫", "が", "寝"]], separator="space")["tokens"]) == [1, 2, 2]


def test_a_line_break_is_read_by_a_model_that_has_them():
    model = neural(train_bpe(["we spent"] * 2, 300, False))
    assert list(word_surprisals(model, ["we\nspent"])["tokens"]) == [1, 1]
    assert word_surprisals(replace(model, line_breaks=True), ["we\nspent"])["tokens"][1] > 1
