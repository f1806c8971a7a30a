"""A study's networks, each with the training and the tuning that hold for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rearing.inputs.references import Scope
from rearing.models.architectures import Architecture, architecture
from rearing.models.objectives import Way
from rearing.study.file.conditions import Phase, given_settings
from rearing.study.file.continued import Earlier, read_earlier
from rearing.study.file.models import ContinuedModel, NetworkKeys
from rearing.study.file.new_words import Learns
from rearing.study.file.recipes import Corpora
from rearing.training.settings import UNTIL_CONVERGED, Training, Tuning

# Where only new words learn, these take the place of an architecture's own defaults.
_TEACHING = {"sequences": "sentences", "learning_rate": 0.01}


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
    # Only a continued model has these:
    earlier: Earlier | None = None
    new_words: list[str] = field(default_factory=list)
    learns: Learns = "all"

    @property
    def training(self) -> Training:
        """Its training settings, where no phase gives others."""
        return self._under(self.given, self.learns)

    def training_in(self, phase: Phase) -> Training:
        """Its training settings, under those that a phase gives."""
        return self._under({**self.given, **phase.own_training()}, self.learns_in(phase))

    def learns_in(self, phase: Phase) -> Learns:
        """What the model says holds in all its phases."""
        return self.learns if phase.learns == "all" else phase.learns

    def with_frame(self, limit: int | None) -> int | None:
        """What is left of a limit on tokens for an item. A masked model reads a boundary at each end."""
        return limit and limit - (2 if self.scored_as == "masked" else 0)

    def _under(self, given: dict[str, Any], learns: Learns) -> Training:
        """The defaults for this kind of corpus, under the architecture's own, under what the user gave."""
        defaults = UNTIL_CONVERGED if self.generated else Training()
        asked = defaults.model_copy(update=given)
        # How many passes a budget in tokens takes is not known yet, so it is trained as for one.
        passes = 1 if asked.tokens else asked.epochs
        own = self.architecture.default_training(None if asked.stop_after else passes)
        if self.earlier:
            own.update(self.earlier.read_as)
        if learns == "new_words":
            own, given = dict(_TEACHING), {**given, "weight_decay": 0.0}
        if "batch_tokens" in given or (self.tuning and self.tuning.batch_tokens):
            own.pop("updates_wanted", None)  # It would halve the batch that was asked for.
        return defaults.model_copy(update={**own, **given})

    def block_length_in(self, phase: Phase) -> int | None:
        """None if it reads whole utterances in that phase."""
        training = self.training_in(phase)
        return training.block_length if training.sequences == "blocks" else None


def check_networks(
    scope: Scope,
    models: Mapping[str, Any],
    training: Training,
    tuning: Tuning | None,
    corpora: Corpora,
    seeds: list[int],
) -> dict[str, CheckedNetwork]:
    """The networks among a study's `models`. Those that learn generated languages have other defaults."""
    networks = {}
    for name, entry in models.items():
        if not isinstance(entry, NetworkKeys):
            continue
        own = scope.within("models", name)
        if isinstance(entry, ContinuedModel):
            continued = _continued(own, entry, corpora, seeds)
            settings_of_network = continued["earlier"].architecture
        else:
            resolved = entry.resolve(own)  # type: ignore[attr-defined]
            continued = {}
            settings_of_network = architecture(resolved.model_dump(exclude=set(NetworkKeys.model_fields)))
        given = {}
        for settings in (training, entry.training):
            given.update(given_settings(settings))
            if settings.tokens and "epochs" in settings.model_fields_set:
                scope.warn("`training.epochs` is not used where `training.tokens` stands beside it.")
        tunes_itself = "tuning" in entry.model_fields_set
        networks[name] = CheckedNetwork(
            architecture=settings_of_network,
            given=given,
            generated=corpora.generated,
            tuning=entry.tuning if tunes_itself else tuning,
            scope=own,
            tuning_scope=own.within("tuning") if tunes_itself else scope.within("tuning"),
            scored_as=_way(own, settings_of_network, entry.scored_as),
            **continued,
        )
        _check_new_words(name, networks[name], corpora)
    return networks


def _continued(scope: Scope, entry: ContinuedModel, corpora: Corpora, seeds: list[int]) -> dict[str, Any]:
    """The fields that only a continued model has. Its tokenizer gains the phases' new words too."""
    words = list(dict.fromkeys([*entry.new_words, *corpora.new_words]))
    earlier = read_earlier(scope, entry.earlier, words, seeds, entry.run_code)
    if entry.run_code and not earlier.architecture.runs_user_code:
        scope.warn(f"`run_code` has no effect, since {entry.earlier} is no run of a user's Python.")
    return {"earlier": earlier, "new_words": entry.new_words, "learns": entry.learns}


def _check_new_words(name: str, network: CheckedNetwork, corpora: Corpora) -> None:
    for phases in corpora.conditions.values():
        taught = set(network.new_words)
        for phase in phases:
            settings, only_words = phase.settings, network.learns_in(phase.settings) == "new_words"
            if settings.new_words and phase is phases[0] and not network.earlier:
                raise phase.scope.error(
                    f"'{name}' starts from scratch, so in a first phase every word is new to it. Put a phase "
                    "before this one, or keep the words whole with `tokenizer.tokens`.",
                    "new_words",
                )
            for word in sorted(taught & set(settings.new_words)):
                raise phase.scope.error(f"'{word}' has been a new word to '{name}' already. List it once.")
            taught.update(settings.new_words)
            if only_words and not taught:
                place = phase.scope if settings.learns == "new_words" else network.scope
                raise place.error("only new words may learn, but there are none. List `new_words`.", "learns")
            if only_words and (settings.freeze or {"embeddings", "body"} & set(settings.reset)):
                raise phase.scope.error(f"in '{name}' only new words learn. Remove `freeze` and `reset`.")
            if only_words and {**network.given, **settings.own_training()}.get("weight_decay"):
                network.scope.warn("`weight_decay` is not used where only new words learn.")


def _way(scope: Scope, network: Architecture, asked: Way | None) -> Way:
    ways = network.objective.ways
    if asked and asked not in ways:
        raise scope.error(
            f"this model's objective is {network.objective.type}, so it cannot be scored as {asked}. "
            "Remove `scored_as`, or use a gpt with `objective: mixed`.",
            "scored_as",
        )
    return asked or ways[0]
