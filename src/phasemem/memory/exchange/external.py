"""What an official MemPalace knows of a project beyond what we put there: for recall, search and import."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice

from phasemem import config, guard, log
from phasemem.deadline import Deadline
from phasemem.errors import MemPalaceUnavailable, NotFound
from phasemem.memory.capture import filing
from phasemem.memory.exchange import mirror
from phasemem.memory.exchange.consulting import Found
from phasemem.memory.exchange.mirror import IMPORTED_FACTS, OURS, is_ours
from phasemem.memory.wing.workspace import Workspace
from phasemem.mempalace import program
from phasemem.mempalace.client import MemPalace, Rejected, name, understood
from phasemem.model import Capture, Item, make_id
from phasemem.patterns import regex
from phasemem.text.likeness import terms

#: A longer query is cut down to its last sentence.
_QUERY_CHARS = 200
#: Most hits are our own mirrored slices, so many are asked for.
_ASKED = 100
_LEAST_SIMILARITY = 0.25
#: How many hits are looked into, and how many of the drawers last filed.
_MOST_HITS, _MOST_LATEST = 30, 300
_SLICE_CHARS = 800
_HIT = regex(
    r"^  \[\d+\] .+? / (.+)\n +Source: (.*)\n(?: +Also in: .*\n)?"
    r" +Match: +(?:\w*sim\w*=(-?[\d.]+))?.*\n\n((?:(?: {6}.*)?\n)*)",
    re.M,
)
#: A word that may be a piece of a credential, and a line that may be one of a private key.
_OPAQUE = regex(r"(?=\S*(?:[A-Za-z]\d|\d[A-Za-z]|[@=]|://))[!-~]{8,}")
_KEY_LINE = regex(r"(?=[A-Za-z+/]*\d)(?=[a-z\d+/]*[A-Z])[A-Za-z\d+/]{60}")


def consult(space: Workspace, query: str, deadline: Deadline, with_wake_up: bool) -> Found:
    """Touches no ledger, so that it can run while the palace is being searched."""
    settings, wing = space.settings, name(space.ledger.wing.name)
    query = " ".join(query.split())[:_QUERY_CHARS]
    wants_cli = settings.mempalace_transport == "cli" or (settings.mempalace_transport == "auto" and config.is_ci())
    try:
        with contextlib.closing(mirror.connect(space, deadline, read_only=True)) as client, understood():
            if not wants_cli:
                woken = _latest(client, wing) if with_wake_up else ()
                return Found(_search(client, wing, query), _timeline(client, wing, query), woken, "mcp")
            # Each is a process that takes seconds to start. The command line cannot read the graph.
            with ThreadPoolExecutor() as pool:
                hits = pool.submit(_search_by_cli, client, wing, query)
                waking = pool.submit(_wake_up_by_cli, client, wing) if with_wake_up else None
                timeline = _timeline(client, wing, query)
                return Found(hits.result(), timeline, waking.result() if waking else (), "cli")
    except MemPalaceUnavailable as error:
        return Found(fault=f"MemPalace is unavailable: {error}")


def _item(kind: str, text: str, wing: str, room: str, source: str | None, date: str | None = None) -> Item:
    text, source = text.encode("utf-8", "replace").decode().strip(), source if source and source != "?" else None
    base, day = (source or "").rpartition("/")[2], date and date[:10]
    citation = ", ".join(filter(None, ("MemPalace", room, base, day)))
    # An item's source is a path in this project, which MemPalace's need not be.
    item = Item(make_id("mempalace", text), kind, text, None, 0, None, day, room=room, wing=wing, origin="mempalace")
    return replace(item, citation=citation, detail={"file": base})


def _passages(wing: str, found: Iterable[tuple[str, str, str | None]]) -> tuple[Item, ...]:
    """From the text, room and source of each. It cuts texts in mid-word, where no guard can know a credential."""
    items: dict[str, Item] = {}
    for text, room, source in found:
        if guard.check(text) or guard.credential(f"{room}\n{source}") or _KEY_LINE.search(text):
            continue
        words = re.split(r"(\s+)", text.strip())
        is_cut = len(text) >= _SLICE_CHARS - 10 or text.endswith("...")
        for edge in (0, -1) if is_cut else (0,):
            words[edge] = "…" if _OPAQUE.fullmatch(words[edge]) else words[edge]
        item = _item("passage", "".join(words), wing, room, source)
        items[item.id] = items.get(item.id, item)
    return tuple(items.values())


def _may_quote(client: MemPalace, drawer_id: str | None) -> bool:
    """Only the whole drawer shows who filed it, and whether any of it is not to be kept."""
    try:
        drawer = client.call("get_drawer", drawer_id=drawer_id)
    except Rejected:
        return False
    return not (is_ours(drawer) or guard.check(drawer.get("content", "")))


def _search(client: MemPalace, wing: str, query: str) -> tuple[Item, ...]:
    hits = client.call("search", query=query, wing=wing, limit=_ASKED).get("results", ())
    near = [
        hit
        for hit in hits
        if not str(hit.get("source_path")).startswith(f"{OURS}/")
        if (hit.get("similarity") or 0) >= _LEAST_SIMILARITY or terms(query) & terms(hit["text"])
    ]
    kept = islice((hit for hit in near if _may_quote(client, hit.get("drawer_id"))), _MOST_HITS)
    return _passages(wing, ((h["text"], h["room"], h.get("source_path") or h.get("source_file")) for h in kept))


def _search_by_cli(client: MemPalace, wing: str, query: str) -> tuple[Item, ...]:
    arguments = ["search", f"--wing={wing}", f"--results={_ASKED}", "--", query]
    printed = program.run(client.program, client.palace, arguments, client.deadline).replace("\r\n", "\n")
    near = (
        (re.sub(r"(?m)^ {6}", "", text), room, source)
        for room, source, similarity, text in _HIT.findall(printed)
        if float(similarity or 0) >= _LEAST_SIMILARITY or terms(query) & terms(text)
    )
    return _passages(wing, near)


def _latest(client: MemPalace, wing: str) -> tuple[Item, ...]:
    """Its wake-up is its newest drawers, and only its command line has one."""
    total = client.call("list_drawers", wing=wing, limit=1).get("total", 0)
    drawers = [each for each in client.drawers(wing, offset=max(total - _MOST_LATEST, 0)) if not is_ours(each)]
    drawers.sort(key=lambda each: str(each["metadata"].get("filed_at")), reverse=True)
    kept = (each for each in drawers[:10] if _may_quote(client, each["drawer_id"]))
    return _passages(wing, ((d["content_preview"], d["room"], d["metadata"].get("source_file")) for d in kept))


def _wake_up_by_cli(client: MemPalace, wing: str) -> tuple[Item, ...]:
    printed = program.run(client.program, client.palace, ["wake-up", f"--wing={wing}"], client.deadline)
    room, found = "", []
    for line in printed.partition("## L1")[2].replace("\r\n", "\n").split("\n"):
        if heading := re.fullmatch(r"\[(.+)\]", line):
            room = heading[1]
        elif entry := re.fullmatch(r"  - (.+?)(?:  \(([^()]+)\))?", line):
            found.append((entry[1], room, entry[2]))
    return _passages(wing, found)


def _standing(client: MemPalace, wing: str) -> Iterator[Item]:
    now = log.now()
    for fact in client.timeline(wing):
        if (fact.get("valid_from") or "") <= now < (fact.get("valid_to") or "9999"):
            text = f"{fact['subject']} {fact['predicate'].replace('_', ' ')} {fact['object']}"
            yield _item("fact", text, wing, "graph", None, fact.get("valid_from"))


def _timeline(client: MemPalace, wing: str, query: str) -> tuple[Item, ...]:
    """Its graph is looked up by name only, and the project's name is the one that is known."""
    wanted = terms(query) - terms(wing)
    related = [item for item in islice(_standing(client, wing), 1000) if wanted & terms(item.text)]
    return tuple(sorted(related, key=lambda item: -len(wanted & terms(item.text))))


