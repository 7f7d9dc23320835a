"""Quote stored text: on one line, cut at a sentence, and unable to pass for anything but a quotation."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate
from typing import Any

from phasemem.model import Item

_CODE = re.compile(r"(`[^`]{1,400}`)")
_STOP = re.compile(r"""[.!?]["'”’)\]*_~]*(?= [^a-z]| [a-z]+[A-Z_.(/]|$)|[。！？]|(?= • )""")
_CLAUSE = re.compile(r"[;；](?= )|(?= (?:—|–|--) )")
_PAUSE = re.compile(r"[;；]|(?= (?:—|–|--) )|[,，:](?= )")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|etc|cf|approx|incl|resp|no|ca|z\.\s?b|ex|[A-Z])|(?:^|• )\d+)\.$", re.I
)
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")
USUAL_CHARS = 170
#: How much of its length a cut quotation must have in letters and digits.
_SUBSTANCE = 0.8


@lru_cache(maxsize=2048)
def one_line(text: str) -> str:
    """`text` without line breaks or bold. Its nested bullets follow one another after a `•`."""
    text = " ".join(_UNSEEN.sub(" ", re.sub(r"\n\s*- ", " • ", text[:6000])).split())
    parts = _CODE.split(text)
    parts[::2] = [part.replace("**", "") for part in parts[::2]]
    return "".join(parts).replace(": • ", ": ").strip().removeprefix("One-liner: ")


def inert(line: str) -> str:
    """One line of Markdown that opens no heading, fence or tag, and closes none."""
    parts = _CODE.split(line)
    parts[::2] = [re.sub(r"<(?=\s*/|[A-Za-z!?|])", "&lt;", part) for part in parts[::2]]
    parts[1::2] = [re.sub(r"<(?=\s*/)", r"<\\", part) for part in parts[1::2]]
    line = re.sub(r"^(\d+)(?=[.)] )", r"\1\\", "".join(parts))
    return re.sub(r"^(?=[#>]|```|~~~|[-+*=_]+(?: |$))", r"\\", line)


@lru_cache(maxsize=2048)
def cut(line: str, length: int) -> str:
    """`line` whole if it is about `length` long; else up to the first sentence end after enough has been said."""
    if len(line) <= length * 1.1:
        return line
    masked = _CODE.sub(lambda code: "X" * len(code[0]), line[: length * 3 + 1])
    depths = list(accumulate(masked, lambda depth, c: max(0, depth + (c in "(（") - (c in ")）")), initial=0))
    # Counted in letters and digits: markup and punctuation say nothing.
    said = list(accumulate(character.isalnum() for character in line[: len(masked)]))
    enough = min(bisect_left(said, length * _SUBSTANCE), int(length * 1.3))

    def first(pattern: re.Pattern[str], start: float, stop: float) -> int | None:
        found = (match.end() for match in pattern.finditer(masked) if start <= match.end() <= stop)
        return next(
            (at for at in found if not depths[at] and not _ABBREVIATION.search(masked[max(0, at - 9) : at])), None
        )

    at = first(_STOP, enough, length * 1.5) or first(_CLAUSE, enough, length * 1.5) or first(_STOP, enough, length * 2)
    if at is None and len(line) <= length * 2:
        return line
    # One endless sentence: a pause is the least bad place, then an early sentence end, then a word.
    at = at or first(_PAUSE, enough, length * 2) or first(_STOP, length * 0.35, length * 3)
    at = at or max(masked.rfind(" ", length, length * 2), 0) or length * 2
    return line if at >= len(line) - 2 else line[:at].rstrip(" ,;:") + " …"


def trouble(detail: Mapping[str, Any], each: int) -> str:
    """The openings of a problem's title, issue and fix, for comparing it with other texts."""
    return " ".join(detail.get(name, "")[:each] for name in ("title", "issue", "fix"))


def excerpt(text: str, length: int) -> str:
    return inert(cut(one_line(text), length))


def quote(item: Item, length: int = USUAL_CHARS) -> str:
    """What a brief says of an item. A problem gets its issue and its fix, and none of its bookkeeping."""
    title, issue, fix = (one_line(item.detail.get(name, "")) for name in ("title", "issue", "fix"))
    if not (issue or fix):
        text = f"{title}. {item.text.partition(chr(10))[2]}" if title and "\n" in item.text else item.text
        line = cut(
            one_line(re.sub(r"\n[^\w\n]*+(?:Found during|Committed in|Commit|Files modified)\W*:.*", "", text)),
            length,
        )
        needs_subject = item.kind == "decision" and item.heading and (not item.label or len(line) < 45)
        subject = cut(one_line(re.sub(r" \(.*", "", item.heading)), 50) if needs_subject else ""
        is_generic = re.search(r"decision|inherited|carr(?:ied|ying)", subject, re.I)
        return inert(f"({subject}) {line}" if subject and not is_generic else line)
    parts = [cut(title, length // 2), cut(issue, length // 2), cut(fix, length // 2)]
    if fix and not re.match(r"(?i)resolv|fix|sol|work|mitigat", fix):
        parts[2] = f"Fix: {parts[2]}"
    return inert(" ".join(part if part[-1] in ".!?…。;" else f"{part}." for part in parts if part))
