"""What in a text may be a path or an identifier. Only the repository can tell whether it is one."""

from functools import lru_cache
from typing import NamedTuple

from phasemem.patterns import regex
from phasemem.planning.syntax import prose

_MOST_NAMES = 40
_WITHIN_CHARS = 6000
_WORD = regex(r"(?<![\w-])[A-Za-z_][A-Za-z\d_]{2,78}[A-Za-z\d](?![\w*{])(?P<call>\(\))?")
#: What no plain word has: an underscore, or a capital that starts a second word.
_COMPOUND = regex(r"_|[a-z\d][A-Z][a-z]|[A-Z]{2}[a-z]{2}|^[a-z]{2,}[A-Z]")
_FOLDER = regex(r"(?<![\w./@-])(?:[\w.@-]{1,100}+/){1,12}(?![\w.@*{<\[$-])")
#: `tax_rates.py` is a file, where `order.tax_rate` is an attribute.
_EXTENSION = regex(r"\.[a-z]{1,4}\Z")
_WITHOUT_EXTENSION = regex(r"`((?:[\w.-]+/)+[\w.-]+|\.[a-z][\w-]+|[A-Z][a-z]+file)`")


class Names(NamedTuple):
    #: A folder ends in a slash.
    paths: tuple[str, ...]
    identifiers: tuple[str, ...]


@lru_cache(maxsize=4096)
def names_of(text: str) -> Names:
    text = text[:_WITHIN_CHARS]
    files = prose.file_paths(text)
    folders = [folder.removeprefix("./") for folder in _FOLDER.findall(text)]
    paths = list(filter(None, dict.fromkeys([*files, *_WITHOUT_EXTENSION.findall(text), *folders])))
    for path in sorted([*filter(_EXTENSION.search, files), *filter(None, folders)], key=len, reverse=True):
        text = text.replace(path, " ")
    words = (word[0].removesuffix("()") for word in _WORD.finditer(text) if word["call"] or _COMPOUND.search(word[0]))
    return Names(tuple(paths[:_MOST_NAMES]), tuple(dict.fromkeys(words))[:_MOST_NAMES])
