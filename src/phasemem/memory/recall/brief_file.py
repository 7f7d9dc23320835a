"""Write a brief into its phase's folder, and keep one that quotes another project out of git."""

from dataclasses import replace

from phasemem.checkout.project import Project
from phasemem.checkout.repository import GitFailed, Repository
from phasemem.errors import PhasememError
from phasemem.files import write_atomically
from phasemem.model import BRIEF_NAME, Recall


def write(project: Project, folder: str, brief: Recall) -> Recall:
    path = f"{folder}/{BRIEF_NAME}"
    try:
        if any(item.origin == "palace" and item.wing != brief.wing for item in brief.items):
            _keep_out_of_git(project, folder)
        write_atomically(project.absolute(path), brief.text)
    except OSError as error:
        raise PhasememError(f"cannot write {path}: {error.strerror}; --no-write prints the brief instead") from None
    return replace(brief, path=path)


def why_git_may_keep(project: Project, folder: str) -> str:
    """Empty when it is sure that git does not track the folder's brief."""
    try:
        is_tracked = Repository(project).tracks(f"{folder}/{BRIEF_NAME}")
    except GitFailed as error:
        return f"git may track this file ({error}); mending git lets them in"
    return f"git tracks this file; git rm --cached {BRIEF_NAME} lets them in" if is_tracked else ""


def _keep_out_of_git(project: Project, folder: str) -> None:
    path = project.absolute(f"{folder}/.gitignore")
    rules = project.text(path)
    if f"/{BRIEF_NAME}" not in rules.split("\n"):
        opening = f"{rules.rstrip()}\n" if rules.strip() else "/.gitignore\n"
        write_atomically(path, f"{opening}# It quotes another project.\n/{BRIEF_NAME}\n")
