"""A linked worktree follows the main checkout's switch until it has one of its own. The hook path loads this."""

import os

from phasemem import config
from phasemem.checkout.project import Project
from phasemem.errors import SettingsError


def with_main_switch(project: Project, layers: list[config.Layer]) -> list[config.Layer]:
    """`layers`, switched on where they say nothing and the main checkout has memory on, as before a commit."""
    has_own_switch = any("enabled" in layer.values for layer in layers)
    if has_own_switch or not _is_linked(project):
        return layers
    from phasemem.checkout.repository import Repository

    main = Project(Repository(project).path, project.subproject, project.workstream)
    mains_own_files = [layer for layer in config.collect(main, {}) if not layer.trusted]
    try:
        is_on = config.is_on(mains_own_files)
    except SettingsError:
        return layers
    return [*layers, config.Layer(main.root, {"enabled": is_on}, trusted=False)]


def _is_linked(project: Project) -> bool:
    folder = project.root
    while not os.path.lexists(os.path.join(folder, ".git")) and os.path.dirname(folder) != folder:
        folder = os.path.dirname(folder)
    return os.path.isfile(os.path.join(folder, ".git"))
