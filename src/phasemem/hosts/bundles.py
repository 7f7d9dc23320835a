"""The files that a host is given: the shipped assets, with their prompts rewritten to call this installation."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from phasemem import assets
from phasemem.files import make_private_folder, write_atomically
from phasemem.patterns import regex

#: Each file's text, by its path within the bundle.
Bundle = dict[str, str]

#: This installation, wherever PATH leads.
PROGRAM = [sys.executable, "-P", "-m", "phasemem"]
#: A call in a prompt, at the start of a line or after a backtick: `PATH="$PATH:$HOME/.local/bin" phasemem recall`.
#: As written it also looks where pipx and uv put programs, for a plugin that nobody rewrites.
_CALL = regex(r'(?m)(?P<before>^ *|`)(?:PATH="\$PATH:\$HOME/\.local/bin" )?phasemem(?= [a-z"-])')


def asset_files(*folders: str) -> Bundle:
    """The files of some top-level folders, by their paths from the top."""
    root = assets.root()
    files: Bundle = {}
    for folder in folders:
        files |= read(root / folder, top=root)
    return files


def prompts(*folders: str, program: list[str] = PROGRAM) -> Bundle:
    """The files of some folders, with each prompt calling phasemem by its whole path: an agent's PATH is not ours."""
    # Git Bash takes a Windows path with forward slashes.
    command = shlex.join(word.replace(os.sep, "/") for word in program)
    files = asset_files(*folders)
    for name, text in files.items():
        if name.endswith((".md", ".sh")):
            files[name] = _CALL.sub(lambda call: call["before"] + command, text)
    return files


def without_prefix(files: Bundle, prefix: str) -> Bundle:
    return {name.removeprefix(prefix): text for name, text in files.items()}


def read(folder: Path, top: Path) -> Bundle:
    """The files below `folder`, by their paths from `top`."""
    return {path.relative_to(top).as_posix(): path.read_text("utf-8") for path in files_below(folder)}


def write(folder: Path, files: Bundle) -> None:
    """Make `folder` hold these files and no others."""
    make_private_folder(str(folder.parent))
    shutil.rmtree(folder, ignore_errors=True)
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(str(path), text)


def files_below(folder: Path) -> Iterator[Path]:
    """A link counts as a file, even one to a folder."""
    return (path for path in sorted(folder.rglob("*")) if path.is_symlink() or not path.is_dir())
