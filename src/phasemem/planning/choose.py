"""Which phase a `--phase` argument, or the lack of one, means."""

import os

from phasemem.errors import NotFound
from phasemem.model import Phase
from phasemem.planning import names, native
from phasemem.planning.layout import Layout
from phasemem.project import Project


def choose_phase(project: Project, layout: Layout, typed: str | None) -> Phase:
    """The phase meant. One that ROADMAP.md plans but that has no folder yet comes back with an empty `dir`."""
    if not os.path.isdir(project.planning):
        raise NotFound(f"there is no {project.relative(project.planning)} in {project.root}; give --project")
    if not layout.folders and layout.barred:
        raise NotFound("{} was not read: {}".format(*layout.barred[0]))
    if project.workstream and not os.path.isdir(project.active_folder):
        raise NotFound(f"there is no workstream {project.workstream}; check --ws and GSD_WORKSTREAM")
    typed = (typed or "").strip()
    if not typed:
        return _default(project, layout)
    every = [folder.phase for folder in layout.folders if folder.phase.kind in ("phase", "quick")]
    if "/" in typed or "\\" in typed or typed == ".":
        wanted = (
            project.source_of(typed).casefold(),
            f"{project.relative(project.planning)}/{typed}".casefold(),
        )
        if found := [phase for phase in every if phase.dir.casefold() in (each.rstrip("/") for each in wanted)]:
            return next((phase for phase in found if phase.dir == project.source_of(typed)), found[0])
        # A shell completes a folder's name with a slash.
        if not any(phase.name.casefold() == typed.rstrip("/\\").casefold() for phase in every):
            raise NotFound(f"{typed} is not a phase folder of {project.relative(project.planning)}")
        typed = typed.rstrip("/\\")
    number = names.typed_number(typed)
    named = [phase for phase in every if phase.name.casefold() == typed.casefold()]
    if named and not number:
        return _only(_in_hand(project, named) or named, typed)
    if number and (phase := _by_number(project, layout, number)):
        return phase
    archived = [phase.dir for phase in _numbered(layout, number)]
    remedy = f"name one by its path: {_listed(archived)}" if archived else "give a number, a folder name or a path"
    raise NotFound(f"there is no live phase {typed}; {remedy}")


def _numbered(layout: Layout, number: str) -> list[Phase]:
    return [p for p in layout.phases if number and names.number_key(p.number) == names.number_key(number)]


def _in_hand(project: Project, phases: list[Phase]) -> list[Phase]:
    return [p for p in phases if not p.archived and p.workstream.casefold() == project.workstream.casefold()]


def _by_number(project: Project, layout: Layout, number: str) -> Phase | None:
    numbered = _numbered(layout, number)
    if live := _in_hand(project, numbered):
        return _only(live, number)
    planned = native.roadmap_entry(project, project.workstream, number)
    if planned and not (planned.done and numbered):
        return Phase(planned.number, "", number=planned.number, workstream=project.workstream, title=planned.title)
    elsewhere = [phase for phase in numbered if not phase.archived and not project.workstream]
    return _only(elsewhere, number) if elsewhere else None


def _default(project: Project, layout: Layout) -> Phase:
    if (number := native.current_phase(project)) and (phase := _by_number(project, layout, number)):
        return phase
    live = _in_hand(project, layout.phases)
    if not live and not project.workstream:
        live = [phase for phase in layout.phases if not phase.archived]
        if len(streams := sorted({phase.workstream for phase in live})) > 1:
            raise NotFound(f"several workstreams are live; give --ws or --phase: {_listed(streams)}")
    if not live:
        raise NotFound("there is no live phase; give --phase a phase folder's path, or use --topic")
    return max(live, key=lambda phase: (names.number_key(phase.number), not phase.finished, phase.name))


def _only(phases: list[Phase], typed: str) -> Phase:
    if len(phases) > 1:
        raise NotFound(f"phase {typed} is ambiguous; name one by its path: {_listed([p.dir for p in phases])}")
    return phases[0]


def _listed(choices: list[str], most: int = 12) -> str:
    more = f" and {len(choices) - most} more" if len(choices) > most else ""
    return ", ".join(choices[:most]) + more
