"""Eight writers and a searching MCP client, while the writers and the hub are killed."""

import asyncio
import contextlib
import itertools
import json
import os
import random
import select
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path
from typing import Any

from rig import PROGRAM, Rig, Row, note, until

from phasemem import Palace

WRITERS, CAPTURERS = 8, 3
_WORDS_A_SEARCH = 25


def write(slot: int, seed: str) -> None:
    """Save now and then, and without a pause once there is input. If the drill dies, the broken pipe ends this."""
    chance = random.Random(seed)
    with Palace() as palace:
        for count in itertools.count():
            text = content = note(chance)
            is_artifact = slot < CAPTURERS and count % 4 == 0
            print(json.dumps({"begun": text}), flush=True)
            if is_artifact:
                path = Path(f".planning/phases/{90 + slot}-writer/{90 + slot}-{chance.randrange(10**9)}-PLAN.md")
                content = f"<objective>\n{text}\n</objective>\n"
                path.parent.mkdir(exist_ok=True)
                # Whole or not at all: half a file would rightly be filed as a version of its own.
                draft = Path(f"draft-{slot}")
                draft.write_text(content)
                draft.replace(path)
                (result,) = palace.capture(path)
            else:
                result = palace.save(text)
            if not result.id:
                raise SystemExit(result.reason)
            print(json.dumps({"text": text, "content": content, "is_artifact": is_artifact}), flush=True)
            select.select([sys.stdin], [], [], chance.uniform(0.5, 2))


