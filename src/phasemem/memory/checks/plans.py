"""A phase's PLANs, as the plan check reads them."""

from collections.abc import Iterator
from dataclasses import dataclass

from phasemem.checkout.project import Project
from phasemem.kinds import DrawerKind
from phasemem.memory.capture.numbers.renumbering import Renumbering
from phasemem.memory.history.view import View
from phasemem.model import Item, Phase
from phasemem.planning.extraction import outlines
from phasemem.text import quoting, typography


@dataclass(frozen=True, slots=True)
class Plan:
    source: str
    text: str
    files: tuple[str, ...]
    numbers: Renumbering

    def line_of(self, words: str) -> int:
        return self.text.count("\n", 0, max(self.text.find(words), 0)) + 1


def plans_of(project: Project, view: View, phase: Phase) -> Iterator[Plan]:
    """Read from disk: a plan is checked whether or not it may be filed."""
    for entry in view.survey.entries:
        if entry.phase.key == phase.key and entry.artifact.kind == DrawerKind.PLAN:
            text = typography.plain(project.text(project.absolute(entry.artifact.source)))
            yield Plan(entry.artifact.source, text, outlines.files_of(text), view.numbers_in(entry.drawer))


def cited(item: Item, length: int = 160) -> str:
    return f"{quoting.quote(item, length)} [{quoting.inert(item.citation)}]"
