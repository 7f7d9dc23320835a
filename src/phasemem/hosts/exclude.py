"""Keeping an install's files out of git, by a block of its own in the repository's `info/exclude`."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from phasemem.errors import PhasememError
from phasemem.hosts.changes import Changes, ask
from phasemem.patterns import regex

_LAST_LINE = b"# end of phasemem's files\n"
#: What a pattern of git's would take for a wildcard or an escape.
_SPECIAL_CHARACTER = regex(r"([][*?\\])")


@dataclass(frozen=True, slots=True)
class _Block:
    """Where one install's patterns go."""

    file: Path
    first_line: bytes
    #: The project's folder within its worktree, with a closing slash. Empty at the top.
    prefix: str

    def listing(self, sources: list[str]) -> bytes:
        if not sources:
            return b""
        escaped = [_SPECIAL_CHARACTER.sub(r"\\\1", self.prefix + source) for source in sources]
        patterns = [os.fsencode(f"/{path}\n") for path in escaped]
        return b"".join([self.first_line, *patterns, _LAST_LINE])

    def put_into(self, content: bytes, sources: list[str]) -> bytes:
        """The file's `content`, with this block listing `sources`."""
        old_block = re.search(re.escape(self.first_line) + rb"(?:/.*\n)*" + re.escape(_LAST_LINE), content)
        if old_block:
            return content.replace(old_block[0], self.listing(sources))
        # At the top, so that it makes no difference whether the file ends with a line break.
        return self.listing(sources) + content


def keep_out(changes: Changes) -> None:
    """These files name folders of this machine, so they would be wrong in anyone else's clone."""
    block = _find_block(changes)
    if block is None:
        return
    sources = sorted(changes.shown(path) for path in changes.created_in_project())
    _write_block(changes, block, sources)
    if sources:
        _warn_if_tracked(changes, sources)


def let_in(changes: Changes) -> None:
    if block := _find_block(changes):
        _write_block(changes, block, [])


def _find_block(changes: Changes) -> _Block | None:
    """None for a global install, and where there is no repository."""
    if changes.is_global:
        return None
    try:
        answer = ask(["git", "rev-parse", "--git-common-dir", "--git-dir", "--show-prefix"], changes.project)
    except PhasememError:
        return None
    common, own, prefix = answer.split("\n")[:3]
    common_folder = Path(changes.project.root, common).resolve()
    own_folder = Path(changes.project.root, own).resolve()
    # All worktrees and all projects of a repository share the file. The label still holds when the repository moves.
    worktree = os.path.relpath(own_folder, common_folder)
    return _Block(
        file=common_folder / "info" / "exclude",
        first_line=os.fsencode(f"# phasemem install {changes.host}, in {worktree}/{prefix}\n"),
        prefix=prefix,
    )


def _write_block(changes: Changes, block: _Block, sources: list[str]) -> None:
    old_content = block.file.read_bytes() if block.file.is_file() else b""
    new_content = block.put_into(old_content, sources)
    if new_content == old_content:
        return
    changes.changed.append(changes.shown(block.file))
    if changes.dry_run:
        return
    changes.will_create(block.file.parent)
    block.file.parent.mkdir(exist_ok=True)
    if new_content:
        block.file.write_bytes(new_content)
    else:
        block.file.unlink()


def _warn_if_tracked(changes: Changes, sources: list[str]) -> None:
    listing = ask(["git", "--literal-pathspecs", "ls-files", "-z", "--", *sources], changes.project)
    tracked = listing.split("\0")[:-1]
    if tracked:
        changes.notes.append(
            f"git tracks {len(tracked)} of these files, such as {tracked[0]}, and they name this machine's folders; "
            "git rm --cached takes them out"
        )
