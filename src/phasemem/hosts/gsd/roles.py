"""Giving each of GSD's roles its lines, through `agent_skills` in the project's settings.

GSD warns of a skill that it cannot find, so one in the user's home would trouble every teammate who lacks it. These
are in the planning folder, to be committed with the settings, and they say nothing of this machine.

A project's own install and the global one may both serve it, so its roles have a receipt of their own.
"""

from pathlib import Path

from phasemem.checkout.json_file import read_json
from phasemem.checkout.project import Project
from phasemem.checkout.repository import GitFailed, Repository
from phasemem.errors import SettingsError
from phasemem.files import child
from phasemem.hosts.bundles import asset_files
from phasemem.hosts.changes import Changes, Document

#: The skill of each agent.
SKILLS = {
    "gsd-phase-researcher": "phasemem-researcher",
    "gsd-plan-checker": "phasemem-plan-checker",
    "gsd-executor": "phasemem-executor",
    "gsd-debugger": "phasemem-debugger",
    "gsd-verifier": "phasemem-verifier",
    "gsd-code-reviewer": "phasemem-code-reviewer",
}
_KEY = "agent_skills"
_RECEIPT = "roles"


def folder(project: Project) -> Path:
    return _folder_beside(_settings_file(project))


def give(changes: Changes) -> None:
    """Call this after the switch is set, so that the settings' first bytes are in the receipt that holds the switch."""
    project = changes.project
    part = _part(changes, project)
    settings = _settings_file(project)
    if not _is_well_formed(part.read(settings).get(_KEY)):
        changes.notes.append(f"{_KEY} in {part.shown(settings)} is malformed, so no role was given memory; mend it")
        return
    try:
        for name, text in asset_files("roles").items():
            path = folder(project) / name.removeprefix("roles/")
            # One that came with the repository is the team's, and must outlast this user's uninstall.
            if not path.exists() or str(path) in part.receipt.ours:
                part.write(path, text)
        part.edit(settings, lambda document: _add(document, _entries(project, settings)))
    finally:
        part.receipt.root = project.root
        if part.receipt.ours or part.receipt.before:
            part.keep_receipt()


def take_back(changes: Changes, root: str) -> None:
    part = _part(changes, Project(root))
    for name in list(part.receipt.before):
        _take_out_of(part, Path(name))
    part.take_back({})


def roots(changes: Changes) -> list[str]:
    """The projects whose roles this user has given."""
    return [receipt.root for receipt in changes.receipt.others(f"{_RECEIPT}-*")]


def lacking(project: Project) -> list[str]:
    """The agents that GSD will not give our lines in this checkout."""
    settings = _settings_file(project)
    # A workstream's list for an agent replaces the project's.
    listed = _listed_in(settings) | _listed_in(Path(child(project.active_folder, "config.json")))
    agents = []
    for agent, entry in _entries(project, settings).items():
        if entry not in _as_list(listed.get(agent)) or not Path(project.absolute(entry), "SKILL.md").is_file():
            agents.append(agent)
    return agents


def are_left_out_of_git(project: Project) -> bool:
    """Whether git has the settings without the skills that they name."""
    repository = Repository(project)
    try:
        has_settings = repository.tracks(project.relative(str(_settings_file(project))))
        return has_settings and not repository.tracks(project.relative(str(folder(project))))
    except GitFailed:
        return False


def _part(changes: Changes, project: Project) -> Changes:
    """The changes to one project's roles. They are reported with `changes`."""
    part = Changes(_RECEIPT, project, is_global=False, dry_run=changes.dry_run)
    part.changed = changes.changed
    part.notes = changes.notes
    return part


def _settings_file(project: Project) -> Path:
    return Path(child(project.planning, "config.json"))


def _folder_beside(settings: Path) -> Path:
    return settings.parent / "phasemem" / "roles"


def _entries(project: Project, settings: Path) -> dict[str, str]:
    """By agent, its skill's path from the project's root."""
    return {agent: project.relative(str(_folder_beside(settings) / skill)) for agent, skill in SKILLS.items()}


def _listed_in(settings: Path) -> Document:
    try:
        return _skills_of(read_json(str(settings), str(settings)))
    except SettingsError:
        return {}


def _skills_of(document: Document) -> Document:
    listed = document.get(_KEY)
    return listed if isinstance(listed, dict) else {}


def _is_well_formed(listed: object) -> bool:
    if listed is None:
        return True
    return isinstance(listed, dict) and all(isinstance(listed.get(agent), str | list | None) for agent in SKILLS)


def _as_list(skills: object) -> list[object]:
    """GSD takes one path for a list of one."""
    if isinstance(skills, list):
        return skills
    return [skills] if skills else []


def _add(document: Document, entries: dict[str, str]) -> None:
    listed = _skills_of(document)
    for agent, entry in entries.items():
        skills = _as_list(listed.get(agent))
        if entry not in skills:
            listed[agent] = [*skills, entry]
    document[_KEY] = listed


def _take_out_of(part: Changes, settings: Path) -> None:
    old_document = part.before(settings)
    old_listed = _skills_of(old_document)

    def remove(document: Document) -> None:
        listed = _skills_of(document)
        for agent, entry in _entries(part.project, settings).items():
            old_skills = _as_list(old_listed.get(agent))
            skills = _as_list(listed.get(agent))
            if entry in old_skills or entry not in skills:
                continue
            others = [skill for skill in skills if skill != entry]
            if agent in old_listed and others == old_skills:
                listed[agent] = old_listed[agent]
            elif others:
                listed[agent] = others
            else:
                del listed[agent]
        if document.get(_KEY) == {} and _KEY not in old_document:
            del document[_KEY]

    part.edit(settings, remove)
