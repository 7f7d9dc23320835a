"""Each command's time and peak memory on a short history and on one ten times as long, with and without the hub.

    python benchmarks/commands.py [--phases N] [--rounds N] [--keep FOLDER]

The histories are invented, with reversals, rulings and recurring trouble, and are embedded by the real model.
"""

import argparse
import compileall
import itertools
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import invented
from timing import PHASEMEM, Side, race, resident_mb

import phasemem

BRIEF = "hook plan:pre"
GROWTH = 10
#: In a small process of its own, since a child's peak is never below its parent's size.
MEASURED = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class History:
    def __init__(self, folder: Path, phases: int) -> None:
        root = folder / "project"
        self.side = Side(root, folder / "home")
        if not root.exists():
            invented.write_history(root, phases)
            invented.add_changes(root, palace=folder / "home" / "palace", model="none")
            self.side.commit_all()
        self.side.phasemem("sync")
        self._phases = phases
        self._plans = invented.in_order(root, "*-01-PLAN.md")
        self._chance = random.Random(0)
        self._turns = itertools.count(1)

    def commands(self) -> dict[str, Callable[[], list[object]]]:
        """Each gives its arguments. Those that ask about something ask about another thing each time."""
        done = self._phases - 1
        return {
            BRIEF: lambda: ["hook", "plan:pre"],
            "recall --topic": lambda: ["recall", "--topic", self._words()],
            "recall --plan": lambda: ["recall", "--plan", self._chance.choice(self._plans[-9:])],
            "recall --file": lambda: ["recall", "--file", self._file()],
            "recall --error": lambda: ["recall", "--error", invented.trouble(next(self._turns) % 11)],
            "recall --diff": lambda: ["recall", "--diff", "HEAD"],
            "search WORDS": lambda: ["search", self._words()],
            "search QUESTION": lambda: ["search", f"Why is {self._words()} not {self._words()}?"],
            "show": lambda: ["show", f"{self._chance.randint(1, done)} D-01"],
            "why ID": lambda: ["why", f"{5 * self._chance.randint(1, done // 5)} D-13"],
            "why PATH": lambda: ["why", self._file()],
            "facts TOPIC": lambda: ["facts", self._words()],
            "graph TOPIC": lambda: ["graph", self._words()],
            "promises TOPIC": lambda: ["promises", self._words()],
            "check": lambda: ["check", "--phase", done],
            "review": lambda: ["review"],
            "review --pending": lambda: ["review", "--pending"],
            "supersede": lambda: ["supersede"],
            "wake-up": lambda: ["wake-up"],
            "diary": lambda: ["diary"],
            "status": lambda: ["status"],
        }

    def _words(self) -> str:
        [context] = self._chance.choice(self._plans).parent.glob("*CONTEXT.md")
        return " ".join(context.read_text().partition("**D-04:** ")[2].split()[:4])

    def _file(self) -> str:
        path = self._chance.choice(self._plans).read_text().split("'")[3]
        (self.side.project / path).parent.mkdir(exist_ok=True)
        (self.side.project / path).touch()
        return path

    def warm(self, rounds: int) -> tuple[dict[str, float], float]:
        """Each command's time through the hub, and the hub's memory after them all."""
        side = self.side
        works = {name: lambda made=made: side.run(PHASEMEM, *made()) for name, made in self.commands().items()}
        try:
            side.settle()
            side.brief()
            return race(rounds, works), resident_mb(side.settle()["pid"], peak=True)
        finally:
            side.phasemem("hub", "stop")

    def alone(self, arguments: list[object]) -> tuple[float, float]:
        """Its seconds with no hub, and the megabytes of its largest process."""
        variables = self.side.variables | {"PHASEMEM_HUB": "false", "PHASEMEM_DEADLINE_S": "120"}
        command = [PHASEMEM, *map(str, arguments)]
        done = subprocess.run(
            [sys.executable, "-c", MEASURED, *command], cwd=self.side.project, env=variables, capture_output=True
        )
        if done.returncode:
            raise SystemExit(f"{command} failed: {done.stderr.decode()[-600:]}")
        seconds, kilobytes = map(float, done.stdout.split())
        return seconds, kilobytes / 1024


def report(scratch: Path, phases: int, rounds: int) -> None:
    short, long = (History(scratch / str(count), count) for count in (phases, GROWTH * phases))
    (warm_short, hub_short), (warm_long, hub_long) = short.warm(rounds), long.warm(rounds)
    more = GROWTH * phases
    through_hub = f"Hub, {phases} phases | Of a brief | Hub, {more} | Growth"
    print(f"| Command | {through_hub} | No hub, {phases} | No hub, {more} | Growth |")
    print("|---" * 8 + "|")
    for name, seconds in warm_short.items():
        (one_s, one_mb), (other_s, other_mb) = (each.alone(each.commands()[name]()) for each in (short, long))
        cells = [
            f"`{name}`",
            f"{seconds:.3f} s",
            f"{seconds / warm_short[BRIEF]:.1f}",
            f"{warm_long[name]:.3f} s",
            f"{warm_long[name] / seconds:.1f}",
            f"{one_s:.2f} s, {one_mb:.0f} MB",
            f"{other_s:.2f} s, {other_mb:.0f} MB",
            f"{other_s / one_s:.1f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
    print(f"\nThe hub's peak: {hub_short:.0f} MB at {phases} phases, and {hub_long:.0f} MB at {more}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--phases", type=int, default=50, help="of the short history")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the histories here, for the next run")
    options = parser.parse_args()
    compileall.compile_dir(Path(phasemem.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        report((options.keep or Path(scratch)).resolve(), options.phases, options.rounds)


if __name__ == "__main__":
    main()
