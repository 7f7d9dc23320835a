"""What the names of folders and files say: phase ids and kinds of artifact.

A phase's *id* is a number (`3`, `02.1`, `12A`, `2-01`), a bracket id (`CK.02-01`) or a custom id (`AUTH`).
"""

import re
from functools import lru_cache

from phasemem.kinds import ARTIFACTS
from phasemem.model import Phase

Key = tuple[tuple[int, str], ...]

#: Bounded, so that searching a long run of dotted digits takes linear time.
NUMBER = r"\d{1,4}[A-Za-z]?(?:(?:\.\d{1,3}){1,5}[A-Za-z]?)?"
_INSERTED = r"(?-i:[A-Z])?(?:\.\d{1,3}){0,3}"
#: A number that may go on after a dash, with a phase of that milestone or a plan of that phase.
DASHED = rf"{NUMBER}(?:-\d{{1,2}}{_INSERTED}(?![A-Za-z\d])){{0,2}}"
_CODE = r"[A-Z][A-Z\d_]{0,39}"
#: `[CK.02] 01` as people write it, with or without a plan, and `CK.02-01` as files are named.
BRACKETED = rf"(?-i:{_CODE})\.\d{{2,3}}(?:\] ?(?:[Pp]hase )?{DASHED}|-\d{{2,3}}(?:\.\d{{2,3}})?)"
#: Capitals that follow the word "Phase" and are no phase's id.
_NO_ID = (
    r"(?!(?:CONTEXT|PLANS?|SUMMARY|UAT|VERIFICATION|VALIDATION|LEARNINGS|RESEARCH|REVIEW|SPEC|ROADMAP|COMPLETED?"
    r"|DONE|TBD|IDS?|NOT?|NN|XX|DEC|D\d+)(?![A-Z\d_]))"
)
_LATER_WORDS = rf"(?:-{_NO_ID}{_CODE}){{0,8}}"
CUSTOM = rf"(?-i:{_NO_ID}[A-Z][A-Z\d_]{{1,39}}(?:\.\d{{1,3}}){{0,3}}{_LATER_WORDS})(?![A-Za-z\d_])"
#: An id of any form, where the text has said that a phase comes next. `plain_id` gives its usual spelling.
ID = rf"(?:\[?{BRACKETED}|(?-i:{_NO_ID}[A-Z][A-Z\d_]{{1,39}}-)?{DASHED}|{CUSTOM})"

_FOLDER_PREFIX = (
    rf"(?:phase[-_ ]?|v\d+(?:\.\d+)+-|\[[^\]]{{1,20}}\][-_ ]?|(?:[a-z][a-z\d_]{{0,11}}|(?-i:{_CODE}))(?:\.\d+)?-)?"
)
_FOLDER = re.compile(rf"{_FOLDER_PREFIX}(?P<number>{NUMBER})(?![a-z\d])(?P<rest>.*)", re.I | re.S)
_BRACKET_ID = re.compile(rf"\[?(?P<code>{_CODE})\.(?P<milestone>\d+)(?:\] ?(?:phase )?|-)(?P<number>{NUMBER})", re.I)
_TYPED = re.compile(rf"(?:phase[-_ ]?)?(?:{_CODE}-)?({NUMBER}(?:-\d{{1,3}}[a-z]?(?:\.\d{{1,3}})*){{0,3}})", re.I)
_KINDS = frozenset(kind.name for kind in ARTIFACTS if kind.is_in_file_name)
#: In a key, these stand for a dash and for a name. Both are larger than any number.
_DASH = (10**9, "")
_NAME = 10**9 + 1
_BACKLOG = 999


def split_folder(name: str, by_milestone: bool = False) -> tuple[str, str]:
    """A phase folder's number, as it is spelled there, and its slug. `CK-03-api` gives `03` and `api`.

    `02-01-tax` is phase 1 of milestone 2. `07-12-factor` is phase 7, unless phases are numbered `by_milestone`.
    """
    match = _FOLDER.fullmatch(name)
    if not match:
        return "", name
    first = r"\d\d" if by_milestone else r"0\d"
    more = re.match(rf"-{first}{_INSERTED}(?:-0\d{_INSERTED})?(?=-|$)", match["rest"])
    within = more[0] if more else ""
    return match["number"] + within, match["rest"].removeprefix(within).lstrip("-_ .")


def is_number(phase_id: str) -> bool:
    return phase_id[:1].isdigit()


@lru_cache(maxsize=8192)
def number_key(number: str) -> Key:
    """Equal for every spelling of one id. Numbers are in order: 2 < 2.1 < 2-01 < 2A < 10."""
    if bracket := _BRACKET_ID.fullmatch(number):
        return (_NAME, bracket["code"].lower()), (int(bracket["milestone"][:9]), ""), *number_key(bracket["number"])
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
    custom = re.fullmatch(rf"(?:[Pp]hase )?({CUSTOM})", typed.strip())
    return typed_number(typed) or (custom[1] if custom else "")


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
    return tuple(filter(None, (custom[0], custom[0].partition("-")[2])))


def id_of(phase: Phase) -> str:
    return next(iter(ids_of(phase)), "")


def bracket_of(phase: Phase) -> tuple[str, int] | None:
    """The project's code and the milestone, for a folder such as `CK.02-01-tax`."""
    bracket = _BRACKET_ID.match(phase.name)
    if not bracket or re.fullmatch(r"[Vv]\d+", bracket["code"]):
        return None
    return bracket["code"], int(bracket["milestone"])


def rank_of(phase: Phase) -> Key:
    """For sorting phases by id. Under the bracket convention the milestone comes first."""
    bracket = bracket_of(phase)
    milestone = ((bracket[1], ""), _DASH) if bracket else ()
    return milestone + number_key(phase.number)


def is_backlog(phase: Phase) -> bool:
    """Whether it is an idea that GSD has parked under 999."""
    rank = rank_of(phase)
    return phase.kind == "phase" and len(rank) > 1 and rank[0][0] == _BACKLOG


def is_sentinel(phase: Phase) -> bool:
    """Whether it is under 0 or 999, which GSD counts in no milestone."""
    rank = rank_of(phase)
    return bool(rank) and rank[0][0] in (0, _BACKLOG)


@lru_cache(maxsize=16384)
def artifact_kind(file_name: str) -> str | None:
    """The kind of artifact that a file's name declares. Its last such word decides, capitals first."""
    stem, _, extension = file_name.rpartition(".")
    if extension.lower() not in ("md", "markdown") or stem.startswith("."):
        return None
    words = re.split(r"[-_ .]", stem)[::-1]
    shouted = [word for word in words if word.isupper() and word.isalpha()]
    for word in shouted or words:
        if word.lower() in _KINDS:
            return word.lower()
    return words[0].lower() if words[0].lower() in _KINDS else None


def title_of(folder_name: str) -> str:
    return re.sub(r"[-_]+", " ", split_folder(folder_name)[1]).strip() or folder_name
