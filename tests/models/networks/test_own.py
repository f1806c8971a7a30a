import numpy as np
import pytest
import torch

from rearing.errors import InputError
from rearing.inputs.python.usercode import UserCode
from rearing.models.architectures import PythonSettings
from rearing.models.device import in_precision
from rearing.models.saved import load_network, save_network, weights
from rearing.tokens import Tokens
from rearing.training.loop import train
from rearing.training.settings import Training

SOURCE = """import torch
from torch import nn

class Model(nn.Module):
    def __init__(self, vocabulary, width):
        super().__init__()
        self.embed, self.out = nn.Embedding(vocabulary, width), nn.Linear(width, vocabulary)
        self.gru = nn.GRU(width, width, batch_first=True)
        {init}

    def forward(self, tokens):
        x = self.gru(self.embed(tokens))[0]
        return {result}

def build(vocabulary, width=8, **more):
    return {built}
"""


def own(init="pass", result="self.out(x)", built="Model(vocabulary, width)", **options):
    source = SOURCE.format(init=init, result=result, built=built)
    code = UserCode(file="mine.py", name="build", source=source)
    return PythonSettings(type="python", code=code, options=options)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"built": "3"}, "line 15: build must return a torch.nn.Module, not int"),
        ({"built": "nn.ReLU()"}, "no parameters to train"),
        ({"init": "1 / 0"}, "line 9: ZeroDivisionError"),
        ({"init": "self.max_length = 'long'"}, "max_length is 'long'"),
        ({"result": "self.missing(x)"}, "line 13: AttributeError"),
        ({"result": "self.out(x), x"}, "gives tuple"),
        ({"result": "x"}, r"\[3, 8, 8\].*here \[3, 8, 11\]"),
        ({"result": "self.out(x).log()"}, "not all finite"),
        ({"result": "self.out(nn.functional.dropout(x))"}, "other logits each time"),
        ({"result": "self.out(x + x.mean(0))"}, "others in its batch"),
        ({"result": "self.out(x * len(x))"}, "others in its batch"),
        ({"init": "self.gru = nn.GRU(width, width)"}, "batch_first"),
        ({"result": "self.out(x + 0.01 * x.roll(-1, 1))"}, "sees later tokens"),
        ({"init": "nn.init.zeros_(self.out.weight)", "result": "self.out(x.flip(1))"}, "sees later tokens"),
        ({"result": "self.out(x / x.shape[1])"}, "how many columns follow"),
        ({"init": "self.more = [nn.Linear(8, 8)]", "result": "self.out(self.more[0](x))"}, "nn.ModuleList"),
    ],
)
def test_a_faulty_model_is_refused_by_its_fault(keys, message):
    with pytest.raises(InputError, match=f"mine.py, .*{message}"):
        own(**keys).parameter_count(11)


def test_an_option_that_the_function_lacks_is_named():
    settings = own(widht="3")
    code = settings.code.model_copy(update={"source": settings.code.source.replace(", **more", "")})
    with pytest.raises(InputError, match=r"line 15: .*widht"):
        settings.model_copy(update={"code": code}).build(11)


def test_options_arrive_as_numbers_and_truth_values():
    typed = {
        "a": "-3",
        "b": "1e-3",
        "c": "False",
        "d": ["007", "nan", "no", "0.5"],
        "e": {"f": "0", "g": None},
    }
    settings = own(built="(m := Model(vocabulary, width), setattr(m, 'got', more))[0]", width="4", **typed)
    expected = {"a": -3, "b": 0.001, "c": False, "d": ["007", "nan", "no", 0.5], "e": {"f": 0, "g": None}}
    assert repr(settings.build(11).module.got) == repr(expected)
    assert settings.parameter_count(11) == 44 + 55 + 3 * (16 + 16 + 8)


