"""Which phase a `--phase` argument, or the lack of one, means."""

import os
import re

from phasemem.checkout.project import Project
from phasemem.errors import NotFound
from phasemem.model import Phase
from phasemem.planning import roadmap, state
from phasemem.planning.directory import Directory
from phasemem.planning.layout import Layout
from phasemem.planning.syntax import names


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
    wanted_id = number or re.sub(r"(?i)^phase ", "", typed)
    if phase := _by_id(project, layout, wanted_id):
        return phase
    archived = [phase.dir for phase in _with_id(layout.phases, wanted_id)]
    remedy = f"name one by its path: {_listed(archived)}" if archived else "give a number, a folder name or a path"
    raise NotFound(f"there is no live phase {typed}; {remedy}")


def _with_id(phases: list[Phase], wanted: str) -> list[Phase]:
    """The phases of that id; with none, those whose folders GSD would still take for it."""
    return Directory(phases).exactly(wanted) or [phase for phase in phases if _opens_with(phase, wanted)]


def _opens_with(phase: Phase, wanted: str) -> bool:
    if not names.is_number(wanted):
        # The first word of the folder's name may be the project's code.
        opening = rf"(?:(?-i:[A-Z][A-Z\d_]*)-)?{re.escape(wanted)}(?:-|$)"
        return not phase.number and bool(re.match(opening, phase.name, re.I))
    longest = names.split_folder(phase.name, by_milestone=True)[0]
    return names.number_key(wanted) in map(names.number_key, names.readings_of(longest))


def _in_hand(project: Project, phases: list[Phase]) -> list[Phase]:
    return [p for p in phases if not p.archived and p.workstream.casefold() == project.workstream.casefold()]


def _by_id(project: Project, layout: Layout, wanted: str) -> Phase | None:
    in_hand = _in_hand(project, layout.phases)
    if (bracketed := _in_open_milestone(project, in_hand, wanted)) and (phase := _by_id(project, layout, bracketed)):
        return phase
    if live := _with_id(in_hand, wanted):
        return _only(live, wanted)
    others = _with_id(layout.phases, wanted)
    planned = roadmap.roadmap_entry(project, project.workstream, wanted)
    if planned and not (planned.done and others):
        return Phase(planned.id, "", number=planned.number, workstream=project.workstream, title=planned.title)
    elsewhere = [phase for phase in others if not phase.archived and not project.workstream]
    return _only(elsewhere, wanted) if elsewhere else None


def _in_open_milestone(project: Project, phases: list[Phase], wanted: str) -> str:
    """Under the bracket convention numbers restart, so a bare one is first sought in STATE.md's milestone."""
    bracket = next(filter(None, map(names.bracket_of, phases)), None)
    if not (bracket and re.fullmatch(names.NUMBER, wanted)):
        return ""
    major = re.match(r"v?(\d{1,3})\b", state.named_milestone(project, project.workstream))
    return f"{bracket[0]}.{major[1]}-{wanted}" if major else ""


def _default(project: Project, layout: Layout) -> Phase:
    live = _in_hand(project, layout.phases)
    stated = state.current_phase(project)
    directory = Directory(live)
    if stated and not directory.exactly(stated) and len(siblings := _with_id(live, stated)) > 1:
        live = siblings  # It names only their milestone.
    elif stated and (phase := _by_id(project, layout, stated) or _by_id(project, layout, directory.settled(stated))):
        return phase
    if not live and not project.workstream:
        live = [phase for phase in layout.phases if not phase.archived]
        if len(streams := sorted({phase.workstream for phase in live})) > 1:
            raise NotFound(f"several workstreams are live; give --ws or --phase: {_listed(streams)}")
    live = [phase for phase in live if not names.is_backlog(phase)]
    if not live:
        raise NotFound("there is no live phase; give --phase a phase folder's path, or use --topic")
    listed = roadmap.open_keys(project, live[0].workstream)

    def precedence(phase: Phase) -> tuple[object, ...]:
        is_listed = names.number_key(names.id_of(phase)) in listed
        return not names.is_sentinel(phase), is_listed, names.rank_of(phase), not phase.finished, phase.name

    return max(live, key=precedence)


def _only(phases: list[Phase], typed: str) -> Phase:
    if len(phases) > 1:
        raise NotFound(f"phase {typed} is ambiguous; name one by its path: {_listed([p.dir for p in phases])}")
    return phases[0]


def _listed(choices: list[str], most: int = 12) -> str:
    more = f" and {len(choices) - most} more" if len(choices) > most else ""
    return ", ".join(choices[:most]) + more
