"""How long a tool hook takes with the hub warm, against starting Python. It exits 1 above three times as long."""

import argparse
import compileall
import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import invented
from timing import HEAD, Side, race, row

import phasemem
from phasemem.hosts.bundles import PROGRAM

MOST_TIMES = 3
FILE = "src/tax.py"
ERROR = "OperationalError: could not translate host name, LEDGER_DSN is not set"
SUMMARY = f"""# Summary

## Deviations from Plan

**1. [Rule 1 - Bug] Totals were off by a cent**
- **Issue:** tax.py rounded each line and then the total.
- **Fix:** Round once, on the total.
- **Files modified:** {FILE}

**2. [Rule 3 - Blocking] Migrations would not start**
- **Issue:** `{ERROR}`
- **Fix:** Export LEDGER_DSN in conftest.py.
"""


def add_trouble(root: Path) -> None:
    """After the random vectors, so that the hub gives these items their real ones."""
    folder = next((root / ".planning" / "phases").glob("01-*"))
    (folder / "01-04-SUMMARY.md").write_text(SUMMARY)


def measure(side: Side, rounds: int) -> dict[str, float]:
    # Each run is a new agent that names a new quiet file, so that no answer is a repeat.
    numbers = itertools.count()

    def run(command: list[str], event: dict[str, object]) -> bytes:
        given = json.dumps({"session_id": "one", "agent_id": str(next(numbers)), "cwd": str(side.project)} | event)
        done = subprocess.run(command, cwd=side.project, env=side.variables, input=given.encode(), capture_output=True)
        return done.stdout

    def hook(point: str, event: dict[str, object], adds: bool) -> None:
        """With --json, since a hook that reached no hub would be silent and fast too."""
        reply = json.loads(run([*PROGRAM, "hook", point, "--json"], event))
        if reply["status"] != "done" or bool(reply["context"]) != adds:
            raise SystemExit(f"{point} gave the wrong answer: {reply}")

    def read(path: str, adds: bool) -> None:
        content = {"file": {"content": "RATE = 20\n" * 2000}}
        hook("tool:read", {"tool_input": {"file_path": str(side.project / path)}, "tool_response": content}, adds)

    # The first of each may find the project cold.
    run([*PROGRAM, "hook", "tool:read"], {"tool_input": {"file_path": FILE}})
    side.settle()
    run([*PROGRAM, "hook", "tool:error"], {"error": ERROR})
    side.settle()
    works = {
        "pass": lambda: run([sys.executable, "-c", "pass"], {}),
        "A read that adds nothing": lambda: read(f"src/quiet{next(numbers)}.py", adds=False),
        "A read that adds a fault": lambda: read(FILE, adds=True),
        "A failed command that adds a fix": lambda: hook("tool:error", {"error": ERROR}, adds=True),
    }
    return race(rounds, works)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--phases", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=40)
    options = parser.parse_args()
    # As pip leaves it.
    compileall.compile_dir(Path(phasemem.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        project = invented.write_history(Path(folder, "shop").resolve(), options.phases)
        home = Path(folder, "home")
        side = Side(project, home)
        side.commit_all()
        invented.file_with_random_vectors(project, palace=home / "palace")
        add_trouble(project)
        try:
            side.phasemem("init")
            side.settle()
            times = measure(side, options.rounds)
        finally:
            side.phasemem("hub", "stop")
    bare = times.pop("pass")
    print(HEAD)
    for work, taken in times.items():
        row(f"{work}, {options.phases} phases", taken, "`python -c pass`", bare)
    return int(max(times.values()) > MOST_TIMES * bare)


if __name__ == "__main__":
    sys.exit(main())
