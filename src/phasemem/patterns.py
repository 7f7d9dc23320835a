"""Regular expressions that are compiled when they are first used.

There are hundreds, and compiling them all takes longer than the work of a command, which needs few of them.
"""

import re
from typing import Any, cast


class _Pattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        """Called once for each of a pattern's methods, which then is an attribute of this object."""
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)
        return value


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """For a module's constants. Call its methods: the functions of `re` do not take it."""
    return cast("re.Pattern[str]", _Pattern(pattern, flags))
