"""From layers to the values that the code goes by. pydantic is slow to load, so only values that need it get it."""

from phasemem.config.layers import FLAGS, OFF, USER_ONLY, Layer, palace
from phasemem.config.pi_config import ON
from phasemem.config.values import Values

#: Any text is valid for these, and is taken as it is.
_FREE_TEXTS = ("palace", "project_code", "mempalace_palace", "mine_dir")


def resolved(layers: list[Layer]) -> Values:
    """What `settings.load` gives, with the same errors."""
    given = _plainly_valid(layers)
    if given is not None:
        return Values(**given | {"palace": palace(layers)})  # type: ignore[arg-type]
    from phasemem.config import settings

    return Values(**dict(settings.load(layers)))


def _plainly_valid(layers: list[Layer]) -> dict[str, object] | None:
    """The values that are set, if there are only switches and free texts, as in most projects."""
    given: dict[str, object] = {}
    for layer in reversed(layers):
        if layer.error:
            return None
        for key, value in layer.values.items():
            if key not in Values._fields or (key in USER_ONLY and not layer.trusted):
                if layer.origin == FLAGS:
                    return None
            elif isinstance(Values._field_defaults[key], bool) and str(value).lower() in ON + OFF:
                given[key] = str(value).lower() in ON
            elif _is_free_text(key, value):
                given[key] = value
            else:
                return None
    return given


def _is_free_text(key: str, value: object) -> bool:
    if key == "model":
        return value == "none"
    return key in _FREE_TEXTS and isinstance(value, str) and value.isprintable()
