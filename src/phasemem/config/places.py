"""The settings that name a place: a folder on this machine, a model, or a database's address."""

import os
import re

from phasemem.config.layers import Layer

#: Shown in place of an address of which no part is safe to show.
MALFORMED_ADDRESS = "postgresql://…"
_PATH_SETTINGS = ("palace", "mempalace_palace", "mempalace_venv", "mine_dir", "log_file")
_MODEL_NICKNAMES = ("none", "multilingual")
_MEMPALACE_FILES = (
    "chroma.sqlite3",
    "knowledge_graph.sqlite3",
    "sqlite_exact.sqlite3",
    "mempalace_embedder.json",
    "pgvector_backend.json",
    "qdrant_backend.json",
)
_HOST = r"(?:\[[\w:.%]*\]|[\w.%-]*)(?::\d{1,5})?"
#: Left as text, since compiling it would cost every hook time.
_ADDRESS = (
    r"(?P<scheme>[\w+]+://)"
    r"(?:[^@/?]*@)?"  # The user and the password.
    rf"(?P<hosts_and_database>{_HOST}(?:,{_HOST})*(?:/[\w.%$-]*)?)"
    r"(?:\?[^@]*)?"  # The query.
)


def anchored(layer: Layer, base: str | None) -> Layer:
    """Make a layer's paths absolute, from `base` or else the working folder, so that they mean the same anywhere."""
    values = layer.values
    model = values.get("model")
    if isinstance(model, str) and model.lower() not in _MODEL_NICKNAMES and is_model_folder(model):
        values["model"] = _absolute(model, base)
    for key in _PATH_SETTINGS:
        path = values.get(key)
        if isinstance(path, str) and "://" not in path:
            values[key] = _absolute(path, base)
    palace = values.get("palace")
    if isinstance(palace, str) and is_mempalace(palace):
        # Its files are never opened: it is mirrored into, and our own palace stays where it would be otherwise.
        del values["palace"]
        values.setdefault("mempalace_palace", palace)
    return layer


def _absolute(path: str, base: str | None) -> str:
    return os.path.abspath(os.path.join(base or "", os.path.expanduser(path)))


def without_password(palace: str) -> str:
    """A palace's address as it may be shown. Its query goes too, since that may hold a password."""
    if "://" not in palace:
        return palace
    found = re.fullmatch(_ADDRESS, palace)
    if not found:
        # In an address of any other shape, such as with a bare `@` or `/` in its password, no part is safe.
        return MALFORMED_ADDRESS
    return found["scheme"] + found["hosts_and_database"]


def is_mempalace(folder: str) -> bool:
    """Whether a folder is an official MemPalace, of any of its back ends."""
    return any(os.path.exists(os.path.join(folder, name)) for name in _MEMPALACE_FILES)


def is_model_folder(name: str) -> bool:
    """Anything that is not spelled `owner/name`."""
    return os.path.isabs(name) or name.startswith((".", "~")) or name.count("/") != 1
