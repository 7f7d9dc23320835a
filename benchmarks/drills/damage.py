"""A full disk, a read-only palace, a truncated index, a half-downloaded model and a damaged ledger."""

import contextlib
import os
import random
import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import invented
from rig import REVISION, Rig, Row, model_sources, note, until

from phasemem.ipc.wire import POINTS

PAGE = 4096
#: File modes do not bind the superuser, so the program gives up the right to override them.
_BOUND_BY_MODES = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (os.geteuid() == 0)


def fill(rig: Rig, count: int, seed: int) -> list[str]:
    """Notes among the artifacts, as they come in real use."""
    chance = random.Random(seed)
    notes = [note(chance) for _ in range(count)]
    with rig.opened() as palace:
        for phase in range(rig.phases):
            for text in notes[phase :: rig.phases]:
                palace.save(text)
            palace.capture(phase=phase + 1)
        palace.sync()
    return notes


def artifacts(rig: Rig) -> list[bytes]:
    return [path.read_bytes() for path in rig.project.glob(".planning/phases/*/[0-9]*.md")]


def explained(replies: Sequence[dict[str, Any]], cause: str) -> tuple[str, bool]:
    """Every hook exits 0, and each either does its work or names the cause."""
    exited = sum(reply["code"] == 0 for reply in replies)
    named = sum(cause in (reply["reason"] or "") for reply in replies)
    is_frank = all(reply["status"] == "done" or cause in (reply["reason"] or "") for reply in replies)
    return f"{exited} of {len(replies)} hooks exit 0, {named} name the cause", exited == len(replies) and is_frank


def names(replies: Sequence[dict[str, Any]], cause: str) -> bool:
    return any(cause in (reply["reason"] or "") for reply in replies)


def unwritable(rig: Rig, notes: list[str], points: Sequence[str], seed: int) -> Iterator[Row]:
    # A limit on the size of files stands in for the disk, since mounting a small one takes privileges.
    faults = {
        "Full disk, with no room to open the ledger": ["prlimit", "--fsize=4000"],
        "Full disk, in the middle of a write": ["prlimit", "--fsize=40000"],
        "Read-only palace": _BOUND_BY_MODES,
    }
    for number, (what, under) in enumerate(faults.items(), 1):
        for path in invented.write_phase(rig.project, rig.phases + number, seed).parent.iterdir():
            os.utime(path, (1e9, 1e9))
        if under is _BOUND_BY_MODES:
            rig.ledger.chmod(0o400)
            rig.palace.chmod(0o500)
        try:
            replies = rig.hooks(points, under=under, PYTHONDONTWRITEBYTECODE="1")
            saving = rig.run("save", "Quinces are sold by weight", under=under, PYTHONDONTWRITEBYTECODE="1")
        finally:
            rig.palace.chmod(0o700)
            rig.ledger.chmod(0o600)
        figure, passed = explained(replies, "check its disk and rights")
        (after,) = rig.hooks(["plan:pre"])
        stored = rig.stored()
        lost = sum(stored[text] != 1 for text in (*map(str.encode, notes), *artifacts(rig)))
        is_refused = saving.returncode == 1 and "check its disk and rights" in saving.stderr
        passed = passed and names(replies, "check its disk") and is_refused and after["recall"] == "ok"
        yield what, f"{figure}; afterwards {lost} texts are missing", passed and not lost and rig.is_sound()


