"""The user's own word, by `init` or `install`, that memory may speak unasked in a project and its worktrees.

It is kept in the data folder, and not in the palace: a repository may choose its palace, and fill it.
"""

import os

from phasemem import home
from phasemem.checkout.project import Project
from phasemem.checkout.repository import Repository
from phasemem.files import make_private_folder, write_atomically
from phasemem.model import digest


def give(project: Project) -> None:
    path = _file(project)
    make_private_folder(os.path.dirname(path))
    write_atomically(path, f"{Repository(project).path}\n", 0o600)


def is_given(project: Project) -> bool:
    return os.path.isfile(_file(project))


def _file(project: Project) -> str:
    main_checkout = os.fsencode(Repository(project).path)
    return os.path.join(home.data_folder(), "agreed", digest(main_checkout))