def test_the_checks_leave_the_model_as_it_was_built():
    settings = own(init="nn.init.zeros_(self.out.weight)")
    torch.manual_seed(3)
    plain, state = settings.code.load()(11), torch.get_rng_state()
    torch.manual_seed(3)
    network = settings.build(11)
    torch.testing.assert_close(network.module.state_dict(), plain.state_dict(), atol=0, rtol=0)
    assert torch.equal(torch.get_rng_state(), state)
    assert network.module.training


def test_a_transformer_from_torchs_own_layers_passes():
    init = "self.layer = nn.TransformerEncoderLayer(width, 2, 32, batch_first=True)"
    mask = "nn.Transformer.generate_square_subsequent_mask(x.shape[1])"
    assert own(init, f"self.out(self.layer(x, {mask}))", width="64").build(50).vocabulary == 50


def test_a_length_that_the_model_cannot_take_is_found_before_training():
    table = {
        "init": "self.at = nn.Embedding(9, width)",
        "result": "self.out(x + self.at.weight[: x.shape[1]])",
    }
    own(**table).check_length(9, 100, 11)
    with pytest.raises(InputError, match=r"line 13: .*of 10 tokens"):
        own(**table).check_length(10, 100, 11)
    with pytest.raises(InputError, match="max_length is 4"):
        own(init="self.max_length = 4").check_length(5, 100, 11)


def test_running_out_of_memory_is_not_blamed_on_the_code():
    with pytest.raises(MemoryError, match="accumulate"):
        own(result="torch.empty(2**58)").build(11)


def test_it_trains_resumes_and_loads_with_its_buffers(tmp_path, monkeypatch):
    settings = own(
        init="self.norm, self.unused = nn.BatchNorm1d(width), nn.Linear(2, 2); "
        "self.embed.requires_grad_(False)",
        result="self.out(nn.functional.dropout(self.norm(x.mT).mT, 0.1, self.training))",
    )
    text = Tokens.from_lists([range(first, first + 5) for first in [1, 2, 3, 4, 5] * 12])
    training = Training(block_length=7, batch_tokens=42, epochs=3, learning_rate=0.03)

    def fit(*more):
        return train(lambda: settings.build(10), text, text, training, 1, *more)

    def kill(done, total):
        if done == 13:
            raise KeyboardInterrupt

    unbroken = fit()
    assert unbroken.validation_loss < 0.5 * np.log(10)
    monkeypatch.setenv("REARING_CHECKPOINT_SECONDS", "0")
    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path / "checkpoint", kill)
    save_network(tmp_path, fit(tmp_path / "checkpoint").network, settings, 10)
    loaded = load_network(tmp_path, run_code=True)
    torch.testing.assert_close(loaded.state_dict(), unbroken.network.state_dict(), atol=0, rtol=0)
    assert loaded.module.norm.num_batches_tracked == unbroken.progress.updates
    torch.manual_seed(1)
    assert torch.equal(weights(settings.build(10))["module.embed.weight"], loaded.module.embed.weight)


def test_saved_code_runs_only_when_allowed(tmp_path):
    mark = tmp_path / "ran"
    settings = own(init=f"open({str(mark)!r}, 'w').close()")
    save_network(tmp_path, settings.build(5), settings, 5)
    mark.unlink()
    with pytest.raises(InputError, match="--run-code"):
        load_network(tmp_path)
    assert not mark.exists()


COUNTING = Tokens.from_lists([range(first, first + 5) for first in [1, 2, 3, 4, 5] * 6])


def fit(settings, **more):
    training = Training(block_length=7, batch_tokens=42, learning_rate=0.03, weight_decay=0.1)
    return train(lambda: settings.build(10), COUNTING, COUNTING, training, 1, **more).network


