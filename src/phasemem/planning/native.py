"""GSD's own records, which phasemem reads and never writes: STATE.md, ROADMAP.md and the graph."""

import json
import os
import re
from collections.abc import Iterable
from typing import Any

from phasemem import guard
from phasemem.checkout.json_file import read_json
from phasemem.checkout.project import Project
from phasemem.errors import PhasememError
from phasemem.files import child, decode, read_bytes
from phasemem.model import Item, Phase, make_id
from phasemem.planning.directory import Directory
from phasemem.planning.roadmap import roadmap_entry
from phasemem.planning.state import current_phase, record
from phasemem.planning.syntax.names import BRACKETED, DASHED, ID, NUMBER, plain_id

__all__ = ["current_phase", "graph_items", "graph_path", "roadmap_entry", "state_items"]

MAX_GRAPH_BYTES = 64 * 2**20
_TAG = re.compile(
    rf"\W{{0,3}}(?:phase[ -]?({ID})|({BRACKETED}))|\[({DASHED})[-\]]|\W{{0,2}}({NUMBER}(?:-\d\d){{1,2}})\W", re.I
)
_NOTHING = re.compile(
    r"\W*(?:none(?! of )|n/?a|no (?:known |open |active )?(?:blockers|concerns|decisions))\b|\[[^\]]*\]$", re.I
)


def state_items(project: Project, workstream: str, phases: Iterable[Phase] = ()) -> list[Item]:
    """STATE.md's decisions and concerns, in its order. `phase` is the id that a line is tagged with, among `phases`."""
    source, state = record(project, workstream, "STATE.md")
    refusal = guard.check(state)
    if refusal and refusal.opted_out:
        return []
    entries: list[tuple[str, int, list[str]]] = []
    kind, level, is_open = "", 0, False
    for number, line in enumerate(state.split("\n"), 1):
        if heading := re.match(r"(#{1,6}) +(.*)", line):
            is_open = False
            if not kind or len(heading[1]) <= level:
                concern = re.search(r"blocker|concern", heading[2], re.I)
                kind = "decision" if "decision" in heading[2].lower() else "surprise" if concern else ""
                level = len(heading[1])
        elif kind and (bullet := re.match(r"[-*+] +(\S.*)", line)):
            entries.append((kind, number, [bullet[1].strip()]))
            is_open = True
        elif is_open and line.startswith((" ", "\t")) and line.strip():
            entries[-1][2].append(line.strip())
        else:
            is_open = False
    items = []
    directory = Directory(phases)
    for kind, number, parts in entries:
        text = " ".join(parts)
        tag = _TAG.match(text)
        tagged = directory.settled(plain_id(tag[tag.lastindex or 0])) if tag else None
        if not (_NOTHING.match(text) or text.startswith("~~") or guard.credential(text)):
            items.append(_native(kind, text, source, number, tagged))
    return items


def graph_items(project: Project) -> list[Item]:
    """The native graph's edges as `fact` items; `detail` has each one's subject, predicate and object."""
    path = graph_path(project)
    if not os.path.lexists(path):
        return []
    source = project.relative(path)
    try:
        if not project.holds(path):
            raise OSError(0, "it is outside the project")
        graph = json.loads(decode(read_bytes(path, MAX_GRAPH_BYTES)))
        nodes = {str(node["id"]): node for node in _objects(graph.get("nodes")) if "id" in node}
        edges = _objects(graph.get("edges")) or _objects(graph.get("links"))
    except OSError as error:
        raise PhasememError(f"cannot read {source}: {error.strerror}") from None
    except (ValueError, AttributeError, RecursionError):
        raise PhasememError(f"{source} is not a JSON graph with nodes and edges or links; rebuild it") from None
    items = {}
    for edge in edges:
        if edge.get("source") is None or edge.get("target") is None:
            continue
        ends = [nodes.get(str(edge[end]), {"id": edge[end]}) for end in ("source", "target")]
        subject, target = (str(end.get("label") or end["id"]) for end in ends)
        relation = str(edge.get("relation") or edge.get("label") or "related_to")
        confidence = str(edge.get("confidence") or "EXTRACTED").lower()
        text = f"{subject} {relation.replace('_', ' ')} {target}"
        text += f" ({confidence})" if confidence in ("inferred", "ambiguous") else ""
        text += "".join(f". {end['description']}".rstrip(".") for end in ends if end.get("description"))
        triple = {"subject": subject, "predicate": relation, "object": target, "confidence": confidence}
        items[text] = _native("fact", text, source, 0, None, triple)
    return list(items.values())


def graph_path(project: Project) -> str:
    try:
        graphify = read_json(child(project.planning, "config.json"), "config.json").get("graphify")
    except PhasememError:
        graphify = None
    moved = graphify.get("graph_path") if isinstance(graphify, dict) else None
    if isinstance(moved, str) and moved.strip():
        return os.path.join(project.root, moved.strip())
    return child(child(project.planning, "graphs"), "graph.json")


def _objects(value: object) -> list[dict[str, Any]]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def _storable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot."""
    return text.encode("utf-8", "replace").decode()


def _native(kind: str, text: str, source: str, line: int, phase: str | None, detail: Any = None) -> Item:
    text, detail = _storable(text), {key: _storable(value) for key, value in (detail or {}).items()}
    name = make_id("native", text)
    citation = f"{source.rpartition('/')[2]}, {name}"
    return Item(name, kind, text, source, line, phase, origin="native", citation=citation, detail=detail)
