import subprocess
import sys
from pathlib import Path

import pytest
import torch
from pydantic import ValidationError

from rearing.errors import InputError
from rearing.inputs.keyed import keyed_settings
from rearing.inputs.references import Scope
from rearing.inputs.yamlfile import parse_yaml
from rearing.models.architectures import architecture

# DuSell and Cotterell's widths, for 200,000 parameters and 1,400 token types.
WIDTHS = {"rnn": (100, 66, 66), "lstm": (66, 44, 45), "transformer": (56, 56, 56)}
STACKS = ("none", "superposition", "nondeterministic")


def published_count(kind, stack, size, v=1400):
    if kind == "transformer":
        mix = {
            "none": 4 * size**2 + 4 * size,
            "superposition": 103 * size,
            "nondeterministic": 239 * size + 5,
        }
        return (v + 3) * size + 5 * (7 * size + 4 * size**2) + 3 * mix["none"] + 2 * mix[stack]
    g = 4 if kind == "lstm" else 1
    rho, extra = {
        "none": (0, 0),
        "superposition": (50, 53 * (size + 1)),
        "nondeterministic": (45, 194 * (size + 1) + 5),
    }[stack]
    layers = g * size * (2 * size + 2 * rho + 1) + 2 * g * size * (2 * size + 1)
    return v * (size + rho) + 3 * size + layers + extra


def size_of(network):
    return sum(parameter.numel() for parameter in network.parameters())


@pytest.mark.parametrize("kind", WIDTHS)
@pytest.mark.parametrize("stack", STACKS)
def test_default_widths_and_counts_are_the_published_ones(network_settings, kind, stack):
    settings = network_settings(type=kind, stack=stack)
    size = WIDTHS[kind][STACKS.index(stack)]
    assert settings.width_for(1400) == size
    assert settings.parameter_count(1400) == published_count(kind, stack, size)
    assert size_of(settings.build(1400)) == published_count(kind, stack, size)


@pytest.mark.parametrize(
    "keys",
    [
        {"type": "rnn", "layers": "1", "width": "7"},
        {
            "type": "lstm",
            "stack": "superposition",
            "short_circuit": "false",
            "stack_width": "3",
            "layers": "2",
        },
        {"type": "rnn", "stack": "nondeterministic", "states": "2", "symbols": "4", "parameters": "9000"},
        {"type": "transformer", "stack": "superposition", "stack_layers": "3", "heads": "3"},
        {"type": "transformer", "stack": "nondeterministic", "symbols": "2", "width": "9", "heads": "1"},
        {"type": "transformer", "layers": "1"},
        {"type": "opt", "layers": "3", "width": "12", "feed_forward": "20", "positions": "17"},
    ],
)
def test_other_settings_are_counted_exactly_and_survive_saving(network_settings, keys):
    settings = network_settings(**keys)
    network = settings.build(31)
    assert size_of(network) == settings.parameter_count(31)
    assert (network.features(torch.ones(2, 3).long()) @ network.output_weight().T).shape == (2, 3, 31)
    assert network_settings(**settings.model_dump(mode="json")) == settings


def test_the_full_size_opt_has_97_million_parameters(network_settings):
    settings = network_settings(type="opt", layers=12, width=768, heads=12)
    assert settings.parameter_count(16384) // 10**6 == 97


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"type": "transformer", "stack": "superposition", "layers": 3}, "layers 1 to 3"),
        ({"type": "transformer", "stack": "superposition", "stack_layers": [2, 2]}, "each once"),
        ({"type": "transformer", "stack": "superposition", "stack_layers": []}, "one or more"),
        ({"type": "transformer", "width": 30}, "multiple of heads"),
        ({"type": "opt", "width": 30}, "multiple of heads"),
        ({"type": "opt", "stack": "superposition"}, "unknown key 'stack'"),
        ({"type": "rnn", "dropout": 1}, "less than or equal"),
    ],
)
def test_impossible_settings_are_refused(network_settings, keys, message):
    with pytest.raises(ValidationError, match=message):
        network_settings(**keys)


