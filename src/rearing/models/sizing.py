"""A network's width from a budget of parameters, and its exact count. Only a user's own model needs torch."""

import math

from rearing.errors import InputError
from rearing.models.settings import (
    NetworkSettings,
    OptSettings,
    PythonSettings,
    RecurrentSettings,
    TransformerSettings,
)

_BuiltIn = RecurrentSettings | TransformerSettings | OptSettings


def width(settings: _BuiltIn, vocabulary: int) -> int:
    """The stated width, or else the one at which the count meets the budget, rounded."""
    if isinstance(settings, OptSettings):
        return settings.width
    if settings.width is not None:
        return settings.width
    # The count is a quadratic in the width, so three values give its coefficients.
    below, constant, above = (_count(settings, vocabulary, size) for size in (-1, 0, 1))
    square, linear = (above + below) / 2 - constant, (above - below) / 2
    spare = max(settings.parameters - constant, 0)
    root = (math.sqrt(linear**2 + 4 * square * spare) - linear) / (2 * square)
    unit = settings.heads if isinstance(settings, TransformerSettings) else 1
    if round(root / unit) < 1:
        raise InputError(
            f"a budget of {settings.parameters:,} parameters is too small for {vocabulary:,} token types. "
            f"Set `parameters` to at least {_count(settings, vocabulary, unit):,}, or give a `width`."
        )
    return unit * round(root / unit)


def parameter_count(settings: NetworkSettings, vocabulary: int) -> int:
    if isinstance(settings, PythonSettings):
        from rearing.models.networks.own import OwnNetwork

        return sum(parameter.numel() for parameter in OwnNetwork(settings, vocabulary).parameters())
    return _count(settings, vocabulary, width(settings, vocabulary))


def _count(settings: _BuiltIn, vocabulary: int, width: int) -> int:
    if isinstance(settings, RecurrentSettings):
        return _recurrent(settings, vocabulary, width)
    if isinstance(settings, TransformerSettings):
        return _transformer(settings, vocabulary, width)
    return _opt(settings, vocabulary, width)


def _recurrent(settings: RecurrentSettings, vocabulary: int, width: int) -> int:
    gates = width * (4 if settings.type == "lstm" else 1)
    embedding = width + settings.reading_width * settings.short_circuit
    first = gates * (embedding + settings.reading_width + width + 1)
    later = (settings.layers - 1) * gates * (2 * width + 1)
    stack = 0 if settings.stack == "none" else (settings.action_count + settings.stack_width) * (width + 1)
    return vocabulary * embedding + settings.layers * width + first + later + stack + _bottom(settings)


def _transformer(settings: TransformerSettings, vocabulary: int, width: int) -> int:
    attention = 4 * width * (width + 1)
    stack = (settings.action_count + settings.stack_width + settings.reading_width) * width + _bottom(
        settings
    )
    mixers = sum(stack if settings.has_stack(n + 1) else attention for n in range(settings.layers))
    norms_and_feed_forward = 4 * width + 4 * width**2 + 3 * width
    return (vocabulary + 1) * width + 2 * width + settings.layers * norms_and_feed_forward + mixers


def _bottom(settings: RecurrentSettings | TransformerSettings) -> int:
    return settings.stack_width if settings.stack == "nondeterministic" else 0


def _opt(settings: OptSettings, vocabulary: int, width: int) -> int:
    inner = settings.feed_forward_width
    layer = 4 * width * (width + 1) + 2 * width * inner + inner + width + 4 * width
    # OPT keeps two position rows that it never reads.
    return (vocabulary + settings.positions + 2) * width + 2 * width + settings.layers * layer
