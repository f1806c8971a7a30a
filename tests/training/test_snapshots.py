import pytest

from rearing.errors import InputError
from rearing.files import write_json
from rearing.models.architectures import RecurrentSettings
from rearing.models.saved import load_snapshot, snapshots
from rearing.training.schedule import snapshot_updates
from rearing.training.settings import Training

RNN = RecurrentSettings(type="rnn", width=12, layers=2)
SETTINGS = Training(block_length=8, batch_tokens=48, epochs=2, decay="none", snapshots=3)  # 20 updates.


@pytest.mark.parametrize(
    ("given", "total", "updates"),
    [("3", 100, {25, 50, 75}), ("0", 9, set()), ("9", 3, {1, 2}), (["0", "7", "7", "9", "50"], 9, {0, 7})],
)
def test_when_snapshots_are_taken(given, total, updates):
    assert snapshot_updates(Training(snapshots=given), total) == updates


def test_a_snapshot_is_the_run_so_far_and_changes_nothing(fit, same, tmp_path):
    trained = fit(RNN, SETTINGS, snapshots=tmp_path / "snapshots")
    assert same(trained, fit(RNN, SETTINGS))
    assert trained.progress.snapshots == {"5": 240, "10": 480, "15": 720}
    write_json(tmp_path / "run.json", {"snapshots": trained.progress.snapshots})
    assert list(snapshots(tmp_path)) == [5, 10, 15]
    for update, path in snapshots(tmp_path).items():
        load_snapshot(trained.network, path)
        assert same(trained, fit(RNN, SETTINGS.model_copy(update={"max_updates": update})))


@pytest.mark.parametrize("fault", [None, "lost", "zeroed"])
def test_snapshots_survive_a_kill_or_are_made_again(fault, fit, killed, tmp_path):
    def files(name):
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    unbroken = fit(RNN, SETTINGS, snapshots=tmp_path / "unbroken")
    killed(RNN, SETTINGS, 10, tmp_path / "checkpoint", snapshots=tmp_path / "resumed")
    first = tmp_path / "resumed" / "5.safetensors"
    if fault == "lost":
        first.unlink()
    elif fault == "zeroed":
        first.write_bytes(first.read_bytes()[:-8] + bytes(8))
    resumed = fit(RNN, SETTINGS, checkpoint=tmp_path / "checkpoint", snapshots=tmp_path / "resumed")
    assert files("resumed") == files("unbroken")
    assert resumed.progress.snapshots == unbroken.progress.snapshots


def test_snapshots_cannot_be_spaced_up_to_an_unknown_end(fit):
    with pytest.raises(InputError, match="List their updates"):
        fit(RNN, SETTINGS.model_copy(update={"stop_after": 3}))
