"""Time phasemem beside the real MemPalace, whole process, in one run, with and without each side's hub.

    python benchmarks/speed.py [PROJECT] [--rounds N] [--skip-scale | --only-scale | --only-review]

Without a PROJECT, it invents a history of 60 phases. MemPalace is installed from PyPI into a cache folder.
"""

import argparse
import compileall
import contextlib
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

import invented
from timing import HEAD, PHASEMEM, Side, race, resident_mb, row, seconds

import phasemem
from phasemem.checkout.project import find_project
from phasemem.planning import layout

sys.path.append(str(Path(__file__).resolve().parents[1] / "scripts"))
import provide

MEMPALACE = "3.11.0"
#: What a hook with no hub would take if phasemem's own code took no time.
FLOOR = "import subprocess, sys; subprocess.run([sys.executable, '-c', 'import json, sqlite3, numpy, jinja2.sandbox'])"


@contextlib.contextmanager
def their_hub(theirs: Side, program: list[str]) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*program, "serve", "--palace", program[-1], "--host", "127.0.0.1", "--port", str(port)]
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=theirs.variables, **quiet) as hub:
        try:
            while hub.poll() is None:
                with contextlib.suppress(OSError):
                    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                        f"http://127.0.0.1:{port}/healthz"
                    )
                    break
                time.sleep(0.2)
            else:
                raise SystemExit("MemPalace's hub did not start")
            yield hub.pid
        finally:
            hub.terminate()


def copied(source: Path | None, project: Path) -> Path:
    if not source:
        return invented.write_history(project, 60)
    shutil.copytree(Path(find_project(str(source)).planning), project / ".planning")
    (project / ".planning/config.json").write_text('{"phasemem": {"enabled": true}}')
    return project


def edited(context: Path) -> str:
    """Its text with one more decision, or at least one more line."""
    added = f"- Round {time.time()} is timed.\n</decisions>"
    return context.read_text(encoding="utf-8").replace("</decisions>", added) + "\n"


