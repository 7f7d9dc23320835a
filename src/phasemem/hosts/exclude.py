"""Keeping an install's files out of git, by a block of its own in the repository's `info/exclude`."""

import os
import re
from pathlib import Path

from phasemem.errors import PhasememError
from phasemem.hosts.changes import Changes, ask


def keep_out(changes: Changes) -> None:
    """These files name folders of this machine, so they would be wrong in anyone else's clone."""
    names = sorted(changes.shown(path) for path in changes.created_in_project())
    if not (_set_block(changes, names) and names):
        return
    tracked = ask(["git", "--literal-pathspecs", "ls-files", "-z", "--", *names], changes.project).split("\0")[:-1]
    if tracked:
        changes.notes.append(
            f"git tracks {len(tracked)} of these files, such as {tracked[0]}, and they name this machine's folders; "
            "git rm --cached takes them out"
        )


def let_in(changes: Changes) -> None:
    _set_block(changes, [])


def _set_block(changes: Changes, names: list[str]) -> bool:
    """False where there is no repository."""
    if changes.is_global:
        return False
    question = ["git", "rev-parse", "--git-common-dir", "--git-dir", "--show-prefix"]
    try:
        common, own, prefix = ask(question, changes.project).split("\n")[:3]
    except PhasememError:
        return False
    root = Path(changes.project.root)
    path = (root / common).resolve() / "info" / "exclude"
    # All worktrees and all projects of a repository share the file. The label still holds when the repository moves.
    worktree = os.path.relpath((root / own).resolve(), path.parents[1])
    opening = os.fsencode(f"# phasemem install {changes.host}, in {worktree}/{prefix}\n")
    closing = b"# end of phasemem's files\n"
    held = path.read_bytes() if path.is_file() else b""
    patterns = [os.fsencode("/" + re.sub(r"([][*?\\])", r"\\\1", prefix + name) + "\n") for name in names]
    block = b"".join([opening, *patterns, closing]) if names else b""
    old = re.search(re.escape(opening) + rb"(?:/.*\n)*" + re.escape(closing), held)
    # At the top, so that it makes no difference whether the file ends with a line break.
    wanted = held.replace(old[0], block) if old else block + held
    if wanted == held:
        return True
    changes.changed.append(changes.shown(path))
    if changes.dry_run:
        return True
    changes.will_create(path.parent)
    path.parent.mkdir(exist_ok=True)
    if wanted:
        path.write_bytes(wanted)
    else:
        path.unlink()
    return True
