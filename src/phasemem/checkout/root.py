"""Which folder is the project's root. The rules are GSD's; docs/projects.md lists them."""

import json
import os

from phasemem.errors import UsageError
from phasemem.files import child, decode, read_bytes

_MAX_BYTES = 5 * 2**20


def project_root(start: str | None) -> str:
    """The root of the project that `start` is in. With no planning folder, the top of its repository, else itself."""
    folder = os.path.realpath(os.path.expanduser(start) if start else os.getcwd())
    if not os.path.isdir(folder):
        raise UsageError(f"{start} is not a folder; give --project the project's root")
    if _is_planned(folder):
        return folder
    top = nearest_top(folder)
    main = _main_checkout(top)
    # GSD would leave a worktree that has its own plans too, and so mix the plans of two branches.
    if main and not _is_planned(top):
        return _planned_root(main) or top
    return _planned_root(folder) or top


def root_of_code(root: str, folder: str) -> str:
    """Where `folder` is in a linked worktree that uses the plans at `root`, that worktree's top. Else `root`."""
    top = nearest_top(folder)
    return top if top != root and not _is_planned(top) and _main_checkout(top) == root else root


def nearest_top(folder: str) -> str:
    """The nearest folder from `folder` upward that has `.planning/` or `.git`, else `folder` itself."""
    folder = os.path.realpath(folder)
    for each in (folder, *_above(folder)):
        if _is_planned(each) or _is_repository(each):
            return each
    return folder


def _planned_root(start: str) -> str | None:
    """The folder above `start` whose plans it belongs to.

    A folder whose settings claim `start`, by `sub_repos` or `multiRepo`, comes first. Then comes the top of `start`'s
    own repository, and last the nearest planned folder inside that repository.
    """
    if _is_planned(start):
        return start
    home = _home()
    nearest = None
    repository_root = None
    has_left_repository = _is_repository(start)
    for folder in _above(start):
        is_repository = _is_repository(folder)
        if _is_planned(folder):
            if not has_left_repository:
                nearest = nearest or folder
            if folder == home:
                break  # Its settings claim no repository.
            settings = _settings(folder)
            first_step = os.path.relpath(start, folder).split(os.sep)[0]
            if _lists_sub_repo(settings, first_step):
                return folder
            spans_repositories = settings.get("multiRepo") is True and (is_repository or has_left_repository)
            if spans_repositories and not repository_root:
                return folder
            if is_repository and not has_left_repository:
                repository_root = folder
        has_left_repository = has_left_repository or is_repository
    return repository_root or nearest


def _above(folder: str) -> list[str]:
    """The folders that hold `folder`, nearest first, up to the home folder if that is one of them."""
    home = _home()
    found: list[str] = []
    while os.path.dirname(folder) != folder and home not in found:
        folder = os.path.dirname(folder)
        found.append(folder)
    return found


def _main_checkout(top: str) -> str | None:
    """Where `top` is a linked worktree, the folder that holds its repository. Asking git would take a process."""
    link = _text(os.path.join(top, ".git")).strip()
    if not link.startswith("gitdir:"):
        return None
    private = os.path.join(top, link.removeprefix("gitdir:").strip())
    # A submodule has such a link too, but no common folder.
    common = _text(os.path.join(private, "commondir")).strip()
    if not common:
        return None
    return os.path.dirname(os.path.realpath(os.path.join(private, common)))


def _lists_sub_repo(settings: dict[str, object], name: str) -> bool:
    listed = settings.get("sub_repos")
    planning = settings.get("planning")
    if listed is None and isinstance(planning, dict):
        listed = planning.get("sub_repos")
    return isinstance(listed, list) and name in listed


def _settings(root: str) -> dict[str, object]:
    """Empty for a broken file, which `config` reports if this turns out to be the project."""
    try:
        document = json.loads(_text(child(child(root, ".planning"), "config.json")))
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def _text(path: str) -> str:
    try:
        return decode(read_bytes(path, _MAX_BYTES))
    except OSError:
        return ""


def _home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def _is_planned(folder: str) -> bool:
    return os.path.isdir(child(folder, ".planning"))


def _is_repository(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, ".git"))
