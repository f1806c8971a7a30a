"""Which of a step's settings its cache key is made of."""

from typing import Annotated, Any

from pydantic import BaseModel, SerializationInfo, SerializerFunctionWrapHandler, WrapSerializer

_FOR_KEY = {"for": "key"}


def _unless_for_key(value: Any, plain: SerializerFunctionWrapHandler, info: SerializationInfo) -> Any:
    return None if info.context == _FOR_KEY else plain(value)


# Marks a setting that cannot change a result, as in `Annotated[str, NOT_IN_KEY]`.
NOT_IN_KEY = WrapSerializer(_unless_for_key)
# A path or a name as it was typed. What it stands for enters the key in its place.
Reference = Annotated[str, NOT_IN_KEY]


def keyed_settings(settings: BaseModel) -> dict[str, Any]:
    """The settings less their paths, and less all that have their default, so a new one changes no key."""
    return settings.model_dump(mode="json", exclude_defaults=True, context=_FOR_KEY)
