"""A value as JSON, which is a part of the public interface."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

#: Marks a field that is no part of the public JSON.
INNER = {"inner": True}


def public_fields(dataclass: Any) -> list[str]:
    """The names of the fields that the JSON of a dataclass, or of one of its values, has."""
    return [each.name for each in fields(dataclass) if not each.metadata.get("inner")]


def as_json(value: object) -> Any:
    """A result as plain lists and dicts: what `--json` prints."""
    if is_dataclass(value) and not isinstance(value, type):
        return {name: as_json(getattr(value, name)) for name in public_fields(value)}
    if isinstance(value, Mapping):
        return {key: as_json(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(entry) for entry in value]
    return value
