"""Whether characters follow one another as in words and numbers, or at random."""

import re
from functools import lru_cache
from itertools import pairwise

from phasemem.patterns import regex

#: For each letter, those that commonly follow it in English and in code. Half of all random pairs are not among them.
_FOLLOWERS = {
    "a": "bcdfgiklmnprstuvwxyz",
    "b": "abeijloprstuy",
    "c": "acdehiklmorstuy",
    "d": "abcdegilnoprstuy",
    "e": "abcdefghiklmnopqrstuvwxy",
    "f": "adefilorstuy",
    "g": "aeghilnorsu",
    "h": "aeimortuy",
    "i": "abcdefgklmnoprstvxz",
    "j": "aeou",
    "k": "aeilnsw",
    "l": "acdefiklmnopstuvy",
    "m": "abdeilmopstuy",
    "n": "acdefgiklnopstuvy",
    "o": "abcdefgiklmnoprstuvwxy",
    "p": "adefhiloprstuy",
    "q": "u",
    "r": "abcdefgiklmnoprstuvwy",
    "s": "acdefghiklmnopqrstuwy",
    "t": "abcdefhilmnoprstuwy",
    "u": "abcdefgilmnoprst",
    "v": "aeio",
    "w": "aehinors",
    "x": "aceipt",
    "y": "aeimnopst",
    "z": "aeio",
}
#: A word of a name or of a sentence: `user`, `Token`, `SECRET`.
_WORD = regex(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])")
#: These join the parts of names, paths and calls. Any other symbol between two letters or digits is a surprise.
_JOINERS = frozenset("_-./:,;=()[]{}<>'\"`|\\ ")
#: About seven in ten of a generated value's pairs surprise, and half where it has small letters alone.
_LEAST_SURPRISES = 3
_LEAST_SURPRISING_SHARE = 0.3
#: Above this, its words outweigh any surprises, as in `migrateV1ToV2`.
_MOST_SHARE_IN_WORDS = 0.5


@lru_cache(maxsize=4096)
def is_random(value: str) -> bool:
    judged = [verdict for at in range(len(value) - 1) if (verdict := _surprises(value, at)) is not None]
    if sum(judged) < max(_LEAST_SURPRISES, _LEAST_SURPRISING_SHARE * len(judged)):
        return False
    in_words = sum(len(word) for word in _WORD.findall(value) if len(word) > 3 and _is_spelled_like_a_word(word))
    return in_words <= _MOST_SHARE_IN_WORDS * sum(map(str.isalnum, value))


def _surprises(value: str, at: int) -> bool | None:
    """Whether the character after position `at` is a surprise. None where anything may follow."""
    first, second = value[at], value[at + 1]
    if not (first.isascii() and second.isascii() and first.isalnum()):
        return None
    if not second.isalnum():
        return True if second not in _JOINERS and value[at + 2 : at + 3].isalnum() else None
    if first.isdigit() or second.isdigit():
        return None if first.isdigit() and second.isdigit() else True
    if first.islower() and second.isupper():
        next_word = _WORD.match(value, at + 1) or re.compile("[A-Z][a-z]{2}|I[Dd]").match(value, at + 1)
        return not (next_word and _is_spelled_like_a_word(next_word[0]))
    return second.lower() not in _FOLLOWERS[first.lower()]


def _is_spelled_like_a_word(letters: str) -> bool:
    """A long word may have one uncommon pair, since compounds have them at their joints."""
    letters = letters.lower()
    uncommon = sum(second not in _FOLLOWERS[first] for first, second in pairwise(letters))
    return uncommon <= len(letters) // 7 and bool(re.search("[aeiouy]", letters))
