"""The format of MEMORY-RULINGS.md: a table with one verdict a line, and the marks of what has been reviewed.

Each line is read by itself, so a bad one costs only itself, and both sides of a merge conflict count.
An edit leaves every other line as it is.
"""

import datetime
import re
from collections.abc import Collection, Iterable, Mapping

from phasemem.kinds import Judge, Verdict
from phasemem.model import Outline, Quoted, RulingLine
from phasemem.patterns import regex
from phasemem.text import quoting, typography

_OPENING = """\
# Memory rulings

What this work changed of earlier decisions. phasemem reads this file, and you may edit it: change a verdict to
`replaced`, `amended` or `stands`, put `person` under By to confirm one, or delete its line.
"""
_HEADER = ["| Verdict | Old | New | By | Reason |", "|---|---|---|---|---|"]
_NO_SUCCESSOR = "nothing"

_CELL_EDGE = regex(r"(?<!\\)\|")
_RULE = regex(r"[\s|:-]*")
_ID = r"[a-z2-7]{10}"
_QUOTED = regex(rf'(?P<phase>[^"“]*)["“](?P<words>.*)["”] *(?:\((?P<id>{_ID})\))?')
_UNQUOTED = regex(rf"(?P<phase>.*?) *(?:\(?(?P<id>\b{_ID})\)?)?")
_NOTHING = regex(rf"(?:{_NO_SUCCESSOR}|none|[-—–]*)(?:,? from (?P<day>\S+))?", re.I)
_REVIEWED = regex(r"[-*+] Reviewed\b.*`(?P<marks>[\da-f ]+)`")
_CONFLICT_MARKER = regex(r"<{7}(?: |$)")
_OTHER_MARKER = regex(r"[=>|]{7}(?: |$)")
_ESCAPE = regex(r"\\([!-/:-@\[-`{-~])")
#: A longer line is not read. The longest that phasemem writes is far shorter.
_MOST_LINE_CHARS = 10_000


class _Unreadable(Exception):
    """Says what is wrong with a line."""


def outline_of(text: str) -> Outline:
    rulings = []
    reviewed: list[str] = []
    unread = []
    for number, line in enumerate(_lines(typography.plain(typography.composed(text))), 1):
        try:
            if marks := _REVIEWED.fullmatch(line.strip()):
                reviewed += marks["marks"].split()
            elif ruling := _ruling(line.strip(), number):
                rulings.append(ruling)
        except _Unreadable as fault:
            unread.append(f"line {number}: {fault}")
    return Outline(unread=tuple(unread), rulings=tuple(rulings), reviewed=tuple(reviewed))


def edited(
    text: str,
    dropped_lines: Collection[int] = (),
    added: Iterable[RulingLine] = (),
    reviewed: Mapping[str, Iterable[str]] | None = None,
) -> str:
    """`reviewed` has the new marks, by the name of the file that their items are in."""
    kept = [line for number, line in enumerate(_lines(text), 1) if number not in dropped_lines]
    lines = _lines("\n".join(kept).rstrip() or _OPENING.rstrip())
    if marks := [f"- Reviewed {_cell(name)}: `{' '.join(each)}`" for name, each in (reviewed or {}).items()]:
        lines = _with_marks(lines, marks)
    if rows := list(map(row, added)):
        has_open_table = lines[-1].startswith("|") or _OTHER_MARKER.match(lines[-1])
        lines += rows if has_open_table else ["", *_HEADER, *rows]
    return "\n".join(lines) + "\n"


def row(ruling: RulingLine) -> str:
    if ruling.new:
        new = _named(ruling.new)
    else:
        new = f"{_NO_SUCCESSOR}, from {ruling.day}" if ruling.day else _NO_SUCCESSOR
    return f"| {ruling.verdict} | {_named(ruling.old)} | {new} | {ruling.by} | {_cell(ruling.reason)} |"


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").split("\n")


def _with_marks(lines: list[str], marks: list[str]) -> list[str]:
    """They go after the other marks; the first ones go above the table."""
    others = [at for at, line in enumerate(lines) if _REVIEWED.fullmatch(line.strip())]
    if others:
        return [*lines[: others[-1] + 1], *marks, *lines[others[-1] + 1 :]]
    table = next((at for at, line in enumerate(lines) if line.startswith("|")), None)
    if table is None:
        return [*lines, "", *marks]
    return [*lines[:table], *marks, "", *lines[table:]]


def _named(item: Quoted) -> str:
    words = f"“{_cell(item.words)}”" if item.words else ""
    return " ".join(filter(None, [_cell(item.phase), words, item.id and f"({item.id})"]))


def _cell(text: str) -> str:
    return quoting.inert(quoting.one_line(text)).replace("|", "\\|")


def _ruling(line: str, number: int) -> RulingLine | None:
    """None for prose, and for the table's header."""
    if _CONFLICT_MARKER.match(line):
        raise _Unreadable("a merge conflict starts here; both its sides are read, and the gentler verdict counts")
    if len(line) > _MOST_LINE_CHARS:
        raise _Unreadable(f"it is over {_MOST_LINE_CHARS} characters long")
    if "|" not in line or _RULE.fullmatch(line) or _OTHER_MARKER.match(line):
        return None
    cells = [cell.strip() for cell in _CELL_EDGE.split(re.sub(r"^\||(?<!\\)\|$", "", line))]
    verdict = _keyword(cells[0])
    if verdict == "verdict":
        return None
    if len(cells) < 4:
        raise _Unreadable("it needs a verdict, the old decision, the new one, and who ruled, with a | between them")
    if verdict not in tuple(Verdict):
        raise _Unreadable(f"its verdict is not one of {', '.join(Verdict)}")
    by = _keyword(cells[3])
    if by not in tuple(Judge):
        raise _Unreadable(f"under By it needs {' or '.join(Judge)}")
    nothing = _NOTHING.fullmatch(cells[2])
    if nothing and verdict in (Verdict.REPLACED, Verdict.AMENDED):
        raise _Unreadable(f"it does not say what {verdict} the old decision")
    return RulingLine(
        verdict=verdict,
        old=_quoted(cells[1]),
        new=None if nothing or verdict == Verdict.WITHDRAWN else _quoted(cells[2]),
        by=by,
        reason=_text("|".join(cells[4:])),
        day=_day(nothing["day"]) if nothing and nothing["day"] else "",
        line=number,
    )


def _keyword(cell: str) -> str:
    return cell.strip("*_` ").lower()


def _day(typed: str) -> str:
    try:
        return datetime.date.fromisoformat(typed).isoformat()
    except ValueError:
        raise _Unreadable("its day is not a date such as 2026-03-01") from None


def _quoted(cell: str) -> Quoted:
    if quoted := _QUOTED.fullmatch(cell):
        return Quoted(_text(quoted["phase"]), _text(quoted["words"]), quoted["id"] or "")
    typed = _UNQUOTED.fullmatch(cell.strip("`"))
    if not typed or not typed[0]:
        raise _Unreadable("it does not name the old decision")
    return Quoted(phase=_text(typed["phase"]), id=typed["id"] or "")


def _text(cell: str) -> str:
    return _ESCAPE.sub(r"\1", cell).replace("&lt;", "<").strip()
