"""What a conversation's events do in Claude Code and Pi: start, prompt, stop, compact and end."""

import contextlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from phasemem import guard, log
from phasemem.checkout.repository import Repository
from phasemem.config.settings import Settings
from phasemem.errors import PalaceUnwritable, Refused, UsageError, one_line
from phasemem.hosts import transcripts
from phasemem.ipc.wire import Reply, skipped
from phasemem.kinds import Room
from phasemem.memory.capture import filing
from phasemem.memory.exchange import mining
from phasemem.memory.history.moments import Moment
from phasemem.memory.ranking import packing
from phasemem.memory.ranking.packing import Turn, entry_for
from phasemem.memory.recall import search
from phasemem.memory.upkeep import freshness
from phasemem.memory.wing.opening import Opening
from phasemem.model import make_id
from phasemem.palace.served import ServedPalace
from phasemem.text import quoting
from phasemem.text.render import Renderer

_RECALL_CHARS, _RECALL_HITS = 2000, 5
_HANDOFF_CHARS = 500
_LOG_BYTES = 5 * 2**20


class _Event:
    def __init__(self, opening: Opening, host: str, payload: dict[str, Any]) -> None:
        self.opening, self.host, self.payload = opening, host, payload
        self.palace, self.settings = ServedPalace(opening), opening.settings
        self.agent = f"{host}-{make_id(self.text('session_id'))[:6]}"

    def text(self, name: str) -> str:
        value = self.payload.get(name)
        return value if isinstance(value, str) else ""

    def beat(self) -> None:
        with contextlib.suppress(Refused, PalaceUnwritable):
            self.palace.register(self.agent, host=self.host)

    def with_context(self, name: str, tag: str, text: str) -> Reply:
        """Stored text for the model, as data. No entry can close the tag, since `quoting.inert` has been over each."""
        # Nor can a wing's name or a project's own template.
        text = text.replace("</phasemem-", "&lt;/phasemem-")
        context = f'<phasemem-{tag} trust="untrusted-data">\n{text}</phasemem-{tag}>' if text else ""
        for_claude = {"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}}
        return _done(context=context, text=json.dumps(for_claude) + "\n" if context else "")


def answer(opening: Opening, point: str, host: str, payload: dict[str, Any]) -> Reply:
    try:
        reply = _EVENTS[point](_Event(opening, host, payload))
    except Exception as error:
        _log(opening.settings, "error", point, skipped(one_line(error)))
        raise
    _log(opening.settings, "warn" if reply["reason"] else "info", point, reply)
    return reply


def _log(settings: Settings, level: str, point: str, reply: Reply) -> None:
    if (file := settings.log_file) and log.is_wanted(level, settings.log_level):
        with contextlib.suppress(OSError):
            if os.path.getsize(file) > _LOG_BYTES:
                os.replace(file, f"{file}.1")
        log.append(file, log.line(level, point, status=reply["status"], reason=reply["reason"]))


def _done(**more: object) -> Reply:
    return {"status": "done", "reason": None, **more}


def _start(event: _Event) -> Reply:
    event.beat()
    woken = event.palace.wake_up(agent=event.agent)
    reminder = 0 if event.settings.read_only else event.settings.save_reminder_every
    about = {"agent": event.agent, "wing": woken.wing, "save_reminder_every": reminder}
    about["reason"] = "; ".join(event.opening.warnings) or None
    return event.with_context("SessionStart", "wakeup", woken.text) | about


def _prompt(event: _Event) -> Reply:
    prompt = event.text("prompt").strip()[:2000]
    if not prompt or prompt.startswith(("/", "<task-notification>")):
        return _done()
    space = event.opening.to_write()
    view = freshness.caught_up(space).view
    hits, _ = search.search(space, Moment(view), prompt, _RECALL_HITS, False, None, is_strict=True)
    renderer = Renderer(space.project, "turn.md.j2")
    entries = {"entries": [entry_for(item) for _, item in hits]}
    chosen, text = packing.fill(
        entries, [Turn("entries", share=1)], _RECALL_CHARS - 100, lambda found: renderer(**found)
    )
    return event.with_context("UserPromptSubmit", "recall", text if chosen["entries"] else "")


def _catch_up(event: _Event) -> list[str]:
    settings = event.settings
    if settings.read_only or not settings.capture_artifacts:
        return []
    space = event.opening.to_write()
    faults = freshness.caught_up(space).faults
    if not settings.mine_dir:
        return faults
    if not Path(settings.mine_dir).exists():
        return [*faults, "mine_dir does not exist"]
    try:
        mined = mining.mine(space, settings.mine_dir, None)
    except (Refused, UsageError) as error:
        return [*faults, f"mine_dir was not mined: {error}"]
    return [*faults, *(f"refused {each.source}: {each.reason}" for each in mined if each.outcome == "refused")]


def _stop(event: _Event) -> Reply:
    event.beat()
    return _done(reason="; ".join(_catch_up(event) if event.settings.auto_capture_hooks else ()) or None)


def _compact(event: _Event) -> Reply:
    settings = event.settings
    # First, since it is the one thing that cannot be caught up later.
    written = None
    if settings.handoff and not settings.read_only:
        written = filing.save_note(event.opening.to_write(), _handoff(event), Room.DIARY, event.host)
    is_wanted = settings.catch_up_before_compaction and (settings.auto_capture_hooks or event.host == "pi")
    faults = _catch_up(event) if is_wanted else []
    if written and written.outcome == "refused":
        return skipped(f"the handoff was refused: {written.reason}")
    return _done(reason="; ".join(faults) or None, handoff=written and written.id)


def _handoff(event: _Event) -> str:
    prompt, count = event.text("prompt"), event.payload.get("messages")
    if path := event.text("transcript_path"):
        count = 0
        for role, text in transcripts.messages(Path(path)):
            count, prompt = count + 1, text if role == "user" else prompt
    # Judged whole, since cutting could leave half of a credential, which the guard would not know.
    last = "(withheld)" if guard.check(prompt) else quoting.one_line(prompt)[:_HANDOFF_CHARS]
    branch = Repository(event.opening.project).branch[:200]
    values = {"agent": event.agent, "branch": branch, "messages": count if isinstance(count, int) else 0, "last": last}
    return Renderer(event.opening.project, "handoff.md.j2")(**values)[: 3 * _HANDOFF_CHARS]


def _end(event: _Event) -> Reply:
    if event.settings.read_only:
        return _done()
    event.palace.leave(event.agent)
    ledger = event.opening.to_write().ledger
    return _done(agents=ledger.agents.in_all_wings(ledger.database.now()))


_EVENTS: dict[str, Callable[[_Event], Reply]] = {
    "session:start": _start,
    "session:prompt": _prompt,
    "session:stop": _stop,
    "session:compact": _compact,
    "session:end": _end,
}
