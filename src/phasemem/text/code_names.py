"""The names of code that a text speaks of: files, functions, classes and settings."""

import re
from functools import lru_cache

from phasemem.patterns import regex

_DOTTED = r"[\w-]{2,80}+(?:\.[a-z]{1,6}+){1,3}"
_SNAKE_CASE = r"_?[A-Za-z][A-Za-z\d]{0,40}+(?:_[A-Za-z\d]{1,40}+){1,8}"
_CAMEL_CASE = r"_?[A-Za-z][a-z\d]{1,40}+(?:[A-Z][a-z\d]{1,40}+){1,8}"
_NAME = regex(rf"(?<![\w-])(?:{_DOTTED}|{_SNAKE_CASE}|{_CAMEL_CASE})(?!\w)", re.A)
#: GSD's own files, which every phase names, and abbreviations.
_NO_CODE = regex(r"[A-Z]{3}[^.]*\.md$|^(?:vs|etc|cf)\.")


@lru_cache(maxsize=8192)
def names_in(text: str) -> frozenset[str]:
    """A file by its name alone, without its folders."""
    return frozenset(name for name in _NAME.findall(text) if not _NO_CODE.search(name))
