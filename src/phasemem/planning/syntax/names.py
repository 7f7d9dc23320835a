"""What the names of folders and files say: phase ids and kinds of artifact.

A phase's *id* is a number (`3`, `02.1`, `12A`, `2-01`), a bracket id (`CK.02-01`) or a custom id (`AUTH`).
"""

import re
from functools import lru_cache
from typing import NamedTuple

from phasemem.kinds import ARTIFACTS, DrawerKind, PhaseKind
from phasemem.model import BRIEF_NAME, RULINGS_NAME, Phase
from phasemem.patterns import regex

#: An id as something to sort and compare: for each of its parts, a number and the letter after it.
Key = tuple[tuple[int, str], ...]

#: Bounded, so that searching a long run of dotted digits takes linear time.
NUMBER = r"\d{1,4}[A-Za-z]?(?:(?:\.\d{1,3}){1,5}[A-Za-z]?)?"
#: What a phase that was inserted later has after its number, as in `01A` or `01.2`.
_INSERTED = r"(?-i:[A-Z])?(?:\.\d{1,3}){0,3}"
#: A number that may go on after a dash, with a phase of that milestone or a plan of that phase.
DASHED = rf"{NUMBER}(?:-\d{{1,2}}{_INSERTED}(?![A-Za-z\d])){{0,2}}"
#: A project's code, as the `CK` of `CK-03`.
_CODE = r"[A-Z][A-Z\d_]{0,39}"
#: `[CK.02] 01` as people write it, with or without a plan, and `CK.02-01` as files are named.
BRACKETED = rf"(?-i:{_CODE})\.\d{{2,3}}(?:\] ?(?:[Pp]hase )?{DASHED}|-\d{{2,3}}(?:\.\d{{2,3}})?)"
#: Capitals that follow the word "Phase" and are no phase's id.
_NO_ID = (
    r"(?!(?:CONTEXT|PLANS?|SUMMARY|UAT|VERIFICATION|VALIDATION|LEARNINGS|RESEARCH|REVIEW|SPEC|ROADMAP|COMPLETED?"
    r"|DONE|TBD|IDS?|NOT?|NN|XX|DEC|D\d+)(?![A-Z\d_]))"
)
_LATER_WORDS = rf"(?:-{_NO_ID}{_CODE}){{0,8}}"
#: An id in capitals, as `AUTH` or `AUTH-SSO`.
CUSTOM = rf"(?-i:{_NO_ID}[A-Z][A-Z\d_]{{1,39}}(?:\.\d{{1,3}}){{0,3}}{_LATER_WORDS})(?![A-Za-z\d_])"
#: An id of any form, where the text has said that a phase comes next. `plain_id` gives its usual spelling.
ID = rf"(?:\[?{BRACKETED}|(?-i:{_NO_ID}[A-Z][A-Z\d_]{{1,39}}-)?{DASHED}|{CUSTOM})"

#: What may stand before the number in a folder's name: `phase-`, a version, a bracket or a project's code.
_FOLDER_PREFIX = (
    rf"(?:phase[-_ ]?|v\d+(?:\.\d+)+-|\[[^\]]{{1,20}}\][-_ ]?|(?:[a-z][a-z\d_]{{0,11}}|(?-i:{_CODE}))(?:\.\d+)?-)?"
)
_FOLDER = regex(rf"{_FOLDER_PREFIX}(?P<number>{NUMBER})(?![a-z\d])(?P<rest>.*)", re.I | re.S)
_BRACKET_ID = regex(rf"\[?(?P<code>{_CODE})\.(?P<milestone>\d+)(?:\] ?(?:phase )?|-)(?P<number>{NUMBER})", re.I)
_TYPED = regex(rf"(?:phase[-_ ]?)?(?:{_CODE}-)?({NUMBER}(?:-\d{{1,3}}[a-z]?(?:\.\d{{1,3}})*){{0,3}})", re.I)
_KINDS = frozenset(kind.name for kind in ARTIFACTS if kind.is_in_file_name)
_MARKDOWN = ("md", "markdown")
#: In a key, these stand for a dash and for a name. Both are larger than any number.
_DASH = (10**9, "")
_NAME = 10**9 + 1
_MOST_DIGITS = 9
_BACKLOG = 999


class FolderName(NamedTuple):
    #: As it is spelled there; empty when the folder has none.
    number: str
    slug: str


class Bracket(NamedTuple):
    """The `CK.02` of `CK.02-01`."""

    code: str
    milestone: int


def split_folder(name: str, by_milestone: bool = False) -> FolderName:
    """A phase folder's number and its slug. `CK-03-api` gives `03` and `api`.

    `02-01-tax` is phase 1 of milestone 2. `07-12-factor` is phase 7, unless phases are numbered `by_milestone`.
    """
    match = _FOLDER.fullmatch(name)
    if not match:
        return FolderName("", name)
    digits = r"\d\d" if by_milestone else r"0\d"
    dashed = re.match(rf"-{digits}{_INSERTED}(?:-0\d{_INSERTED})?(?=-|$)", match["rest"])
    rest_of_number = dashed[0] if dashed else ""
    slug = match["rest"].removeprefix(rest_of_number).lstrip("-_ .")
    return FolderName(match["number"] + rest_of_number, slug)


def is_number(phase_id: str) -> bool:
    return phase_id[:1].isdigit()


