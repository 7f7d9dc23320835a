"""Which items and phases speak of a file of the project's code."""

import posixpath
from collections import defaultdict
from collections.abc import Collection

from phasemem.memory.history.view import View
from phasemem.model import Item, Phase
from phasemem.patterns import regex
from phasemem.planning.syntax import prose

#: A file that a project has at its root and in other folders too, so that its bare name is the root's.
_OF_ANY_FOLDER = regex(r"\w+file|README\.md|\.\w+|package\.json|tsconfig\.json|\w+\.toml|go\.mod")


class Files:
    """Get it with `view.derived(Files)`. Each `paths` are one file's, from the project's root: now and before."""

    def __init__(self, view: View) -> None:
        self._view = view
        #: By a file's name, each path that plans and summaries list for it, with the keys of their phases.
        self._listed: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for shelved in view.shelves.values():
            for path in shelved.outline.files:
                self._listed[posixpath.basename(path)][path].add(shelved.drawer.phase)
        #: By a file's name, the items that list it among their files.
        self._listing: dict[str, list[Item]] = defaultdict(list)
        self._holders: dict[str, list[Item]] = {}
        for row in view.rows:
            for name in {posixpath.basename(path) for path in row.item.detail.get("files", ())}:
                self._listing[name].append(row.item)

    def phases_that_changed(self, paths: Collection[str]) -> list[Phase]:
        """Those whose plans or summaries list it, oldest first."""
        keys = {
            key
            for path in paths
            for listed, of_path in self._listed.get(posixpath.basename(path), {}).items()
            for key in of_path
            if self._means(listed, path, key)
        }
        return [phase for phase in self._view.phases if phase.key in keys]

    def items_listing(self, paths: Collection[str]) -> list[Item]:
        """Those that list it among their files, as a problem does the files of its fix."""
        found = {}
        for path in paths:
            for item in self._listing.get(posixpath.basename(path), ()):
                if any(self._means(listed, path, item.phase_key) for listed in item.detail["files"]):
                    found[item.id] = item
        return list(found.values())

    def items_naming(self, paths: Collection[str]) -> list[Item]:
        """Those whose words name it."""
        found = {}
        for path in paths:
            name = posixpath.basename(path)
            for item in self._holding(name):
                named = paths_in(item.text, name)
                if has_spaced_path(item.text, path) or any(self._means(each, path, item.phase_key) for each in named):
                    found[item.id] = item
        return list(found.values())

    def _holding(self, name: str) -> list[Item]:
        if name not in self._holders:
            self._holders[name] = [row.item for row in self._view.rows if name in row.item.text]
        return self._holders[name]

    def _means(self, named: str, path: str, phase_key: str) -> bool:
        """Whether a phase that writes `named` means `path`. A short name may fit several files, as `index.ts` does."""
        if named == path or (named.endswith(f"/{path}") and ("/" in path or named.startswith("/"))):
            return True
        if not path.endswith(f"/{named}"):
            return False
        listed = self._listed.get(posixpath.basename(path), {})
        # A name with no extension is in no plan's list.
        if _OF_ANY_FOLDER.fullmatch(named) and (named in listed or "." not in named):
            return phase_key in listed.get(path, ()) and phase_key not in listed.get(named, ())
        rivals = [other for other in listed if other.endswith(f"/{named}") and not _is_one_file(other, path)]
        if not rivals:
            return True
        changed_this = any(phase_key in keys for other, keys in listed.items() if other == path)
        return changed_this and not any(phase_key in listed[other] for other in rivals)


def paths_in(text: str, name: str) -> list[str]:
    """How a text writes the files of one name, with as much of their folders as it gives."""
    paths = [path for path in prose.file_paths(text) if posixpath.basename(path) == name]
    if paths or "." in name.lstrip("."):
        return paths
    # A name with no extension, such as Makefile, is a file's only where it is set as code.
    return [name] if f"`{name}`" in text else []


def has_spaced_path(text: str, path: str) -> bool:
    """Whether a text has a path with a space in it. Until the file is known, nothing tells where such a path starts."""
    space = path.find(" ")
    return space >= 0 and path[path.rfind("/", 0, space) + 1 :] in text


def _is_one_file(one: str, other: str) -> bool:
    return one == other or one.endswith(f"/{other}") or other.endswith(f"/{one}")
