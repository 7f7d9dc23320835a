"""Prepare text for the keyword index, which by itself knows neither identifiers nor scripts without spaces."""

import re

from phasemem.patterns import regex
from phasemem.text.typography import normalised

#: Han, kana, hangul and Thai.
_UNSPACED = regex("[\u0e01-\u0e5b\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\U00020000-\U0002ffff]+")
_JOINED = regex(r"(?<![A-Za-z\d])[A-Za-z\d]{1,40}+(?:[-_.][A-Za-z\d]{1,40}+){1,6}")
_HUMPED = regex(r"(?<![A-Za-z\d])[A-Za-z][a-z\d]{0,40}+[A-Z][A-Za-z\d]{0,60}")
_HUMP = regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
#: The end of `C++` or `F#`.
_LANGUAGE = regex(r"#(?<=\b[CcFf]#)|\+\+(?<=\b[CcFf]\+\+)")
FUNCTION_WORDS = frozenset(
    "a about after all also an and any are as at be because been before being but by can could did do does for from "
    "had has have how i if in into is it its may more must no not of on only or our s shall should so such t than "
    "that the their them then there these they this those to up us was we were what when where which while who why "
    "will with would you".split()
)
#: Common words of other languages in the Latin script.
_OTHER_WORDS = frozenset(
    "de da do dos das em que para com um uma por sem se el la los las del en y con una le les des du et est pour dans "
    "sur der die und ist mit nicht ein eine von zu den im wird werden het een van voor il di che non nie".split()
)


def for_index(text: str) -> str:
    """`text`, then each identifier again: `userToken` in parts, `user_token` and `D-04` in one piece."""
    return _expand(text, with_singles=True)


def for_query(text: str) -> str:
    """As `for_index`, without function words unless there is nothing else."""
    words = re.findall(r"[^\W_]+", _expand(text, with_singles=False))
    return " ".join([word for word in words if word.lower() not in FUNCTION_WORDS] or words)


def is_english(text: str) -> bool | None:
    """None when a text is too short, or too much like code, to tell."""
    prose = re.sub(r"`[^`]*`", " ", text[:1000]).lower()
    letters = re.findall(r"[^\W\d_]", prose)
    if len(letters) > 8 and sum(letter > "\u024f" for letter in letters) > 0.15 * len(letters):
        return False
    spelled = re.findall(r"[^\W\d_]+", prose)
    english = sum(word in FUNCTION_WORDS and word not in _OTHER_WORDS and len(word) > 1 for word in spelled)
    other = sum(word in _OTHER_WORDS or not word.isascii() for word in spelled)
    return None if max(english, other) < 2 else english >= other


def _expand(text: str, with_singles: bool) -> str:
    def pairs(match: re.Match[str]) -> str:
        run = match[0]
        singles = list(run) if with_singles or len(run) == 1 else []
        return f" {' '.join([*(run[at : at + 2] for at in range(len(run) - 1)), *singles])} "

    if not text.isascii():
        text = _UNSPACED.sub(pairs, normalised(text, compatible=True))
    text = _LANGUAGE.sub(lambda match: "sharp" if match[0] == "#" else "plusplus", text)
    joined = " ".join(_JOINED.findall(text)).replace("-", "").replace("_", "").replace(".", "")
    humped = " ".join(word for word in _HUMPED.findall(text) if not word.isupper())
    return f"{text} {joined} {' '.join(_HUMP.findall(humped))}"
