"""`doctor`: check each thing that memory depends on, and say how to mend it."""

import contextlib
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from phasemem import config, log
from phasemem.config import settings
from phasemem.config.layers import DEFAULT_MODEL
from phasemem.deadline import Deadline
from phasemem.embedding import packages
from phasemem.errors import MemPalaceUnavailable, ModelUnavailable, PhasememError
from phasemem.hosts import tool_health, worktree
from phasemem.hosts.gsd import gsd_health
from phasemem.ledger.database import FILE_NAME
from phasemem.ledger.store import FORMAT_VERSION
from phasemem.ledger.tables.keywords import CORPORA
from phasemem.memory.exchange import external, mirror
from phasemem.memory.ranking import meaning
from phasemem.memory.upkeep import freshness, salvage
from phasemem.memory.upkeep.status import Status
from phasemem.memory.wing.opening import Opening
from phasemem.memory.wing.workspace import Workspace
from phasemem.mempalace.transport import Hub
from phasemem.planning import native
from phasemem.text import words

_MEMPALACE_WAIT_S = 120
#: At most this many items, spread over the wing, are judged for their language.
_LANGUAGE_SAMPLE = 2000
#: From this share of items in other languages on, the English model is the wrong one.
_FOREIGN_SHARE = 0.2
_MOST_SKIPS = 5


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str


def examine(opening: Opening, status: Status) -> list[Check]:
    """To check something more, write a function like those below and add it here."""
    parts = (_project, _settings, _loop, _tool_hooks, _palace, _model, _language, _hub, _mempalace, _artifacts, _skips)
    return [check for part in parts for check in part(opening, status)]


def _project(opening: Opening, status: Status) -> Iterator[Check]:
    project = opening.project
    if os.path.isdir(project.planning) or opening.settings.enabled:
        yield Check("project", "ok", f"{project.root}, in the wing {status.wing}")
    else:
        planning = project.relative(project.planning)
        yield Check("project", "warn", f"there is no {planning} in {project.root}; give --project")
    for note in status.notes:
        yield Check("wing", "warn", note)
    if os.path.lexists(os.path.join(project.root, ".git")) and not shutil.which("git"):
        yield Check("git", "warn", "git is not on PATH, so other clones will not share this wing; install git")
    try:
        native.graph_items(project)
    except PhasememError as error:
        yield Check("graph", "warn", str(error))


def _settings(opening: Opening, status: Status) -> Iterator[Check]:
    for note in (*settings.ignored(opening.layers), *opening.warnings):
        yield Check("settings", "warn", note)


def _loop(opening: Opening, status: Status) -> Iterator[Check]:
    """Whether hooks will run, which takes both our switch and GSD."""
    project = opening.project
    health = gsd_health.Health(is_installed=False)
    if os.path.isdir(project.planning):
        health = gsd_health.examine(project, opening.settings.enabled)
    obstacle = _switched_off(opening) or health.obstacle
    if obstacle:
        yield Check("hooks", "warn", obstacle)
    else:
        yield Check("hooks", "ok", f"on, in {opening.settings.memory_mode} mode")
    if health.obstacle and health.obstacle != obstacle:
        yield Check("gsd", "warn", health.obstacle)
    if health.is_installed and not (health.obstacle or health.faults):
        yield Check("gsd", "ok", "the capability is installed")
    for fault in (*health.faults, *health.clashes):
        yield Check("gsd", "warn", fault)


def _tool_hooks(opening: Opening, status: Status) -> Iterator[Check]:
    """Whether Claude Code and Pi are told of a file or an error unasked."""
    is_wanted = opening.settings.recall_on_read or opening.settings.recall_on_error
    if not is_wanted or _switched_off(opening):
        return
    if not tool_health.hosts_serving(opening.project):
        return
    faults = tool_health.faults(opening.project)
    if not opening.settings.hub:
        yield Check("tools", "ok", "silent, since they need the hub and it is off")
    elif not faults:
        yield Check("tools", "ok", "on, while the hub runs")
    for fault in faults:
        yield Check("tools", "warn", fault)


def _switched_off(opening: Opening) -> str:
    """Why our own switch keeps hooks from running; empty when it does not."""
    if opening.settings.disabled:
        return "hooks are off, because disabled is set; unset it"
    if opening.settings.enabled:
        return ""
    if config.is_on(worktree.with_main_switch(opening.project, opening.layers)):
        return (
            "GSD runs no hooks in this worktree, whose .planning/config.json lacks the main checkout's switch; "
            "commit that file there and merge it, or run phasemem init here"
        )
    return "hooks are off; run phasemem init"


def _palace(opening: Opening, status: Status) -> Iterator[Check]:
    if status.problem:
        yield Check("palace", "fail", status.problem)
    elif part := _damaged_part(opening):
        yield Check("palace", "fail", f"{part} in {status.palace} is damaged; run phasemem repair")
    else:
        sound = Check(
            "palace", "ok", f"{status.palace}, format {FORMAT_VERSION}, {status.drawers} drawers in this wing"
        )
        is_on_a_server = "://" in status.palace
        yield sound if is_on_a_server else _about_folder(opening, status.palace) or sound


def _damaged_part(opening: Opening) -> str | None:
    if damage := _damage(opening):
        return "the keyword index" if "fts5" in damage.lower() else "the palace"
    return None if _has_keywords(opening) else "the keyword index"


def _damage(opening: Opening) -> str | None:
    try:
        if not opening.exists:
            return None
        if damage := opening.database.damage():
            return damage
        return None if salvage.is_whole(opening.database) else "a stored text has changed"
    except PhasememError as error:
        return str(error)


