"""Turn any artifact's text into a reading: its outline and its items."""

import re
from dataclasses import replace
from functools import lru_cache

from phasemem.errors import Refused
from phasemem.files import normalised
from phasemem.model import Excerpt, Outline, Reading
from phasemem.planning.readers import documents, problems
from phasemem.planning.readers.changes import find_changes
from phasemem.planning.readers.context import read_context
from phasemem.planning.readers.summary import read_learnings, read_summary
from phasemem.planning.syntax import lenient_yaml, markdown, prose, references
from phasemem.planning.syntax.lenient_yaml import Value
from phasemem.planning.syntax.names import BRACKETED, CUSTOM, DASHED, plain_id, typed_id

#: Raise this when the reader, the passage cutter or the keyword analysis would give a stored
#: text another result. Each palace then reads its drawers again at the next catch-up.
READER_VERSION = 5

_DATE_KEYS = (
    "gathered",
    "completed",
    "completed-date",
    "completed-at",
    "date",
    "verified",
    "generated",
    "resolved",
    "updated",
    "created",
)
_DATE_LINE = re.compile(r"^[-*_> ]*(?:context )?(?:gathered|completed|date|created)[*_ ]*:.*", re.I | re.M)
_REQUIREMENT = re.compile(r"\b[A-Z][A-Z\d]{1,9}-\d{1,3}\b")
_OBJECTIVE = re.compile(r"^<objective>\s*+(?!</)(.+?)(?:\n[ \t]*\n|\n?</objective>|\Z)", re.I | re.M | re.S)
_REASON = re.compile(r"^(Rationale|Alternative): (.+)", re.M)
#: The phase that opens an entry of `requires` or `affects`. `AUTH-01` alone is a requirement, and `API` a subject.
_LEADING_NUMBER = re.compile(rf"\W*(?:[A-Z]+-(?=\d+(?:-\d\d)?-[a-z]))?({DASHED})(?:$|[-:,)]| [(—–-]| plan)", re.I)
_LEADING_NAME = re.compile(rf"\W*({BRACKETED}|{CUSTOM}(?=-[a-z]))")
_FILE_KEYS = ("key-files", "files-modified", "files-created", "files-changed", "files")


@lru_cache(maxsize=2)  # A CONTEXT is read to be filed, and at once again as the question of a recall.
def read(kind: str, text: str) -> Reading:
    """Raises `Refused` for front matter past the limits; nothing else in a text makes it fail."""
    text = normalised(text).replace("\r\n", "\n").replace("\r", " ")
    front, body, unread = lenient_yaml.split(text)
    # These are long, and the little that is taken from them needs no parse.
    skimmed = kind in ("plan", "file", "transcript") or (
        kind == "verification" and not re.search(r"(?im)^#+ gaps$", body)
    )
    document = markdown.parse("" if skimmed else body)
    title = _title(document.title)
    excerpts: list[Excerpt] = []
    faults: list[str] = []
    if kind == "context":
        excerpts, faults = read_context(document)
        excerpts += [found for found in read_summary(front, markdown.parse("")) if found.kind == "decision"]
    elif kind == "summary":
        excerpts = read_summary(front, document)
    elif kind == "learnings":
        excerpts = list(read_learnings(document))
    elif kind == "uat" or kind == "verification":
        excerpts, faults = problems.uat_gaps(body, front, document)
    elif kind == "instructions":
        excerpts = list(documents.read_instructions(document))
    elif kind == "document":
        excerpts = list(documents.read_document(document, text))
    elif kind == "debug":
        excerpts = problems.debug_note(body, front, document, title)
    elif kind == "plan" and (objective := _OBJECTIVE.search(body)) and not prose.is_placeholder(objective[1]):
        line = body.count("\n", 0, objective.start(1)) + 1
        excerpts = [Excerpt("goal", " ".join(objective[1].split()), line, line + objective[1].count("\n"))]
    if "\ufffd" in text[:20000] and text[:20000].count("\ufffd") > 20:
        faults.append("much of it is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    if document.unread_from:
        faults.append(f"it is too long to give items from line {document.unread_from} on; that text is searchable")
    outline = Outline(title, _date(front, body), unread=(*unread, *faults))
    if kind in ("context", "plan", "summary"):
        outline = _linked(outline, front, text)
    if kind in ("context", "summary", "learnings"):
        outline = replace(outline, changes=tuple(find_changes(text, excerpts, kind == "context")))
    unique = {(found.kind, " ".join(found.text.split())): found for found in reversed(excerpts)}
    return Reading(outline, tuple(sorted(unique.values(), key=lambda found: (found.line, found.kind, found.text))))


def read_note(text: str) -> Reading:
    reasons = _REASON.findall(text)
    note = Excerpt("note", text.strip(), 1, text.count("\n") + 1, detail={"reasons": reasons} if reasons else {})
    return Reading(Outline(changes=tuple(find_changes(text, [note], False))), (note,))


def files_of(text: str) -> tuple[str, ...]:
    """The files that an artifact's front matter says it touches."""
    try:
        return _files(lenient_yaml.split(text)[0])
    except Refused:
        return ()


def requirements_in(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_REQUIREMENT.findall(text)))


def _files(front: Value) -> tuple[str, ...]:
    files = [leaf.text for entry in front.find(*_FILE_KEYS) for leaf in entry.leaves()]
    return tuple(dict.fromkeys(path for entry in files for path in prose.file_paths(entry.split()[0])))


def _title(heading: str) -> str:
    title = re.sub(
        r"^(?:phase|fase|quick task|debug(?: session)?)\b[^:：]{0,30}[:：]\s*",
        "",
        prose.plain(heading),
        flags=re.I,
    )
    return re.sub(r"[ :—–-]*\b(?:context|contexto|summary)$", "", title[:300], flags=re.I).strip()


def _date(front: Value, body: str) -> str | None:
    stated = [value.text for key in _DATE_KEYS for value in front.find(key)]
    stated += _DATE_LINE.findall(body)
    return next(filter(None, map(prose.find_date, stated)), None)


def _linked(outline: Outline, front: Value, text: str) -> Outline:
    needs = " ".join(entry.words() for entry in front.find("requirements", "requirements-completed"))
    return replace(
        outline,
        requires=_phases(front.find("requires")),
        affects=_phases(front.find("affects")),
        mentions=tuple(references.mentioned_phases(text)),
        files=_files(front),
        requirements=requirements_in(needs),
        references=tuple(references.find_references(text)),
    )


def _phases(entries: list[Value]) -> tuple[str, ...]:
    """The phase numbers in a `requires` or `affects` list: `03-02`, `phase: 03-api`, `Phase 3 tables`."""
    numbers: list[str] = []
    for entry in entries:
        text = entry.get("phase", "plan") or entry.words()
        if leading := _LEADING_NUMBER.match(text):
            numbers.append(leading[1])
        elif stated := typed_id(entry.get("phase")):
            numbers.append(stated)
        else:
            numbers += [plain_id(name[1])] if (name := _LEADING_NAME.match(text)) else []
            numbers += references.mentioned_phases(text)
    return tuple(dict.fromkeys(numbers))
