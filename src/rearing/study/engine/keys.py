"""Cache keys. A key holds no path, and no setting that has its default, so a new setting changes none."""

import hashlib
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import BaseModel


def digest(content: Any) -> str:
    """A hash of plain data, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def fingerprint(settings: "BaseModel") -> str:
    """What a step's settings add to its key."""
    from rearing.inputs.keyed import keyed_settings  # `status` needs no pydantic, and starts sooner without.

    return digest(keyed_settings(settings))


def part_digest(checksums: Mapping[str, str], part: str) -> str | None:
    """What one subfolder of a result, or all of it, adds to a key. None if it has no file."""
    prefix = f"{part}/" if part else ""
    within = {
        name.removeprefix(prefix): value for name, value in checksums.items() if name.startswith(prefix)
    }
    return digest(within) if within else None


def step_key(kind: str, version: int, settings: str, inputs: Mapping[str, str | None]) -> str:
    """A step's folder's name, from the `fingerprint` of its settings and the `part_digest` of each input.

    An input with no files is left out, as a default is. So a step that turns out to change nothing, such as
    the check of validation text for injected lines, leaves later steps' keys as they were without it.
    """
    present = {role: content for role, content in inputs.items() if content is not None}
    return f"{kind}-{digest([version, settings, present])[:20]}"
