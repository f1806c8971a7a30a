"""Unions whose members a file tells apart by one key, as `remove` and `inject` tell two edits apart."""

from typing import Any, get_args

from pydantic import BaseModel, BeforeValidator

from rearing.inputs.yamlfile import refuse_unknown_key


def key_of(member: type[BaseModel]) -> str:
    """The key that names a member: the first of its fields."""
    return next(iter(member.model_fields))


def keys_of(family: Any) -> dict[str, Any]:
    """Every key that some member of the union has, with its type."""
    return {
        name: info.annotation for member in get_args(family) for name, info in member.model_fields.items()
    }


def choose_member(family: Any, noun: str, values: dict[str, Any]) -> Any:
    """The member of the union whose key is among `values`, validated. `noun` is as in "an edit"."""
    members = {key_of(member): member for member in get_args(family)}
    for key in values:
        refuse_unknown_key(key, keys_of(family))
    named = [key for key in members if values.get(key) not in (None, [], "")]
    if not named:
        named = [key for key in members if key in values][:1]
    if len(named) > 1:
        raise ValueError(
            f"{noun} has one of the keys {', '.join(members)}, not {' and '.join(named)}. Keep one."
        )
    if not named:
        raise ValueError(f"{noun} needs one of the keys {', '.join(members)}. Add it.")
    chosen = members[named[0]]
    own = {key: value for key, value in values.items() if key == named[0] or key not in members}
    for key in own:
        if key not in chosen.model_fields:
            owners = " or ".join(
                f"`{name}`" for name, member in members.items() if key in member.model_fields
            )
            raise ValueError(f"`{key}` goes with {owners}, not with `{named[0]}`.")
    return chosen.model_validate(own)


def told_by_key(family: Any, noun: str) -> BeforeValidator:
    """For `Annotated[Family, told_by_key(Family, "an edit")]`, which reads a member as a file has it."""

    def read(values: Any) -> Any:
        if isinstance(values, BaseModel):
            return values
        if not isinstance(values, dict):
            return get_args(family)[0].model_validate(values)  # Its error says what was expected.
        return choose_member(family, noun, values)

    return BeforeValidator(read, json_schema_input_type=family)
