import numpy as np
import pytest

from rearing.models.architectures import architecture
from rearing.tokens import Tokens
from rearing.training.batches import Batches
from rearing.training.loop import train
from rearing.training.run import validation_loss
from rearing.training.settings import Training


def gpt(objective):
    return architecture({"type": "gpt", "layers": 1, "width": 16, "objective": objective})


@pytest.mark.parametrize(("objective", "sequences"), [("masked", "blocks"), ("mixed", "sentences")])
def test_a_resumed_run_equals_an_unbroken_one(objective, sequences, fit, killed, same, tmp_path):
    settings = Training(sequences=sequences, block_length=8, batch_tokens=64, epochs=2, accumulate=2)
    killed(gpt(objective), settings, 5, tmp_path / "checkpoint")
    resumed = fit(gpt(objective), settings, checkpoint=tmp_path / "checkpoint")
    unbroken = fit(gpt(objective), settings)
    assert same(resumed, unbroken) and resumed.progress.log == unbroken.progress.log


def test_a_masked_network_learns_what_only_a_later_token_tells():
    """Each sentence is a random word twice, so no causal model can beat half of log 8 on its words."""
    rng = np.random.default_rng(0)
    text, held_out = (Tokens.from_lists([[word] * 2 for word in rng.integers(1, 9, n)]) for n in (3000, 200))
    settings = Training(sequences="sentences", batch_tokens=64, learning_rate=0.01, validate_every=1000)
    trained = train(lambda: gpt("masked").build(9), text, held_out, settings, 1)
    assert trained.validation_loss < 0.1 * np.log(8)
    assert trained.progress.log[0]["train_loss"] > 0.5 * np.log(8)  # So it is the mean over hidden tokens.


def test_validation_hides_the_same_tokens_whatever_the_batch_and_the_rate(fit, counting):
    settings = Training(sequences="sentences", batch_tokens=64, learning_rate=0.01)
    trained = fit(gpt("masked"), settings)
    trained.network.objective = gpt({"type": "masked", "rate": 0.9}).objective
    in_other_batches = Batches(counting(1, 20), Training(sequences="sentences", batch_tokens=15))
    assert validation_loss(trained.network, in_other_batches) == pytest.approx(trained.validation_loss)
