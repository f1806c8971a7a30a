import numpy as np
import pytest
import torch

from rearing.models.architectures import RecurrentSettings
from rearing.scoring.measures.perplexity import sentence_losses
from rearing.tokens import Tokens

CLASSES = np.array([0, 0, 1, 2, 2, 2])
SENTENCES = [[1, 3, 5], [6], [2, 2, 4], [3, 1]]


def network(scale):
    torch.manual_seed(0)
    made = RecurrentSettings(type="rnn", width=8).build(7).eval()
    made.output_weight().data *= scale
    return made


def distributions(model, words, lead=0):
    with torch.no_grad():
        logits = model.features(torch.tensor([[0] * (1 + lead) + words]))[0, lead:] @ model.output_weight().T
    return logits.double().log_softmax(-1).numpy()


@pytest.mark.parametrize("lead", [0, 1])
def test_the_split_follows_its_definition(lead):
    model = network(30)
    found = sentence_losses(model, Tokens.from_lists(SENTENCES), CLASSES, lead)
    for words, row in zip(SENTENCES, found.to_dict("records"), strict=True):
        *steps, last = np.exp(distributions(model, words, lead))
        plain = {"ending": -np.log(last[0]), "class": 0.0, "word": 0.0}
        for word, p in zip(words, steps, strict=True):
            in_class = p[1:][CLASSES[word - 1] == CLASSES].sum()
            plain["ending"] -= np.log(1 - p[0])
            plain["class"] -= np.log(in_class / (1 - p[0]))
            plain["word"] -= np.log(p[word] / in_class)
        assert row == pytest.approx(plain | {"nats": sum(plain.values())}, abs=1e-4)


def test_the_total_holds_when_probabilities_underflow():
    model = network(30_000)
    plain = [-distributions(model, words)[range(len(words) + 1), [*words, 0]].sum() for words in SENTENCES]
    assert max(plain) > 500
    assert sentence_losses(model, Tokens.from_lists(SENTENCES), CLASSES)["nats"].tolist() == pytest.approx(
        plain, rel=1e-4
    )
