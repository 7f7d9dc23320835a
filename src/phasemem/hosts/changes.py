"""The files that one install writes, with a receipt by which an uninstall leaves them as they were."""

import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from phasemem import assets, home
from phasemem.checkout.json_file import read_json
from phasemem.checkout.project import Project
from phasemem.errors import PhasememError
from phasemem.files import make_private_folder, restyled_json, write_atomically
from phasemem.model import digest, make_id

#: This installation, wherever PATH leads.
PROGRAM = [sys.executable, "-P", "-m", "phasemem"]
GSD_LEDGER = ".gsd-capabilities.json"
#: By file, the keys that a host's own tool writes for its bookkeeping. Anywhere else they are the user's.
_BOOKKEEPING = {GSD_LEDGER: ("version", "updatedAt")}
#: A call in a prompt. As written it also looks where pipx and uv put programs, for a plugin that nobody rewrites.
_CALL = re.compile(r'(?m)(^ *|`)(?:PATH="\$PATH:\$HOME/\.local/bin" )?phasemem(?= [a-z-])')


@dataclass(frozen=True, slots=True)
class OtherInstall:
    roots: list[str]
    #: Empty where its receipt does not say.
    program: list[str]


class Changes:
    def __init__(self, host: str, project: Project, is_global: bool, dry_run: bool) -> None:
        self.host = host
        self.project, self.is_global, self.dry_run = project, is_global, dry_run
        #: What was changed, or would be; and what the user should know.
        self.changed: list[str] = []
        self.notes: list[str] = []
        #: Where this install's bundle is put together.
        self.bundle = Path(home.data_folder(), "hosts", host)
        self._path = self.bundle.with_name(f"{host}-{'global' if is_global else make_id(project.root)}.json")
        receipt = _receipt(self._path)
        self._before: dict[str, str | None] = receipt.get("before", {})
        self._ours: dict[str, str] = receipt.get("ours", {})
        self._folders: list[str] = receipt.get("folders", [])
        #: The root of each project that this install was run in, and the file that has its hooks switched on.
        self.switches: dict[str, str] = receipt.get("switches", {})
        #: The phasemem that this install calls.
        self.program: list[str] = receipt.get("program", [])

    @property
    def has_receipt(self) -> bool:
        return self._path.exists()

    def others(self) -> list[OtherInstall]:
        """The installs into this host from other projects, and the global one."""
        paths = sorted(self.bundle.parent.glob(f"{self.host}-*.json"))
        receipts = [_receipt(path) for path in paths if path != self._path]
        return [OtherInstall(list(each.get("switches", {})), each.get("program", [])) for each in receipts]

    @property
    def is_last(self) -> bool:
        """Whether no other project, and no global install, uses this host's bundle."""
        return not self.others()

    def _siblings(self, root: str) -> dict[Path, dict[str, Any]]:
        """The receipts of the other installs that serve a project."""
        others = {path: _receipt(path) for path in sorted(self.bundle.parent.glob("*.json")) if path != self._path}
        return {path: receipt for path, receipt in others.items() if root in receipt.get("switches", {})}

    def is_shared(self, root: str) -> bool:
        """Whether another install needs this project's switch to stay on."""
        return any(each["switches"][root] == self.switches[root] for each in self._siblings(root).values())

    def has_edited(self, path: Path) -> bool:
        return str(path) in self._before

    def created_in_project(self) -> list[Path]:
        """The files that are there only for this install. The project's switch is for everyone, and is not one."""
        created = {*self._ours, *(name for name, held in self._before.items() if held is None)}
        paths = map(Path, created - set(self.switches.values()))
        return [path for path in paths if path.is_relative_to(self.project.root)]

    def adopt(self, other: "Changes", paths: Iterable[Path]) -> None:
        """Take over from another install what it knows of some files."""
        for path in paths:
            name = str(path)
            if name in other._before:
                self._before.setdefault(name, other._before.pop(name))
            if name in other._ours:
                self._ours.setdefault(name, other._ours.pop(name))
            self._folders += [each for each in other._folders if Path(each).is_relative_to(path.parent)]
            self._folders += [each for each in other._folders if path.is_relative_to(each)]

    def shown(self, path: Path) -> str:
        return self.project.relative(str(path)) if path.is_relative_to(self.project.root) else str(path)

    def checked(self, path: Path) -> Path:
        if path.is_relative_to(self.project.root) and not self.is_global and not self.project.holds(str(path)):
            raise PhasememError(
                f"{self.shown(path)} is behind a link that leads out of the project; nothing was changed"
            )
        return path

    def read(self, path: Path) -> dict[str, Any]:
        """Raises for a file that cannot be parsed, so that it is never rewritten."""
        return read_json(str(self.checked(path)), self.shown(path))

    def watch(self, path: Path) -> None:
        """Note a JSON file's state before this install, or a host's tool, first changes it."""
        self.read(path)
        self._before.setdefault(str(path), path.read_bytes().decode("latin-1") if path.exists() else None)
        self.will_create(path.parent)

    def will_create(self, folder: Path) -> None:
        self._folders += [str(each) for each in (folder, *folder.parents) if not each.exists()]

    def before(self, path: Path) -> dict[str, Any]:
        with contextlib.suppress(ValueError):
            return dict(json.loads((self._before.get(str(path)) or "{}").encode("latin-1")))
        return {}

    def edit(self, path: Path, change: Callable[[dict[str, Any]], None]) -> None:
        document = self.read(path)
        change(document)
        if document != self.read(path):
            self.watch(path)
            self._write(path, restyled_json(document, path.read_bytes() if path.exists() else b""))

    def write(self, path: Path, text: str) -> None:
        """A file of our own. One that the user has written or edited is left alone."""
        held = digest(path.read_bytes()) if self.checked(path).is_file() else None
        if held not in (None, digest(text), self._ours.get(str(path))):
            self.notes.append(f"{self.shown(path)} is not as phasemem wrote it, and was left alone")
        else:
            self._ours[str(path)] = digest(text)
            if held != digest(text):
                self._write(path, text)

    def write_only(self, files: dict[Path, str]) -> None:
        """Write our files, and remove those of an earlier install that are no longer among them."""
        for name in sorted(self._ours.keys() - set(map(str, files))):
            self._remove(Path(name), "")
            del self._ours[name]
        for path, text in files.items():
            self.write(path, text)
        self._sweep()

    def _write(self, path: Path, text: str) -> None:
        self.changed.append(self.shown(path))
        if not self.dry_run:
            self.will_create(path.parent)
            if path.is_relative_to(home.data_folder()):
                make_private_folder(str(path.parent))
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(os.path.realpath(path), text)

    def stage(self, files: dict[str, str]) -> bool:
        """Put a host's bundle together outside the project. True when that changed it."""
        held = {path.relative_to(self.bundle).as_posix(): path.read_text("utf-8") for path in _files(self.bundle)}
        if held != files and not self.dry_run:
            make_private_folder(str(self.bundle.parent))
            shutil.rmtree(self.bundle, ignore_errors=True)
            for name, text in files.items():
                (self.bundle / name).parent.mkdir(parents=True, exist_ok=True)
                write_atomically(str(self.bundle / name), text)
        return held != files

    def run(self, command: list[str], does: str) -> None:
        """Have the host's own tool make a change."""
        self.changed.append(does)
        if not self.dry_run:
            ask(command, self.project)

    def keep_receipt(self) -> None:
        if not self.dry_run:
            make_private_folder(str(self._path.parent))
            receipt: dict[str, object] = {
                "before": self._before,
                "ours": self._ours,
                "folders": sorted(set(self._folders)),
            }
            receipt |= {"switches": self.switches, "program": self.program}
            write_atomically(str(self._path), json.dumps(receipt), 0o600)

    def take_back(self, usual: dict[Path, str]) -> None:
        """Remove our files, and undo mere reformatting. `usual` are the files that an install would write today."""
        for name in sorted({*self._ours, *map(str, usual)}):
            self._remove(Path(name), usual.get(Path(name), ""))
        if self.dry_run:
            return
        for name in self._before:
            self._undo_reformatting(Path(name))
        self._sweep()
        if self.is_last:
            shutil.rmtree(self.bundle, ignore_errors=True)
        self._bequeath()
        self._path.unlink(missing_ok=True)

    def restore(self, path: Path) -> None:
        """Be done with a watched file, from which our part has been taken out."""
        if not self.dry_run:
            self._undo_reformatting(path)
        del self._before[str(path)]

    def _remove(self, path: Path, usual: str) -> None:
        if not (path.is_file() and self.checked(path)):
            return
        if digest(path.read_bytes()) not in (self._ours.get(str(path)), digest(usual)):
            self.notes.append(f"{self.shown(path)} has been edited, and was left alone")
            return
        self.changed.append(self.shown(path))
        if not self.dry_run:
            path.unlink()
            if path.parent.name.startswith("phasemem"):
                self._folders.append(str(path.parent))

    def _undo_reformatting(self, path: Path) -> None:
        ignored = _BOOKKEEPING.get(path.name, ())
        if not path.is_file() or _essence(self.read(path), ignored) != _essence(self.before(path), ignored):
            return
        held = self._before[str(path)]
        if held is None:
            path.unlink()
        else:
            path.write_bytes(held.encode("latin-1"))

    def _sweep(self) -> None:
        """Remove the folders that we made and that hold no file."""
        if self.dry_run:
            return
        for folder in sorted(set(self._folders), reverse=True):
            if not any(_files(Path(folder))):
                shutil.rmtree(folder, ignore_errors=True)

    def _bequeath(self) -> None:
        """Only the first install saw the project as it was, and any of them may be the last to go."""
        for root, name in self.switches.items():
            folders = [each for each in self._folders if Path(each).is_relative_to(root) and os.path.isdir(each)]
            for path, receipt in self._siblings(root).items():
                if name in self._before and receipt["switches"][root] == name:
                    receipt["before"].setdefault(name, self._before[name])
                receipt["folders"] = sorted({*receipt["folders"], *folders})
                write_atomically(str(path), json.dumps(receipt), 0o600)


