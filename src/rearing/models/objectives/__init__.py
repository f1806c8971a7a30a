"""What a network is asked to predict. Importing this package imports no torch.

Every member has the same methods, so nothing outside this folder asks which one it holds:

    for_training(inputs, targets, whole_sentences, draw)     the batch as the network is to meet it
    for_validation(inputs, targets, whole_sentences, draw)   the same, for the loss that chooses among runs
    ways                                                     how it can be scored, the usual way first
    describe()                                               what it adds to the methods text

`inputs` and `targets` are those of `Tokens.batch`. `draw` gives a random generator, if one is needed.
"""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from rearing.models.objectives.causal import Causal
from rearing.models.objectives.masked import Masked
from rearing.models.objectives.mixed import Mixed
from rearing.models.objectives.posed import MASK, Posed, Way

Objective = Annotated[Causal | Masked | Mixed, Field(discriminator="type")]
CAUSAL = Causal(type="causal")


def _in_full(written: Any) -> Any:
    """`masked` is short for `{type: masked}`."""
    return {"type": written} if isinstance(written, str) else written


ObjectiveInFile = Annotated[Objective, BeforeValidator(_in_full, json_schema_input_type=Objective | str)]

__all__ = ["CAUSAL", "MASK", "Objective", "ObjectiveInFile", "Posed", "Way"]
