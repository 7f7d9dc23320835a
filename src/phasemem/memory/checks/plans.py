"""A phase's PLANs, as the plan check reads them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from phasemem.checkout.project import Project
from phasemem.kinds import DrawerKind
from phasemem.memory.capture.numbers.renumbering import Renumbering
from phasemem.memory.history.view import View
from phasemem.model import Item, Phase
from phasemem.patterns import regex
from phasemem.planning.extraction import outlines
from phasemem.text import quoting, typography

#: Files whose troubles are about the tests or the build of the day.
SIDE_FILE = regex(
    r"(?:^|/)(?:tests?|specs?|__tests__|e2e|fixtures?|testdata|docs?|\.planning)/|(?:^|/)(?:con)?test_?[^/]*$"
    r"|[._-](?:test|spec)s?\.\w+$|\.(?:md|lock|sum|snap)$|-lock\.\w+$",
    re.I,
)
CODE_NAME = regex(r"\b(?:[a-z]+(?:_[a-z\d]+)+|[A-Za-z][a-z\d]+(?:[A-Z][a-z\d]+)+|[A-Z]+(?:_[A-Z\d]+)+)\b")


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
