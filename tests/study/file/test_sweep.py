import pytest

import rearing
from rearing.errors import InputError
from rearing.study.file.load import load_study

SWEPT = """\
  dose-$dose:
    - {inject: extra.txt, times: $dose}
  $x_1$: []
sweep: {dose: [0, 2, 10]}
models:
"""


@pytest.fixture
def swept(study, edit):
    edit(study, "models:\n", SWEPT)
    edit(study, "[[original, removed]]", "[[dose-$dose, dose-0]]")
    return study


def test_a_sweep_makes_conditions_contrasts_and_a_covariate(swept, done, no_page):
    tables = rearing.run(swept, "out")
    accounts = tables["accounting"].set_index("condition")["utterances_injected"]
    assert accounts.iloc[3:].to_dict() == {"dose-0": 0, "dose-2": 4, "dose-10": 20, "$x_1$": 0}
    assert set(zip(*tables["contrasts"][["a", "b"]].T.to_numpy(), strict=True)) == {
        ("dose-2", "dose-0"),
        ("dose-10", "dose-0"),
    }
    assert list(tables["accuracy_sweeps"]["condition"]) == ["dose-0", "dose-2", "dose-10"]
    assert tables["long"].groupby("condition")["dose"].first().dropna().to_dict() == {
        "dose-0": 0,
        "dose-2": 2,
        "dose-10": 10,
    }


def test_several_names_are_crossed_and_models_can_be_swept(study, edit):
    edit(study, "  rnn: {type: rnn, width: 8", "  $kind-$size: {type: $kind, width: $size")
    settings = load_study(study, {"sweep": {"kind": ["rnn", "lstm"], "size": [4, 8]}}).settings
    assert [(name, model.type, model.width) for name, model in settings.models.items()] == [
        ("rnn-4", "rnn", 4),
        ("rnn-8", "rnn", 8),
        ("lstm-4", "lstm", 4),
        ("lstm-8", "lstm", 8),
    ]


def test_tests_are_swept_only_if_both_the_name_and_a_value_have_the_sweep(swept):
    tests = {
        "at-$dose": {"items": "items.csv", "where": {"dose": "$dose"}},
        "plain": {"items": "items.csv", "where": {"dose": "$dose"}},
    }
    tests = load_study(swept, {"tests": tests}).settings.tests
    kept = {name: test.where["dose"].among for name, test in tests.items()}
    assert kept == {"at-0": ["0"], "at-2": ["2"], "at-10": ["10"], "plain": ["$dose"]}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[0, 2, 10]", "[0, 2, ten]", r"line 11: conditions.dose-ten.times: .*found 'ten'"),
        ("[0, 2, 10]", "[0, 2, 2]", "line 13: .*listed twice"),
        ("times: $dose", "times: 1", "line 10: .*would all be the same"),
        ("  dose-$dose:", "  dose:", r"line 10: .*its name must have it too"),
        ("{dose: [0, 2, 10]}", "{dose: [0], size: [1]}", "line 13: sweep.size: no condition or model"),
        ("  $x_1$:", "  dose-2:", "two named 'dose-2'"),
    ],
)
def test_a_faulty_sweep_is_refused_at_its_line(swept, edit, old, new, message):
    edit(swept, old, new)
    with pytest.raises(InputError, match=message):
        load_study(swept)
