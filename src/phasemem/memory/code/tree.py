"""The files of one commit, and which of them a written path means. Paths are from the repository's top."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

_PLANNING = ".planning"
_PROSE = (".md", ".mdx", ".markdown", ".rst", ".adoc")


def is_planning(path: str) -> bool:
    return f"/{_PLANNING}/" in f"/{path}"


def is_source(path: str) -> bool:
    """Whether an identifier in this file is in use, and not just spoken of."""
    return not is_planning(path) and not path.lower().endswith(_PROSE)


class Tree:
    """Without the planning folder, which is no code."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = frozenset(path for path in paths if not is_planning(path))

    def meant(self, written: str, inside: str) -> list[str]:
        """The files that a text may mean, in the project at `inside`. A folder ends in a slash, and means its files."""
        if written.endswith("/"):
            return sorted(path for path in self.paths if path.startswith(inside + written))
        for path in (inside + written, written):
            if path in self.paths and path.startswith(inside):
                return [path]
        return [path for path in self.ending_in(written) if path.startswith(inside)]

    def ending_in(self, written: str) -> list[str]:
        namesakes = self._by_name.get(posixpath.basename(written), ())
        return [path for path in namesakes if f"/{path}".endswith(f"/{written}")]

    def has_folder(self, written: str) -> bool:
        """At any depth, since a text may leave out the folders above it."""
        return any(f"/{written}" in f"/{path}" for path in self.paths)

    def places(self, inside: str) -> set[str]:
        """The files and folders just below `inside` that hold source."""
        below = (path.removeprefix(inside) for path in self.paths if path.startswith(inside) and is_source(path))
        return {inside + path.partition("/")[0] for path in below}

    @cached_property
    def words(self) -> frozenset[str]:
        """Those of its paths: a module's name need not occur in any file."""
        return frozenset(re.findall(r"\w+", " ".join(filter(is_source, self.paths))))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in sorted(self.paths):
            by_name[posixpath.basename(path)].append(path)
        return by_name