def _receipt(path: Path) -> dict[str, Any]:
    return read_json(str(path), str(path))


def _files(folder: Path) -> Iterator[Path]:
    return (path for path in sorted(folder.rglob("*")) if path.is_symlink() or not path.is_dir())


def _essence(value: Any, ignored: tuple[str, ...] = ()) -> Any:
    """A JSON value without what says nothing."""
    if not isinstance(value, dict):
        return value
    inner = {key: _essence(each) for key, each in value.items() if key not in ignored}
    return {key: each for key, each in inner.items() if each not in ({}, [], None)}


def asset_files(*folders: str) -> dict[str, str]:
    """The files of some top-level folders, by their paths from the top."""
    root = assets.root()
    return {
        path.relative_to(root).as_posix(): path.read_text("utf-8") for name in folders for path in _files(root / name)
    }


def prompts(*folders: str, program: list[str] = PROGRAM) -> dict[str, str]:
    """The files of some folders, with each prompt calling phasemem by its whole path: an agent's PATH is not ours."""
    # Git Bash takes a Windows path with forward slashes.
    command = shlex.join(word.replace(os.sep, "/") for word in program)
    files = asset_files(*folders)
    for name, text in files.items():
        if name.endswith(".md"):
            files[name] = _CALL.sub(lambda call: call[1] + command, text)
    return files


def ask(command: list[str], project: Project) -> str:
    """What a host's tool prints."""
    try:
        done = subprocess.run(command, cwd=project.root, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PhasememError(f"{os.path.basename(command[0])} did not run ({error})") from None
    if done.returncode:
        said = " ".join((done.stderr or done.stdout).decode("utf-8", "replace").split())[-400:]
        raise PhasememError(f"{os.path.basename(command[0])} failed: {said}")
    return done.stdout.decode("utf-8", "replace")
