"""Which file of the code a typed path means, from whichever of a repository's worktrees it is typed."""

import os

from phasemem.checkout.project import Project
from phasemem.checkout.repository import Repository
from phasemem.checkout.root import root_of_code


def code_checkout(project: Project) -> Project:
    """The checkout whose code the caller works on. A linked worktree may use the main checkout's plans."""
    root = root_of_code(project.root, project.cwd or os.getcwd())
    return project if root == project.root else Project(root, cwd=project.cwd)


def checkout_holding(project: Project, typed: str) -> Project:
    """The main checkout, where `typed` is a whole path into it: an agent in a worktree is often given those."""
    if os.path.isabs(typed) and leads_out(project.source_of(typed)):
        main = Project(Repository(project).path, cwd=project.cwd)
        if not leads_out(main.source_of(typed)):
            return main
    return project


def leads_out(source: str) -> bool:
    return f"{source}/".startswith("../")
