"""What one install has done, kept in the data folder so that an uninstall can leave everything as it was."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from phasemem.checkout.json_file import read_json
from phasemem.files import make_private_folder, write_atomically

#: Gives each byte a character of its own, so that JSON can hold any file exactly.
_BYTES_AS_TEXT = "latin-1"


@dataclass(slots=True)
class Receipt:
    """Files and folders are named by their whole paths. The fields after `path` are the stored keys."""

    path: Path
    #: What each of the user's files held before it was first edited. None where there was no such file.
    before: dict[str, str | None]
    #: The digest of each file that is wholly ours.
    ours: dict[str, str]
    #: The folders that were made for them.
    folders: list[str]
    #: The root of each project that the install was run in, and the file that has its hooks switched on.
    switches: dict[str, str]
    #: The phasemem that the install calls. Empty where the receipt does not say.
    program: list[str]
    #: The project, in the receipt of its roles. Empty in any other.
    root: str

    @classmethod
    def load(cls, path: Path) -> "Receipt":
        """An empty receipt where there is no file."""
        stored: dict[str, Any] = read_json(str(path), str(path))
        return cls(
            path=path,
            before=stored.get("before", {}),
            ours=stored.get("ours", {}),
            folders=stored.get("folders", []),
            switches=stored.get("switches", {}),
            program=stored.get("program", []),
            root=stored.get("root", ""),
        )

    def save(self) -> None:
        stored = {
            "before": self.before,
            "ours": self.ours,
            "folders": sorted(set(self.folders)),
            "switches": self.switches,
            "program": self.program,
            "root": self.root,
        }
        make_private_folder(str(self.path.parent))
        write_atomically(str(self.path), json.dumps(stored), 0o600)

    def remember_original(self, file: Path) -> None:
        """Only the first call for a file counts."""
        content = None
        if file.exists():
            content = file.read_bytes().decode(_BYTES_AS_TEXT)
        self.before.setdefault(str(file), content)

    def original(self, file: Path) -> bytes | None:
        content = self.before.get(str(file))
        if content is None:
            return None
        return content.encode(_BYTES_AS_TEXT)

    def others(self, pattern: str = "*") -> list["Receipt"]:
        """The receipts of the other installs, or of those whose names match `pattern`."""
        paths = sorted(self.path.parent.glob(f"{pattern}.json"))
        return [Receipt.load(path) for path in paths if path != self.path]

    def siblings(self, root: str) -> list["Receipt"]:
        """The receipts of the other installs that serve a project."""
        return [other for other in self.others() if root in other.switches]

    def shares_switch(self, root: str) -> bool:
        """Whether another install needs this project's switch to stay on."""
        return any(sibling.switches[root] == self.switches[root] for sibling in self.siblings(root))

    def adopt(self, other: "Receipt", files: Iterable[Path]) -> None:
        """Take over from another install what it knows of some files."""
        for file in files:
            name = str(file)
            if name in other.before:
                self.before.setdefault(name, other.before.pop(name))
            if name in other.ours:
                self.ours.setdefault(name, other.ours.pop(name))
            for folder in other.folders:
                if Path(folder).is_relative_to(file.parent) or file.is_relative_to(folder):
                    self.folders.append(folder)

    def bequeath(self) -> None:
        """Tell the installs that stay what a project was like. Only the first saw it so, and any may be last to go."""
        for root, switch in self.switches.items():
            folders = [folder for folder in self.folders if Path(folder).is_relative_to(root) and os.path.isdir(folder)]
            for sibling in self.siblings(root):
                if switch in self.before and sibling.switches[root] == switch:
                    sibling.before.setdefault(switch, self.before[switch])
                sibling.folders += folders
                sibling.save()
