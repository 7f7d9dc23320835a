"""Running whole processes against the clock."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

PHASEMEM = str(Path(sys.executable).with_name("phasemem"))


class Side:
    """One project with a home folder of its own."""

    def __init__(self, project: Path, home: Path, **variables: str) -> None:
        self.project = project
        ours = {key: value for key, value in os.environ.items() if not key.startswith(("PHASEMEM_", "MEMPAL"))}
        # A `plan:pre` is timed without a review sheet, unless a benchmark asks for one.
        fixed = {"CI": "", "PHASEMEM_HOME": str(home), "PHASEMEM_REVIEW_IN_LOOP": "false"}
        self.variables = {**ours, **fixed, **variables}

    def run(self, *command: object, **variables: str) -> str:
        environment = self.variables | variables
        done = subprocess.run(
            list(map(str, command)), cwd=self.project, env=environment, stdin=subprocess.DEVNULL, capture_output=True
        )
        if done.returncode:
            raise SystemExit(f"{command} exited {done.returncode}: {(done.stderr or done.stdout).decode()[-600:]}")
        return done.stdout.decode()

    def git(self, *arguments: str) -> None:
        self.run("git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid", *arguments)

    def commit_all(self) -> None:
        """Make the project a repository of one commit."""
        self.git("init")
        self.git("add", "-A")
        self.git("commit", "-m", "Start")

    def phasemem(self, *arguments: object, **variables: str) -> dict:
        return json.loads(self.run(PHASEMEM, *arguments, "--json", **variables))

    def brief(self, *arguments: object, **variables: str) -> None:
        """A `plan:pre` that really gave a whole brief: a skip would be fast too."""
        reply = self.phasemem("hook", "plan:pre", *arguments, **variables)
        if reply.get("recall") != "ok":
            raise SystemExit(f"the recall was not whole: {reply}")

    def settle(self) -> dict:
        """Start the hub if need be, and wait until it has nothing left to do."""
        hub = self.phasemem("hub", "start")
        while hub["busy"]:
            time.sleep(0.5)
            hub = self.phasemem("hub", "status")
        return hub


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def race(
    rounds: int, works: dict[str, Callable[[], object]], between: Callable[[], object] = lambda: 0
) -> dict[str, float]:
    """Each work's median time. They take turns, so that a busy spell of the machine slows all alike."""
    times: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(rounds + 1):
        for name, work in works.items():
            between()
            times[name].append(seconds(work))
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def resident_mb(pid: int, peak: bool = False) -> float:
    """Only Linux tells it this way."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:" if peak else "VmRSS:")[2].split()[0]) / 1024


def row(work: str, ours: float, against: str, theirs: float) -> None:
    ratio = f"{theirs / ours:.1f} times faster" if theirs > ours else f"{ours / theirs:.2f} times as long"
    print(f"| {work} | {ours:.3f} s | {against} | {theirs:.3f} s | {ratio} |", flush=True)


HEAD = "| Work | phasemem | Against | Its time | Ratio |\n|---|---|---|---|---|"
