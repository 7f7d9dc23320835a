"""The recipes for ids and digests."""

import base64
import hashlib


def make_id(*parts: str) -> str:
    """A short id that depends on `parts` alone, so that every palace gives one thing the same id."""
    hashed = hashlib.sha256("\0".join(parts).encode("utf-8", "replace")).digest()
    return base64.b32encode(hashed[:10]).decode().lower()[:10]


def digest(content: bytes | str) -> str:
    return hashlib.sha256(content.encode("utf-8", "replace") if isinstance(content, str) else content).hexdigest()