class Writer:
    def __init__(self, rig: Rig, slot: int, seed: str, acknowledged: list[dict[str, Any]]) -> None:
        path = os.pathsep.join(filter(None, [str(Path(__file__).parents[1]), rig.variables.get("PYTHONPATH")]))
        self.process = subprocess.Popen(
            [sys.executable, __file__, str(slot), seed],
            cwd=rig.project,
            env=rig.variables | {"PYTHONPATH": path},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.is_writing, self.has_written = False, threading.Event()
        self._listener = threading.Thread(target=self._listen, args=[acknowledged])
        self._listener.start()

    def _listen(self, acknowledged: list[dict[str, Any]]) -> None:
        for line in self.process.stdout:
            if line.endswith(b"\n"):
                said = json.loads(line)
                self.is_writing = "begun" in said
                if not self.is_writing:
                    acknowledged.append(said)
                    self.has_written.set()
        self.has_written.set()

    def hurry(self) -> None:
        self.has_written.wait(120)
        with contextlib.suppress(BrokenPipeError):
            os.write(self.process.stdin.fileno(), b"\n")

    def kill(self) -> bool:
        """False when it had already failed by itself."""
        self.process.kill()
        self._listener.join()
        with self.process:
            return self.process.wait() == -signal.SIGKILL


def kill_writers(rig: Rig, kills: int, seed: int, acknowledged: list[dict[str, Any]], tally: Counter[str]) -> None:
    chance, births = random.Random(seed), itertools.count()
    writers: list[Writer] = []
    try:
        for slot in range(WRITERS):
            writers.append(Writer(rig, slot, f"{seed}-{next(births)}", acknowledged))
        for left in range(kills, 0, -1):
            # The last kills are of the writers that are left.
            slot = left - 1 if left <= WRITERS else chance.randrange(WRITERS)
            writers[slot].hurry()
            time.sleep(chance.uniform(0.005, 0.15))
            tally["writers" if writers[slot].kill() else "failed"] += 1
            tally["mid-write"] += writers[slot].is_writing
            if left > WRITERS:
                writers[slot] = Writer(rig, slot, f"{seed}-{next(births)}", acknowledged)
    finally:
        for writer in writers:
            writer.kill()


def kill_hubs(rig: Rig, kills: int, seed: int, tally: Counter[str]) -> None:
    """Only hooks start a hub again. Each is killed with a hook under way, or while it files, embeds or indexes."""
    chance = random.Random(seed)

    def hook() -> None:
        (reply,) = rig.hooks(["plan:pre"])
        tally["hooks"] += 1
        tally["briefs"] += (reply["code"], reply["status"]) == (0, "done")

    def hub_pid(seconds: float) -> int:
        with rig.opened() as palace:
            return until(lambda: palace.hub("status").pid, seconds)

    hook()
    for _ in range(kills):
        if not (pid := hub_pid(15)):
            hook()  # The last one was answered before the kill, and so started no hub.
            pid = hub_pid(90)
        under_way = threading.Thread(target=hook)
        under_way.start()
        time.sleep(chance.uniform(0.03, 1.2))
        is_answered = not under_way.is_alive()
        os.kill(pid, signal.SIGKILL)
        tally["hubs"] += 1
        under_way.join()
        if is_answered:
            hook()


async def drill(rig: Rig, kills: int, hub_kills: int, seed: int) -> list[Row]:
    from mcp import Client, StdioServerParameters

    acknowledged: list[dict[str, Any]] = []
    tally: Counter[str] = Counter()
    server = StdioServerParameters(command=PROGRAM[0], args=[*PROGRAM[1:], "mcp"], cwd=rig.project, env=rig.variables)
    async with Client(server) as client:

        async def unfound(texts: list[str]) -> list[str]:
            query = " ".join(text.split()[0] for text in texts)
            result = await client.call_tool("search", {"query": query, "limit": len(texts) * 3 + 5})
            hits = "" if result.is_error else " ".join(item["text"] for item in result.structured_content["items"])
            return [text for text in texts if text not in hits]

        killing = asyncio.gather(
            asyncio.to_thread(kill_writers, rig, kills - hub_kills, seed, acknowledged, tally),
            asyncio.to_thread(kill_hubs, rig, hub_kills, seed, tally),
        )
        while not killing.done():
            if acknowledged:
                tally["searches"] += 1
                tally["found"] += not await unfound([acknowledged[-1]["text"]])
            await asyncio.wait([killing], timeout=1)
        await killing
        # Before the last searches, whose catching up would make good the loss of an artifact.
        stored = rig.stored()
        texts, missed = [each["text"] for each in acknowledged], []
        for at in range(0, len(texts), _WORDS_A_SEARCH):
            for text in await unfound(texts[at : at + _WORDS_A_SEARCH]):
                missed += await unfound([text])

    counts = [stored[each["content"].encode()] for each in acknowledged]
    total, once, artifacts = len(counts), counts.count(1), sum(each["is_artifact"] for each in acknowledged)
    lost = counts.count(0)
    half_written = rig.sql(
        "SELECT id FROM drawers WHERE id NOT IN (SELECT drawer FROM versions JOIN contents ON version = versions.id)"
        " OR kind = 'note' AND id NOT IN (SELECT id FROM items)"
    )
    faults = tally["failed"] + rig.crashes() + len(half_written) + (not rig.is_sound())
    return [
        (
            f"`kill -9` among {WRITERS} writers and the hub",
            f"{tally['writers']} of writers ({tally['mid-write']} during a write), {tally['hubs']} of the hub",
            tally["writers"] + tally["hubs"] == kills and tally["mid-write"] > 0,
        ),
        (
            "Acknowledged writes stored exactly once",
            f"{once} of {total} (artifacts: {artifacts}); {lost} lost, {total - once - lost} twice",
            once == total > artifacts > 0,
        ),
        (
            "MCP searches, during the kills, that found the latest write",
            f"{tally['found']} of {tally['searches']}",
            tally["found"] == tally["searches"] > 0,
        ),
        ("Writes that the same MCP client found afterwards", f"{total - len(missed)} of {total}", not missed),
        (
            "Hooks that gave a brief while the hub was being killed",
            f"{tally['briefs']} of {tally['hooks']}",
            tally["briefs"] == tally["hooks"],
        ),
        ("Failed writes, half-written drawers, crashes and integrity errors", str(faults), not faults),
    ]


def run(scratch: Path, quick: bool, seed: int) -> list[Row]:
    with Rig(scratch, 3, seed, hub=True, model=True) as rig:
        return asyncio.run(drill(rig, *((12, 2) if quick else (200, 25)), seed))


if __name__ == "__main__":
    write(int(sys.argv[1]), sys.argv[2])