@lru_cache(maxsize=8192)
def number_key(number: str) -> Key:
    """Equal for every spelling of one id. Numbers are in order: 2 < 2.1 < 2-01 < 2A < 10."""
    if bracket := _BRACKET_ID.fullmatch(number):
        code = (_NAME, bracket["code"].lower())
        milestone = (int(bracket["milestone"][:_MOST_DIGITS]), "")
        return code, milestone, *number_key(bracket["number"])
    if number and not is_number(number):
        return ((_NAME, number.lower()),)
    key = []
    for dash, digits, letter in re.findall(r"(-?)(\d{1,9})([A-Za-z]?)", number):
        if dash:
            key.append(_DASH)
        key.append((int(digits), letter.lower()))
    return tuple(key)


def readings_of(number: str) -> tuple[str, ...]:
    """The ids that a mention may mean, surest first. `2-01` is a phase of milestone 2, or else a plan of phase 2."""
    if not is_number(number):
        return (number,)
    parts = number.split("-")
    return tuple("-".join(parts[:count]) for count in range(len(parts), 0, -1))


def plain_id(written: str) -> str:
    """What `ID` matched, with a bracket spelled one way: `[CK.02] 01` gives `CK.02-01`."""
    if bracket := _BRACKET_ID.match(written):
        return f"{bracket['code']}.{bracket['milestone']}-{bracket['number']}"
    return written


def split_code(name: str) -> tuple[str, str]:
    """The project's code that opens an id or a folder's name, if one does, and the rest."""
    code = re.match(rf"({_CODE})-(?=\d)", name)
    return (code[1], name[code.end() :]) if code else ("", name)


def typed_number(typed: str) -> str:
    """The id in `3`, `02.1`, `12A`, `CK-03`, `2-1`, `[CK.02] 01` or `phase 3`; empty for anything else."""
    typed = typed.strip()
    if bracket := _BRACKET_ID.fullmatch(re.sub(r"(?i)^phase ", "", typed)):
        return plain_id(bracket[0])
    match = _TYPED.fullmatch(typed)
    return match[1] if match else ""


def typed_id(typed: str) -> str:
    """As `typed_number`, or a custom id in capitals."""
    if number := typed_number(typed):
        return number
    custom = re.fullmatch(rf"(?:[Pp]hase )?({CUSTOM})", typed.strip())
    return custom[1] if custom else ""


def ids_of(phase: Phase) -> tuple[str, ...]:
    """Every id that a phase answers to, the fullest first."""
    if bracket_of(phase):
        return plain_id(phase.name), phase.number
    if phase.number:
        return (phase.number,)
    custom = re.match(CUSTOM, phase.name)
    if not custom:
        return ()
    # Its first word may be the project's code.
    whole = custom[0]
    without_code = whole.partition("-")[2]
    return (whole, without_code) if without_code else (whole,)


def id_of(phase: Phase) -> str:
    return next(iter(ids_of(phase)), "")


def bracket_of(phase: Phase) -> Bracket | None:
    """The project's code and the milestone, for a folder such as `CK.02-01-tax`."""
    bracket = _BRACKET_ID.match(phase.name)
    # `v1.2-03` has the same shape, and is a version.
    if not bracket or re.fullmatch(r"[Vv]\d+", bracket["code"]):
        return None
    return Bracket(bracket["code"], int(bracket["milestone"]))


def rank_of(phase: Phase) -> Key:
    """For sorting phases by id. Under the bracket convention the milestone comes first."""
    bracket = bracket_of(phase)
    milestone = ((bracket.milestone, ""), _DASH) if bracket else ()
    return milestone + number_key(phase.number)


def is_backlog(phase: Phase) -> bool:
    """Whether it is an idea that GSD has parked under 999."""
    rank = rank_of(phase)
    return phase.kind == PhaseKind.PHASE and len(rank) > 1 and rank[0][0] == _BACKLOG


def is_sentinel(phase: Phase) -> bool:
    """Whether it is under 0 or 999, which GSD counts in no milestone."""
    rank = rank_of(phase)
    return bool(rank) and rank[0][0] in (0, _BACKLOG)


@lru_cache(maxsize=16384)
def artifact_kind(file_name: str) -> str | None:
    """The kind of artifact that a file's name declares. Its last such word decides, capitals first."""
    if file_name.upper() == RULINGS_NAME.upper():
        return DrawerKind.RULINGS.value
    stem, _, extension = file_name.rpartition(".")
    if extension.lower() not in _MARKDOWN or stem.startswith("."):
        return None
    last_first = re.split(r"[-_ .]", stem)[::-1]
    in_capitals = [word for word in last_first if word.isupper() and word.isalpha()]
    # Beside words in capitals, a word in lower case counts only at the very end.
    candidates = [*in_capitals, last_first[0]] if in_capitals else last_first
    for word in candidates:
        if word.lower() in _KINDS:
            return word.lower()
    return None


@lru_cache(maxsize=16384)
def record_kind(file_name: str, folders: tuple[str, ...] = ()) -> str | None:
    """The kind of a file that `artifact_kind` does not cover. None unless it is Markdown that phasemem did not write.

    `folders` are those between the planning folder and a file that is in no phase.
    """
    stem, _, extension = file_name.rpartition(".")
    if extension.lower() not in _MARKDOWN or file_name.upper() == BRIEF_NAME.upper():
        return None
    for kind in ARTIFACTS:
        if any(_ends_in(folder, kind.folder_ending) for folder in folders) or _ends_in(stem, kind.name_ending):
            return kind.name.value
    return DrawerKind.RECORD.value


def _ends_in(name: str, pattern: str) -> bool:
    return bool(pattern and re.search(rf"(?<![a-z])(?:{pattern})$", name.lower().replace("_", "-")))


def title_of(folder_name: str) -> str:
    return re.sub(r"[-_]+", " ", split_folder(folder_name).slug).strip() or folder_name
