"""How moved and gone code is worded, in a brief and at the command line."""

from collections.abc import Iterable

from phasemem.model import CodeName, Item

_SHORT_COMMIT_CHARS = 7


def short_commit(commit: str) -> str:
    return commit[:_SHORT_COMMIT_CHARS]


def marks(items: Iterable[Item], most: int | None = None) -> str:
    """As in "`tax.py` moved to `billing/tax.py` in 1a2b3c4". Empty when all that they name is present."""
    names = [name for item in items for name in item.code if name.state != "present"]
    changed = list(dict.fromkeys(_mark(name) for name in names if not any(_repeats(name, other) for other in names)))
    shown = changed[:most]
    if len(shown) < len(changed):
        shown.append(f"{len(changed) - len(shown)} more")
    return "; ".join(shown)


def _repeats(name: CodeName, other: CodeName) -> bool:
    """A text may give one file by its name, and again by its path."""
    return other.name.endswith(f"/{name.name}") and (name.now, name.commit) == (other.now, other.commit)


def _mark(name: CodeName) -> str:
    fate = f"moved to `{name.now}`" if name.state == "moved" else "gone"
    return f"`{name.name}` {fate} in {short_commit(name.commit or '')}"
