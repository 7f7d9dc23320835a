"""What the names of folders and files say: phase numbers and kinds of artifact."""

import re
from functools import lru_cache

#: Bounded, so that searching a long run of dotted digits takes linear time.
NUMBER = r"\d{1,4}[A-Za-z]?(?:(?:\.\d{1,3}){1,5}[A-Za-z]?)?"
_FOLDER = re.compile(
    rf"(?:phase[-_ ]?|v\d+(?:\.\d+)+-|\[[^\]]{{1,20}}\][-_ ]?|[a-z][a-z\d_]{{0,11}}(?:\.\d+)?-)?"
    # `02-01-name` is phase 1 of milestone 2, but `06-2fa-login` and `07-12-factor` are phases 6 and 7.
    rf"(?P<number>{NUMBER}(?:-0\d(?=-|$))?)(?![a-z\d])[-_ .]*(?P<slug>.*)",
    re.I | re.S,
)
_KINDS = ("context", "plan", "summary", "uat", "verification", "learnings")


def split_folder(name: str) -> tuple[str, str]:
    """A phase folder's number, as it is spelled there, and its slug. `CK-03-api` gives `03` and `api`."""
    match = _FOLDER.fullmatch(name)
    return (match["number"], match["slug"]) if match else ("", name)


@lru_cache(maxsize=8192)
def number_key(number: str) -> tuple[tuple[int, str], ...]:
    """Equal for every spelling of one number, and ordered: 2 < 2.1 < 2A < 10."""
    return tuple((int(digits), letter.lower()) for digits, letter in re.findall(r"(\d{1,9})([A-Za-z]?)", number))


def typed_number(typed: str) -> str:
    """The number in `3`, `02.1`, `12A`, `CK-03`, `2-1` or `phase 3`; empty for anything else."""
    match = re.fullmatch(rf"(?:phase[-_ ]?|[a-z][a-z\d_]{{0,11}}-)?({NUMBER}(?:-\d{{1,2}})?)", typed.strip(), re.I)
    return match[1] if match else ""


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
