"""The earlier names of what is in `architectures`, until the study's planner has moved there."""

from rearing.models.architectures import Architecture as NetworkSettings
from rearing.models.architectures import architecture as network_settings
from rearing.models.architectures.opt import OptSettings
from rearing.models.architectures.recurrent import RecurrentSettings
from rearing.models.architectures.stack_settings import StackSettings
from rearing.models.architectures.transformer import TransformerSettings

__all__ = [
    "NetworkSettings",
    "OptSettings",
    "RecurrentSettings",
    "StackSettings",
    "TransformerSettings",
    "network_settings",
]
