"""Hold back the stored texts that today's guard would refuse. They stay in the ledger until the user forgets them."""

import contextlib
import json
from collections.abc import Iterable

from phasemem import guard
from phasemem.errors import PalaceUnwritable
from phasemem.files import decode
from phasemem.ledger import Ledger
from phasemem.ledger.cache import Slot
from phasemem.ledger.tables.agents import StoredHandoff
from phasemem.ledger.tables.drawers import Drawer, StoredVersion
from phasemem.model import Withheld

#: By reading, the verdicts that the ledger does not have yet.
_UNRECORDED = Slot[dict[int, str]](dict)
#: A hook that is cut off keeps what it has recorded.
_TEXTS_A_WRITE = 200

Versions = dict[str, list[StoredVersion]]


def screened(ledger: Ledger, drawers: dict[str, Drawer]) -> tuple[Versions, list[Withheld]]:
    """By drawer, the versions that may be used; and those that may not."""
    versions = ledger.drawers.all_versions()
    refusals = ledger.screenings.not_cleared(guard.VERSION)
    if not refusals:
        return versions, []
    cleared: Versions = {}
    held_back = []
    for version in _flat(versions.values()):
        drawer = drawers.get(version.drawer)
        if drawer is None:
            continue
        refusal = refusals.get(version.reading, "")
        if refusal is None:
            refusal = _judged(ledger, drawer, version)
        if refusal:
            held_back.append(Withheld(drawer.id, drawer.source and guard.printable(drawer.source), refusal))
        else:
            cleared.setdefault(drawer.id, []).append(version)
    return cleared, list(dict.fromkeys(held_back))


def withheld(ledger: Ledger) -> list[Withheld]:
    """The texts and handoffs that are used for nothing."""
    _, texts = screened(ledger, ledger.drawers.all())
    return [*texts, *filter(None, map(of_handoff, ledger.agents.handoffs()))]


def of_handoff(handoff: StoredHandoff) -> Withheld | None:
    fields = json.loads(handoff.body).values()
    texts = [text for field in fields for text in ([field] if isinstance(field, str) else field)]
    credential = guard.credential("\n".join(texts))
    if credential is None:
        return None
    return Withheld(handoff.id, None, f"a handoff holds a credential ({credential.kind})")


def record(ledger: Ledger) -> None:
    """Judge what an older guard let in, so that no later request has to."""
    refusals = ledger.screenings.not_cleared(guard.VERSION)
    if None not in refusals.values():
        return
    drawers = ledger.drawers.all()
    waiting = [each for each in _flat(ledger.drawers.all_versions().values()) if refusals.get(each.reading, "") is None]
    with contextlib.suppress(PalaceUnwritable):
        for start in range(0, len(waiting), _TEXTS_A_WRITE):
            batch = [version for version in waiting[start : start + _TEXTS_A_WRITE] if version.drawer in drawers]
            verdicts = {version.reading: _judged(ledger, drawers[version.drawer], version) for version in batch}
            with ledger.transaction():
                ledger.screenings.put(guard.VERSION, verdicts)


def _flat(lists: Iterable[list[StoredVersion]]) -> list[StoredVersion]:
    return [version for versions in lists for version in versions]


def _judged(ledger: Ledger, drawer: Drawer, version: StoredVersion) -> str:
    verdicts = ledger.cache[_UNRECORDED]
    if version.reading not in verdicts:
        verdicts[version.reading] = _refusal(drawer, decode(ledger.drawers.content(version.id)))
    return verdicts[version.reading]


def _refusal(drawer: Drawer, text: str) -> str:
    if credential := guard.credential(text):
        return f"line {credential.line} holds a credential ({credential.kind})"
    if credential := guard.credential(f"{drawer.source} {drawer.name} {drawer.room}"):
        return f"its name holds a credential ({credential.kind})"
    return ""
