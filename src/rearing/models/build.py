"""From settings to a network. Torch is imported only when one is built."""

from bisect import bisect_right
from typing import TYPE_CHECKING

from rearing.errors import InputError
from rearing.models import sizing
from rearing.models.settings import NetworkSettings, OptSettings, RecurrentSettings, TransformerSettings

if TYPE_CHECKING:
    from rearing.models.network import Network

MAX_STACK_BYTES = 2 * 2**30  # For all the nondeterministic stacks of one network, over one batch.


def build(settings: NetworkSettings, vocabulary: int) -> "Network":
    """A fresh network, initialised from torch's global generator."""
    if isinstance(settings, OptSettings):
        from rearing.models.opt import Opt

        return Opt(settings, vocabulary)
    width = sizing.width(settings, vocabulary)
    if isinstance(settings, RecurrentSettings):
        from rearing.models.recurrent import Recurrent

        return Recurrent(settings, vocabulary, width)
    from rearing.models.transformer import Transformer

    return Transformer(settings, vocabulary, width)


def check_length(settings: NetworkSettings, length: int, batch_tokens: int) -> None:
    """Refuses sequences of `length` input columns, in batches of about `batch_tokens`, that cannot fit."""
    if isinstance(settings, OptSettings):
        if length > settings.positions:
            raise InputError(
                f"a sequence of {length:,} tokens is over this model's limit of {settings.positions:,} "
                "positions. Raise `positions`, or use shorter sequences."
            )
    elif settings.stack == "nondeterministic":
        needed = _stack_bytes(settings, length, batch_tokens)
        if needed > MAX_STACK_BYTES:
            sizes = range(1, length)
            limit = bisect_right(
                sizes, MAX_STACK_BYTES, key=lambda n: _stack_bytes(settings, n, batch_tokens)
            )
            raise InputError(
                f"with sequences of {length:,} tokens in batches of {batch_tokens:,}, the nondeterministic "
                f"stack needs {needed / 2**30:,.1f} GB, and may have {MAX_STACK_BYTES / 2**30:g} GB. At this "
                f"batch size the limit is {limit:,} tokens. Use shorter sequences or smaller batches."
            )


def _stack_bytes(settings: RecurrentSettings | TransformerSettings, length: int, batch_tokens: int) -> int:
    from rearing.stacks.memory import nondeterministic_bytes

    stacks = len(settings.stack_layers) if isinstance(settings, TransformerSettings) else 1
    # A batch's size counts words, and each sequence has one column more than it has words.
    rows = max(1, batch_tokens // max(1, length - 1))
    return stacks * nondeterministic_bytes(rows, length, settings.states, settings.symbols)
