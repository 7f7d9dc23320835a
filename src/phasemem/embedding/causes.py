"""Quote a library's error inside one of our own messages."""

import textwrap

_MOST_CHARS = 120
_MORE = "..."


def shortened(cause: str) -> str:
    """A cause that is too long is cut after a whole word, and shows that it goes on."""
    short = textwrap.shorten(cause, _MOST_CHARS, placeholder=_MORE, break_on_hyphens=False)
    if short == _MORE:
        # Its first word alone is too long, as a path may be, and a part of that says more than nothing.
        return cause[: _MOST_CHARS - len(_MORE)] + _MORE
    return short
