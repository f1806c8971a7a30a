"""A study's networks, each with the training and the tuning that hold for it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rearing.inputs.references import Scope
from rearing.models.architectures import Architecture, architecture
from rearing.study.file.conditions import Phase
from rearing.study.file.models import Fitting
from rearing.training.settings import UNTIL_CONVERGED, Training, Tuning


@dataclass(frozen=True)
class CheckedNetwork:
    """A model that the training loop fits."""

    architecture: Architecture
    training: Training  # The defaults for this kind of corpus, under the study's settings, under its own.
    tuning: Tuning | None
    scope: Scope
    tuning_scope: Scope

    def training_in(self, phase: Phase) -> Training:
        """Its training settings, under those that a phase gives."""
        return self.training.model_copy(update=phase.own_training())


def check_networks(
    scope: Scope, models: Mapping[str, Any], training: Training, tuning: Tuning | None, generated: bool
) -> dict[str, CheckedNetwork]:
    """The networks among a study's `models`. Those that learn `generated` languages have other defaults."""
    networks = {}
    for name, entry in models.items():
        if not isinstance(entry, Fitting):
            continue
        own = scope.within("models", name)
        resolved = entry.resolve(own)  # type: ignore[attr-defined]
        merged = UNTIL_CONVERGED if generated else Training()
        for given in (training, entry.training):
            merged = merged.model_copy(update=given.model_dump(exclude_unset=True))
        tunes_itself = "tuning" in entry.model_fields_set
        networks[name] = CheckedNetwork(
            architecture=architecture(resolved.model_dump(exclude=set(Fitting.model_fields))),
            training=merged,
            tuning=entry.tuning if tunes_itself else tuning,
            scope=own,
            tuning_scope=own.within("tuning") if tunes_itself else scope.within("tuning"),
        )
    return networks
