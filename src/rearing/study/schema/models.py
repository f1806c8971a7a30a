"""The models of a study, and how they are fitted."""

from typing import Annotated

from pydantic import (
    Field,
    model_validator,
)

from rearing.inputs.yamlfile import Strict
from rearing.models.settings import OptSettings, RecurrentSettings, StackSettings, TransformerSettings
from rearing.training.settings import Training, Tuning


class Fitting(Strict):
    """Said of the whole study, and of any model that differs."""

    training: Training = Training()
    tuning: Tuning | None = None


class _StackKeys(StackSettings):
    @model_validator(mode="after")
    def _has_its_stack(self) -> "_StackKeys":
        """Otherwise a forgotten `stack:` would train a plain model under a stack model's name."""
        unused = {"none": {"stack_width", "short_circuit", "stack_layers"}}.get(self.stack, set())
        unused |= set() if self.stack == "nondeterministic" else {"states", "symbols"}
        for key in sorted(unused & self.model_fields_set):
            raise ValueError(
                f"`{key}` means nothing with `stack: {self.stack}`. Set `stack`, or remove the key."
            )
        return self


class RecurrentModel(RecurrentSettings, _StackKeys, Fitting):
    pass


class TransformerModel(TransformerSettings, _StackKeys, Fitting):
    pass


class OptModel(OptSettings, Fitting):
    pass


ModelEntry = Annotated[RecurrentModel | TransformerModel | OptModel, Field(discriminator="type")]
