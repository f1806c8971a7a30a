"""The earlier names of what is in `architectures`, until the study's planner has moved there."""

from typing import TYPE_CHECKING

from rearing.models.architectures import Architecture

if TYPE_CHECKING:
    from rearing.models.network import Network


def build(settings: Architecture, vocabulary: int) -> "Network":
    return settings.build(vocabulary)


def check_length(settings: Architecture, length: int, batch_tokens: int, vocabulary: int = 4096) -> None:
    settings.check_length(length, batch_tokens, vocabulary)
