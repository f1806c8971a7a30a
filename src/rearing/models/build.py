"""From settings to a network. Torch is imported only when one is built."""

from typing import TYPE_CHECKING

from rearing.errors import InputError
from rearing.models import sizing
from rearing.models.settings import (
    NetworkSettings,
    OptSettings,
    PythonSettings,
    RecurrentSettings,
    TransformerSettings,
)

if TYPE_CHECKING:
    from rearing.models.network import Network

MAX_STACK_BYTES = 2 * 2**30  # For all the nondeterministic stacks of one network, over one batch.


def build(settings: NetworkSettings, vocabulary: int) -> "Network":
    """A fresh network, initialised from torch's global generator."""
    if isinstance(settings, PythonSettings):
        from rearing.models.networks.own import OwnNetwork

        return OwnNetwork(settings, vocabulary)
    if isinstance(settings, OptSettings):
        from rearing.models.networks.opt import Opt

        return Opt(settings, vocabulary)
    width = sizing.width(settings, vocabulary)
    if isinstance(settings, RecurrentSettings):
        from rearing.models.networks.recurrent import Recurrent

        return Recurrent(settings, vocabulary, width)
    from rearing.models.networks.transformer import Transformer

    return Transformer(settings, vocabulary, width)


def check_length(settings: NetworkSettings, length: int, batch_tokens: int, vocabulary: int = 4096) -> None:
    """Refuses sequences of `length` input columns, in batches of about `batch_tokens`, that cannot fit.

    A user's own model is built, for `vocabulary` token types, and tried.
    """
    if isinstance(settings, PythonSettings):
        from rearing.models.networks.own import OwnNetwork

        OwnNetwork(settings, vocabulary).check_length(length)
    elif isinstance(settings, OptSettings):
        if length > settings.positions:
            raise InputError(
                f"a sequence of {length:,} tokens is over this model's limit of {settings.positions:,} "
                "positions. Raise `positions`, or use shorter sequences."
            )
    elif settings.stack == "nondeterministic":
        # Batches are rounded, so a shorter sequence can need more than a longer one. All must fit.
        for size in range(1, length + 1):
            if _stack_bytes(settings, size, batch_tokens) > MAX_STACK_BYTES:
                raise InputError(
                    f"sequences of {length:,} tokens need more than the {MAX_STACK_BYTES / 2**30:g} GB that "
                    f"the nondeterministic stack may have. In batches of {batch_tokens:,} tokens the limit "
                    f"is {size - 1:,} tokens a sequence. Use shorter sequences or smaller batches."
                )


def _stack_bytes(settings: RecurrentSettings | TransformerSettings, length: int, batch_tokens: int) -> int:
    from rearing.stacks.memory import nondeterministic_bytes

    stacks = len(settings.stack_layers) if isinstance(settings, TransformerSettings) else 1
    # A batch's size counts words, and each sequence has one column more than it has words.
    rows = max(1, batch_tokens // max(1, length - 1))
    return stacks * nondeterministic_bytes(rows, length, settings.states, settings.symbols)
