"""GSD's own records, which phasemem reads and never writes: STATE.md, ROADMAP.md and the graph."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from phasemem import guard
from phasemem.checkout.json_file import read_json
from phasemem.checkout.project import Project
from phasemem.errors import PhasememError
from phasemem.files import child, decode, read_bytes
from phasemem.kinds import ItemKind
from phasemem.model import Item, Phase, make_id
from phasemem.patterns import regex
from phasemem.planning.directory import Directory
from phasemem.planning.roadmap import roadmap_entry
from phasemem.planning.state import current_phase, record
from phasemem.planning.syntax import blanking
from phasemem.planning.syntax.names import BRACKETED, DASHED, ID, NUMBER, plain_id

__all__ = ["current_phase", "graph_items", "graph_path", "roadmap_entry", "state_items"]

MAX_GRAPH_BYTES = 64 * 2**20
#: How an entry may open with its phase: `[Phase 3]`, `[CK.02] 01`, `[03-01]` or `03-01:`.
_TAG = regex(
    rf"\W{{0,3}}(?:phase[ -]?({ID})|({BRACKETED}))|\[({DASHED})[-\]]|\W{{0,2}}({NUMBER}(?:-\d\d){{1,2}})\W", re.I
)
#: An entry that says there is nothing, or that is still the template's placeholder.
_NOTHING = regex(
    r"\W*(?:none(?! of )|n/?a|no (?:known |open |active )?(?:blockers|concerns|decisions))\b|\[[^\]]*\]$", re.I
)
_HEADING = regex(r"(?P<hashes>#{1,6}) +(?P<title>.*)")
_BULLET = regex(r"[-*+] +(?P<text>\S.*)")
_CONCERNS = regex(r"blocker|concern", re.I)
#: The confidences of an edge that are worth telling the reader of.
_DOUBTFUL = ("inferred", "ambiguous")


class _Entry(NamedTuple):
    """A bullet of STATE.md."""

    kind: ItemKind
    line: int
    #: Its first line, and those that it was wrapped onto.
    parts: list[str]


def state_items(project: Project, workstream: str, phases: Iterable[Phase] = ()) -> list[Item]:
    """STATE.md's decisions and concerns, in its order. `phase` is the id that a line is tagged with, among `phases`."""
    source, state = record(project, workstream, "STATE.md")
    state, _ = blanking.without_conflicts(state)
    refusal = guard.check(state)
    if refusal and refusal.opted_out:
        return []
    entries = _entries(state)
    if not entries:
        return []
    items = []
    directory = Directory(phases)
    for entry in entries:
        text = " ".join(entry.parts)
        is_struck_out = text.startswith("~~")
        if _NOTHING.match(text) or is_struck_out or guard.credential(text):
            continue
        phase = None
        if tag := _TAG.match(text):
            # Only the group of the form that matched has a value.
            phase = directory.settled(plain_id(tag[tag.lastindex or 0]))
        items.append(_native(entry.kind, text, source, entry.line, phase))
    return items


def _entries(state: str) -> list[_Entry]:
    """The bullets under each heading about decisions or concerns, and under its subheadings."""
    entries: list[_Entry] = []
    kind = None
    section_level = 0
    is_in_bullet = False
    for number, line in enumerate(state.split("\n"), 1):
        if heading := _HEADING.match(line):
            is_in_bullet = False
            level = len(heading["hashes"])
            if not kind or level <= section_level:
                kind = _kind_under(heading["title"])
                section_level = level
        elif kind and (bullet := _BULLET.match(line)):
            entries.append(_Entry(kind, number, [bullet["text"].strip()]))
            is_in_bullet = True
        elif is_in_bullet and line.startswith((" ", "\t")) and line.strip():
            entries[-1].parts.append(line.strip())
        else:
            is_in_bullet = False
    return entries


def _kind_under(title: str) -> ItemKind | None:
    if "decision" in title.lower():
        return ItemKind.DECISION
    if _CONCERNS.search(title):
        return ItemKind.SURPRISE
    return None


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
    # By text, so that edges which say the same are one item.
    items = {}
    for edge in edges:
        if edge.get("source") is not None and edge.get("target") is not None:
            item = _edge_item(edge, nodes, source)
            items[item.text] = item
    return list(items.values())


def _edge_item(edge: dict[str, Any], nodes: Mapping[str, dict[str, Any]], source: str) -> Item:
    # An end that is not among the nodes is known by its id alone.
    ends = [nodes.get(str(edge[end]), {"id": edge[end]}) for end in ("source", "target")]
    subject, target = (str(end.get("label") or end["id"]) for end in ends)
    relation = str(edge.get("relation") or edge.get("label") or "related_to")
    confidence = str(edge.get("confidence") or "EXTRACTED").lower()

    text = f"{subject} {relation.replace('_', ' ')} {target}"
    if confidence in _DOUBTFUL:
        text += f" ({confidence})"
    for end in ends:
        if end.get("description"):
            text += f". {end['description']}".rstrip(".")
    detail = {"subject": subject, "predicate": relation, "object": target, "confidence": confidence}
    return _native(ItemKind.FACT, text, source, line=0, phase=None, detail=detail)


def graph_path(project: Project) -> str:
    """Where GSD keeps its graph, which `graphify.graph_path` in its settings can move."""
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


def _native(
    kind: ItemKind, text: str, source: str, line: int, phase: str | None, detail: Mapping[str, str] | None = None
) -> Item:
    text = _storable(text)
    detail = {key: _storable(value) for key, value in (detail or {}).items()}
    name = make_id("native", text)
    citation = f"{source.rpartition('/')[2]}, {name}"
    return Item(name, kind, text, source, line, phase, origin="native", citation=citation, detail=detail)
