"""The one training loop."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

from rearing.errors import Interrupted
from rearing.models.device import advice_on_memory
from rearing.models.network import Network
from rearing.models.saved import set_weights, snapshot_path, weights
from rearing.models.tensor_file import write_tensors
from rearing.stacks.underflow import Underflow
from rearing.tokens import Tokens
from rearing.training.batches import Batches
from rearing.training.checkpoint import load_checkpoint, save_checkpoint, seconds_to_next
from rearing.training.handover import names_in, take_moments, take_weights
from rearing.training.new_words import draw_embeddings, free_only
from rearing.training.optimizer import Optimizer
from rearing.training.phases import Handover, Part, check_freeze, phase_seed
from rearing.training.run import Diverged, Run
from rearing.training.schedule import (
    Progress,
    averaged_updates,
    ending_at,
    snapshot_updates,
    total_updates,
    validation_interval,
)
from rearing.training.settings import Training, check_training, for_corpus


@dataclass(frozen=True)
class Trained:
    """A finished run, or phase of one. Its progress counts that phase alone."""

    network: Network
    progress: Progress
    kept_update: int  # The update whose weights were kept.
    validation_loss: float  # Of those weights, in nats a token.
    optimizer: Optimizer  # As it was at that update.


def train(
    make_network: Callable[[], Network],
    text: Tokens,
    validation: Tokens,
    settings: Training,
    seed: int,
    checkpoint: Path | None = None,
    on_update: Callable[[int, int], None] = lambda done, total: None,
    *,
    should_stop: Callable[[], bool] = lambda: False,
    snapshots: Path | None = None,
    device: str = "cpu",
    handover: Handover | None = None,
    freeze: Sequence[Part] = (),
    free_tokens: Sequence[int] = (),
    separators: Sequence[int] = (),
) -> Trained:
    """Trains a new network, or goes on from `checkpoint` to the weights that an unbroken run would have.

    Once `should_stop()` is true it writes the checkpoint and raises Interrupted. Snapshots are made only if
    `snapshots` names a folder for them. A later phase has a `handover`, and the same `seed` as the first.
    The parts in `freeze` do not change. If there are `free_tokens`, only their embeddings do.
    `separators` are the tokens of the settings' `loss_after`.
    """
    check_training(settings)
    check_freeze(freeze)
    settings = for_corpus(settings, text.size)
    if free_tokens:  # Decay would shrink the other rows too.
        settings = settings.model_copy(update={"weight_decay": 0.0})
    run_seed, seed = seed, phase_seed(seed, handover.number if handover else 1)
    batches, held_out = Batches(text, settings), Batches(validation, settings)
    if settings.tokens:
        settings = ending_at(settings, batches.updates_to_reach(seed, settings.tokens))
    saved = load_checkpoint(checkpoint, snapshots) if checkpoint else None
    progress = saved.progress if saved else Progress(threads=torch.get_num_threads())
    with _threads(progress.threads), advice_on_memory():
        torch.manual_seed(seed)
        network = make_network()  # On the CPU, so that it starts alike on any device.
        reset = names_in(network, handover.reset if handover else ())
        frozen = free_only(network, free_tokens) if free_tokens else names_in(network, freeze)
        if handover:
            take_weights(network, handover, reset)
        if handover and handover.new_words:
            draw_embeddings(network, handover.new_words, run_seed)
        run = Run(network, settings, progress, device, frozen, separators)
        if handover and not free_tokens:  # Earlier moments would move the other rows.
            take_moments(run.optimizer, handover, reset)
        if saved:
            run.restore(saved)
            del saved
        total = total_updates(settings, len(batches))
        interval = validation_interval(settings, len(batches.firsts), len(batches))
        wanted, averaged = snapshot_updates(settings, total), averaged_updates(settings, total)
        stream, first = batches.stream(seed, progress.updates, total), progress.updates
        started = time.monotonic() - progress.seconds
        save_at = time.monotonic() + seconds_to_next(0)
        try:
            # A turn starts with what is owed for the last update, since a stop can come between the two.
            while True:
                if progress.validation_due(interval, total):
                    run.validate(held_out, should_stop)
                    progress.recent_sequences %= interval
                progress.seconds = time.monotonic() - started
                if progress.stopped_early(settings):
                    break
                if snapshots and progress.updates in wanted:
                    _snapshot(run, snapshots)
                if checkpoint and (now := time.monotonic()) >= save_at:
                    save_checkpoint(checkpoint, run.state())
                    save_at = time.monotonic() + seconds_to_next(time.monotonic() - now)
                if progress.updates > first:
                    on_update(progress.updates, total)
                if progress.updates == total:
                    break
                if should_stop():
                    raise Interrupted
                run.update(*batches.arrays(next(stream)), progress.learning_rate(settings, total))
                if progress.updates in averaged:
                    run.average_in(averaged)
        except Underflow as error:
            raise Diverged(f"after update {progress.updates:,}, {error}") from None
        except Interrupted:
            progress.seconds = time.monotonic() - started
            if checkpoint:
                save_checkpoint(checkpoint, run.state())
            raise Interrupted(f"stopped after update {progress.updates:,} of {total:,}") from None
        return _finish(run)


def _snapshot(run: Run, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    write_tensors(snapshot_path(folder, run.progress.updates), weights(run.network))
    run.progress.snapshots[str(run.progress.updates)] = run.progress.tokens


def _finish(run: Run) -> Trained:
    kept = run.progress.log[-1]
    if run.best:
        set_weights(run.network, run.best)
        kept = min(run.progress.log, key=lambda entry: entry["validation_loss"])
    if run.best_optimizer:  # A checkpoint of format 1 has none.
        run.optimizer.restore(run.best_optimizer)
    update, loss = int(kept["update"]), kept["validation_loss"]
    return Trained(run.network.eval(), run.progress, update, loss, run.optimizer)


@contextmanager
def _threads(count: int) -> Iterator[None]:
    """Sums are rounded differently on another number of threads, so a resumed run keeps its own."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        with threadpool_limits(count, user_api="blas"):
            yield
    finally:
        torch.set_num_threads(before)
