"""A value as JSON, which is a part of the public interface."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

#: Marks a field that is no part of the public JSON.
INNER = {"inner": True}


def as_json(value: object) -> Any:
    """A result as plain lists and dicts: what `--json` prints."""
    if is_dataclass(value) and not isinstance(value, type):
        return {f.name: as_json(getattr(value, f.name)) for f in fields(value) if not f.metadata.get("inner")}
    if isinstance(value, Mapping):
        return {key: as_json(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(entry) for entry in value]
    return value
