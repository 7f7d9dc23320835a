"""One spelling for what looks alike, so that text pasted from a chat or a word processor reads as typed text does."""

import unicodedata
from typing import Literal

from phasemem.patterns import regex

_SPACES = "\xa0\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f"
_HYPHENS = "\u2010\u2011\ufe63\uff0d"
#: The soft hyphen, the zero-width space and the word joiner.
_INVISIBLE = "\xad\u200b\u2060"
_ODD = regex(f"[{_SPACES}{_HYPHENS}{_INVISIBLE}]")
_PLAIN = dict.fromkeys(_SPACES, " ") | dict.fromkeys(_HYPHENS, "-") | dict.fromkeys(_INVISIBLE, "")
#: A dash or a minus sign is a hyphen only inside an id, as in `D–01`. The rare character leads, for speed.
_DASH_IN_ID = regex(r"[‒–—−](?=\d)(?:(?<=\bD.)|(?<=\bDEC.))")
#: What comes along with text that is saved from a terminal: its colours, and "clear to the end of the line".
_COLOUR = regex(r"\x1b(?:\[[\d;:]{0,60}[mK]|\(B)")
#: Sorting a run of combining marks takes quadratic time, so a run longer than any script's is cut.
_LONG_RUN = regex(r"((?:[^\w\x00-\x7f]|[\uff9e\uff9f]){30})")


def normalised(text: str, compatible: bool = False) -> str:
    """In NFC or NFKC, with plain spaces and hyphens."""
    return plain(composed(text, compatible))


def composed(text: str, compatible: bool = False) -> str:
    """In NFC or NFKC, without the halves of surrogate pairs that JSON or a command line may hold."""
    if text.isascii():
        return text
    form: Literal["NFKC", "NFC"] = "NFKC" if compatible else "NFC"
    text = text.encode("utf-8", "replace").decode()
    if unicodedata.is_normalized(form, text):
        return text
    return "".join(unicodedata.normalize(form, piece) for piece in _LONG_RUN.split(text))


def plain(text: str) -> str:
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    if text.isascii():
        return text
    return _DASH_IN_ID.sub("-", _ODD.sub(lambda odd: _PLAIN[odd[0]], text))
