"""Every change that an install makes goes through `Changes`, which can rehearse it, list it and take it back."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from phasemem import home
from phasemem.checkout.json_file import read_json
from phasemem.checkout.project import Project
from phasemem.errors import PhasememError
from phasemem.files import make_private_folder, restyled_json, write_atomically
from phasemem.hosts import bundles
from phasemem.hosts.receipt import Receipt
from phasemem.model import digest, make_id

#: The object in a JSON file.
Document = dict[str, Any]

GSD_LEDGER = ".gsd-capabilities.json"
#: By file, the keys that a host's own tool writes for its bookkeeping. Anywhere else they are the user's.
_BOOKKEEPING = {GSD_LEDGER: ("version", "updatedAt")}
_TOOL_WAIT_S = 120
_COMPLAINT_CHARS = 400


class Changes:
    """One install into one host, for one project or for all. With `dry_run`, nothing is written."""

    def __init__(self, host: str, project: Project, is_global: bool, dry_run: bool) -> None:
        self.host = host
        self.project = project
        self.is_global = is_global
        self.dry_run = dry_run
        #: What was changed, or would be.
        self.changed: list[str] = []
        #: What the user should know.
        self.notes: list[str] = []
        self.bundle_folder = Path(home.data_folder(), "hosts", host)
        scope = "global" if is_global else make_id(project.root)
        self.receipt = Receipt.load(self.bundle_folder.with_name(f"{host}-{scope}.json"))

    def other_installs(self) -> list[Receipt]:
        """The installs into this host from other projects, and the global one."""
        return self.receipt.others(f"{self.host}-*")

    @property
    def is_last(self) -> bool:
        """Whether no other project, and no global install, uses this host's bundle."""
        return not self.other_installs()

    def has_edited(self, path: Path) -> bool:
        return str(path) in self.receipt.before

    def created_in_project(self) -> list[Path]:
        """The files that are there only for this install. The project's switch is for everyone, and is not one."""
        created = set(self.receipt.ours)
        created |= {name for name, original in self.receipt.before.items() if original is None}
        created -= set(self.receipt.switches.values())
        return [path for path in map(Path, created) if path.is_relative_to(self.project.root)]

    def shown(self, path: Path) -> str:
        """A path as the user is told it."""
        if path.is_relative_to(self.project.root):
            return self.project.relative(str(path))
        return str(path)

    def check_stays_in_project(self, path: Path) -> None:
        """A repository's links must not lead an install to the user's other files."""
        is_projects = not self.is_global and path.is_relative_to(self.project.root)
        if is_projects and not self.project.holds(str(path)):
            raise PhasememError(
                f"{self.shown(path)} is behind a link that leads out of the project; nothing was changed"
            )

    def read(self, path: Path) -> Document:
        """Raises for a file that cannot be parsed, so that it is never rewritten."""
        self.check_stays_in_project(path)
        return read_json(str(path), self.shown(path))

    def watch(self, path: Path) -> None:
        """Note a JSON file's state before this install, or a host's tool, first changes it."""
        self.read(path)
        self.receipt.remember_original(path)
        self.will_create(path.parent)

    def will_create(self, folder: Path) -> None:
        self.receipt.folders += [str(path) for path in (folder, *folder.parents) if not path.exists()]

    def before(self, path: Path) -> Document:
        """What a watched file held at first."""
        try:
            return dict(json.loads(self.receipt.original(path) or b"{}"))
        except ValueError:
            return {}

    def edit(self, path: Path, change: Callable[[Document], None]) -> None:
        """Change one of the user's JSON files, and keep its style."""
        document = self.read(path)
        change(document)
        if document == self.read(path):
            return
        self.watch(path)
        old_content = path.read_bytes() if path.exists() else b""
        self._write(path, restyled_json(document, old_content))

    def write(self, path: Path, text: str) -> None:
        """A file of our own. One that the user has written or edited is left alone."""
        self.check_stays_in_project(path)
        if path.is_file() and not self._is_as_we_wrote_it(path, text):
            self.notes.append(f"{self.shown(path)} is not as phasemem wrote it, and was left alone")
            return
        self.receipt.ours[str(path)] = digest(text)
        if not path.is_file() or digest(path.read_bytes()) != digest(text):
            self._write(path, text)

    def write_only(self, files: dict[Path, str]) -> None:
        """Write our files, and remove those of an earlier install that are no longer among them."""
        outdated = self.receipt.ours.keys() - set(map(str, files))
        for name in sorted(outdated):
            self._remove(Path(name), current_text="")
            del self.receipt.ours[name]
        for path, text in files.items():
            self.write(path, text)
        self._remove_empty_folders()

    def stage(self, files: bundles.Bundle) -> bool:
        """Put a host's bundle together outside the project. True when that changed it."""
        if files == bundles.read(self.bundle_folder, top=self.bundle_folder):
            return False
        if not self.dry_run:
            bundles.write(self.bundle_folder, files)
        return True

    def run(self, command: list[str], listed_as: str) -> None:
        """Have the host's own tool make a change."""
        self.changed.append(listed_as)
        if not self.dry_run:
            ask(command, self.project)

    def keep_receipt(self) -> None:
        if not self.dry_run:
            self.receipt.save()

    def take_back(self, current_files: dict[Path, str]) -> None:
        """Remove our files, and undo mere reformatting. `current_files` are those that an install would write today."""
        for name in sorted({*self.receipt.ours, *map(str, current_files)}):
            path = Path(name)
            self._remove(path, current_files.get(path, ""))
        if self.dry_run:
            return
        for name in self.receipt.before:
            self._undo_reformatting(Path(name))
        self._remove_empty_folders()
        if self.is_last:
            shutil.rmtree(self.bundle_folder, ignore_errors=True)
        self.receipt.bequeath()
        self.receipt.path.unlink(missing_ok=True)

    def restore(self, path: Path) -> None:
        """Be done with a watched file, from which our part has been taken out."""
        if not self.dry_run:
            self._undo_reformatting(path)
        del self.receipt.before[str(path)]

    def _is_as_we_wrote_it(self, path: Path, current_text: str) -> bool:
        """Either as the receipt has it, or as an install would write it today."""
        return digest(path.read_bytes()) in (self.receipt.ours.get(str(path)), digest(current_text))

    def _write(self, path: Path, text: str) -> None:
        self.changed.append(self.shown(path))
        if self.dry_run:
            return
        self.will_create(path.parent)
        if path.is_relative_to(home.data_folder()):
            make_private_folder(str(path.parent))
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(os.path.realpath(path), text)

    def _remove(self, path: Path, current_text: str) -> None:
        if not path.is_file():
            return
        self.check_stays_in_project(path)
        if not self._is_as_we_wrote_it(path, current_text):
            self.notes.append(f"{self.shown(path)} has been edited, and was left alone")
            return
        self.changed.append(self.shown(path))
        if self.dry_run:
            return
        path.unlink()
        # A skill's folder is ours by its name, even where no receipt says so.
        if path.parent.name.startswith("phasemem"):
            self.receipt.folders.append(str(path.parent))

    def _undo_reformatting(self, path: Path) -> None:
        """Give a file its old bytes back, if it says what it said then."""
        if not path.is_file():
            return
        ignored = _BOOKKEEPING.get(path.name, ())
        if _essence(self.read(path), ignored) != _essence(self.before(path), ignored):
            return
        original = self.receipt.original(path)
        if original is None:
            path.unlink()
        else:
            path.write_bytes(original)

    def _remove_empty_folders(self) -> None:
        """Those that we made, and that hold no file."""
        if self.dry_run:
            return
        for folder in sorted(set(self.receipt.folders), reverse=True):
            if not any(bundles.files_below(Path(folder))):
                shutil.rmtree(folder, ignore_errors=True)


def _essence(value: Any, ignored_keys: tuple[str, ...] = ()) -> Any:
    """A JSON value without what says nothing."""
    if not isinstance(value, dict):
        return value
    members = {key: _essence(member) for key, member in value.items() if key not in ignored_keys}
    return {key: member for key, member in members.items() if member not in ({}, [], None)}


def ask(command: list[str], project: Project) -> str:
    """What a host's tool prints."""
    tool = os.path.basename(command[0])
    try:
        process = subprocess.run(
            command, cwd=project.root, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TOOL_WAIT_S
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PhasememError(f"{tool} did not run ({error})") from None
    if process.returncode:
        output = (process.stderr or process.stdout).decode("utf-8", "replace")
        complaint = " ".join(output.split())[-_COMPLAINT_CHARS:]
        raise PhasememError(f"{tool} failed: {complaint}")
    return process.stdout.decode("utf-8", "replace")