def copy_wing(space: Workspace, palace: str, wing: str) -> list[Capture]:
    """Copy a wing's drawers, diary and standing facts. MemPalace is only read."""
    if not os.path.isdir(palace):
        raise NotFound(f"there is no MemPalace in {palace}; give its folder")
    results = []
    with contextlib.closing(mirror.connect(space, Deadline(), True, palace)) as client, understood():
        listed = list(client.drawers(wing))
        texts = [
            (client.call("get_drawer", drawer_id=each["drawer_id"])["content"], each)
            for each in listed
            if not is_ours(each)
        ]
        texts += [(item.text, {"room": IMPORTED_FACTS, "metadata": {}}) for item in _standing(client, wing)]
        if not (listed or texts):
            others = guard.printable(", ".join(client.call("status").get("wings") or ())) or "none"
            raise NotFound(
                f"that MemPalace has nothing in the wing {wing} (its wings: {others[:300]}); give --from-wing"
            )
    for done, (text, about) in enumerate(texts, 1):
        room = re.sub(r"[^\w .-]", "-", about["room"].lower())[:64]
        if refusal := filing.room_refusal(about["room"]):
            result = refusal
        elif source := about["metadata"].get("source_file") if "source_mtime" in about["metadata"] else None:
            # A slice of a mined file is a document. As a note, it would compete with decisions in every brief.
            source = f"mempalace/{make_id(text)}/{source}"
            result = filing.file_unfollowed(space, source, "document", room, text.encode("utf-8", "replace"))
        else:
            result = filing.save_note(space, text, room, about["metadata"].get("agent", "") if room == "diary" else "")
        results.append(result)
        space.progress("Copying", done, len(texts))
    return results
