"""Replay planning histories and print how much of what each phase went on to need was in its brief.

    python benchmarks/quality.py PROJECT [PROJECT ...] [--model NAME] [--json]

A scratch project grows one phase at a time, so a recall sees the earlier phases and the new CONTEXT alone.
The answers are read from what the phase wrote afterwards, in its PLANs and SUMMARYs.
"""

import argparse
import json
import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from phasemem.memory.history import relations
from phasemem.memory.history.knowledge import Knowledge
from phasemem.model import Phase
from phasemem.palace.served import ServedPalace

MEASURES = {
    "decisions": "earlier decisions that the phase went on to cite, in the brief",
    "cited": "those that its CONTEXT names too",
    "uncited": "those that it does not",
    "phases": "earlier phases that it went on to require, among the five related",
    "hard": "those more than two back that its CONTEXT does not name",
}
#: With fewer earlier phases than this, any five would do.
LEAST_EARLIER = 10


def needed_decisions(view: Knowledge, phase: Phase) -> dict[tuple[str | None, int], bool]:
    """The place of each, and whether the CONTEXT cites it."""
    by_context, later = set(), set()
    for citing in view.derived(relations.Citings).of(phase):
        if citing.cited.phase_key != phase.key:
            found = by_context if citing.shelved.drawer.kind == "context" else later
            found.add((citing.cited.source, citing.cited.line))
    return {place: place in by_context for place in later}


def needed_phases(view: Knowledge, phase: Phase, earlier: list[Phase]) -> dict[str, bool]:
    """The folder of each, and whether it is hard to guess."""
    shelves = view.by_phase[phase.key]
    named = {view.meant(n, phase) for each in shelves if each.drawer.kind == "context" for n in each.outline.mentions}
    required = {other for each in shelves for other in relations.required(view, each) if other in earlier}
    return {other.dir: other not in earlier[-2:] and other not in named for other in required}


@dataclass(frozen=True)
class Step:
    """A phase that is about to be planned, and what it went on to need."""

    #: Its project holds the earlier phases and this one's CONTEXT.
    palace: ServedPalace
    folder: str
    decisions: dict[tuple[str | None, int], bool]
    required: dict[str, bool]


def steps(source: Path, scratch: Path, settings: dict[str, str]) -> Iterator[Step]:
    """Each phase that has a CONTEXT and needed something. A step holds only until the next is asked for."""
    with ServedPalace.at(source, palace=scratch / "answers", model="none") as whole:
        view = whole.caught_up()
        phases = [phase for phase in view.phases if phase.kind == "phase"]
        answers = [(needed_decisions(view, p), needed_phases(view, p, phases[:at])) for at, p in enumerate(phases)]
        root = Path(whole.project.root)
    project = scratch / "project"
    (project / ".planning").mkdir(parents=True)
    with ServedPalace.at(project, palace=scratch / "palace", **settings) as palace:
        for at, (phase, (decisions, required)) in enumerate(zip(phases, answers, strict=True)):
            required = required if at >= LEAST_EARLIER else {}
            contexts = [each.source for each in view.by_phase[phase.key] if each.drawer.kind == "context"]
            if contexts and (decisions or required):
                for context in filter(None, contexts):
                    (project / context).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(root / context, project / context)
                yield Step(palace, phase.dir, decisions, required)
            shutil.copytree(root / phase.dir, project / phase.dir, dirs_exist_ok=True)


def replay(source: Path, scratch: Path, settings: dict[str, str]) -> Iterator[tuple[str, bool]]:
    for step in steps(source, scratch, settings):
        brief = step.palace.recall(step.folder, write=False)
        quoted = {(item.source, item.line) for item in brief.items}
        related = {phase.dir for phase in brief.phases}
        for place, is_cited in step.decisions.items():
            yield from ((name, place in quoted) for name in ("decisions", "cited" if is_cited else "uncited"))
        for folder, is_hard in step.required.items():
            yield from ((name, folder in related) for name in ("phases", "hard")[: 1 + is_hard])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", nargs="+", type=Path, metavar="PROJECT", help="a folder that has .planning/")
    parser.add_argument("--model", help="the embedding model, or none")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    tally = defaultdict(list)
    for project in options.projects:
        if not (project / ".planning").is_dir() and project.name != ".planning":
            parser.error(f"there is no .planning/ in {project}")
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["PHASEMEM_HOME"] = scratch
            for measure, is_found in replay(project, Path(scratch), {"model": options.model} if options.model else {}):
                tally[measure].append(is_found)
    figures = {name: {"found": sum(tally[name]), "of": len(tally[name])} for name in MEASURES}
    if options.json:
        print(json.dumps(figures))
        return
    for name, figure in figures.items():
        share = f"{figure['found'] / figure['of']:.2f}" if figure["of"] else "   -"
        print(f"{name:<10}{share} of {figure['of']:<5}{MEASURES[name]}")


if __name__ == "__main__":
    main()
