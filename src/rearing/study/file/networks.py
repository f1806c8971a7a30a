"""A study's networks, each with the training and the tuning that hold for it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rearing.inputs.references import Scope
from rearing.models.architectures import Architecture, architecture
from rearing.models.objectives import Way
from rearing.study.file.conditions import Phase, given_settings
from rearing.study.file.models import NetworkKeys
from rearing.training.settings import UNTIL_CONVERGED, Training, Tuning


@dataclass(frozen=True)
class CheckedNetwork:
    """A model that the training loop fits."""

    architecture: Architecture
    given: dict[str, Any]  # The study's keys of `training`, under the model's own.
    generated: bool  # Whether it learns generated languages, which have other defaults.
    tuning: Tuning | None
    scope: Scope
    tuning_scope: Scope
    scored_as: Way = "causal"

    @property
    def training(self) -> Training:
        """Its training settings, where no phase gives others."""
        return self._under(self.given)

    def training_in(self, phase: Phase) -> Training:
        """Its training settings, under those that a phase gives."""
        return self._under({**self.given, **phase.own_training()})

    def _under(self, given: dict[str, Any]) -> Training:
        """The defaults for this kind of corpus, under the architecture's own, under what the user gave."""
        defaults = UNTIL_CONVERGED if self.generated else Training()
        asked = defaults.model_copy(update=given)
        # How many passes a budget in tokens takes is not known yet, so it is trained as for one.
        passes = 1 if asked.tokens else asked.epochs
        own = self.architecture.default_training(None if asked.stop_after else passes)
        if "batch_tokens" in given or (self.tuning and self.tuning.batch_tokens):
            own.pop("updates_wanted", None)  # It would halve the batch that was asked for.
        return defaults.model_copy(update={**own, **given})

    def block_length_in(self, phase: Phase) -> int | None:
        """None if it reads whole utterances in that phase."""
        training = self.training_in(phase)
        return training.block_length if training.sequences == "blocks" else None


def check_networks(
    scope: Scope, models: Mapping[str, Any], training: Training, tuning: Tuning | None, generated: bool
) -> dict[str, CheckedNetwork]:
    """The networks among a study's `models`. Those that learn `generated` languages have other defaults."""
    networks = {}
    for name, entry in models.items():
        if not isinstance(entry, NetworkKeys):
            continue
        own = scope.within("models", name)
        resolved = entry.resolve(own)  # type: ignore[attr-defined]
        given = {}
        for settings in (training, entry.training):
            given.update(given_settings(settings))
            if settings.tokens and "epochs" in settings.model_fields_set:
                scope.warn("`training.epochs` is not used where `training.tokens` stands beside it.")
        tunes_itself = "tuning" in entry.model_fields_set
        settings_of_network = architecture(resolved.model_dump(exclude=set(NetworkKeys.model_fields)))
        networks[name] = CheckedNetwork(
            architecture=settings_of_network,
            given=given,
            generated=generated,
            tuning=entry.tuning if tunes_itself else tuning,
            scope=own,
            tuning_scope=own.within("tuning") if tunes_itself else scope.within("tuning"),
            scored_as=_way(own, settings_of_network, entry.scored_as),
        )
    return networks


def _way(scope: Scope, network: Architecture, asked: Way | None) -> Way:
    ways = network.objective.ways
    if asked and asked not in ways:
        raise scope.error(
            f"this model's objective is {network.objective.type}, so it cannot be scored as {asked}. "
            "Remove `scored_as`, or use a gpt with `objective: mixed`.",
            "scored_as",
        )
    return asked or ways[0]
