from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoConfig, AutoModelForCausalLM

from rearing.scoring.scorers import logits as reading
from rearing.scoring.scorers.logits import log_mass, logprobs, read_plainly
from rearing.scoring.scorers.precision import float32
from rearing.scoring.scorers.pretrained import load as pretrained
from rearing.scoring.scorers.pretrained.prefix_tree import read_as_tree

CPU, VOCABULARY = torch.device("cpu"), 12
SIZES = {"vocab_size": VOCABULARY, "hidden_size": 16, "num_hidden_layers": 2, "initializer_range": 0.3}
HEADS = {"num_attention_heads": 2}
GATED = HEADS | {"num_key_value_heads": 1, "intermediate_size": 16, "head_dim": 8}
MASK = np.arange(VOCABULARY) % 3 == 0


def network(kind, **settings):
    torch.manual_seed(0)
    return AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, **SIZES | settings)).eval()


def alone(model, sequence):
    with torch.no_grad():
        return model(torch.tensor([sequence]), use_cache=False).logits[0].double().log_softmax(-1).numpy()


def assert_exact(read, model, sequences):
    scores, masses = logprobs(read, CPU, sequences), log_mass(read, CPU, sequences, MASK)
    for sequence, score, mass in zip(sequences, scores, masses, strict=True):
        plain = alone(model, sequence)
        assert score == pytest.approx(plain[range(len(sequence) - 1), sequence[1:]], abs=1e-4)
        assert mass == pytest.approx(np.log(np.exp(plain[:, MASK]).sum(1)), abs=1e-4)


def branching(lengths):
    random = np.random.default_rng(0)
    stem = random.integers(VOCABULARY, size=max(lengths)).tolist()
    return [(*stem[: n // 2], *random.integers(VOCABULARY, size=n - n // 2).tolist()) for n in lengths]


@pytest.fixture(scope="module")
def small():
    return network("gpt2", **HEADS)


@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=7).map(tuple), min_size=1, max_size=8))
def test_any_tree_cut_into_packs_gives_the_plain_scores(small, sequences):
    plainly = partial(read_plainly, partial(pretrained._plain, small), VOCABULARY)
    assert_exact(partial(read_as_tree, partial(pretrained._packed, small), 10, plainly), small, sequences)


@pytest.mark.parametrize(
    ("kind", "settings", "as_tree"),
    [
        ("gpt2", HEADS, True),
        ("opt", HEADS | {"ffn_dim": 16, "word_embed_proj_dim": 16, "init_std": 0.3}, True),
        ("llama", GATED, True),
        ("mistral", GATED | {"sliding_window": 20}, True),
        ("gemma2", GATED | {"sliding_window": 20}, True),
        ("gpt_neo", HEADS | {"attention_types": [[["global", "local"], 1]], "window_size": 20}, True),
        ("mistral", GATED | {"sliding_window": 4}, False),
        ("bloom", HEADS, False),  # ALiBi
        ("mpt", HEADS, False),  # ALiBi, and it takes the mask without a word
        ("mamba", {"state_size": 2}, False),
        ("rwkv", {}, False),
    ],
)
def test_each_architecture_is_exact_by_the_tree_or_without_it(kind, settings, as_tree):
    model = network(kind, **settings)
    read = pretrained.reader(model, VOCABULARY)
    assert (read.func is read_as_tree) == as_tree
    assert_exact(read, model, branching([1, 2, 5, 8, 9, 9, 10, 10, 11, 21, 22, 40]))


def test_a_window_under_an_unknown_name_is_noticed(monkeypatch):
    monkeypatch.setattr(pretrained, "_WINDOWS", [])
    model = network("mistral", **GATED, sliding_window=100)
    assert pretrained.reader(model, VOCABULARY).func is read_plainly


def test_no_item_may_reach_where_a_later_token_would_change_earlier_scores():
    rope = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [4.0] * 4}
    model = network(
        "phi3", **GATED, original_max_position_embeddings=20, rope_parameters=rope, pad_token_id=0
    )
    (sequence,) = branching([21])
    assert pretrained.max_length(model.config) == 20
    assert alone(model, sequence[:20])[:9] == pytest.approx(alone(model, sequence[:9]), abs=1e-4)
    assert alone(model, sequence)[:9] != pytest.approx(alone(model, sequence[:9]), abs=1e-4)


def test_each_prefix_is_read_once_and_no_leaf(small):
    read, counts = pretrained.reader(small, VOCABULARY), []
    with small.lm_head.register_forward_hook(lambda _, inputs, output: counts.append(output.shape[1])):
        logprobs(read, CPU, [(0, 1, 2, 3), (0, 1, 2, 4), (0, 1, 5, 6), (0, 1)])
    assert counts == [4]


def test_a_long_sequence_is_scored_a_few_rows_at_a_time(small, monkeypatch):
    monkeypatch.setattr(reading, "MIN_ROWS", 50)
    monkeypatch.setattr(reading, "LOGITS_AT_ONCE", 1)
    read, sequences, counts = pretrained.reader(small, VOCABULARY), branching([140, 140]), []
    with small.lm_head.register_forward_hook(lambda _, inputs, output: counts.append(output[..., 0].numel())):
        logprobs(read, CPU, sequences)
    assert counts == [50, 50, 39] * 2
    assert_exact(read, small, sequences)


def test_scoring_is_in_float32_whatever_is_switched_on(small, request):
    read, sequences = pretrained.reader(small, VOCABULARY), branching([9])
    expected = logprobs(read, CPU, sequences)[0]
    matmul = torch.backends.cuda.matmul
    request.addfinalizer(partial(setattr, matmul, "fp32_precision", matmul.fp32_precision))
    matmul.fp32_precision = "tf32"
    with torch.autocast("cpu", torch.bfloat16):
        assert logprobs(read, CPU, sequences)[0].tolist() == expected.tolist()
    with float32(CPU):
        assert matmul.fp32_precision == "ieee"
    assert matmul.fp32_precision == "tf32"


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_gpu_gives_the_scores_of_the_cpu(small):
    model, sequences = network("gpt2", **HEADS).cuda(), branching([5, 9, 9, 140])
    read = pretrained.reader(model, VOCABULARY)
    on_cpu = pretrained.reader(small, VOCABULARY)
    assert read.func is read_as_tree
    for ask in (logprobs, partial(log_mass, mask=MASK)):
        found, expected = ask(read, model.device, sequences), ask(on_cpu, CPU, sequences)
        assert np.concatenate(found) == pytest.approx(np.concatenate(expected), abs=1e-4)


@pytest.mark.parametrize(
    "fault", [torch.OutOfMemoryError("out of memory"), KeyError("a bug"), TypeError("no mask")]
)
def test_only_a_refusal_of_the_pack_makes_the_reader_plain_and_it_is_named(small, caplog, fault):
    def fail(module, inputs, options):
        if options["attention_mask"].dim() == 4:
            raise fault

    with small.register_forward_pre_hook(fail, with_kwargs=True):
        if isinstance(fault, TypeError):
            assert pretrained.reader(small, VOCABULARY).func is read_plainly
            assert "TypeError: no mask" in caplog.text
        else:
            with pytest.raises(type(fault)):
                pretrained.reader(small, VOCABULARY)
