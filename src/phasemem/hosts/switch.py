"""Switching a project's hooks on: in its GSD settings, or in the user's own list when it has none."""

import os
from pathlib import Path

from phasemem import home
from phasemem.config import pi_config
from phasemem.files import child
from phasemem.hosts.changes import Changes, Document


def settings_file(changes: Changes) -> Path:
    if os.path.isdir(changes.project.planning):
        return Path(child(changes.project.planning, "config.json"))
    return Path(home.projects_file())


def switch_on(changes: Changes, **more_settings: object) -> None:
    root = changes.project.root
    wanted = {"enabled": True, **more_settings}

    def in_gsd_settings(document: Document) -> None:
        key = _our_key(document)
        document[key] = _without_other_spellings(_section(document, key), wanted) | wanted

    def in_users_list(document: Document) -> None:
        document[root] = _section(document, root) | wanted

    path = settings_file(changes)
    changes.receipt.switches[root] = str(path)
    if _is_users_list(path):
        changes.edit(path, in_users_list)
    else:
        changes.edit(path, in_gsd_settings)


def switch_back(changes: Changes) -> None:
    """Put `enabled` back as it was, in each project that this install switched on and no other still serves."""
    for root, file in changes.receipt.switches.items():
        path = Path(file)
        if changes.has_edited(path) and not changes.receipt.shares_switch(root):
            _switch_back_in(changes, path, root)


def create_pi_settings(changes: Changes) -> None:
    """Give a project the file that Pi's users expect. One that is there is never touched."""
    path = Path(changes.project.root, pi_config.PI_FILE)
    if not os.path.lexists(path):
        changes.edit(path, lambda document: document.update(version=1))


def _switch_back_in(changes: Changes, path: Path, root: str) -> None:
    old_document = changes.before(path)

    def key_in(document: Document) -> str:
        return root if _is_users_list(path) else _our_key(document)

    def restore_enabled(document: Document) -> None:
        key = key_in(document)
        section = _section(document, key)
        old_section = _section(old_document, key_in(old_document))
        if "enabled" not in section:
            return
        if "enabled" not in old_section:
            del section["enabled"]
        section |= {name: value for name, value in old_section.items() if name.lower() == "enabled"}
        if not section and key not in old_document:
            del document[key]

    changes.edit(path, restore_enabled)


def _is_users_list(path: Path) -> bool:
    return path == Path(home.projects_file())


def _our_key(document: Document) -> str:
    """`phasemem`, as GSD's settings spell it."""
    return next((key for key in document if key.strip().lower() == "phasemem"), "phasemem")


def _section(document: Document, key: str) -> Document:
    section = document.get(key)
    return section if isinstance(section, dict) else {}


def _without_other_spellings(section: Document, wanted: Document) -> Document:
    """An `Enabled` that stayed beside our `enabled` might overrule it."""
    return {name: value for name, value in section.items() if name in wanted or name.lower() not in wanted}
