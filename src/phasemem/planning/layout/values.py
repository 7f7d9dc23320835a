"""What a scan of a planning folder finds. A `source` is a path from the project's root."""

from dataclasses import dataclass
from typing import NamedTuple

from phasemem.kinds import PhaseKind
from phasemem.model import Phase


@dataclass(frozen=True, slots=True)
class Artifact:
    #: Its path inside the phase's folder.
    name: str
    kind: str
    source: str
    #: Changes whenever the file does; empty when the file could not be examined.
    stamp: str
    #: Why it may not be read, if so.
    barred: str = ""


@dataclass(frozen=True, slots=True)
class Folder:
    phase: Phase
    artifacts: tuple[Artifact, ...]


class Barred(NamedTuple):
    """A place that could not be entered."""

    source: str
    reason: str


@dataclass(frozen=True, slots=True)
class Layout:
    folders: tuple[Folder, ...]
    barred: tuple[Barred, ...] = ()
    #: The stamps of each STATE.md, ROADMAP.md and shared file.
    records: tuple[str, ...] = ()
    #: False when a file was written this instant, and so could change again and keep its stamp.
    is_settled: bool = True

    @property
    def phases(self) -> list[Phase]:
        return [folder.phase for folder in self.folders if folder.phase.kind == PhaseKind.PHASE]
