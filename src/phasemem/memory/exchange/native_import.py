"""Bring GSD's own graph into the palace, so that a change of `memory_mode` loses nothing."""

import json
from dataclasses import replace

from phasemem import guard
from phasemem.checkout.project import MAX_FILE_BYTES
from phasemem.errors import NotFound, Refused
from phasemem.ledger.tables.drawers import Drawer
from phasemem.memory.capture import storing
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Imported, make_id
from phasemem.planning import native

ROOM = "graph"


def import_graph(space: Workspace, apply: bool) -> Imported:
    """One JSON line for each edge. A later import is a new version, so edges that left the graph end."""
    edges = native.graph_items(space.project)
    if not edges:
        raise NotFound(
            f"there is no edge in {space.project.relative(native.graph_path(space.project))}; build it first"
        )
    if refusal := next(filter(None, (guard.credential(edge.text) for edge in edges)), None):
        raise Refused(f"{edges[0].source} holds a credential ({refusal.kind}); take it out and import again")
    lines = sorted(json.dumps({"text": edge.text, **edge.detail}, ensure_ascii=False) + "\n" for edge in edges)
    content = "".join(lines).encode()
    if len(content) > MAX_FILE_BYTES:
        raise Refused(f"the edges of {edges[0].source} come to over {MAX_FILE_BYTES // 2**20} MB; keep it native")
    drawer = Drawer(make_id("graph"), "", "graph", "graph", ROOM, edges[0].source)
    ready = storing.prepare(space, drawer, content, space.ledger.readings.forgotten_items())
    versions = space.ledger.drawers.versions(drawer.id)
    held = {item.id for item in space.ledger.readings.items([versions[-1].reading])} if versions else set()
    wanted = {name for name, *_ in ready.digest.items}
    result = Imported(False, len(wanted - held), len(wanted & held), len(held - wanted))
    if apply and wanted != held:
        storing.store_as_newest(space, drawer, ready)
    return replace(result, applied=apply)
