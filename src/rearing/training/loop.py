"""The one training loop."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor

from rearing.models.loss import summed_loss
from rearing.models.network import Network
from rearing.models.saved import set_weights, weights
from rearing.tokens import Tokens
from rearing.training.batches import Batches
from rearing.training.checkpoint import Checkpoint, load_checkpoint, save_checkpoint
from rearing.training.optimizer import Optimizer
from rearing.training.schedule import Progress, total_updates, validation_interval
from rearing.training.settings import Training

CHECKPOINT_SECONDS = 60.0
# A large model's checkpoint takes seconds to write, so it is written less often.
_MAX_SHARE_SPENT_SAVING = 0.02


class Diverged(Exception):
    """The loss or its gradient is not finite."""


@dataclass(frozen=True)
class Trained:
    network: Network
    progress: Progress
    kept_update: int  # The update whose weights were kept.
    validation_loss: float  # Of those weights, in nats a token.


def train(
    make_network: Callable[[], Network],
    text: Tokens,
    validation: Tokens,
    settings: Training,
    seed: int,
    checkpoint: Path | None = None,
    on_update: Callable[[int, int], None] = lambda done, total: None,
) -> Trained:
    """Trains a new network, or goes on from `checkpoint` to the weights that an unbroken run would have."""
    saved = load_checkpoint(checkpoint) if checkpoint else None
    progress = saved.progress if saved else Progress(threads=torch.get_num_threads())
    with _threads(progress.threads):
        torch.manual_seed(seed)
        run = Run(make_network(), settings, progress)
        if saved:
            run.restore(saved)
        batches, held_out = Batches(text, settings), Batches(validation, settings)
        total = total_updates(settings, len(batches))
        interval = validation_interval(settings, len(batches.firsts), len(batches))
        started = time.monotonic() - progress.seconds
        save_at = time.monotonic() + CHECKPOINT_SECONDS
        for sequences in batches.stream(seed, progress.updates, total):
            rate = progress.learning_rate(settings, total)
            run.update(*batches.arrays(sequences), rate)
            if progress.recent_sequences >= interval or progress.updates == total:
                progress.recent_sequences %= interval
                run.validate(held_out, rate)
            now = time.monotonic()
            progress.seconds = now - started
            if progress.stopped_early(settings):
                break
            if checkpoint and now >= save_at:
                save_checkpoint(checkpoint, run.state())
                save_at = now + max(CHECKPOINT_SECONDS, (time.monotonic() - now) / _MAX_SHARE_SPENT_SAVING)
            on_update(progress.updates, total)
        return run.finish()


class Run:
    """A network being trained."""

    def __init__(self, network: Network, settings: Training, progress: Progress):
        self.network = network.train()
        self.settings = settings
        self.progress = progress
        self.optimizer = Optimizer(network, settings.weight_decay, settings.clip)
        self.best: dict[str, Tensor] = {}

    def update(self, inputs: np.ndarray, targets: np.ndarray, learning_rate: float) -> None:
        tokens = int((targets >= 0).sum())
        loss = summed_loss(self.network, torch.from_numpy(inputs), torch.from_numpy(targets))
        (loss / (tokens if self.settings.loss_per == "token" else len(targets))).backward()
        nats = loss.item()
        self._require_finite(nats + self.optimizer.step(learning_rate))
        self.progress.count_update(len(targets), tokens, nats)

    def validate(self, held_out: Batches, learning_rate: float) -> None:
        loss = validation_loss(self.network, held_out)
        self.network.train()
        self._require_finite(loss)
        improved = self.progress.count_validation(self.settings, loss, learning_rate)
        if improved and self.settings.keep == "best":
            self.best = weights(self.network)

    def finish(self) -> Trained:
        kept = self.progress.log[-1]
        if self.best:
            set_weights(self.network, self.best)
            kept = min(self.progress.log, key=lambda entry: entry["validation_loss"])
        return Trained(self.network.eval(), self.progress, int(kept["update"]), kept["validation_loss"])

    def state(self) -> Checkpoint:
        tensors: dict[str, dict[str, Tensor]] = {
            "weights": dict(self.network.named_parameters()),
            "best": self.best,
            "optimizer": self.optimizer.state(),
            "random": {"cpu": torch.get_rng_state()},
        }
        return Checkpoint(self.progress, tensors)

    def restore(self, saved: Checkpoint) -> None:
        set_weights(self.network, saved.tensors["weights"])
        self.best = saved.tensors.get("best", {})
        self.optimizer.restore(saved.tensors["optimizer"])
        torch.set_rng_state(saved.tensors["random"]["cpu"])

    def _require_finite(self, value: float) -> None:
        if not math.isfinite(value):
            update = self.progress.updates + 1
            raise Diverged(
                f"the loss or its gradient is not finite at update {update}. Lower the learning rate."
            )


@torch.no_grad()
def validation_loss(network: Network, batches: Batches) -> float:
    """Nats a token, the boundaries included."""
    network.eval()
    arrays = map(batches.arrays, batches.in_order())
    nats = sum(summed_loss(network, torch.from_numpy(x), torch.from_numpy(y)).item() for x, y in arrays)
    return nats / batches.tokens.size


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
