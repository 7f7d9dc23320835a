"""The public API, in groups of operations. `Palace` has them all; a hook or a command loads only its own group."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from phasemem.palace.whole import Palace

__all__ = ["Palace"]


def __getattr__(name: str) -> object:
    if name == "Palace":
        from phasemem.palace.whole import Palace

        return Palace
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
