"""Many hooks, some of them killed, and then a wait for idle: nothing may be left."""

import fcntl
import os
import random
import re
from pathlib import Path

import invented
from rig import Rig, Row, until

from phasemem.ipc.wire import POINTS

IDLE_S = 3
#: Python runs this as it starts. It kills the process at the last moment before a brief takes its place.
_KILLER = """
import os, sys
def watch(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith("MEMORY-RECALL.md"):
        os.kill(os.getpid(), 9)
sys.addaudithook(watch)
"""
#: All that is meant to stay. Anything else is a leftover, whatever its name.
_LASTING = re.compile(
    r"home/(palace/ledger\.sqlite3|logs/phasemem\.jsonl(\.\d)?)"
    r"|home/hubs/\w+-\w+/chroma/(seal\.json|chroma\.sqlite3|.+\.(bin|pickle))"
    r"|shop/\.planning/(config\.json|phases/[^/]+/(\d[\d-]+(CONTEXT|PLAN|SUMMARY)|MEMORY-RECALL)\.md)"
)


def kill_while_writing(rig: Rig, phases: range) -> list[Path]:
    """Returns the drafts that the killed hooks left."""
    (killer := rig.folder / "killer").mkdir()
    (killer / "sitecustomize.py").write_text(_KILLER)
    path = os.pathsep.join(filter(None, [str(killer), rig.variables.get("PYTHONPATH")]))
    for phase in phases:
        rig.run("hook", "plan:pre", "--phase", phase, PYTHONPATH=path, PHASEMEM_HUB="false")
    drafts = list(rig.project.rglob(".MEMORY-RECALL.md.*.tmp"))
    for draft in drafts:
        # A draft counts as abandoned after a minute, which the drill does not sit out.
        os.utime(draft, (draft.stat().st_mtime - 61,) * 2)
    return drafts


def is_held(path: Path) -> bool:
    with path.open("r+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return True
    return False


def run(scratch: Path, quick: bool, seed: int) -> list[Row]:
    count, rounds, chance = *((25, 1) if quick else (500, 5)), random.Random(seed)
    with Rig(scratch, 3 if quick else 10, seed, hub=True, model=True) as rig:
        rig.variables["PHASEMEM_HUB_IDLE_S"] = str(IDLE_S)
        drafts = kill_while_writing(rig, range(1, 2 if quick else 6))
        replies = []
        for _ in range(rounds):
            # Each round starts with no hub and a new phase, so that hooks also race to start one, and have work.
            rig.phases += 1
            invented.write_phase(rig.project, rig.phases, seed)
            points = [*POINTS, *chance.choices(list(POINTS), k=count // rounds - len(POINTS))]
            replies += rig.hooks(points)
            until(lambda: not rig.processes(), 120)
        processes = rig.processes()
        files = [path for place in (rig.home, rig.project) for path in place.rglob("*") if not path.is_dir()]
        names = [path.relative_to(scratch).as_posix() for path in (*files, *rig.tmp.iterdir())]
        strays, held = [name for name in names if not _LASTING.fullmatch(name)], sum(map(is_held, files))
        idled = sum(path.read_text().count('"reason": "idle"') for path in rig.home.glob("logs/*"))
        done = sum((reply["code"], reply["status"]) == (0, "done") for reply in replies)
        left = sum(map(Path.exists, drafts))
        return [
            ("Hooks that did their work", f"{done} of {count}", done == count and not rig.crashes()),
            (
                f"Processes left after idling (`hub_idle_s` {IDLE_S})",
                f"{len(processes)}; hubs that left by themselves: {idled}",
                not processes and idled >= rounds,
            ),
            ("Locks held", str(held), not held),
            (
                "Lock and temporary files in the home folder, the project and TMPDIR",
                " ".join([str(len(strays)), *strays[:5]]),
                not strays,
            ),
            (
                "Drafts left, a minute on, by hooks killed while writing a brief",
                f"{left} of {len(drafts)}",
                bool(drafts) and not left,
            ),
        ]
