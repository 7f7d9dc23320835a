"""One module for each command: parse, call, print.

To add a command, write a module named after it, with `_` for `-` and after a Python keyword, and run `make docs`.
The module holds three things:

- `LISTING`, which `make docs` copies into `ipc/command_table.py`, so that no start has to load every command;
- `configure(parser)`, which adds the command's own options;
- `run(call, options)`, which returns the exit code, or None for success.
"""

import keyword
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Literal


@dataclass(frozen=True, slots=True)
class Listing:
    """What must be known of a command before its module is loaded."""

    #: Its line in `phasemem --help`.
    purpose: str
    #: The help lists commands by this number. They go in tens, to leave room between them.
    place: int
    #: Whether a running hub does the work, and whether the command starts one, which then catches up in the
    #: background. Such a command must be safe to do twice, and take its streams from its `Call`.
    hub: Literal["never", "uses", "starts"] = "never"


def load(command: str) -> ModuleType:
    name = command.replace("-", "_")
    if keyword.iskeyword(name):
        name += "_"
    return import_module(f"{__name__}.{name}")


def listings() -> dict[str, Listing]:
    """Every command, in the order of the help. This loads them all, which is too slow for a start."""
    import pkgutil

    names = [module.name.removesuffix("_").replace("_", "-") for module in pkgutil.iter_modules(__path__)]
    found: dict[str, Listing] = {name: load(name).LISTING for name in names}
    return dict(sorted(found.items(), key=lambda entry: entry[1].place))