def cut_in_half(ledger: bytearray, chance: random.Random, notes: list[str]) -> None:
    del ledger[len(ledger) // 2 :]


def zero_header(ledger: bytearray, chance: random.Random, notes: list[str]) -> None:
    ledger[:100] = bytes(100)


def overwrite_pages(ledger: bytearray, chance: random.Random, notes: list[str]) -> None:
    pages = len(ledger) // PAGE
    for page in chance.sample(range(1, pages), pages // 20):
        ledger[page * PAGE : (page + 1) * PAGE] = chance.randbytes(PAGE)


def flip_byte(ledger: bytearray, chance: random.Random, notes: list[str]) -> None:
    """In the verbatim copy of a note: the one whose record says that a blob of its length follows."""
    text = chance.choice(notes).encode()
    kind = len(text) * 2 + 12
    ledger[ledger.index(bytes([0, 0x80 | kind >> 7, kind & 0x7F]) + text) + 9] ^= 1


def empty(ledger: bytearray, chance: random.Random, notes: list[str]) -> None:
    ledger.clear()


#: Each damage, whether a hook must meet it, and the least share of the notes that must be saved.
_DAMAGES: dict[str, tuple[Callable[[bytearray, random.Random, list[str]], None], bool, float]] = {
    "Ledger cut in half": (cut_in_half, True, 0.25),
    "Ledger's header zeroed": (zero_header, True, 1),
    "One page in twenty overwritten": (overwrite_pages, False, 0),
    "A byte flipped in a stored note": (flip_byte, False, 1),
    "Ledger emptied": (empty, True, 0),
}


def damaged_ledgers(rig: Rig, notes: list[str], points: Sequence[str], seed: int) -> Iterator[Row]:
    sound, written = rig.ledger.read_bytes(), set(rig.stored())
    for what, (damage, is_met, least) in _DAMAGES.items():
        shutil.rmtree(rig.palace)
        rig.palace.mkdir(0o700)
        damage(ledger := bytearray(sound), random.Random(seed), notes)
        rig.ledger.write_bytes(ledger)
        replies = rig.hooks(points)
        figure, passed = explained(replies, "run phasemem repair")
        with rig.opened() as palace:
            is_seen = any(check.status == "fail" and "phasemem repair" in check.detail for check in palace.doctor())
        found = rig.ledger.read_bytes()
        kept = rig.json("repair")["damaged"]
        is_kept = bool(kept) and Path(kept).read_bytes() == found
        stored, files = rig.stored(), artifacts(rig)
        saved, refilled = sum(stored[text.encode()] == 1 for text in notes), sum(stored[text] == 1 for text in files)
        # Diary entries are written again, and may differ.
        held = rig.sql(
            "SELECT content FROM contents JOIN versions ON version = versions.id JOIN drawers"
            " ON drawers.id = drawer WHERE kind != 'diary'"
        )
        is_true = all(content in written for (content,) in held)
        with rig.opened() as palace:
            is_well = palace.recall(rig.phases).status == "ok" and rig.is_sound()
        yield (
            what,
            f"{figure}; doctor {'sees' if is_seen else 'misses'} it; the file is {'' if is_kept else 'not '}kept; "
            f"{saved} of {len(notes)} notes saved, {refilled} of {len(files)} artifacts back",
            all((passed, is_seen, is_kept, is_true, is_well, names(replies, "damaged") or not is_met))
            and saved >= least * len(notes)
            and refilled == len(files),
        )


def truncated_index(rig: Rig, notes: list[str], points: Sequence[str]) -> Row:
    def indexed() -> int:
        rig.json("search", notes[0])
        with rig.opened() as palace:
            until(lambda: (hub := palace.hub()).running and not hub.busy)
            return palace.hub().indexed

    rig.json("hub", "start")
    vectors, replies, hits, cut = indexed(), [], [], 0
    for is_running in (True, False):
        if not is_running:
            rig.json("hub", "stop")
        for path in rig.home.glob("hubs/*/chroma/**/*"):
            if path.is_file():
                os.truncate(path, path.stat().st_size // 2)
                cut += 1
        replies += rig.hooks(points)
        hits += [rig.json("search", text)["items"][0]["text"] == text for text in notes[:3]]
        refilled = indexed()
    rig.json("hub", "stop")
    done = sum((reply["code"], reply["status"]) == (0, "done") for reply in replies)
    return (
        "Chroma's files cut in half, under a running hub and a stopped one",
        f"{done} of {len(replies)} hooks work; {sum(hits)} of {len(hits)} searches right; "
        f"{refilled} of {vectors} vectors indexed again",
        done == len(replies) and all(hits) and refilled == vectors > 0 and cut > 0,
    )


@contextlib.contextmanager
def model_server() -> Iterator[dict[str, str]]:
    """Stands in for Hugging Face, on loopback. Gives the variables that lead to it."""
    sources = model_sources()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self) -> Path | None:
            source = sources.get(self.path.partition("/resolve/")[2].partition("/")[2])
            self.send_response(200 if source else 404)
            self.send_header("Content-Length", str(source.stat().st_size if source else 0))
            self.send_header("ETag", f'"{source.resolve().name if source else ""}"')
            self.send_header("X-Repo-Commit", REVISION)
            self.end_headers()
            return source

        def do_GET(self) -> None:
            if source := self.do_HEAD():
                self.wfile.write(source.read_bytes())

        def log_message(self, format: str, *args: Any) -> None:
            """The table is the drill's only output."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            address = f"http://127.0.0.1:{server.server_port}"
            yield {"HF_ENDPOINT": address, "HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_XET": "1", "no_proxy": "127.0.0.1"}
        finally:
            server.shutdown()


def half_models(rig: Rig, points: Sequence[str], quick: bool) -> Iterator[Row]:
    tokenizer, weights = model_sources()
    faults = [
        ("Model's download broken off", weights, "sync"),
        ("Model's weights cut in half", weights, "repair"),
        ("Model's tokenizer cut in half", tokenizer, "repair"),
    ]
    rig.variables["PHASEMEM_HUB"] = "false"
    for number, (what, name, remedy) in enumerate(faults[: 2 if quick else None]):
        rig.copy_model()
        link = rig.model / "snapshots" / REVISION / name
        os.truncate(blob := link.resolve(), blob.stat().st_size // 2)
        if remedy == "sync":
            blob.rename(f"{blob}.incomplete")
            link.unlink()
        # Something new to embed: else a recall has no need of the model.
        context = next(rig.project.glob(f".planning/phases/{rig.phases:02}-*/*-CONTEXT.md"))
        context.write_text(context.read_text().replace("**D-01:**", f"**D-01:** Quince {number}."))
        replies = rig.hooks(points)
        figure, passed = explained(replies, f"phasemem {remedy}")
        has_brief = any(reply.get("recall") == "degraded" for reply in replies) and names(replies, f"phasemem {remedy}")
        with model_server() as online:
            rig.json(remedy, **online)
        is_whole = link.exists() and link.read_bytes() == model_sources()[name].read_bytes()
        is_whole = is_whole and rig.hooks(["plan:pre"])[0]["recall"] == "ok"
        figure += f"; briefs go by keywords; `{remedy}` {'fetches' if is_whole else 'does not fetch'} it again"
        yield what, figure, passed and has_brief and is_whole


def run(scratch: Path, quick: bool, seed: int) -> list[Row]:
    points = ["plan:pre", "discuss:post"] if quick else list(POINTS)
    with Rig(scratch / "ledger", 4 if quick else 12, seed, hub=False, model=False) as rig:
        notes = fill(rig, 60 if quick else 300, seed)
        rows = [*unwritable(rig, notes, points, seed), *damaged_ledgers(rig, notes, points, seed)]
        crashes = rig.crashes()
    # Chroma writes its graph to files only beyond a thousand vectors.
    with Rig(scratch / "model", 2 if quick else 20, seed, hub=True, model=True) as rig:
        rows += [truncated_index(rig, fill(rig, 3, seed), points), *half_models(rig, points, quick)]
        crashes += rig.crashes()
    return [*rows, ("Crashes in the log", str(crashes), not crashes)]
