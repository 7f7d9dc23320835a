"""Importing this does, once for all forked runs, what the program puts off until it is needed."""

import gc
import pkgutil
import sys
from importlib import import_module

from phasemem.patterns import regex

_MODULES = (
    "phasemem.__main__",
    "phasemem.cli",
    "phasemem.palace.served",
    "phasemem.config.settings",
    "jinja2",
    "networkx",
)
_PACKAGES = ("phasemem.planning", "phasemem.guard")
_METHODS = ("search", "match", "fullmatch", "sub", "split", "findall", "finditer")

for name in _MODULES:
    import_module(name)
for name in _PACKAGES:
    for found in pkgutil.walk_packages(import_module(name).__path__, f"{name}."):
        import_module(found.name)

_ours = [module for name, module in sys.modules.items() if name.startswith("phasemem.")]
for constant in (value for module in _ours for value in vars(module).values()):
    if isinstance(constant, type(regex(""))):
        for method in _METHODS:
            getattr(constant, method)
# Or the collector of each run would touch, and so copy, all of it.
gc.freeze()
