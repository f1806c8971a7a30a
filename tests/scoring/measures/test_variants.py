import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from tokenizers import Tokenizer, models

from rearing.analysis.metrics import METRICS, metric_values
from rearing.corpus.tokenizer import train_bpe, whole_words
from rearing.errors import InputError
from rearing.models.architectures import OptSettings, RecurrentSettings, TransformerSettings
from rearing.scoring.items.suite import suite_of
from rearing.scoring.measures.accuracy import judge
from rearing.scoring.measures.variants import encode_items, score_items
from rearing.scoring.scorers.contract import Model
from rearing.scoring.scorers.neural import network_model
from rearing.scoring.scorers.unigram import unigram_logprobs

BPE = train_bpe(["We spent five days", "These sheep ran", "Them cats sleep sleeps", "Go."] * 2, 400, False)
WORDS = whole_words(["cats", "sleep", "sleeps", "a"])
NETWORKS = [OptSettings(type="opt", width=8, heads=2, layers=1, positions=128)] + [
    settings(type=kind, stack=stack, width=8)
    for kind, settings in {
        "rnn": RecurrentSettings,
        "lstm": RecurrentSettings,
        "transformer": TransformerSettings,
    }.items()
    for stack in ("none", "superposition", "nondeterministic")
]


def neural(settings=NETWORKS[0], block_length=None):
    torch.manual_seed(0)
    return network_model(settings.build(BPE.get_vocab_size()).eval(), BPE, block_length)


def context_free(logprobs, tokenizer=WORDS):
    return Model(
        tokenizer, lambda sequences: [logprobs[list(s[1:])] for s in sequences], (0,), 0, unigram=logprobs
    )


UNIFORM = context_free(np.full(5, -np.log(5)))


@pytest.mark.parametrize("metric", ["logprob", "mean", "slor"])
@pytest.mark.parametrize(
    "text", ["item,good,bad\n1,cats sleep,cats sleeps", "item,bad,good\n1,cats sleep,cats sleeps"]
)
def test_a_tie_is_no_win(items, text, metric):
    table = items(text)
    assert judge(suite_of(table), score_items(UNIFORM, table), metric)[
        ["correct", "tie"]
    ].to_numpy().tolist() == [[0, 1]]


def test_the_good_variant_must_beat_all_four_so_chance_is_a_fifth(items):
    table = items("item,good,bad_1,bad_2,bad_3,bad_4\n" + "".join(f"{n},a,b,c,d,e\n" for n in range(4000)))
    scores = table.assign(logprob=np.random.default_rng(0).normal(size=len(table)))
    assert suite_of(table).alternatives == 5
    assert judge(suite_of(table), scores, "logprob")["correct"].mean() == pytest.approx(0.2, abs=0.02)


def test_the_metrics(items):
    counts = np.array([99, 6, 3, 1, 0])
    model = replace(UNIFORM, unigram=unigram_logprobs(counts))
    scores = score_items(model, items("item,prefix,good,bad\n1,sleep,cats sleeps,a"))
    assert metric_values(scores, "logprob").tolist() == pytest.approx(np.log([1 / 25, 1 / 5]))
    assert metric_values(scores, "mean").tolist() == pytest.approx(np.log([1 / 5, 1 / 5]))
    assert metric_values(scores, "slor").tolist() == pytest.approx(
        [np.log(0.04 / 0.06) / 2, np.log(0.2 / 0.1)]
    )


def test_every_metric_is_judged_and_a_missing_unigram_is_no_zero(suite):
    test = suite("item,good,bad\n1,a a a,b\n")
    scores = test.items.assign(logprob=[-3.0, -2.0], tokens=[3, 1], unigram_logprob=[-9.0, -5.0])
    (verdict,) = judge(test, scores, "mean").to_dict("records")
    assert [verdict[f"score_{metric}"] for metric in METRICS] == [-3, 6, -1, 2]
    assert [verdict[f"correct_{metric}"] for metric in METRICS] == [0, 1, 1, 0]
    assert (verdict["correct"], verdict["score"], verdict["margin"]) == (1, -1, 1)
    scores["unigram_logprob"] = np.nan
    assert judge(test, scores, "mean")[["correct_slor", "score_logratio"]].isna().all(axis=None)
    with pytest.raises(InputError, match="`slor` needs a unigram model"):
        judge(test, scores, "slor")


