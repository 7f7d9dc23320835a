"""What an artifact says as a whole: its title and date, and the phases, files and requirements that it names."""

import re
from dataclasses import replace

from phasemem.errors import Refused
from phasemem.model import Outline
from phasemem.patterns import regex
from phasemem.planning.extraction.source import Source
from phasemem.planning.syntax import lenient_yaml, prose, references
from phasemem.planning.syntax.lenient_yaml import Value
from phasemem.planning.syntax.names import BRACKETED, CUSTOM, DASHED, plain_id, typed_id
from phasemem.text import typography

#: The surest first.
_DATE_KEYS = "gathered completed completed-date completed-at date verified generated resolved updated created".split()
_DATE_LINE = regex(r"^[-*_> ]*(?:context )?(?:gathered|completed|researched|date|created)[*_ ]*:.*", re.I | re.M)
_FILE_KEYS = ("key-files", "files-modified", "files-created", "files-changed", "files")
#: The phase that opens an entry of `requires` or `affects`. `AUTH-01` alone is a requirement, and `API` a subject.
_LEADING_NUMBER = regex(rf"\W*(?:[A-Z]+-(?=\d+(?:-\d\d)?-[a-z]))?({DASHED})(?:$|[-:,)]| [(—–-]| plan)", re.I)
_LEADING_NAME = regex(rf"\W*({BRACKETED}|{CUSTOM}(?=-[a-z]))")


def outline_of(source: Source, unread: list[str]) -> Outline:
    unread = [*source.unread_front, *unread]
    if line := _first_undecodable_line(source.text):
        unread.append(f"line {line} has bytes that are no text in any known encoding; save it as UTF-8")
    if source.conflicts:
        unread.append(f"it is in mid-merge, so neither side of the conflict at line {source.conflicts[0]} was read")
    outline = Outline(date=_date(source), unread=tuple(unread), is_in_conflict=bool(source.conflicts))
    if not source.is_parsed:
        return outline
    if line := source.document.unread_from:
        unread.append(f"it is too long to give items from line {line} on; that text is searchable")
    return replace(outline, title=source.title, unread=tuple(unread))


def _first_undecodable_line(text: str) -> int:
    """0 when there is none. In a code span, the replacement character is only being spoken of."""
    if "\ufffd" not in text:
        return 0
    lines = enumerate(text.split("\n"), 1)
    return next((number for number, line in lines if "\ufffd" in re.sub(r"`[^`]{1,8}`", "", line)), 0)


def with_links(outline: Outline, source: Source) -> Outline:
    front = source.front
    requirements = " ".join(entry.words() for entry in front.find("requirements", "requirements-completed"))
    return replace(
        outline,
        requires=_phases(front.find("requires")),
        affects=_phases(front.find("affects")),
        mentions=tuple(references.mentioned_phases(source.text)),
        files=files_in(front),
        requirements=references.requirements_in(requirements),
        references=tuple(references.find_references(source.text)),
    )


def files_of(text: str) -> tuple[str, ...]:
    """The files that an artifact's front matter says it touches."""
    try:
        front, _, _ = lenient_yaml.split(typography.plain(text))
    except Refused:
        return ()
    return files_in(front)


def files_in(front: Value) -> tuple[str, ...]:
    first_words = [leaf.text.split()[0] for entry in front.find(*_FILE_KEYS) for leaf in entry.leaves()]
    return tuple(dict.fromkeys(path for word in first_words for path in prose.file_paths(word)))


def _date(source: Source) -> str | None:
    stated = [value.text for key in _DATE_KEYS for value in source.front.find(key)]
    stated += _DATE_LINE.findall(source.body)
    return next(filter(None, map(prose.find_date, stated)), None)


def _phases(entries: list[Value]) -> tuple[str, ...]:
    """The phase numbers in a `requires` or `affects` list: `03-02`, `phase: 03-api`, `Phase 3 tables`."""
    return tuple(dict.fromkeys(number for entry in entries for number in _phases_in(entry)))


def _phases_in(entry: Value) -> list[str]:
    text = entry.get("phase", "plan") or entry.words()
    if leading := _LEADING_NUMBER.match(text):
        return [leading[1]]
    if stated := typed_id(entry.get("phase")):
        return [stated]
    mentioned = references.mentioned_phases(text)
    if name := _LEADING_NAME.match(text):
        return [plain_id(name[1]), *mentioned]
    return mentioned
