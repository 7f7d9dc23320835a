"""Every setting, and where it comes from.

- `sources.py` collects raw layers from flags, the environment and files.
- `layers.py` says what a layer is, and reads from layers the few settings that a hook needs.
- `places.py` knows the settings that name a folder or an address.
- `settings.py` lists every setting, and validates layers into `Settings`.
- `resolving.py` gives the same as `Values`, which is what the code goes by.

The hook path decides from raw layers whether memory is on, so nothing that is imported here loads anything slow.
"""

from phasemem.config.layers import (
    DEFAULT_DEADLINE_S,
    DEFAULT_HUB_IDLE_S,
    DEFAULT_RECALL_BUDGET,
    LEAST_RECALL_BUDGET,
    Layer,
    deadline_s,
    is_on,
    offers_tools,
    palace,
    seconds,
    switch,
    uses_hub,
    winner,
)
from phasemem.config.places import MALFORMED_ADDRESS, is_mempalace, is_model_folder, without_password
from phasemem.config.sources import ENVIRONMENT_ALIASES, SETTING_FLAGS, assignment, collect, is_ci

__all__ = [
    "DEFAULT_DEADLINE_S",
    "DEFAULT_HUB_IDLE_S",
    "DEFAULT_RECALL_BUDGET",
    "ENVIRONMENT_ALIASES",
    "LEAST_RECALL_BUDGET",
    "MALFORMED_ADDRESS",
    "SETTING_FLAGS",
    "Layer",
    "assignment",
    "collect",
    "deadline_s",
    "is_ci",
    "is_mempalace",
    "is_model_folder",
    "is_on",
    "offers_tools",
    "palace",
    "seconds",
    "switch",
    "uses_hub",
    "winner",
    "without_password",
]
