"""Quote stored text: on one line, cut at a sentence, and unable to pass for anything but a quotation."""

import re

from phasemem.model import Item

_CODE = re.compile(r"(`[^`]{1,400}`)")
_STOP = re.compile(r"""[.!?]["'”’)\]*_~]*(?= [^a-z]| [a-z]+[A-Z_.(/]|$)|[。！？]|(?= • )""")
_PAUSE = re.compile(r"[;；]|(?= (?:—|–|--) )|[,，:](?= )")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|etc|cf|approx|incl|resp|no|ca|z\.\s?b|ex|[A-Z])|(?:^|• )\d+)\.$", re.I
)
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")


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


def cut(line: str, length: int) -> str:
    """`line` whole if it is about `length` long; else up to the sentence that ends nearest after that."""
    if len(line) <= length * 1.35:
        return line
    masked = _CODE.sub(lambda code: "X" * len(code[0]), line[: length * 3 + 1])
    depths, depth = [], 0
    for character in masked:
        depth = max(0, depth + (character in "(（") - (character in ")）"))
        depths.append(depth)

    def ends(pattern: re.Pattern[str]) -> list[int]:
        found = (match.end() for match in pattern.finditer(masked) if 0 < match.end() <= length * 3)
        return [at for at in found if not depths[at - 1] and not _ABBREVIATION.search(masked[max(0, at - 9) : at])]

    stops = ends(_STOP)
    at = next((at for at in stops if length * 0.8 <= at <= length * 2), None)
    at = at or max((at for at in stops if length * 0.35 <= at < length), default=None)
    at = at or next((at for at in stops if at >= length), None)
    if at is None and len(line) <= length * 3:
        return line
    # One endless sentence: a clause is the least bad place, then a word.
    at = at or next((at for at in ends(_PAUSE) if at >= length), None) or masked.rfind(" ", length, length * 2)
    at = at if at > 0 else length * 2
    return line if at >= len(line) else line[:at].rstrip(" ,;:") + " …"


def excerpt(text: str, length: int) -> str:
    return inert(cut(one_line(text), length))


def quote(item: Item, length: int = 200) -> str:
    """What a brief says of an item. A problem gets its issue and its fix, and none of its bookkeeping."""
    title, issue, fix = (one_line(item.detail.get(name, "")) for name in ("title", "issue", "fix"))
    if not (issue or fix):
        text = f"{title}. {item.text.partition(chr(10))[2]}" if title and "\n" in item.text else item.text
        line = cut(
            one_line(re.sub(r"\n\W*(?:Found during|Committed in|Commit|Files modified)\W*:.*", "", text)),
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
