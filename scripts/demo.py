"""Recall for the example project's newest phase, and catch a silent reversal, in a scratch copy and palace."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
EXAMPLE = EXAMPLES / "bike-share"
PHASE = ".planning/phases/04-monthly-invoices"
VERDICT = {"old": "2 D-01", "new": "4 D-03", "verdict": "replaced", "reason": "Rides now count from their start."}

Run = Callable[..., subprocess.CompletedProcess[bytes]]


@contextlib.contextmanager
def example(program: list[str]) -> Iterator[tuple[Path, Run]]:
    """A copy of the example project, and a function that runs `program` in it."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(shutil.copytree(EXAMPLE, Path(scratch, EXAMPLE.name)))
        ours = ("PHASEMEM_", "MEMPALACE_", "GSD_", "PYTHONPATH")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        environment |= {"PHASEMEM_HOME": str(Path(scratch, "home")), "PHASEMEM_HUB": "false"}
        yield project, lambda *words, **how: subprocess.run([*program, *words], cwd=project, env=environment, **how)


def recall_example(program: list[str], **options: bool) -> subprocess.CompletedProcess[bytes]:
    with example(program) as (_, run):
        return run("recall", "--phase", "4", **options)


def say(text: str) -> None:
    print(f"\n=== {text}\n", flush=True)


def main() -> None:
    with example([sys.executable, "-m", "phasemem"]) as (project, run):
        say("The brief for phase 4.")
        run("recall", check=True)

        say("Phase 4 gains D-03, which reverses a decision and does not say so. This sheet goes to the host's model.")
        shutil.copy(EXAMPLES / "drafts" / "04-CONTEXT.md", project / PHASE)
        sheet = run("review", check=True, capture_output=True).stdout.decode()
        print(sheet.partition("## How to answer")[0].rstrip())

        say(f"There is no model here, so the demo gives a prepared answer: {json.dumps([VERDICT])}")
        run("review", "--apply", "-", input=json.dumps([VERDICT]).encode(), check=True)

        say("The brief now says:")
        brief = (project / PHASE / "MEMORY-RECALL.md").read_text(encoding="utf-8")
        print("## Changed since" + brief.split("## Changed since")[1].partition("\n## ")[0].rstrip())


if __name__ == "__main__":
    main()
