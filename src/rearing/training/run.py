"""A network being trained: one update, one validation, and all the state that they change."""

import logging
import math
from collections.abc import Callable, Collection, Sequence

import numpy as np
import torch
from torch import Tensor

from rearing.errors import InputError, Interrupted
from rearing.models.device import choose_precision, device_name, in_precision, to_device
from rearing.models.loss import summed_loss
from rearing.models.network import Network
from rearing.models.objectives import Posed
from rearing.models.sampled_loss import sample_size, sampled_loss
from rearing.models.saved import set_weights, weights
from rearing.training.batches import Batches, after_separator
from rearing.training.checkpoint import Checkpoint
from rearing.training.muon import Muon, inner_matrices
from rearing.training.optimizer import Optimizer
from rearing.training.schedule import Progress
from rearing.training.settings import Training

# Reading a loss waits for the GPU, which then idles until more is queued. So losses are read in bunches.
UNREAD_UPDATES = {"cuda": 32}


class Diverged(Exception):
    """The loss or its gradient is not finite."""


class Run:
    """Moves a network to the device and trains it. `frozen` names the tensors that must not change.

    `separators` are the tokens of the settings' `loss_after`.
    """

    def __init__(
        self,
        network: Network,
        settings: Training,
        progress: Progress,
        device: str = "cpu",
        frozen: Collection[str] = (),
        separators: Sequence[int] = (),
    ):
        self.network = network.to(device).train()
        for name, parameter in network.named_parameters():
            if name in frozen:
                parameter.requires_grad_(False)
        if not any(parameter.requires_grad for parameter in network.parameters()):
            raise InputError("all that this network can learn is frozen. Freeze less of it.")
        # A layer changes its buffers itself, as batch norm does its averages, so they are put back.
        self._frozen_buffers = {
            name: each.clone() for name, each in network.named_buffers() if name in frozen
        }
        self.settings = settings
        self.separators = separators
        self.progress = progress
        self.device = device
        self._fastest = settings.products == "fastest"
        self.precision = choose_precision(settings.precision, device, self._fastest)
        muon = None
        if settings.optimizer == "muon":
            dtype = getattr(torch, self.precision)
            muon = Muon(
                inner_matrices(network), settings.muon_ratio, settings.momentum, settings.muon_steps, dtype
            )
        self.optimizer = Optimizer(network, settings.weight_decay, settings.clip, settings.betas, muon)
        self._sample_size = sample_size(network, settings.output_sample)
        self._average: dict[str, Tensor] = {}  # With `average`, the mean of the late weights so far.
        # With `keep: best`, the weights and the optimizer's state at the best validation so far:
        self.best: dict[str, Tensor] = {}
        self.best_optimizer: dict[str, Tensor] = {}
        self._unread: list[Tensor] = []  # For each update, its nats and its gradient's norm.
        _note("device", progress.devices, device_name(device))
        _note("precision", progress.precisions, self.precision)

    def update(self, inputs: np.ndarray, targets: np.ndarray, learning_rate: float) -> None:
        """One step of the optimizer on a batch. Inputs and targets are [sequences, time]."""
        tokens = int((targets >= 0).sum())
        targets = after_separator(inputs, targets, self.separators)
        whole_sentences = self.settings.sequences == "sentences"
        batch = self.network.objective.for_training(inputs, targets, whole_sentences, _fresh_generator)
        whole = batch.predicted if self.settings.loss_per == "token" else len(targets)
        losses = []
        for part in batch.parts(self.settings.accumulate):
            with in_precision(self.precision, self.device, self._fastest):
                loss = batch_loss(self.network, part, self._sample_size)
            (loss / whole).backward()
            losses.append(loss.detach())
        # The log divides by the tokens that were read, of which not all may have been predicted.
        nats = torch.stack(losses).sum() * (tokens / batch.predicted)
        self._unread.append(torch.stack([nats, self.optimizer.step(learning_rate)]))
        for name, value in self._frozen_buffers.items():
            self.network.get_buffer(name).copy_(value)
        self.progress.count_update(len(targets), tokens, learning_rate)
        if self.progress.updates == 1:
            self._check_all_learn()
        if len(self._unread) >= UNREAD_UPDATES.get(self.device, 1):
            self.read_losses()

    @torch.no_grad()
    def average_in(self, updates: range) -> None:
        """Adds the weights to the average over these updates. After the last, the network takes it on."""
        count = updates.index(self.progress.updates) + 1
        for name, parameter in self.network.named_parameters():
            if count == 1:
                self._average[name] = parameter.clone()
            self._average[name].lerp_(parameter, 1 / count)
            if count == len(updates):
                parameter.copy_(self._average[name])

    def read_losses(self) -> None:
        """Waits for the updates so far, and counts their losses."""
        unread, self._unread = torch.stack(self._unread).tolist() if self._unread else [], []
        for update, (nats, norm) in enumerate(unread, self.progress.updates - len(unread) + 1):
            _require_finite(nats + norm, update)
            self.progress.recent_nats += nats

    def validate(self, held_out: Batches, should_stop: Callable[[], bool]) -> None:
        """Logs the loss on held-out text. If it is interrupted, nothing has changed."""
        self.read_losses()
        self._check_all_learn()
        try:
            loss = validation_loss(
                self.network, held_out, self.settings.accumulate, should_stop, self.separators
            )
        finally:
            self.network.train()
        _require_finite(loss, self.progress.updates)
        if self.progress.count_validation(self.settings, loss) and self.settings.keep == "best":
            self.best, self.best_optimizer = weights(self.network), self.optimizer.state()

    def _check_all_learn(self) -> None:
        for name, parameter in self.network.named_parameters():
            if parameter.requires_grad and not self.optimizer.updates(parameter):
                raise InputError(
                    f"the network made, replaced or unfroze its parameter {name} during training, so it "
                    "would never be updated. Make each parameter once, in __init__, and change it in place."
                )

    def state(self) -> Checkpoint:
        """All that `restore` needs to go on from here."""
        self.read_losses()
        random = {"cpu": torch.get_rng_state()}
        if self.device == "cuda":
            random["cuda"] = torch.cuda.get_rng_state()
        tensors = {
            "weights": weights(self.network),
            "optimizer": self.optimizer.state(),
            "best": self.best,
            "best_optimizer": self.best_optimizer,
            "average": {name: each.to("cpu", copy=True) for name, each in self._average.items()},
            "random": random,
        }
        return Checkpoint(self.progress, tensors)

    def restore(self, saved: Checkpoint) -> None:
        """Takes a checkpoint's tensors. This run must have been made with that checkpoint's progress."""
        set_weights(self.network, saved.tensors["weights"])
        self.best = saved.tensors.get("best", {})
        self.best_optimizer = saved.tensors.get("best_optimizer", {})
        averages = saved.tensors.get("average", {})
        self._average = {name: each.to(self.device, copy=True) for name, each in averages.items()}
        self.optimizer.restore(saved.tensors["optimizer"])
        torch.set_rng_state(saved.tensors["random"]["cpu"])
        if self.device == "cuda" and "cuda" in saved.tensors["random"]:
            torch.cuda.set_rng_state(saved.tensors["random"]["cuda"])