def _about_folder(opening: Opening, folder: str) -> Check | None:
    """What there is to say of the palace's folder, if anything."""
    nearest = folder
    while not os.path.lexists(nearest):
        nearest = os.path.dirname(nearest)
    is_writable = os.path.isdir(nearest) and os.access(nearest, os.W_OK)
    if not is_writable and not opening.settings.read_only:
        return Check("palace", "fail", f"{nearest} is not a writable folder; mend that, or set palace to another")
    if not opening.exists:
        return Check("palace", "ok", f"none yet; the first capture creates {folder}")
    if _is_open_to_others(folder) and _is_open_to_others(os.path.join(folder, FILE_NAME)):
        return Check("palace", "warn", f"other users can read {folder}; run chmod 700 on it")
    return None


def _is_open_to_others(path: str) -> bool:
    return os.name == "posix" and bool(os.stat(path).st_mode & (stat.S_IRWXG | stat.S_IRWXO))


def _has_keywords(opening: Opening) -> bool:
    try:
        for corpus in CORPORA:
            opening.to_read().ledger.keywords.occurrences(corpus, ["check"])
    except PhasememError:
        return False
    return True


def _model(opening: Opening, status: Status) -> Iterator[Check]:
    try:
        embedder = meaning.open_embedder(opening.settings.model, download_wait_s=0)
        dimensions = embedder.embed(["a check"]).shape[1] if embedder else 0
    except ModelUnavailable as error:
        yield Check("model", "warn", f"{error}. Until then, recall uses keywords and structure")
        return
    if dimensions:
        yield Check("model", "ok", f"{opening.settings.model}, {dimensions} dimensions")
    else:
        yield Check("model", "ok", "none: keywords alone")
    if status.unembedded:
        yield Check("vectors", "warn", f"{status.unembedded} items are not embedded; run phasemem sync")


def _language(opening: Opening, status: Status) -> Iterator[Check]:
    if status.problem or opening.settings.model != DEFAULT_MODEL:
        return
    rows = freshness.as_it_is(opening.to_read()).rows
    step = len(rows) // _LANGUAGE_SAMPLE + 1
    # A text whose language cannot be told gets None, and does not count.
    verdicts = [words.is_english(row.item.text) for row in rows[::step]]
    foreign = verdicts.count(False)
    judged = foreign + verdicts.count(True)
    share = foreign / judged if judged else 0
    if share >= _FOREIGN_SHARE:
        remedy = "install phasemem[multilingual] and run phasemem sync --use-model multilingual"
        yield Check("language", "warn", f"{share:.0%} of this wing is not in English, which the model needs; {remedy}")


def _hub(opening: Opening, status: Status) -> Iterator[Check]:
    from phasemem.ipc import hub_control

    hub = hub_control.status(opening.settings.palace or "")
    if hub.running:
        yield Check("hub", "ok", f"running as process {hub.pid}")
    elif opening.settings.hub:
        yield Check("hub", "ok", "none now; the next hook starts one")
    else:
        yield Check("hub", "ok", "off")
    yield Check("index", "ok", packages.describe_index())


def _mempalace(opening: Opening, status: Status) -> Iterator[Check]:
    palace = opening.settings.mempalace_palace
    if status.problem or not palace:
        return
    space = opening.to_read()
    try:
        _try_embedding(space, palace)
    except MemPalaceUnavailable as error:
        yield Check("mempalace", "warn", f"MemPalace is unavailable: {error}")
        return
    found = external.consult(space, "a check", Deadline(_MEMPALACE_WAIT_S), with_wake_up=False)
    waiting = mirror.waiting(space, freshness.as_it_is(space))
    if found.fault:
        yield Check("mempalace", "warn", found.fault)
    elif waiting:
        yield Check("mempalace", "warn", f"{waiting} changes are not mirrored yet; run phasemem sync")
    else:
        yield Check("mempalace", "ok", f"{palace}, by {found.transport}")


def _try_embedding(space: Workspace, palace: str) -> None:
    """Only a write shows whether MemPalace can embed, so this writes to a palace that is then thrown away."""
    with tempfile.TemporaryDirectory() as scratch:
        probe = mirror.connect(space, Deadline(_MEMPALACE_WAIT_S), read_only=False, palace=f"{scratch}/palace")
        with contextlib.closing(probe):
            probe.backend = "chroma"  # Any other may be a server, which would keep what is written.
            # With its hub running, a search shows as much, and no program need be at hand.
            if not Hub.of(palace):
                probe.call("add_drawer", wing="doctor", room="doctor", content="Can this be embedded?")


def _artifacts(opening: Opening, status: Status) -> Iterator[Check]:
    if status.uncaptured and not status.problem:
        yield Check("artifacts", "warn", f"{len(status.uncaptured)} not filed yet; run phasemem sync")
    for refusal in status.refused:
        yield Check("refused", "warn", f"{refusal.source}: {refusal.reason}")
    for withheld in status.withheld:
        remedy = f"change the credential, take it out of its file if it has one, and run phasemem forget {withheld.id}"
        if withheld.source:
            remedy += "; then phasemem capture with the file's path files it again"
        yield Check("withheld", "warn", f"{withheld.line}, and is stored but never used; {remedy}")
    if status.unread:
        yield Check("unread", "warn", f"{len(status.unread)} places could not be read; phasemem status lists them")


def _skips(opening: Opening, status: Status) -> Iterator[Check]:
    for skip in status.skips[:_MOST_SKIPS]:
        yield Check("skipped", "warn", f"{skip.at} {skip.point}: {skip.reason}")
    yield Check("log", "ok", log.path())