@pytest.mark.parametrize("kind", WIDTHS)
def test_a_budget_too_small_is_refused_with_one_that_works(network_settings, kind):
    with pytest.raises(InputError, match="too small") as refusal:
        network_settings(type=kind, stack="superposition", parameters=1000).width_for(50_000)
    enough = str(refusal.value).split("at least ")[1].split()[0].replace(",", "")
    assert network_settings(type=kind, stack="superposition", parameters=enough).width_for(50_000) >= 1


@pytest.mark.parametrize("kind", ["lstm", "transformer", "opt"])
@pytest.mark.parametrize("batch_tokens", [512, 2048, 16384])
def test_a_sequence_too_long_is_refused_with_the_true_limit(network_settings, kind, batch_tokens):
    settings = network_settings(type=kind, **({} if kind == "opt" else {"stack": "nondeterministic"}))
    with pytest.raises(InputError, match="limit") as refusal:
        settings.check_length(5000, batch_tokens, 31)
    limit = int(str(refusal.value).split("limit ")[1].split()[1].replace(",", ""))
    for length in range(1, limit + 1):
        settings.check_length(length, batch_tokens, 31)
    with pytest.raises(InputError):
        settings.check_length(limit + 1, batch_tokens, 31)


@pytest.mark.parametrize("kind", WIDTHS)
def test_a_sized_network_keeps_its_body_under_another_vocabulary(network_settings, kind):
    settings = network_settings(type=kind, parameters=20_000)
    sized = network_settings(**settings.sized_for(50).model_dump())
    assert sized.width_for(900) == settings.width_for(50) != settings.width_for(900)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (
            {"type": "lstm", "layers": 2, "stack": "superposition"},
            "an LSTM with 2 layers and a superposition stack",
        ),
        ({"type": "rnn", "layers": 1}, "an RNN with 1 layer"),
        ({"type": "transformer"}, "a Transformer with 5 layers"),
        ({"type": "opt"}, "an OPT with 2 layers"),
    ],
)
def test_the_wording(network_settings, keys, words):
    assert network_settings(**keys).describe() == words
    assert network_settings(**keys).stack_name == keys.get("stack", "none")


def test_only_learned_positions_limit_what_is_scored(network_settings):
    opt = network_settings(type="opt", positions=64)
    assert [opt.longest_scored(32), opt.longest_scored(None)] == [32, 64]
    assert network_settings(type="lstm").longest_scored(32) is None


def resolved(text, folder=Path()):
    document = parse_yaml(f"name: study\nmine: {text}", "study.yaml")
    scope = Scope(document, folder).within("mine")
    return architecture(document.data["mine"]).resolve(scope), scope


@pytest.mark.parametrize(
    "text",
    [
        "{type: rnn, stack_width: 9}",
        "{type: lstm, short_circuit: false}",
        "{type: transformer, stack_layers: 3}",
        "{type: rnn, stack: superposition, states: 2}",
    ],
)
def test_a_key_for_a_stack_that_the_model_lacks_is_refused(text):
    with pytest.raises(InputError, match=r"line 2: mine: .* means nothing"):
        resolved(text)


def test_a_budget_that_a_width_overrides_is_named():
    assert resolved("{type: rnn, stack: nondeterministic, width: 9}")[1].warnings == []
    assert "`parameters` is not used" in resolved("{type: rnn, width: 9, parameters: 999}")[1].warnings[0]


def test_code_is_read_and_stored_with_the_settings(tmp_path):
    (tmp_path / "mine.py").write_text("def build(vocabulary): ...\n")
    settings, _ = resolved("{type: python, code: 'mine.py:build'}", tmp_path)
    assert settings.code.source.startswith("def build")
    assert architecture(settings.model_dump(mode="json")) == settings
    assert "mine.py" not in str(keyed_settings(settings))
    assert settings.model_json_schema()["properties"]["code"]["type"] == "string"


def test_planning_needs_no_torch():
    script = (
        "import sys; import rearing.training.phases; from rearing.models.architectures import architecture;"
        "architecture(dict(type='rnn', stack='nondeterministic')).check_length(9, 512, 31);"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
