"""Time what code marks add to a warm `plan:pre`, in an invented repository of 5,000 commits.

    python benchmarks/code_marks.py [--commits N] [--rounds N]

It is compared with the same planning files in a repository of one empty commit, where there is nothing to mark;
and with no git at all, which also spares the calls that tell which project this is. One hub serves all three.
There is no model, which makes a brief faster and the share of the marks larger.
"""

import argparse
import compileall
import random
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import invented
from timing import HEAD, Side, race, row, seconds

import phasemem

_PHASES = 60
_FILES = 600
_FUNCTIONS_IN_A_FILE = 20
#: Of all commits to the code: how many rename a file, delete one, and belong to no phase.
_RENAMING = 0.1
_DELETING = 0.01
_OUTSIDE = 0.1


class Repository:
    """Writes the stream that `git fast-import` reads."""

    def __init__(self) -> None:
        self.stream: list[bytes] = []
        self.commits = 0
        self._chance = random.Random(0)
        self._serial = 0
        #: Each file's functions, by its path.
        self._files = {f"src/part{n % 30}/file{n}.py": self._functions(_FUNCTIONS_IN_A_FILE) for n in range(_FILES)}
        self.commit("Start", {path: self._source(path) for path in self._files})

    def commit(self, subject: str, files: dict[str, str | None]) -> None:
        """None deletes a file."""
        self.commits += 1
        when = 1_700_000_000 + self.commits * 3600
        self.stream.append(f"commit refs/heads/main\ncommitter A <a@example.invalid> {when} +0000\n".encode())
        self.stream.append(_data(subject))
        for path, text in files.items():
            self.stream.append(
                f"D {path}\n".encode() if text is None else f"M 644 inline {path}\n".encode() + _data(text)
            )

    def work(self, phase: int) -> None:
        """One commit, which replaces a function or else renames or deletes a file."""
        path = self._chance.choice(list(self._files))
        subject = "fix: a small repair" if self._chance.random() < _OUTSIDE else f"feat({phase:02}-01): one task"
        draw = self._chance.random()
        if draw < _DELETING:
            del self._files[path]
            self.commit(subject, {path: None})
        elif draw < _DELETING + _RENAMING:
            new_path = f"lib/moved{self.commits}.py"
            self._files[new_path] = self._files.pop(path)
            self.commit(subject, {path: None, new_path: self._source(new_path)})
        else:
            self._files[path][self._chance.randrange(_FUNCTIONS_IN_A_FILE)] = self._functions(1)[0]
            self.commit(subject, {path: self._source(path)})

    def with_code(self, text: str) -> str:
        """Each decision, pattern and problem names a function and its file, as they now are."""

        def named(label: re.Match[str]) -> str:
            path = self._chance.choice(list(self._files))
            return f"{label[0]} With `{self._chance.choice(self._files[path])}` in `{path}`,"

        return re.sub(r"(?m)\*\*(?:D-\d\d|Issue):\*\*|^  -(?= [A-Z])", named, text)

    def _functions(self, count: int) -> list[str]:
        self._serial += count
        return [f"handle_case_{n}" for n in range(self._serial - count, self._serial)]

    def _source(self, path: str) -> str:
        return "".join(f"def {name}(order):\n    return order.total + {name[12:]}\n\n\n" for name in self._files[path])


def _data(text: str) -> bytes:
    content = text.encode()
    return b"data %d\n%s\n" % (len(content), content)


def _planning_files(drafts: Path, phase: int) -> Iterator[tuple[str, str]]:
    context = invented.write_phase(drafts, phase, finished=phase < _PHASES)
    if phase == _PHASES:
        # These fill the brief with old decisions, whose code has had the longest to change.
        cited = " ".join(f"As in Phase {number} D-01." for number in range(1, _PHASES // 2))
        context.write_text(context.read_text().replace("</domain>", f"{cited}\n</domain>"))
    for path in sorted(context.parent.iterdir()):
        yield path.relative_to(drafts).as_posix(), path.read_text()


def invent(project: Path, drafts: Path, commits: int) -> None:
    repository = Repository()
    for phase in range(1, _PHASES + 1):
        while repository.commits < commits * phase // _PHASES - 1:
            repository.work(min(phase, _PHASES - 1))
        files: dict[str, str | None] = {".planning/config.json": '{"phasemem": {"enabled": true}}'}
        files |= {path: repository.with_code(text) for path, text in _planning_files(drafts, phase)}
        repository.commit(f"docs({phase:02}): the phase's record", files)
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", project], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=project, input=b"".join(repository.stream), check=True)
    subprocess.run(["git", "reset", "--quiet", "--hard"], cwd=project, check=True)


def marks_in(side: Side) -> str:
    """What the brief has, so that a run which left the marks out cannot pass for a fast one."""
    text = next(side.project.glob(".planning/phases/*/MEMORY-RECALL.md")).read_text()
    if "may be unmarked" in text:
        return ""
    moved = text.count("` moved to `")
    gone = text.count("` gone in ")
    outside = len(re.findall(r"(?m)^- fix: a small repair", text))
    return f"{moved} moved, {gone} gone and {outside} outside commits" if moved + gone else ""


def until_marked(side: Side) -> str:
    for runs in range(1, 20):
        side.brief()
        if marks_in(side):
            return "one run" if runs == 1 else f"{runs} runs"
    raise SystemExit("the brief got no marks")


def measure(scratch: Path, commits: int, rounds: int) -> None:
    marked = Side(scratch / "marked", scratch / "home", PHASEMEM_MODEL="none")
    plain = Side(scratch / "plain", scratch / "home", PHASEMEM_MODEL="none")
    without_git = Side(scratch / "without-git", scratch / "home", PHASEMEM_MODEL="none")
    invent(marked.project, scratch / "drafts", commits)
    for side in (plain, without_git):
        shutil.copytree(marked.project / ".planning", side.project / ".planning")
    plain.run("git", "init", "--quiet")
    plain.git("commit", "--allow-empty", "-m", "Nothing")
    for side in (marked, plain, without_git):
        side.phasemem("sync", PHASEMEM_HUB="false")
    # A checkout that someone works in has an index which is newer than its files.
    marked.run("git", "status")
    try:
        plain.settle()
        first_plain = seconds(plain.brief)
        runs: list[str] = []
        first = seconds(lambda: runs.append(until_marked(marked)))
        without_git.brief()
        plain.settle()
        times = race(rounds, {"marked": marked.brief, "plain": plain.brief, "without git": without_git.brief})
        marked.git("commit", "--allow-empty", "-m", "More")
        after_commit = seconds(lambda: until_marked(marked))
    finally:
        plain.phasemem("hub", "stop")
    print(f"{commits:,} commits, {_PHASES} phases. The brief has {marks_in(marked)}.\n", HEAD, sep="\n")
    row("`hook plan:pre` with code marks, hub warm", times["marked"], "with nothing to mark", times["plain"])
    row("the same", times["marked"], "with no git at all", times["without git"])
    row(f"the first, which reads the history, in {runs[0]}", first, "the first with nothing to mark", first_plain)
    row("the first after a new commit", after_commit, "warm, with nothing to mark", times["plain"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--commits", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=100)
    options = parser.parse_args()
    compileall.compile_dir(Path(phasemem.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), options.commits, options.rounds)


if __name__ == "__main__":
    main()
