"""The earlier names of what is in `architectures`, until the study's planner has moved there."""

from rearing.models.architectures import Architecture


def parameter_count(settings: Architecture, vocabulary: int) -> int:
    return settings.parameter_count(vocabulary)
