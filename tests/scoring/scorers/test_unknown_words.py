import numpy as np
import pytest
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from rearing.errors import InputError
from rearing.scoring.measures import sentence_nats
from rearing.scoring.measures.surprisal import word_surprisals
from rearing.scoring.measures.variants import score_items
from rearing.scoring.scorers.contract import Model

TOKENS = ["<end>", "<unk>", "a", "b"]
NUMBERS = {token: number for number, token in enumerate(TOKENS)}


def uniform(vocabulary):
    tokenizer = Tokenizer(vocabulary)
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.WhitespaceSplit()
    return Model(tokenizer, lambda sequences: [-np.ones(len(s) - 1) for s in sequences], (0,), 0)


@pytest.mark.parametrize(
    "vocabulary",
    [
        models.Unigram([(token, -1.0) for token in TOKENS], 1),
        models.WordLevel(NUMBERS, "<unk>"),
        models.WordPiece(NUMBERS, unk_token="<unk>"),
        models.BPE(NUMBERS, [], unk_token="<unk>"),
    ],
    ids=lambda vocabulary: type(vocabulary).__name__,
)
def test_the_rate_of_unknown_tokens_is_given(vocabulary, items, caplog):
    model = uniform(vocabulary)
    score_items(model, items("item,good,bad\n1,A b,a z\n"))
    word_surprisals(model, ["A b a z"])
    sentence_nats(model, ["A b z"])
    assert caplog.text.count("25.00% of the scored tokens are unknown") == 3
    score_items(model, items("item,prefix,good,bad\n1,z a,a,b\n"))
    assert "50.00% of the prefixes' tokens are unknown" in caplog.text


@pytest.mark.parametrize(
    "vocabulary",
    [
        models.Unigram([(token, -1.0) for token in TOKENS], None),
        models.BPE(NUMBERS, []),
        models.WordLevel(NUMBERS, "?"),
    ],
    ids=lambda vocabulary: type(vocabulary).__name__,
)
def test_what_has_no_token_at_all_is_refused(vocabulary, items):
    model = uniform(vocabulary)
    assert list(score_items(model, items("item,good,bad\n1,A b,a\n"))["tokens"]) == [2, 1]
    with pytest.raises(InputError, match="item '1' has the .* 'z'"):
        score_items(model, items("item,good,bad\n1,A b,a z\n"))
