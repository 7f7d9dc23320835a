"""Which phase a `--phase` argument, or the lack of one, means."""

import os
import re

from phasemem.checkout.project import Project
from phasemem.errors import NotFound
from phasemem.kinds import PhaseKind
from phasemem.model import Phase
from phasemem.planning import roadmap, state
from phasemem.planning.directory import Directory
from phasemem.planning.layout import Layout
from phasemem.planning.syntax import names

#: How many choices a message names.
_MOST_LISTED = 12


def choose_phase(project: Project, layout: Layout, typed: str | None) -> Phase:
    """The phase meant. One that ROADMAP.md plans but that has no folder yet comes back with an empty `dir`."""
    _check_folders(project, layout)
    typed = (typed or "").strip()
    if not typed:
        return _default(project, layout)

    choosable = [folder.phase for folder in layout.folders if folder.phase.kind in (PhaseKind.PHASE, PhaseKind.QUICK)]
    if "/" in typed or "\\" in typed or typed == ".":
        if phase := _by_path(project, choosable, typed):
            return phase
        # A shell completes a folder's name with a slash.
        folder_name = typed.rstrip("/\\")
        if not _with_name(choosable, folder_name):
            raise NotFound(f"{typed} is not a phase folder of {project.relative(project.planning)}")
        typed = folder_name

    number = names.typed_number(typed)
    named = _with_name(choosable, typed) or _as_cited(choosable, typed)
    if named and not number:
        return _only(_in_hand(project, named) or named, typed)

    wanted_id = number or re.sub(r"(?i)^phase ", "", typed)
    if phase := _by_id(project, layout, wanted_id):
        return phase
    archived = [phase.dir for phase in _with_id(layout.phases, wanted_id)]
    remedy = f"name one by its path: {_listed(archived)}" if archived else "give a number, a folder name or a path"
    raise NotFound(f"there is no live phase {typed}; {remedy}")


def _check_folders(project: Project, layout: Layout) -> None:
    if not os.path.isdir(project.planning):
        raise NotFound(f"there is no {project.relative(project.planning)} in {project.root}; give --project")
    if not layout.folders and layout.barred:
        first = layout.barred[0]
        raise NotFound(f"{first.source} was not read: {first.reason}")
    if project.workstream and not os.path.isdir(project.active_folder):
        raise NotFound(f"there is no workstream {project.workstream}; check --ws and GSD_WORKSTREAM")


def _by_path(project: Project, phases: list[Phase], typed: str) -> Phase | None:
    """The path may also start at the planning folder. Letter case only decides between two that match."""
    source = project.source_of(typed)
    from_planning = f"{project.relative(project.planning)}/{typed}"
    wanted = {path.casefold().rstrip("/") for path in (source, from_planning)}
    found = [phase for phase in phases if phase.dir.casefold() in wanted]
    exact = [phase for phase in found if phase.dir == source]
    return next(iter(exact or found), None)


def _with_name(phases: list[Phase], name: str) -> list[Phase]:
    return [phase for phase in phases if phase.name.casefold() == name.casefold()]


def _as_cited(phases: list[Phase], typed: str) -> list[Phase]:
    """A quick task is cited by the start of its folder's name: `quick 260701-abc`."""
    wanted = f"quick {typed.casefold().removeprefix('quick ')}"
    return [phase for phase in phases if phase.kind == PhaseKind.QUICK and phase.short_name.casefold() == wanted]


def _with_id(phases: list[Phase], wanted: str) -> list[Phase]:
    """The phases of that id; with none, those whose folders GSD would still take for it."""
    return Directory(phases).exactly(wanted) or [phase for phase in phases if _opens_with(phase, wanted)]


def _opens_with(phase: Phase, wanted: str) -> bool:
    if not names.is_number(wanted):
        # The first word of the folder's name may be the project's code.
        opening = rf"(?:(?-i:[A-Z][A-Z\d_]*)-)?{re.escape(wanted)}(?:-|$)"
        return not phase.number and bool(re.match(opening, phase.name, re.I))
    longest = names.split_folder(phase.name, by_milestone=True).number
    return names.number_key(wanted) in map(names.number_key, names.readings_of(longest))


def _in_hand(project: Project, phases: list[Phase]) -> list[Phase]:
    """Those that are live, and in the active workstream."""
    workstream = project.workstream.casefold()
    return [phase for phase in phases if not phase.archived and phase.workstream.casefold() == workstream]


def _by_id(project: Project, layout: Layout, wanted: str) -> Phase | None:
    """A folder in hand; else an entry of the roadmap; else, when no workstream is active, a folder of any."""
    in_hand = _in_hand(project, layout.phases)
    bracketed = _in_open_milestone(project, in_hand, wanted)
    if bracketed and (phase := _by_id(project, layout, bracketed)):
        return phase
    if live := _with_id(in_hand, wanted):
        return _only(live, wanted)
    others = _with_id(layout.phases, wanted)
    planned = roadmap.roadmap_entry(project, project.workstream, wanted)
    if planned and not (planned.done and others):
        return Phase(planned.id, dir="", number=planned.number, workstream=project.workstream, title=planned.title)
    if project.workstream:
        return None
    live_elsewhere = [phase for phase in others if not phase.archived]
    return _only(live_elsewhere, wanted) if live_elsewhere else None


def _in_open_milestone(project: Project, phases: list[Phase], wanted: str) -> str:
    """Under the bracket convention numbers restart, so a bare one is first sought in STATE.md's milestone."""
    bracket = next(filter(None, map(names.bracket_of, phases)), None)
    if not bracket or not re.fullmatch(names.NUMBER, wanted):
        return ""
    major = re.match(r"v?(\d{1,3})\b", state.named_milestone(project, project.workstream))
    return f"{bracket.code}.{major[1]}-{wanted}" if major else ""


def _default(project: Project, layout: Layout) -> Phase:
    """The phase that STATE.md names, or else the latest that is live."""
    live = _in_hand(project, layout.phases)
    if stated := state.current_phase(project):
        directory = Directory(live)
        siblings = [] if directory.exactly(stated) else _with_id(live, stated)
        if len(siblings) > 1:
            return _latest(project, siblings)  # It names only their milestone.
        if phase := _by_id(project, layout, stated) or _by_id(project, layout, directory.settled(stated)):
            return phase
    if not live and not project.workstream:
        live = [phase for phase in layout.phases if not phase.archived]
        workstreams = sorted({phase.workstream for phase in live})
        if len(workstreams) > 1:
            raise NotFound(f"several workstreams are live; give --ws or --phase: {_listed(workstreams)}")
    return _latest(project, live)


def _latest(project: Project, live: list[Phase]) -> Phase:
    """The highest by number, preferring those that the roadmap has in the open milestone."""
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
        paths = _listed([phase.dir for phase in phases])
        raise NotFound(f"phase {typed} is ambiguous; name one by its path: {paths}")
    return phases[0]


def _listed(choices: list[str]) -> str:
    shown = ", ".join(choices[:_MOST_LISTED])
    left_out = len(choices) - _MOST_LISTED
    return f"{shown} and {left_out} more" if left_out > 0 else shown
