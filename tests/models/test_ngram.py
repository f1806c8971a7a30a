import math
import subprocess
import sys
from collections import Counter
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rearing.errors import InputError
from rearing.models.ngram import MAX_ORDER, estimate, kneser_ney, load_ngram, save_ngram, trie
from rearing.tokens import Tokens

utterances = st.lists(st.lists(st.integers(1, 4), max_size=7), min_size=1, max_size=40)


def plain_kneser_ney(corpus, vocabulary, order):
    """The textbook's recursion over dictionaries. The start is "<s>" and the end 0."""
    seen = Counter()
    for utterance in corpus:
        line = ("<s>", *utterance, 0)
        seen.update(line[max(0, i - order) : i] for i in range(2, len(line) + 1))
    for length in range(order, 1, -1):
        seen.update([gram[1:] for gram in seen if len(gram) == length])

    @cache
    def discounts(length):
        n = Counter(count for gram, count in seen.items() if len(gram) == length)
        if n[1] and n[2] and n[3]:
            found = [k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3)]
            if min(found) > 1e-9:
                return [0, *found]
        return [0, 0.5, 1, 1.5]

    def probability(context, token):
        below = probability(context[1:], token) if context else 1 / vocabulary
        counts = [seen[*context, other] for other in range(vocabulary)]
        taken = [discounts(len(context) + 1)[min(count, 3)] for count in counts]
        return (counts[token] - taken[token] + sum(taken) * below) / sum(counts) if any(counts) else below

    def logprobs(utterance):
        line = ("<s>", *utterance, 0)
        return [math.log(probability(line[max(0, i + 1 - order) : i], line[i])) for i in range(1, len(line))]

    return logprobs


def zipfian(seed, vocabulary=60, lines=400):
    random = np.random.default_rng(seed)
    return [(random.zipf(1.6, random.integers(9)) % (vocabulary - 1) + 1).tolist() for _ in range(lines)]


def assert_plain(corpus, asked, vocabulary, order):
    ngram = estimate(Tokens.from_lists(corpus), vocabulary, order)
    plain = plain_kneser_ney(corpus, vocabulary, order)
    for utterance, found in zip(asked, ngram.logprobs([(0, *ids, 0) for ids in asked]), strict=True):
        assert found == pytest.approx(plain(utterance), abs=1e-5)
    return ngram


@given(utterances, utterances, st.integers(1, MAX_ORDER))
def test_equals_the_plain_recursion(corpus, others, order):
    assert_plain(corpus, corpus[:3] + others[:3] + [[5, 1, 5]], 6, order)


@pytest.mark.parametrize("at_once", [1, 7, 1000])
def test_any_size_of_block_equals_the_plain_recursion(monkeypatch, at_once):
    monkeypatch.setattr(kneser_ney, "_AT_ONCE", at_once)
    monkeypatch.setattr(trie, "_TOKENS_AT_ONCE", 50)
    ngram = assert_plain(zipfian(0), zipfian(0)[:10] + zipfian(1)[:10], 60, 4)
    assert len(ngram.notes) < 2  # So discounts were estimated.


@pytest.mark.parametrize("vocabulary", [256, 257, 65_536, 65_537, 300_000])
def test_tokens_at_the_top_of_each_integer_type(vocabulary):
    corpus = zipfian(2)
    mirrored = [[vocabulary - token for token in ids] for ids in corpus]
    low, high = (estimate(Tokens.from_lists(c), vocabulary, 5) for c in (corpus, mirrored))
    assert high.loss(Tokens.from_lists(mirrored)) == pytest.approx(low.loss(Tokens.from_lists(corpus)))
    assert np.exp(high.following([0, vocabulary - 1, vocabulary - 1])).sum() == pytest.approx(1, abs=1e-5)


@given(utterances, st.lists(st.integers(0, 5), min_size=1, max_size=6), st.integers(1, 6))
def test_every_distribution_sums_to_one_and_agrees_with_the_scores(corpus, context, order):
    ngram = estimate(Tokens.from_lists(corpus), 6, order)
    for before in (context, [0, *corpus[0]], [1, *corpus[-1][:2]]):
        assert np.exp(ngram.following(before)).sum() == pytest.approx(1, abs=1e-5)
        scored = ngram.logprobs([(*before, token) for token in range(6)])
        assert [one[-1] for one in scored] == pytest.approx(ngram.following(before))


def test_undefined_discounts_fall_back_and_say_so():
    ngram = estimate(Tokens.from_lists([[1, 2]] * 100), 3, 2)
    assert len(ngram.notes) == 2 and all("0.5, 1 and 1.5" in note for note in ngram.notes)
    after_a = np.exp(ngram.following([1]))
    assert after_a == pytest.approx([0.005, 0.005, 0.985 + 0.005])


def test_loss_is_the_mean_over_utterances_scored_alone(monkeypatch):
    monkeypatch.setattr(trie, "_TOKENS_AT_ONCE", 3)
    ngram, held_out = estimate(Tokens.from_lists(zipfian(0)), 60, 5), zipfian(3, lines=50)
    alone = np.concatenate([ngram.logprobs([(0, *ids, 0)])[0] for ids in held_out])
    assert ngram.loss(Tokens.from_lists(held_out)) == pytest.approx(-alone.mean())


def test_an_edited_view_is_read_as_its_utterances():
    stored, added = zipfian(0, lines=30), zipfian(1, lines=5)
    order = np.array([33, 2, 2, 7, 30, 29, 0])
    view = Tokens.from_lists(stored).edited(Tokens.from_lists(added), order)
    copy = Tokens.from_lists([(stored + added)[index] for index in order])
    everything = Tokens.from_lists(stored + added)
    assert estimate(view, 60, 3).loss(everything) == estimate(copy, 60, 3).loss(everything)


def test_saved_and_loaded(tmp_path):
    tokens = Tokens.from_lists([[1, 2], [2]])
    ngram = estimate(tokens, 4, 6)
    save_ngram(tmp_path, ngram)
    loaded = load_ngram(tmp_path)
    assert (loaded.loss(tokens), loaded.notes, loaded.size) == (
        ngram.loss(tokens),
        ngram.notes,
        4 + 4 + 3 + 1,
    )
    (tmp_path / "2-grams.logprobs.npy").write_bytes(b"")
    with pytest.raises(InputError, match="2-grams.logprobs.npy.*damaged"):
        load_ngram(tmp_path)


@pytest.mark.parametrize(("corpus", "order"), [([[1]], 0), ([[1]], MAX_ORDER + 1), ([], 2)])
def test_limits(corpus, order):
    with pytest.raises(InputError, match="1 to"):
        estimate(Tokens.from_lists(corpus), 2, order)


def test_needs_no_torch():
    code = "import sys, rearing.scoring.scorers.ngram; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