def beside_mempalace(source: Path | None, scratch: Path, rounds: int) -> None:
    project, staged = copied(source, scratch / "project"), scratch / "staged"
    folders = layout.scan(find_project(str(project))).folders
    # MemPalace gets exactly the artifacts that phasemem files.
    for artifact in (each for folder in folders for each in folder.artifacts):
        copy = staged / "all" / artifact.source.removeprefix(".planning/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(project / artifact.source, copy)
    contexts = [(f.phase, a) for f in folders for a in f.artifacts if a.kind == "context" and f.phase.kind == "phase"]
    phase, context = max(contexts, key=lambda pair: (not pair[0].archived, pair[0].number.zfill(9)))
    (staged / "one").mkdir()

    ours = Side(project, scratch / "home")
    theirs = Side(project, scratch / "home", **provide.mempalace_home(scratch / "their-home"))
    program = [str(provide.mempalace(MEMPALACE) / "mempalace"), "--palace", str(scratch / "their" / "palace")]
    counts = sum(f.phase.kind == "phase" for f in folders), sum(len(f.artifacts) for f in folders)
    print("{} phases, {} artifacts\n".format(*counts), HEAD, sep="\n")
    provide.model()
    first = seconds(lambda: ours.phasemem("sync"))
    row(
        "first `sync`, all embedded",
        first,
        "`mine`",
        seconds(lambda: theirs.run(*program, "mine", staged / "all", "--wing", "w")),
    )

    def their_recall() -> None:
        theirs.run(*program, "wake-up", "--wing", "w")
        theirs.run(*program, "search", phase.name.replace("-", " "), "--wing", "w")

    def edit() -> None:
        path = project / context.source
        text = edited(path)
        for each in (path, staged / "one" / path.name):
            each.write_text(text, encoding="utf-8")
        time.sleep(0.05)

    def our_capture() -> None:
        if ours.phasemem("capture", context.source)["drawers"][0]["outcome"] != "updated":
            raise SystemExit("the changed artifact was not filed")

    def their_capture() -> None:
        theirs.run(*program, "mine", staged / "one", "--wing", "w", "--mode", "projects")

    def our_recall(**variables: str) -> None:
        ours.brief("--phase", phase.dir, **variables)

    def after_edit() -> None:
        ours.settle()
        edit()

    both = "`wake-up` + `search`"
    alone = {"ours": lambda: our_recall(PHASEMEM_HUB="false"), "theirs": their_recall}
    times = race(rounds, alone | {"floor": lambda: ours.run(sys.executable, "-c", FLOOR, OPENBLAS_NUM_THREADS="1")})
    row("`hook plan:pre`, no hub", times["ours"], both, times["theirs"])
    row("… Python's two starts and the libraries alone", times["floor"], both, times["theirs"])
    times = race(rounds, alone, edit)
    row("… with an edited CONTEXT, which loads the model", times["ours"], both, times["theirs"])
    try:
        for label, hub in (("", contextlib.nullcontext()), (", its hub warm", their_hub(theirs, program))):
            with hub as pid:
                times = race(rounds, {"ours": our_recall, "theirs": their_recall}, ours.settle)
                row("`hook plan:pre`, hub warm", times["ours"], both + label, times["theirs"])
                times = race(rounds, {"ours": our_recall, "theirs": their_recall}, after_edit)
                row("the same, with an edited CONTEXT to catch up", times["ours"], both + label, times["theirs"])
                times = race(rounds, {"ours": our_capture, "theirs": their_capture}, after_edit)
                row("`capture` of one changed artifact, hub warm", times["ours"], "`mine`" + label, times["theirs"])
                memory = (
                    pid and f"{resident_mb(ours.settle()['pid']):.0f} MB, and MemPalace's {resident_mb(pid):.0f} MB"
                )
    finally:
        ours.phasemem("hub", "stop")
    off = {"ours": lambda: ours.run(PHASEMEM, "hook", "plan:pre", PHASEMEM_ENABLED="false")}
    times = race(rounds * 6, off | {"bare": lambda: ours.run(sys.executable, "-c", "pass")})
    row("a hook when memory is off", times["ours"], "`python -c pass`", times["bare"])
    print(f"\nThe hub's memory: {memory}.\n")


def reviewing(source: Path | None, scratch: Path, rounds: int) -> None:
    side = Side(copied(source, scratch / "reviewed"), scratch / "reviewed-home")
    side.phasemem("sync")
    waiting = (phase["dir"] for phase in side.phasemem("review", "--pending")["phases"])
    newest = next(folder for folder in waiting if any((side.project / folder).glob("*CONTEXT.md")))

    def sheet() -> None:
        if not side.phasemem("review", "--phase", newest)["pairs"]:
            raise SystemExit(f"the sheet of {newest} is empty")

    def brief() -> None:
        side.brief("--phase", newest)

    def both() -> None:
        side.brief("--phase", newest, PHASEMEM_REVIEW_IN_LOOP="true")

    def edit() -> None:
        side.settle()
        context = next((side.project / newest).glob("*CONTEXT.md"))
        context.write_text(edited(context), encoding="utf-8")
        time.sleep(0.05)

    print(HEAD)
    try:
        for when, between in (("hub warm", side.settle), ("after an edit", edit)):
            # Apart, since a change of settings makes the hub drop what it keeps.
            times = race(rounds * 3, {"sheet": sheet, "brief": brief}, between)
            times |= race(rounds * 3, {"both": both}, between)
            row(f"`review`, {when}", times["sheet"], "`hook plan:pre` with no sheet", times["brief"])
            row(f"`hook plan:pre` with a sheet, {when}", times["both"], "the same", times["brief"])
    finally:
        side.phasemem("hub", "stop")
    print()


def at_scale(scratch: Path, rounds: int) -> None:
    sides, items = {}, {}
    for name, phases, wings in (("alone", 100, 1), ("long", 1000, 1), ("crowded", 100, 50)):
        for wing in range(wings):
            project = invented.write_history(scratch / name / f"wing{wing}", phases if wing == wings - 1 else 20, wing)
            sides[name] = Side(project, scratch / name / "home")
            items[name] = invented.file_with_random_vectors(project, palace=scratch / name / "home" / "palace")
    try:
        for side in sides.values():
            side.settle()
        times = race(rounds * 3, {name: side.brief for name, side in sides.items()}, lambda: time.sleep(0.4))
        print(HEAD)
        base = f"100 phases ({items['alone']:,} items), alone"
        row(f"warm recall at 1,000 phases ({items['long']:,} items)", times["long"], base, times["alone"])
        row("warm recall beside 49 other wings of 20 phases", times["crowded"], base, times["alone"])
        sides["long"].phasemem("search", "anything at all")
        print(f"\nThe hub's memory at 1,000 phases: {resident_mb(sides['long'].settle()['pid']):.0f} MB.")
    finally:
        for side in sides.values():
            side.phasemem("hub", "stop")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", nargs="?", type=Path, help="a folder that has .planning/; it is only read")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--skip-scale", action="store_true")
    parser.add_argument("--only-scale", action="store_true")
    parser.add_argument("--only-review", action="store_true")
    options = parser.parse_args()
    # As an install from a wheel would have it, and as MemPalace does.
    compileall.compile_dir(Path(phasemem.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        if not (options.only_scale or options.only_review):
            beside_mempalace(options.project, Path(scratch), options.rounds)
        if not options.only_scale:
            reviewing(options.project, Path(scratch), options.rounds)
        if not (options.skip_scale or options.only_review):
            at_scale(Path(scratch), options.rounds)


if __name__ == "__main__":
    main()
