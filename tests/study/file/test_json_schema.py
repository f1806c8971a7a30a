import json
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from rearing.inputs.presets import KINDS, presets
from rearing.inputs.yamlfile import read_yaml
from rearing.languages.weighted.reading.files import is_weighted
from rearing.study.file.json_schema import SCHEMAS

EXAMPLES = Path(__file__).parents[3] / "examples"
FILES = [(kind, path) for kind in KINDS for path in presets(kind).values()]
FILES = [("rules" if kind == "grammar" and is_weighted(path) else kind, path) for kind, path in FILES]
FILES += [("study", path) for path in sorted(EXAMPLES.glob("*/study.yaml"))]
FILES += [("grammar", EXAMPLES / "agreement/grammar.yaml"), ("construction", EXAMPLES / "dose/big-mess.yaml")]
FILES += [("templates", EXAMPLES / "dose/templates.yaml")]


def as_an_editor_reads(value):
    """YAML 1.2: numbers and true and false are typed, but `on` and `no` are text."""
    if isinstance(value, dict):
        return {key: as_an_editor_reads(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [as_an_editor_reads(inner) for inner in value]
    typed = value in ("true", "false") or (value and value.replace(".", "", 1).isdecimal())
    return yaml.safe_load(value) if typed else value


@pytest.fixture
def validator(cli):
    return lambda kind: Draft202012Validator(json.loads(cli("schema", kind)[1]))


@pytest.mark.parametrize("kind", SCHEMAS)
def test_every_file_that_we_ship_passes(validator, kind):
    check = validator(kind)
    check.check_schema(check.schema)
    for path in (path for own, path in FILES if own == kind):
        assert not [
            error.json_path for error in check.iter_errors(as_an_editor_reads(read_yaml(path).data))
        ], path


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("study", "models: {a: {type: opt, widht: 3}}"),
        ("study", "models: {a: {type: gtp}}"),
        ("study", "models: {a: {type: opt}}\ntraining: {epochs: many}"),
        ("study", "models: {a: {type: opt}}\nconditions: {b: [{remvoe: aann}]}"),
        ("study", "models: {a: {type: opt}}\ncorpus: {txet: a}"),
        ("construction", "pattern: a\nexamples: {positive: a}\nclasses: {a: {wrod: b}}"),
        ("grammar", "atoms: [S]\nclasses: {N: {words: 3, categroy: S}}"),
    ],
)
def test_a_slip_is_flagged(validator, kind, text):
    assert not validator(kind).is_valid(yaml.safe_load(text))
