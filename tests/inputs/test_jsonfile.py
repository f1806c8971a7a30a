from pathlib import Path

from rearing.inputs.jsonfile import parse_json


def test_escaped_text_is_normalised_and_numbers_stay_as_typed():
    text = r'{"Re\u0301ponse": [{"a": "mange\u0301"}, 1.10]}'
    assert parse_json(text, Path("a.json")) == {"réponse": [{"a": "mangé"}, "1.10"]}
