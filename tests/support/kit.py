"""Building invented projects, and running phasemem on them as its users do."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import forked

from phasemem import Palace
from phasemem.palace.served import ServedPalace

REPOSITORY = Path(__file__).resolve().parents[2]
PROGRAM = [sys.executable, "-P", "-m", "phasemem"]


def context(*decisions, goal="Build the next part of the shop.", date="2026-03-01", deferred=(), title=None):
    """A CONTEXT in GSD's template. Decisions are numbered D-01, D-02 and so on."""
    listed = "\n".join(f"- **D-{n:02}:** {text}" for n, text in enumerate(decisions, 1))
    ideas = "\n".join(f"- {idea}" for idea in deferred) or "None — discussion stayed within phase scope."
    heading = f"# Phase: {title} - Context\n\n" if title else ""
    return (
        f"{heading}**Gathered:** {date}\n\n<domain>\n## Phase Boundary\n\n{goal}\n</domain>\n\n"
        f"<decisions>\n## Implementation Decisions\n\n{listed}\n</decisions>\n\n"
        f"<deferred>\n## Deferred Ideas\n\n{ideas}\n</deferred>\n"
    )


def summary(*provides, decisions=(), patterns=(), problems=(), files=(), requires=(), date="2026-03-02"):
    """A SUMMARY in GSD's template. Each problem is a title, an issue, a fix and, if wanted, a file."""
    lists = {"requires": requires, "provides": provides, "key-decisions": decisions, "patterns-established": patterns}
    front = "".join(f"{key}: {json.dumps(list(values), ensure_ascii=False)}\n" for key, values in lists.items())
    front += f"key-files:\n  modified: {json.dumps(list(files))}\ncompleted: {date}\n"
    deviations = "".join(
        f"**{n}. [Rule 1 - Bug] {title}**\n- **Found during:** Task 1\n- **Issue:** {issue}\n- **Fix:** {fix}\n"
        + "".join(f"- **Files modified:** {path}\n" for path in paths)
        + "\n"
        for n, (title, issue, fix, *paths) in enumerate(problems, 1)
    )
    return f"---\n{front}---\n\n# Summary\n\n## Deviations from Plan\n\n{deviations or 'None.'}\n"


def plan(objective, files=(), body=""):
    return f"---\nfiles_modified: {json.dumps(list(files))}\n---\n\n<objective>\n{objective}\n</objective>\n\n{body}\n"


class Checkout:
    def __init__(self, root):
        self.root = Path(root)
        self.planning = self.root / ".planning"
        self.planning.mkdir(parents=True, exist_ok=True)

    def write(self, path, content):
        """Write a file under `.planning/`, and return its path from the root."""
        target = self.planning / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content if isinstance(content, bytes) else content.encode())
        return f".planning/{path}"

    def configure(self, **settings):
        self.write("config.json", json.dumps({"phasemem": settings}))
        return self

    def phase(self, folder, *decisions, **details):
        """Give a phase a CONTEXT. `folder` is a name under `phases/`, or a path under `.planning/`."""
        return self._artifact(folder, "CONTEXT", context(*decisions, **details))

    def plan(self, folder, *parts, **details):
        return self._artifact(folder, "01-PLAN", plan(*parts, **details))

    def finish(self, folder, *provides, **details):
        return self._artifact(folder, "01-SUMMARY", summary(*provides, **details))

    def _artifact(self, folder, kind, text):
        place = folder if "/" in folder else f"phases/{folder}"
        return self.write(f"{place}/{place.rpartition('/')[2].split('-')[0]}-{kind}.md", text)

    def archive(self, milestone, *folders):
        target = self.planning / "milestones" / f"{milestone}-phases"
        target.mkdir(parents=True, exist_ok=True)
        for folder in folders:
            shutil.move(self.planning / "phases" / folder, target / folder)

    def palace(self, **settings):
        return Palace(self.root, **settings)

    def served(self, **settings):
        """A palace that lets a test look inside."""
        return ServedPalace.at(self.root, **settings)

    def run(self, *arguments, env=None, cwd=None, **options):
        """Run the program as a process. Its output is bytes."""
        arguments = list(map(str, arguments))
        # A hook starts a worker of its own, and a test that sets up the interpreter needs a new one.
        is_plain = not env and set(options) <= {"input"} and "hook" not in arguments and "PYTHONPATH" not in os.environ
        if is_plain and forked.IS_POSSIBLE:
            return forked.run(arguments, cwd or self.root, dict(os.environ), options.get("input", b""))
        if "stdin" not in options:
            options.setdefault("input", b"")
        command = [*PROGRAM, *arguments]
        environment = {**os.environ, **(env or {})}
        return subprocess.run(
            command, cwd=cwd or self.root, env=environment, capture_output=True, timeout=120, **options
        )

    def json(self, *arguments, code=0, **options):
        done = self.run(*arguments, "--json", **options)
        assert done.returncode == code, done.stderr.decode()
        return json.loads(done.stdout)

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "init.defaultBranch=main"]
        command = ["git", *identity, *map(str, arguments)]
        return subprocess.run(command, cwd=self.root, check=True, capture_output=True, text=True).stdout

    def commit(self, message="work"):
        if not (self.root / ".git").exists():
            self.git("init")
        self.git("add", "-A")
        # The path keeps two unrelated repositories from getting one root commit.
        self.git("commit", "--allow-empty", "-m", f"{message} in {self.root}")


def tree(folder):
    """Every file and folder below `folder`, with each file's bytes."""
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def texts(result):
    """The text of each item of a recall or a search."""
    return [item.text for item in result.items]
