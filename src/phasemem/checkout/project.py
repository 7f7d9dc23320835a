"""Find the project: its root, its planning folder and its active workstream."""

import os

from phasemem.checkout.pointers import pointed_workstream
from phasemem.checkout.root import nearest_top, project_root
from phasemem.errors import UsageError
from phasemem.files import child, decode, is_inside, read_bytes

__all__ = ["MAX_FILE_BYTES", "Project", "find_project", "nearest_top", "project_root"]

MAX_FILE_BYTES = 5 * 2**20


class Project:
    """One checkout. Paths are real and absolute; `subproject` is GSD's `GSD_PROJECT`."""

    __slots__ = ("cwd", "planning", "root", "subproject", "workstream")

    def __init__(self, root: str, subproject: str = "", workstream: str = "", cwd: str = "") -> None:
        """`cwd` is the caller's working folder, where that is not this process's."""
        self.root = root
        self.cwd = cwd
        self.subproject = _plain_name(subproject, "GSD_PROJECT")
        self.workstream = _plain_name(workstream, "the workstream")
        top = child(root, ".planning")
        self.planning = child(top, subproject) if subproject else top

    @property
    def active_folder(self) -> str:
        """Where the STATE.md and ROADMAP.md of the work in hand are."""
        return self.folder_of(self.workstream)

    def folder_of(self, workstream: str) -> str:
        return child(child(self.planning, "workstreams"), workstream) if workstream else self.planning

    def relative(self, path: str) -> str:
        return os.path.relpath(path, self.root).replace(os.sep, "/")

    def absolute(self, source: str) -> str:
        return os.path.join(self.root, *source.split("/"))

    def source_of(self, typed: str) -> str:
        """A path that a person typed, from the working folder or the root, as a path from the root."""
        typed = os.path.expanduser(typed)
        cwd = self.cwd or os.getcwd()
        path = os.path.normpath(os.path.join(cwd, typed))
        exists = os.path.lexists(path)
        is_settled = os.path.isabs(typed) or (exists and is_inside(cwd, self.root))
        if not is_settled:
            from_root = os.path.normpath(os.path.join(self.root, typed.replace("\\", "/")))
            if not exists or os.path.lexists(from_root):
                path = from_root
        # Links are resolved in its folder only, so that a file that is a link keeps its own name.
        folder, name = os.path.split(path)
        return self.relative(os.path.join(os.path.realpath(folder), name))

    def place_of(self, typed: str) -> str:
        """As `source_of`, for a path that need not exist: from the working folder if that is in the project."""
        cwd = os.path.realpath(self.cwd or os.getcwd())
        base = cwd if is_inside(cwd, self.root) else self.root
        path = os.path.expanduser(typed).replace("\\", "/")
        return self.relative(os.path.realpath(os.path.join(base, path)))

    def holds(self, path: str) -> bool:
        """Whether `path` stays in the project once its links are resolved."""
        return is_inside(path, self.root)

    def text(self, path: str, limit: int = MAX_FILE_BYTES) -> str:
        """The text of an optional file of the project; empty when it cannot or may not be read."""
        try:
            return decode(read_bytes(path, limit)) if self.holds(path) else ""
        except OSError:
            return ""


def find_project(start: str | None = None, workstream: str | None = None) -> Project:
    root = project_root(start)
    named = (workstream or "").strip() or os.environ.get("GSD_WORKSTREAM", "").strip()
    return Project(root, os.environ.get("GSD_PROJECT", "").strip(), named or pointed_workstream(root))


def _plain_name(name: str, what: str) -> str:
    if any(part in name for part in ("/", "\\", "..", "\n")):
        raise UsageError(f"{what} must be a folder's name, with no slash or '..'")
    return name
