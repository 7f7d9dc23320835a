"""Take the quotations of erased items out of the rulings files, on disk and in the palace."""

import contextlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from phasemem.files import decode, write_atomically
from phasemem.kinds import DrawerKind
from phasemem.ledger import Ledger
from phasemem.ledger.tables.drawers import Drawer
from phasemem.memory.capture.digest import digest
from phasemem.memory.capture.survey import Survey
from phasemem.memory.capture.written_briefs import Quotations
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Quoted
from phasemem.model import digest as hash_of
from phasemem.planning import rulings
from phasemem.text.labels import wording


class Erased:
    """A line that names an erased item goes, so that item no longer closes another. A reason that quotes one goes."""

    def __init__(self, ids: Collection[str], texts: Iterable[str], ledger: Ledger) -> None:
        texts = list(texts)
        self._ids = ids
        self._ledger = ledger
        self._wordings = set(map(wording, texts))
        self._quotations = Quotations([], texts)

    def taken_out_of(self, text: str) -> str:
        dropped = set()
        kept_without_reason = []
        for line in rulings.outline_of(text).rulings:
            if self._is_named(line.old) or (line.new and self._is_named(line.new)):
                dropped.add(line.line)
            elif self._quotations.are_in(line.reason):
                dropped.add(line.line)
                kept_without_reason.append(replace(line, reason=""))
        return rulings.edited(text, dropped, kept_without_reason) if dropped else text

    def _is_named(self, end: Quoted) -> bool:
        if end.id in self._ids:
            return True
        # A clone may know the item by another id.
        opening = wording(end.words)
        has_its_words = bool(opening) and any(each.startswith(opening) for each in self._wordings)
        return has_its_words and not self._ledger.readings.drawer_of(end.id)


def clean_palace(space: Workspace, erased: Erased) -> None:
    """Inside the caller's transaction. Each version that quotes an erased item gives way to one that does not."""
    ledger = space.ledger
    for drawer in _rulings_drawers(space):
        versions = ledger.drawers.versions(drawer.id)
        texts = [decode(ledger.drawers.content(version.id)) for version in versions]
        cleaned = list(map(erased.taken_out_of, texts))
        if cleaned == texts:
            continue
        ledger.drawers.erase_versions(drawer.id)
        ledger.readings.erase(drawer.id)
        ledger.provenance.erase(drawer.id)
        content = cleaned[-1].encode()
        at = versions[-1].captured_at
        reading = ledger.readings.add(drawer.id, hash_of(content), digest(drawer, content, False, ()), at)
        ledger.drawers.add_version(drawer.id, hash_of(content), content, reading, at)


def clean_files(space: Workspace, found: Survey, erased: Erased) -> None:
    for entry in found.entries:
        if entry.artifact.kind == DrawerKind.RULINGS:
            path = space.project.absolute(entry.artifact.source)
            text = space.project.text(path)
            if (cleaned := erased.taken_out_of(text)) != text:
                with contextlib.suppress(OSError):
                    write_atomically(path, cleaned)


def _rulings_drawers(space: Workspace) -> Iterator[Drawer]:
    return (drawer for drawer in space.ledger.drawers.all().values() if drawer.kind == DrawerKind.RULINGS)
