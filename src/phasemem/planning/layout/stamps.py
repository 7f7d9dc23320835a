"""A stamp is a file's size and times as one string. It shows that the file has changed without reading it."""

import os

_SECOND_NS = 10**9
#: The longest tick of a file system's clock: of one that keeps fractions of a second, and of one that does not.
_FINE_TICK_NS = 20 * 10**6
_COARSE_TICK_NS = 2 * _SECOND_NS


def of_status(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def of_path(path: str) -> str:
    """Empty when the path cannot be examined."""
    try:
        return of_status(os.stat(path))
    except OSError:
        return ""


def is_racy(stamp: str, now_ns: int) -> bool:
    """A file written this instant could change again within one tick of the clock, and keep its stamp."""
    # Both times, because on Windows the last is when the file was created.
    for at_ns in map(int, stamp.split(":")[1:]):
        tick_ns = _FINE_TICK_NS if at_ns % _SECOND_NS else _COARSE_TICK_NS
        if abs(now_ns - at_ns) < tick_ns:
            return True
    return False
