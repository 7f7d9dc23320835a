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
from phasemem.deadline import Deadline
from phasemem.embedding import packages
from phasemem.errors import MemPalaceUnavailable, ModelUnavailable, PhasememError
from phasemem.hosts import worktree
from phasemem.hosts.gsd import gsd_health
from phasemem.ledger.database import FILE_NAME
from phasemem.ledger.store import FORMAT_VERSION
from phasemem.memory.exchange import external, mirror
from phasemem.memory.ranking import meaning
from phasemem.memory.upkeep import freshness, salvage
from phasemem.memory.upkeep.status import Status
from phasemem.memory.wing.opening import Opening
from phasemem.mempalace.transport import Hub
from phasemem.planning import native
from phasemem.text import words


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str


def examine(opening: Opening, status: Status) -> list[Check]:
    parts = (_project, _settings, _loop, _palace, _model, _language, _hub, _mempalace, _artifacts, _hooks)
    return [check for part in parts for check in part(opening, status)]


def _project(opening: Opening, status: Status) -> Iterator[Check]:
    project = opening.project
    if os.path.isdir(project.planning) or opening.settings.enabled:
        yield Check("project", "ok", f"{project.root}, in the wing {status.wing}")
    else:
        yield Check(
            "project",
            "warn",
            f"there is no {project.relative(project.planning)} in {project.root}; give --project",
        )
    yield from (Check("wing", "warn", note) for note in status.notes)
    if os.path.lexists(os.path.join(project.root, ".git")) and not shutil.which("git"):
        yield Check("git", "warn", "git is not on PATH, so other clones will not share this wing; install git")
    try:
        native.graph_items(project)
    except PhasememError as error:
        yield Check("graph", "warn", str(error))


def _settings(opening: Opening, status: Status) -> Iterator[Check]:
    yield from (Check("settings", "warn", note) for note in (*settings.ignored(opening.layers), *opening.warnings))


def _loop(opening: Opening, status: Status) -> Iterator[Check]:
    """Whether hooks will run, which takes both our switch and GSD."""
    project = opening.project
    health = gsd_health.Health(is_installed=False)
    if os.path.isdir(project.planning):
        health = gsd_health.examine(project, opening.settings.enabled)
    if obstacle := _switched_off(opening) or health.obstacle:
        yield Check("hooks", "warn", obstacle)
    else:
        yield Check("hooks", "ok", f"on, in {opening.settings.memory_mode} mode")
    if health.obstacle and health.obstacle != obstacle:
        yield Check("gsd", "warn", health.obstacle)
    if health.is_installed and not (health.obstacle or health.faults):
        yield Check("gsd", "ok", "the capability is installed")
    yield from (Check("gsd", "warn", fault) for fault in (*health.faults, *health.clashes))


def _switched_off(opening: Opening) -> str:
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
    folder = status.palace
    try:
        damage = status.problem or (opening.exists and opening.database.damage())
        if not damage and opening.exists and not salvage.is_whole(opening.database):
            damage = "a stored text has changed"
    except PhasememError as error:
        damage = str(error)
    if status.problem:
        yield Check("palace", "fail", status.problem)
        return
    if damage or not _has_keywords(opening):
        part = "the keyword index" if not damage or "fts5" in damage.lower() else "the palace"
        yield Check("palace", "fail", f"{part} in {folder} is damaged; run phasemem repair")
        return
    if "://" in folder:
        yield Check("palace", "ok", f"{folder}, format {FORMAT_VERSION}, {status.drawers} drawers in this wing")
        return
    nearest = folder
    while not os.path.lexists(nearest):
        nearest = os.path.dirname(nearest)
    if not opening.settings.read_only and not (os.path.isdir(nearest) and os.access(nearest, os.W_OK)):
        yield Check("palace", "fail", f"{nearest} is not a writable folder; mend that, or set palace to another")
    elif not opening.exists:
        yield Check("palace", "ok", f"none yet; the first capture creates {folder}")
    elif os.name == "posix" and all(
        os.stat(p).st_mode & (stat.S_IRWXG | stat.S_IRWXO) for p in (folder, os.path.join(folder, FILE_NAME))
    ):
        yield Check("palace", "warn", f"other users can read {folder}; run chmod 700 on it")
    else:
        yield Check("palace", "ok", f"{folder}, format {FORMAT_VERSION}, {status.drawers} drawers in this wing")


