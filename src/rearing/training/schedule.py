"""A run's progress: its learning rate, when it validates, and when it stops."""

import math
from dataclasses import dataclass, field

from rearing.training.settings import Training

# A run is still improving if its last two validations lowered the loss by this many nats: 1% of perplexity.
STILL_IMPROVING = 0.01


@dataclass
class Progress:
    """All that a checkpoint holds beside tensors."""

    threads: int
    updates: int = 0
    tokens: int = 0
    seconds: float = 0.0
    halvings: int = 0
    since_best: int = 0
    since_halving: int = 0
    # Since the last validation:
    recent_sequences: int = 0
    recent_tokens: int = 0
    recent_nats: float = 0.0
    log: list[dict[str, float]] = field(default_factory=list)
    last_rate: float = 0.0
    snapshots: dict[str, int] = field(default_factory=dict)  # Update -> tokens trained by then.
    # One of each, unless the run was resumed elsewhere:
    devices: list[str] = field(default_factory=list)
    precisions: list[str] = field(default_factory=list)

    def learning_rate(self, settings: Training, total: int) -> float:
        """For the next update. It rises over the warm-up, then falls towards zero at update `total`."""
        if settings.cooldown and settings.decay == "linear":
            rising = (self.updates + 1) / max(settings.warmup, 1)
            share = min(rising, 1.0, (total - self.updates) / (settings.cooldown * total))
        elif self.updates < settings.warmup:
            share = (self.updates + 1) / settings.warmup
        elif settings.decay == "linear":
            share = (total - self.updates) / (total - settings.warmup)
        else:
            share = 1.0
        return settings.learning_rate * share / 2**self.halvings

    def count_update(self, sequences: int, tokens: int, learning_rate: float) -> None:
        """Notes an update, with its batch's size and its learning rate."""
        self.updates += 1
        self.last_rate = learning_rate
        self.tokens += tokens
        self.recent_sequences += sequences
        self.recent_tokens += tokens

    def validation_due(self, interval: int, total: int) -> bool:
        """Whether `interval` sequences have passed since the last validation, or the run is at its end."""
        return self.recent_sequences >= interval or (self.updates == total and self.recent_tokens > 0)

    def count_validation(self, settings: Training, loss: float) -> bool:
        """Logs a validation loss, and says whether it is the best so far."""
        improved = loss < self.best_loss()
        self.log.append(
            {
                "update": self.updates,
                "tokens": self.tokens,
                "train_loss": self.recent_nats / self.recent_tokens,
                "validation_loss": loss,
                "learning_rate": self.last_rate,
            }
        )
        self.recent_nats, self.recent_tokens = 0.0, 0
        self.since_best = 0 if improved else self.since_best + 1
        self.since_halving = 0 if improved else self.since_halving + 1
        if self.since_halving == settings.halve_after:
            self.halvings, self.since_halving = self.halvings + 1, 0
        return improved

    def best_loss(self, upto: int | None = None) -> float:
        """The lowest validation loss in `log[:upto]`, or infinity if there is none."""
        return min((entry["validation_loss"] for entry in self.log[:upto]), default=math.inf)

    def stopped_early(self, settings: Training) -> bool:
        """Whether `stop_after` validations in a row have brought no improvement."""
        return self.since_best == settings.stop_after

    def still_improving(self) -> bool:
        """Whether the last two validations lowered the best loss by over STILL_IMPROVING."""
        return self.best_loss(-2) - self.best_loss() > STILL_IMPROVING


def ending_at(settings: Training, updates: int) -> Training:
    """The settings with their budget of tokens turned into the `updates` that it takes.

    The functions below count only epochs and updates, so settings with a budget go through this first.
    """
    most = min(updates, settings.max_updates or updates)
    return settings.model_copy(update={"tokens": None, "epochs": most, "max_updates": most})


def total_updates(settings: Training, batches_an_epoch: int) -> int:
    """How many updates a run makes, unless it stops early."""
    whole = settings.epochs * batches_an_epoch
    return min(whole, settings.max_updates or whole)


def validation_interval(settings: Training, sequences: int, batches_an_epoch: int) -> int:
    """In sequences. By default once an epoch, and ten times in a run of fixed length under ten epochs."""
    epochs = total_updates(settings, batches_an_epoch) / batches_an_epoch
    patient = settings.stop_after or settings.halve_after
    epochs_between = 1 if patient else min(1, epochs / 10)
    return settings.validate_every or math.ceil(sequences * epochs_between)


def averaged_updates(settings: Training, total: int) -> range:
    """The updates after each of which the weights enter the average, if there is one."""
    return range(total - math.ceil((settings.average or 0) * total) + 1, total + 1)


def snapshot_updates(settings: Training, total: int) -> set[int]:
    """All are before the last update, whose weights are the run's own."""
    if isinstance(settings.snapshots, list):
        return {update for update in settings.snapshots if update < total}
    parts = settings.snapshots + 1
    return {total * part // parts for part in range(1, parts)} - {0}
