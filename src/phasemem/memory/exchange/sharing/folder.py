"""Read and write the shared files. Each has one line of JSON as its front matter, and then the text, if any."""

import datetime
import json
import os
from collections import defaultdict
from dataclasses import replace

from phasemem import guard
from phasemem.checkout.project import Project
from phasemem.files import write_atomically
from phasemem.memory.exchange.sharing.things import FIELDS, Kind, Thing, timestamp

#: For each thing's key, all the files that speak of it.
Files = defaultdict[str, list[Thing]]


def read(project: Project, folder: str, faults: list[str]) -> Files:
    """The folder's sound files. Each of the others adds a line to `faults`."""
    files: Files = defaultdict(list)
    if not os.path.isdir(folder):
        return files
    for name in sorted(os.listdir(folder)):
        if name.partition("-")[0] not in FIELDS:
            continue
        path = os.path.join(folder, name)
        text = project.text(path)
        try:
            thing = _parse(text, path)
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            refusal = guard.credential(text)
            cause = f"holds a credential ({refusal.kind})" if refusal else "is not as phasemem wrote it"
            shown = guard.printable(project.relative(path))
            faults.append(f"{shown} {cause}, and was passed over; restore it or delete it")
        else:
            files[thing.key].append(thing)
    return files


def _parse(text: str, path: str) -> Thing:
    _, head, _, *body = text.split("\n")
    stated = json.loads(head)
    kind = Kind(stated["kind"])
    about = {field: stated[field] for field in FIELDS[kind]}
    at = datetime.datetime.fromisoformat(stated["at"]).astimezone(datetime.UTC)
    thing = Thing(kind, about, "\n".join(body).removesuffix("\n"), timestamp(at), path)
    if thing.file_name != os.path.basename(path):
        raise ValueError("the file was edited")
    if guard.credential(" ".join(about.values())):
        raise ValueError("its front matter holds a credential")
    return thing


def write(folder: str, thing: Thing) -> Thing:
    """Returns the thing with the path of its new file."""
    os.makedirs(folder, exist_ok=True)
    head = json.dumps({"kind": thing.kind, **thing.about, "at": thing.at}, ensure_ascii=False)
    body = f"{thing.text}\n" if thing.text else ""
    path = os.path.join(folder, thing.file_name)
    write_atomically(path, f"---\n{head}\n---\n{body}")
    return replace(thing, path=path)
