"""`init`: switch memory on in a project's GSD settings, keeping all else in that file as it is."""

import json
import os
import re
from dataclasses import dataclass, replace

from phasemem import config
from phasemem.errors import NotFound, PhasememError, Refused
from phasemem.files import child, write_atomically
from phasemem.model import Synced
from phasemem.opening import TUNNELS, Opening


@dataclass(frozen=True, slots=True)
class Initialised:
    wing: str
    #: The files that were written.
    changed: list[str]
    synced: Synced


def switch_on(opening: Opening) -> list[str]:
    project = opening.project
    if not os.path.isdir(project.planning):
        raise NotFound(f"there is no {project.relative(project.planning)} in {project.root}; start a GSD project first")
    if opening.settings.read_only:
        raise Refused("init writes to the palace; turn read_only off first")
    path = child(project.planning, "config.json")
    shown = project.relative(path)
    if not project.holds(path):
        raise Refused(f"{shown} is a link that leads out of the project; set phasemem.enabled there yourself")
    # Running `init` is the user's own word for whichever wing the settings name.
    opening.wish = replace(opening.wish, trusted=True)
    ledger = opening.to_write(join=True).ledger
    if opening.settings.cross_project_tunnels:
        with ledger.transaction():
            ledger.curation.consent(TUNNELS)
        opening.to_write(join=True)

    document = config.read_json(path, shown)
    name = next((key for key in document if key.strip().lower() == "phasemem"), "phasemem")
    section = document.get(name)
    section = section if isinstance(section, dict) else {}
    wanted: dict[str, object] = {"enabled": True}
    if wing := opening.layers[0].values.get("wing"):
        wanted["wing"] = wing
    if all(section.get(key) == value for key, value in wanted.items()):
        return []
    document[name] = {key: value for key, value in section.items() if key.lower() not in wanted} | wanted
    indent = re.search(r"^[ \t]+", project.text(path), re.M)
    try:
        text = json.dumps(document, indent=indent[0] if indent else 2, ensure_ascii=False)
        write_atomically(os.path.realpath(path), text + "\n")
    except OSError as error:
        raise PhasememError(f"cannot write {shown}: {error.strerror}") from None
    return [shown]
