import pytest

from rearing.errors import InputError
from rearing.files import read_json
from rearing.models.architectures import gpt_sizes
from rearing.study.engine.store import Store
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan
from rearing.study.steps.runs.precision import in_study_precision
from rearing.study.steps.slow_checks import check_study
from rearing.training.settings import Training

TINY = {"models": {"gpt": {"type": "gpt", "size": "tiny"}}, "training": None}


def train_steps(study, **overrides):
    plan = make_plan(load_study(study, {**TINY, **overrides}))
    return [step for step in plan.steps.values() if step.kind == "train"]


def training(study, **overrides):
    return Training.model_validate(train_steps(study, **overrides)[-1].settings["training"])


@pytest.fixture
def bfloat16(monkeypatch):
    def present(has):
        monkeypatch.setattr("torch.cpu.get_capabilities", lambda: {"avx512_bf16": has})

    return present


def test_a_gpt_brings_its_training_and_each_key_that_is_given_wins(study):
    own = training(study)
    assert (own.optimizer, own.new_edges) == ("muon", False) and own.updates_wanted
    given = training(study, training={"learning_rate": 0.5, "batch_tokens": 2048, "optimizer": "adamw"})
    assert (given.learning_rate, given.batch_tokens, given.optimizer) == (0.5, 2048, "adamw")
    assert given.updates_wanted is None and given.cooldown == own.cooldown
    assert training(study, tuning={"batch_tokens": [2048, 4096]}).updates_wanted is None


def test_its_training_follows_the_passes_of_each_phase(study):
    text = str(study.parent / "text")
    conditions = {"one": {"phases": [{"text": text}, {"text": text, "epochs": 5}]}}
    first, second = train_steps(study, conditions=conditions, contrasts=None)
    assert [step.settings["training"].get("new_edges", False) for step in (first, second)] == [False, True]
    assert training(study, training={"stop_after": 2}).cooldown is None


def test_retuning_a_size_changes_its_runs_keys(study, monkeypatch):
    before = train_steps(study)[0].fingerprint
    with monkeypatch.context() as patch:
        patch.setitem(gpt_sizes.SIZES["tiny"], "layers", 7)
        assert train_steps(study)[0].fingerprint != before
    retuned = {**gpt_sizes.recipe(96, 1), "momentum": 0.123}
    monkeypatch.setattr("rearing.models.architectures.gpt.recipe", lambda width, passes: dict(retuned))
    assert train_steps(study)[0].fingerprint != before


def test_a_study_trains_it_and_says_how_and_a_run_that_diverges_fails_alone(study, done, tmp_path, cli):
    wild = "{type: gpt, layers: 1, width: 8, training: {learning_rate: 1e38}}"
    models = f"models={{gpt: {{type: gpt, layers: 1, width: 8}}, wild: {wild}}}"
    status, _, err = cli(
        "run", study, "--out", tmp_path / "out", "--set", models, "--set", "training={epochs: 3}"
    )
    assert status == 1 and "not finite" in err
    record = read_json(tmp_path / "out/runs/original/gpt/seed-1/run.json")
    assert record["summary"]["batch_tokens"] == record["training"]["batch_tokens"] < 4096
    assert read_json(tmp_path / "out/.precision.json")["precision"] == record["summary"]["precision"]
    assert "with Muon for its inner matrices" in (tmp_path / "out/report.html").read_text()


def test_the_first_fit_settles_the_precision(tmp_path, bfloat16, caplog):
    fastest, older, newer = Training(products="fastest"), Store(tmp_path / "a"), Store(tmp_path / "b")

    def precision(store, has_bfloat16, record=True):
        store.folder.mkdir(exist_ok=True)
        bfloat16(has_bfloat16)
        return in_study_precision(fastest, store, record).precision

    assert precision(older, True, record=False) == "bfloat16"
    assert [precision(older, False), precision(older, True)] == ["float32", "float32"]
    assert precision(newer, True) == "bfloat16" and not caplog.text
    assert precision(newer, False) == "float32" and "began in bfloat16" in caplog.text
    assert in_study_precision(Training(), newer) == Training()
    (newer.folder / ".precision.json").write_text("mine")
    with pytest.raises(InputError, match="Delete it"):
        precision(newer, True)
    assert (newer.folder / ".precision.json").read_text() == "mine"


def test_bfloat16_is_refused_where_the_processor_lacks_it(study, bfloat16, tmp_path):
    overrides = {**TINY, "training": {"precision": "bfloat16"}, "device": "cpu"}
    loaded = load_study(study, overrides)
    bfloat16(True)
    check_study(loaded, make_plan(loaded), [])
    bfloat16(False)
    with pytest.raises(InputError, match="Set training.precision to auto"):
        check_study(loaded, make_plan(loaded), [])


def test_plan_names_the_precision(study, cli):
    status, out, err = cli(
        "plan", study, "--set", "models.rnn={type: gpt, size: tiny}", "--set", "device=cpu"
    )
    assert status == 0, err
    assert "Trained: rnn in float32" in out or "Trained: rnn in bfloat16" in out
