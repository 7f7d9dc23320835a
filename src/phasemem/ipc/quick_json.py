"""JSON without the `json` module, which takes as long to import as a tool hook has for all its work.

This calls the same code in C that `json` does.
"""

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Rules:
    """What the scanner asks of a decoder."""

    strict = True
    object_hook = None
    object_pairs_hook = None
    parse_int = int
    parse_float = float
    parse_constant = float


def loads(content: bytes) -> "Any":
    """Raises ValueError unless `content` is one JSON value."""
    text = content.decode("utf-8", "replace").strip()
    try:
        value, end = _json.make_scanner(_Rules)(text, 0)  # type: ignore[arg-type]
    except (StopIteration, SystemError, RecursionError):
        # Some Pythons raise SystemError when `json`, which has the scanner's own error, is not loaded.
        raise ValueError("not JSON") from None
    if end < len(text):
        raise ValueError("more than one JSON value")
    return value


def dumps(value: "str | list[Any] | dict[str, Any]") -> str:
    """For texts, and lists and objects of them."""
    if isinstance(value, list):
        return "[" + ",".join(map(dumps, value)) + "]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{dumps(key)}:{dumps(member)}" for key, member in value.items()) + "}"
    return _json.encode_basestring_ascii(value)
