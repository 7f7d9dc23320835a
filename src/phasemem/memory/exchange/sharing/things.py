"""The kinds of thing that are shared through git, and how each is named."""

import datetime
from dataclasses import dataclass
from enum import StrEnum

from phasemem.model import make_id

_FILE_HASH_CHARS = 6


class Kind(StrEnum):
    NOTE = "note"
    DIARY = "diary"
    VERDICT = "verdict"
    #: A drawer was forgotten.
    TOMBSTONE = "tombstone"
    #: An item was forgotten.
    FORGOTTEN = "forgotten"
    #: A thing of one of the other kinds was taken back.
    GONE = "gone"


#: What a file's front matter says of each kind. The order goes into the file's name, so it must stay.
FIELDS: dict[str, tuple[str, ...]] = {
    Kind.NOTE: ("room", "author"),
    # `nth` tells apart the phases of several milestones whose folders have one name.
    Kind.DIARY: ("agent", "phase", "workstream", "nth"),
    Kind.VERDICT: ("old", "new", "old_place", "new_place", "verdict"),
    Kind.TOMBSTONE: ("drawer",),
    Kind.FORGOTTEN: ("item",),
    Kind.GONE: ("key",),
}


@dataclass(frozen=True, slots=True)
class Thing:
    """One thing at one time, as a file or the ledger has it."""

    kind: Kind
    #: The values of its kind's `FIELDS`.
    about: dict[str, str]
    text: str = ""
    at: str = ""
    #: Its file, when it comes from one.
    path: str = ""
    #: Its drawer, when it comes from the ledger and has one.
    drawer: str = ""

    @property
    def key(self) -> str:
        """What it is known by in every clone, however it changes."""
        if self.kind == Kind.GONE:
            return self.about["key"]
        if self.kind == Kind.VERDICT:
            naming = [self.about["old"], self.about["new"]]
        else:
            naming = self._values()
        # A note has no name but its words.
        words = self.text.strip() if self.kind == Kind.NOTE else ""
        return f"{self.kind}-{make_id(*naming, words)}"

    @property
    def state(self) -> str:
        """Equal for two things of one key when they say the same."""
        if self.kind == Kind.GONE:
            return Kind.GONE.value
        return make_id(*self._values(), self.text.strip())

    @property
    def file_name(self) -> str:
        return f"{self.key}-{make_id(self.state, self.at)[:_FILE_HASH_CHARS]}.md"

    def _values(self) -> list[str]:
        return [self.about[name] for name in FIELDS[self.kind]]


def gone(key: str) -> Thing:
    return Thing(Kind.GONE, {"key": key})


def state_of(thing: Thing | None) -> str:
    return thing.state if thing else Kind.GONE


def is_erasure(key: str) -> bool:
    return key.startswith((f"{Kind.TOMBSTONE}-", f"{Kind.FORGOTTEN}-"))


def latest(things: list[Thing]) -> Thing:
    """The one that stands. The state breaks a tie, so that every clone picks the same."""
    return max(things, key=lambda thing: (thing.at, thing.state))


def timestamp(moment: datetime.datetime) -> str:
    """A time in UTC as the files have it. These sort as text."""
    return f"{moment:%Y-%m-%dT%H:%M:%S.%fZ}"


def to_the_second(at: str) -> str:
    """A time without its fraction and its `Z`."""
    return at[: len("2000-01-01T00:00:00")]