def _has_keywords(opening: Opening) -> bool:
    try:
        for corpus in ("items", "passages"):
            opening.to_read().ledger.keywords.occurrences(corpus, ["check"])
    except PhasememError:
        return False
    return True


def _model(opening: Opening, status: Status) -> Iterator[Check]:
    try:
        embedder = meaning.open_embedder(opening.settings.model, 0)
        size = embedder.embed(["a check"]).shape[1] if embedder else 0
    except ModelUnavailable as error:
        yield Check("model", "warn", f"{error}. Until then, recall uses keywords and structure")
        return
    yield Check("model", "ok", f"{opening.settings.model}, {size} dimensions" if size else "none: keywords alone")
    if status.unembedded:
        yield Check("vectors", "warn", f"{status.unembedded} items are not embedded; run phasemem sync")


def _language(opening: Opening, status: Status) -> Iterator[Check]:
    if status.problem or opening.settings.model != settings.DEFAULT_MODEL:
        return
    rows = freshness.as_it_is(opening.to_read()).rows
    judged = [
        verdict for row in rows[:: len(rows) // 2000 + 1] if (verdict := words.is_english(row.item.text)) is not None
    ]
    if judged and (share := judged.count(False) / len(judged)) >= 0.2:
        remedy = f"install phasemem[multilingual] and set PHASEMEM_MODEL={settings.MULTILINGUAL_MODEL}"
        yield Check("language", "warn", f"{share:.0%} of this wing is not in English, which the model needs; {remedy}")


def _hub(opening: Opening, status: Status) -> Iterator[Check]:
    from phasemem.ipc import hub_control

    hub = hub_control.status(opening.settings.palace or "")
    idle = "none now; the next hook starts one" if opening.settings.hub else "off"
    yield Check("hub", "ok", f"running as process {hub.pid}" if hub.running else idle)
    yield Check("index", "ok", packages.describe_index())


def _mempalace(opening: Opening, status: Status) -> Iterator[Check]:
    if status.problem or not opening.settings.mempalace_palace:
        return
    space = opening.to_read()
    try:
        # On a palace of its own, since only a write to some palace shows whether it can embed.
        with (
            tempfile.TemporaryDirectory() as scratch,
            contextlib.closing(mirror.connect(space, Deadline(120), False, f"{scratch}/palace")) as probe,
        ):
            probe.backend = "chroma"  # Any other may be a server, which would keep what is written.
            # With its hub running, the search below shows as much, and no program need be at hand.
            if not Hub.of(opening.settings.mempalace_palace):
                probe.call("add_drawer", wing="doctor", room="doctor", content="Can this be embedded?")
    except MemPalaceUnavailable as error:
        yield Check("mempalace", "warn", f"MemPalace is unavailable: {error}")
        return
    found = external.consult(space, "a check", Deadline(120), with_wake_up=False)
    waiting = mirror.waiting(space, freshness.as_it_is(space))
    fault = found.fault or (waiting and f"{waiting} changes are not mirrored yet; run phasemem sync")
    yield Check(
        "mempalace", "warn" if fault else "ok", fault or f"{opening.settings.mempalace_palace}, by {found.transport}"
    )


def _artifacts(opening: Opening, status: Status) -> Iterator[Check]:
    if status.uncaptured and not status.problem:
        yield Check("artifacts", "warn", f"{len(status.uncaptured)} not filed yet; run phasemem sync")
    yield from (Check("refused", "warn", f"{each.source}: {each.reason}") for each in status.refused)
    if status.unread:
        yield Check("unread", "warn", f"{len(status.unread)} places could not be read; phasemem status lists them")


def _hooks(opening: Opening, status: Status) -> Iterator[Check]:
    for skip in status.skips[:5]:
        yield Check("skipped", "warn", f"{skip.at} {skip.point}: {skip.reason}")
    yield Check("log", "ok", log.path())