@pytest.mark.parametrize("times", [1, 99])
def test_a_layer_that_moves_its_weights_learns_as_one_that_does_not(times):
    # What flatten_parameters() does on a GPU: each weight gets new memory.
    move = "[setattr(p, 'data', p.data.clone()) for p in m.parameters()]"
    hook = f"lambda m, _: ({move}, None)[1] if m.training and next(left, 0) else None"
    moving = own(init=f"left = iter([1] * {times}); self.gru.register_forward_pre_hook({hook})")
    torch.testing.assert_close(weights(fit(moving)), weights(fit(own())), atol=0, rtol=0)


def test_a_parameter_that_is_replaced_in_training_is_an_error_and_not_one_that_never_learns():
    replace = "setattr(m, 'bias', nn.Parameter(m.bias.detach().clamp(-1, 1))) if m.training else None"
    with pytest.raises(InputError, match=r"replaced .* module\.out\.bias"):
        fit(own(init=f"self.out.register_forward_pre_hook(lambda m, _: {replace})"))


def test_recurrent_layers_stay_in_float32_under_autocast():
    init = "self.before, self.lstm = nn.Linear(8, 8), nn.LSTM(8, 8, batch_first=True)"
    network = own(init, "self.out(self.lstm(self.before(x))[0])").build(11)
    found = []
    for layer in (network.module.before, network.module.lstm):
        layer.register_forward_hook(lambda layer, inputs, outputs: found.append(outputs[0].dtype))
    with in_precision("bfloat16", "cpu"):
        network.logits(torch.ones(2, 5).long())
    assert found == [torch.bfloat16, torch.float32]


def test_it_is_only_ever_built_for_the_studys_vocabulary():
    settings = own(init="assert vocabulary == 11").sized_for(11)
    settings.check_length(9, 100, 11)
    settings.check_parts(11)
    assert settings.parameter_count(11) > 0


USUAL = {"embed.weight", "out.weight", "out.bias"}


@pytest.mark.parametrize("vocabulary", [3, 8, 24])  # Also the width, and the size of the GRU's gates.
@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, USUAL),
        ({"result": "self.out(x).log_softmax(-1)"}, USUAL),
        ({"init": "self.out.weight = self.embed.weight"}, {"embed.weight", "out.bias"}),
        ({"init": "del self.out", "result": "x @ self.embed.weight.T"}, {"embed.weight"}),
        ({"init": "nn.init.zeros_(self.out.weight); self.embed.requires_grad_(False)"}, USUAL),
        (
            {
                "init": "self.out = nn.Linear(width, 64)",
                "result": "self.out(x)[..., : len(self.embed.weight)]",
            },
            USUAL,
        ),
        (
            {"init": "self.at = nn.Embedding(24, 8)", "result": "self.out(x + self.at.weight[: x.shape[1]])"},
            USUAL,
        ),
        ({"init": "self.embedding_names = ['embed.weight']"}, {"embed.weight"}),
    ],
)
def test_its_embeddings_are_found_by_what_they_do(keys, expected, vocabulary):
    network = own(**keys).build(vocabulary)
    before = weights(network)
    assert network.embedding_names() == {f"module.{name}" for name in expected}
    torch.testing.assert_close(weights(network), before, atol=0, rtol=0)
    assert network.training


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"result": "self.out(x).cumsum(-1)"}, "List them in its __init__"),
        ({"init": "self.register_buffer('prior', torch.zeros(vocabulary))"}, "List them in its __init__"),
        ({"init": "self.embedding_names = ['embed.wieght']"}, "Did you mean 'embed.weight'"),
    ],
)
def test_embeddings_that_are_in_doubt_are_refused_with_the_fix(keys, message):
    with pytest.raises(InputError, match=message):
        own(**keys).check_parts(11)


def test_a_frozen_body_keeps_its_buffers_too():
    settings = own(init="self.norm = nn.BatchNorm1d(width)", result="self.out(self.norm(x.mT).mT)")
    torch.manual_seed(1)
    before, after = weights(settings.build(10)), weights(fit(settings, freeze=["body"]))
    moved = {name for name in before if not torch.equal(before[name], after[name])}
    assert moved == {f"module.{name}" for name in USUAL}
