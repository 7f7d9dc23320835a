"""Local memory for GSD-style planning loops. `Palace` is the way in."""

__version__ = "0.2.0"
__all__ = [
    "Applied",
    "Backlog",
    "Capture",
    "Curated",
    "DiaryEntry",
    "Fact",
    "FileStory",
    "Finding",
    "Hits",
    "Item",
    "NotFound",
    "Palace",
    "PalaceUnavailable",
    "PhasememError",
    "Recall",
    "Refused",
    "SettingsError",
    "Sheet",
    "Shown",
    "Synced",
    "UsageError",
    "WakeUp",
    "Why",
]

# Hooks import this package, so even `typing` is too slow to load here.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from phasemem.errors import NotFound, PalaceUnavailable, PhasememError, Refused, SettingsError, UsageError
    from phasemem.model import (
        Applied,
        Backlog,
        Capture,
        Curated,
        DiaryEntry,
        Fact,
        FileStory,
        Finding,
        Hits,
        Item,
        Recall,
        Sheet,
        Shown,
        Synced,
        WakeUp,
        Why,
    )
    from phasemem.palace import Palace


def __getattr__(name: str) -> object:
    if name in __all__:
        from importlib import import_module

        for home in ("errors", "model", "palace.whole"):
            if found := vars(import_module(f"phasemem.{home}")).get(name):
                return found
    raise AttributeError(f"module 'phasemem' has no attribute {name!r}")
