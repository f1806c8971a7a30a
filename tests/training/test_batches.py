import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rearing.tokens import NO_TARGET, Tokens
from rearing.training.batches import Batches
from rearing.training.settings import Training

lengths = st.lists(st.integers(1, 15), min_size=1, max_size=60)
settings = st.builds(
    Training,
    sequences=st.sampled_from(["blocks", "sentences"]),
    block_length=st.integers(2, 20),
    batch_tokens=st.integers(1, 60),
)


def numbered(lengths):
    """Every word is another token, so that each can be told apart."""
    ends = np.cumsum(lengths)
    return Tokens.from_lists(
        [range(end - size + 1, end + 1) for end, size in zip(ends, lengths, strict=True)]
    )


@given(lengths, settings)
def test_every_token_is_a_target_once_an_epoch_after_the_token_before_it(lengths, settings):
    tokens = numbered(lengths)
    batches, pairs = Batches(tokens, settings), []
    for sequences in batches.epoch(seed=1, number=0):
        inputs, targets = batches.arrays(sequences)
        pairs += zip(
            inputs[targets != NO_TARGET].tolist(), targets[targets != NO_TARGET].tolist(), strict=True
        )
    stream = tokens.stored.tolist()
    assert sorted(pairs) == sorted(zip([0, *stream], stream, strict=False))


@given(lengths, st.integers(1, 60))
def test_sentences_are_cut_as_a_plain_greedy_loop_cuts_them(lengths, budget):
    plain = [[]]
    for length in sorted(lengths):
        if plain[-1] and (len(plain[-1]) + 1) * length > budget:
            plain.append([])
        plain[-1].append(length)
    batches = Batches(numbered(lengths), Training(sequences="sentences", batch_tokens=budget))
    assert sorted([lengths[index] for index in batch] for batch in batches.epoch(3, 0)) == sorted(plain)


@given(lengths, settings, st.integers(0, 40))
def test_a_stream_can_start_anywhere(lengths, settings, start):
    batches = Batches(numbered(lengths), settings)
    whole = [batch.tolist() for batch in batches.stream(7, 0, 45)]
    assert [batch.tolist() for batch in batches.stream(7, start, 45)] == whole[start:]


def test_seeds_and_epochs_shuffle_differently():
    batches = Batches(numbered([5] * 50), Training(block_length=4, batch_tokens=8))
    orders = {tuple(np.concatenate(batches.epoch(seed, number))) for seed in (1, 2) for number in (0, 1)}
    assert len(orders) == 4


@given(lengths, settings, st.integers(1, 30))
def test_times_seen_counts_what_the_batches_hold_whole(lengths, settings, updates):
    tokens = numbered(lengths)
    batches = Batches(tokens, settings)
    spans = np.stack([tokens.starts, tokens.starts + tokens.lengths - 1], 1)
    rows = [set(row) for batch in batches.stream(2, 0, updates) for row in batches.arrays(batch)[1].tolist()]
    plain = [sum(set(tokens.stored[start:end].tolist()) <= row for row in rows) for start, end in spans]
    assert batches.times_seen(2, updates, spans).tolist() == plain
