"""Being asked to stop, damaged files, a full disk and no memory."""

import errno
import resource
from contextlib import contextmanager
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from rearing.errors import InputError, Interrupted
from rearing.models.architectures import RecurrentSettings
from rearing.models.saved import load_network, save_network
from rearing.models.tensor_file import Damaged, read_tensors, write_tensors
from rearing.training.checkpoint import load_checkpoint
from rearing.training.loop import train
from rearing.training.settings import Training

RNN = RecurrentSettings(type="rnn", width=12, layers=2)
SETTINGS = Training(block_length=8, batch_tokens=64, epochs=2, validate_every=30, keep="best")


def test_a_stop_at_any_moment_even_within_a_validation_changes_nothing(fit, same, tmp_path):
    questions = count()
    unbroken = fit(RNN, SETTINGS, should_stop=lambda: next(questions) < 0)
    moments, owing = next(questions), 0
    assert moments > unbroken.progress.updates
    for moment in range(moments):
        checkpoint, asked = tmp_path / str(moment), count()
        with pytest.raises(Interrupted):
            fit(RNN, SETTINGS, checkpoint=checkpoint, should_stop=lambda: next(asked) >= moment)  # noqa: B023
        assert next(asked) == moment + 1  # It stopped at once.
        owing += load_checkpoint(checkpoint).progress.validation_due(30, unbroken.progress.updates)
        resumed = fit(RNN, SETTINGS, checkpoint=checkpoint)
        assert same(resumed, unbroken)
        assert resumed.progress.log == unbroken.progress.log
    assert owing == moments - unbroken.progress.updates


def test_the_time_up_to_a_stop_counts_in_the_runs_seconds(fit, tmp_path, monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr("rearing.training.loop.time", clock)

    def wait_and_stop():
        clock.now += 100
        return True

    with pytest.raises(Interrupted):
        fit(RNN, SETTINGS, checkpoint=tmp_path / "checkpoint", should_stop=wait_and_stop)
    assert fit(RNN, SETTINGS, checkpoint=tmp_path / "checkpoint").progress.seconds == 100


def test_no_changed_byte_and_no_cut_goes_unnoticed(tmp_path):
    tensors = {"a": torch.arange(1.0, 7).view(2, 3), "b": torch.tensor(7), "c": torch.ones(0)}
    write_tensors(tmp_path / "file", tensors, updates=12, loss=0.25)
    whole = (tmp_path / "file").read_bytes()
    for place, byte in enumerate(whole):
        changed = [whole[:place] + bytes([new]) + whole[place + 1 :] for new in (0, byte ^ 1, byte ^ 16)]
        for content in [whole[:place], *changed]:
            (tmp_path / "file").write_bytes(content)
            try:
                found, notes = read_tensors(tmp_path / "file")
            except Damaged:
                continue
            torch.testing.assert_close(found, tensors, atol=0, rtol=0)
            assert notes == {"updates": 12, "loss": 0.25}


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-100],
        lambda data: b"",
        lambda data: data[:-3000] + bytes(2000) + data[-1000:],
        lambda data: data.replace(b'updates\\": 5', b'updates\\": 7'),
    ],
)
def test_a_damaged_checkpoint_starts_the_run_again(damage, fit, same, killed, tmp_path, caplog):
    checkpoint = tmp_path / "checkpoint"
    killed(RNN, SETTINGS, 5, checkpoint)
    checkpoint.write_bytes(damage(checkpoint.read_bytes()))
    assert same(fit(RNN, SETTINGS, checkpoint=checkpoint), fit(RNN, SETTINGS))
    assert "is damaged" in caplog.text


def test_damaged_weights_are_refused(fit, tmp_path):
    save_network(tmp_path, fit(RNN, SETTINGS).network, RNN, 10)
    file = tmp_path / "model.safetensors"
    file.write_bytes(file.read_bytes()[:-4] + bytes(4))
    with pytest.raises(InputError, match="damaged"):
        load_network(tmp_path)


@contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_write_that_the_system_refuses_keeps_the_last_checkpoint(fit, same, killed, tmp_path):
    checkpoint, asked = tmp_path / "checkpoint", count()
    killed(RNN, SETTINGS, 5, checkpoint)
    with pytest.raises(OSError, match="too large"), files_limited_to(2000):
        fit(RNN, SETTINGS, checkpoint=checkpoint, should_stop=lambda: next(asked) > 3)
    assert list(tmp_path.iterdir()) == [checkpoint]
    assert load_checkpoint(checkpoint).progress.updates == 5
    assert same(fit(RNN, SETTINGS, checkpoint=checkpoint), fit(RNN, SETTINGS))


def test_a_disk_found_full_only_at_the_flush_keeps_the_last_weights(fit, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    save_network(tmp_path, fit(RNN, SETTINGS).network, RNN, 10)
    before, other = (tmp_path / "model.safetensors").read_bytes(), fit(RNN, SETTINGS, seed=2).network
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"):
        save_network(tmp_path, other, RNN, 10)
    assert (tmp_path / "model.safetensors").read_bytes() == before


@pytest.mark.parametrize("value", ["soon", "-1", "nan"])
def test_a_bad_checkpoint_interval_is_named(value, fit, monkeypatch):
    monkeypatch.setenv("REARING_CHECKPOINT_SECONDS", value)
    with pytest.raises(InputError, match="REARING_CHECKPOINT_SECONDS"):
        fit(RNN, SETTINGS)


def card_is_full():
    raise torch.OutOfMemoryError("Tried to allocate 2 GiB.")


@pytest.mark.parametrize("allocate", [lambda: torch.empty(2**58), lambda: np.empty(2**58), card_is_full])
def test_running_out_of_memory_gives_advice(allocate, counting):
    with pytest.raises(MemoryError, match=r"accumulate.*batch_tokens.*--jobs"):
        train(allocate, counting(0), counting(1), SETTINGS, 1)