def test_a_unigram_models_slor_is_zero(items):
    model = context_free(unigram_logprobs(np.array([1, 6, 3, 1, 2])))
    assert metric_values(score_items(model, items("item,good,bad\n1,a cats,sleep")), "slor").tolist() == [
        0,
        0,
    ]


def test_identical_pairs_in_blimp_are_flagged_and_earn_nothing(items, shared_data):
    pairs = map(json.loads, (shared_data / "blimp" / "passive_1.jsonl").read_text().splitlines())
    columns = {"pairID": "item", "sentence_good": "good", "sentence_bad": "bad"}
    table = items(pd.DataFrame(pairs).rename(columns=columns).to_csv(index=False))
    verdicts = judge(suite_of(table), table.assign(logprob=table["good"] * 1.0), "logprob")
    assert list(verdicts["item"][verdicts["identical"] == 1]) == ["324", "810"]
    assert verdicts["correct"].sum() == 998


@pytest.mark.parametrize("bos", [True, False])
def test_the_first_word_is_scored(items, bos):
    scores = score_items(neural(), items("item,good,bad\n1,These sheep ran,Them sheep ran"), bos)
    assert list(scores["tokens"]) == [3, 3]


@pytest.mark.parametrize("settings", NETWORKS[:2])
def test_a_target_scores_the_whole_less_the_prefix(items, settings):
    table = items('item,prefix,good,bad\n1,"We spent ",five days,days\n2,,We spent five days,We spent')
    target, _, whole, prefix = score_items(neural(settings, 64), table)["logprob"]
    assert target == pytest.approx(whole - prefix, abs=1e-4)


def test_spaces_around_the_join_change_nothing():
    table = pd.DataFrame(
        {"item": "1", "prefix": ["We spent", "We spent "], "target": ["five days", " five days"]}
    )
    plain, spaced = encode_items(BPE, table)
    assert plain == spaced
    with pytest.raises(InputError, match="item '1' has an empty variant"):
        encode_items(BPE, table.assign(target=""))


def test_a_token_that_spans_the_join_is_the_targets():
    spanning = Tokenizer(
        models.BPE({"x": 0, "a": 1, " ": 2, "b": 3, "a ": 4, "a b": 5}, [("a", " "), ("a ", "b")])
    )
    (encoded,) = encode_items(spanning, pd.DataFrame({"item": ["1"], "prefix": "xa", "target": "bb"}))
    assert (encoded.prefix, encoded.target) == ((0,), (5, 3))


@pytest.mark.parametrize("settings", NETWORKS, ids=lambda s: f"{s.type}-{getattr(s, 'stack', '')}")
def test_other_items_change_no_score(items, settings):
    model, first = neural(settings), "item,good,bad\n1,Go.,sheep\n"
    alone = score_items(model, items(first))["logprob"]
    beside = score_items(model, items(f"{first}2,{'cats sleep ' * 20},five.\n"))["logprob"]
    assert beside[:2].tolist() == pytest.approx(alone.tolist(), abs=1e-5)


def test_a_network_with_its_own_start_cannot_go_without(items):
    with pytest.raises(InputError, match="Leave out --no-bos"):
        score_items(neural(NETWORKS[1]), items("item,prefix,good,bad\n1,We,spent,five"), bos=False)


def test_the_end_is_scored_on_request(items):
    assert list(score_items(UNIFORM, items("item,good,bad\n1,cats sleep,a"), end=True)["tokens"]) == [3, 2]


def test_positions_that_were_never_trained_are_refused(items):
    with pytest.raises(InputError, match="item 'long' has 4 tokens, and the model reads at most 3"):
        score_items(neural(block_length=3), items("item,good,bad\nlong,We spent five days,We"))


def test_an_unknown_word_is_named(items):
    with pytest.raises(InputError, match="item '1' has the word 'dogs'"):
        score_items(UNIFORM, items("item,good,bad\n1,cats sleep,dogs sleep"))


def test_unknown_tokens_are_counted_where_a_model_has_them(items, caplog):
    tokenizer = whole_words(["cats", "sleep", "?"])
    tokenizer.model.unk_token = "?"
    score_items(replace(UNIFORM, tokenizer=tokenizer), items("item,good,bad\n1,cats sleep,dogs sleep"))
    assert "25.00% of the scored tokens are unknown" in caplog.text
