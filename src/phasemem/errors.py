"""The failures that callers tell apart. Each message names the cause and the remedy."""


class PhasememError(Exception):
    """Anything that phasemem can explain."""


class UsageError(PhasememError):
    """The request itself is wrong: a command exits 2."""


class SettingsError(PhasememError):
    """A settings file or value cannot be used."""


class NotFound(PhasememError):
    """No such phase, drawer or item, or more than one."""


class Refused(PhasememError):
    """A write that was turned down whole."""


class PalaceUnavailable(PhasememError):
    """The palace is damaged, unreachable or of a newer format."""


class PalaceUnwritable(PalaceUnavailable):
    """The palace may be readable, but takes no write now: locked, full or read-only."""


class PalaceDamaged(PalaceUnavailable):
    """Its file is not as it was written. `repair` is the remedy."""


class ModelUnavailable(PhasememError):
    """The embedding model is absent or cannot be loaded."""


class MemPalaceUnavailable(PhasememError):
    """The official MemPalace is absent, down or broken."""


def one_line(error: BaseException) -> str:
    """An error as a single line, with its type when it is not one of ours."""
    message = " ".join(str(error).split())
    return message if isinstance(error, PhasememError) else f"{type(error).__name__}: {message}"[:300]