@torch.no_grad()
def validation_loss(
    network: Network,
    batches: Batches,
    parts: int = 1,
    should_stop: Callable[[], bool] = lambda: False,
    separators: Sequence[int] = (),
) -> float:
    """Nats for each token that is predicted, the boundaries included, in the precision of the weights."""
    network.eval()
    losses, predicted = [], 0
    rng = np.random.default_rng(0)  # Every validation of every run hides the same tokens of a text.
    for sequences in batches.in_order():
        inputs, targets = batches.arrays(sequences)
        targets = after_separator(inputs, targets, separators)
        batch = network.objective.for_validation(inputs, targets, batches.whole_sentences, lambda: rng)
        predicted += batch.predicted
        for part in batch.parts(parts):
            if should_stop():
                raise Interrupted
            losses.append(batch_loss(network, part))
    return sum(torch.stack(losses).tolist()) / predicted


def batch_loss(network: Network, batch: Posed, sample: int | None = None) -> Tensor:
    """Summed nats: against the whole vocabulary, or against samples of so many tokens."""
    inputs = to_device(batch.inputs, network.device)
    in_view = None if batch.in_view is None else to_device(batch.in_view, network.device)
    if sample:
        return sampled_loss(network, inputs, batch.targets, sample, in_view)
    return summed_loss(network, inputs, to_device(batch.targets, network.device), in_view)


def _fresh_generator() -> np.random.Generator:
    """It is seeded from torch's global generator, whose state a checkpoint holds."""
    return np.random.default_rng(int(torch.randint(2**63 - 1, ())))


def _require_finite(value: float, update: int) -> None:
    if not math.isfinite(value):
        raise Diverged(f"the loss or its gradient is not finite at update {update}. Lower the learning rate.")


def _note(what: str, used: list[str], now: str) -> None:
    if used and used[-1] != now:
        logging.getLogger("rearing").warning(
            "A run's %s was %s and is now %s, so it will not equal an unbroken run.", what, used[-1], now
        )
    if used[-1:] != [now]:
        used.append(now)
