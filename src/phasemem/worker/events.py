"""What a conversation's events do in Claude Code and Pi: start, prompt, stop, compact and end."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from phasemem import guard, log
from phasemem.checkout.repository import Repository
from phasemem.config.values import Values
from phasemem.errors import PalaceUnwritable, Refused, UsageError, one_line
from phasemem.hosts import table, transcripts
from phasemem.ipc.wire import Reply, done, reason_from, skipped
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
from phasemem.worker.framing import with_context

#: Only the start of a prompt is searched for.
_PROMPT_CHARS = 2000
#: A slash command, or the host's own word that a task has ended: neither is a question from the user.
_NOT_QUESTIONS = ("/", "<task-notification>")
_RECALL_HITS = 5
_RECALL_CHARS = 2000
#: What the tag around a recall takes of those.
_TAG_CHARS = 100
_HANDOFF_CHARS = 1500
_HANDOFF_PROMPT_CHARS = 500
_HANDOFF_BRANCH_CHARS = 200
#: How much of a conversation's id goes into its agent's name.
_AGENT_ID_CHARS = 6
_LOG_BYTES = 5 * 2**20


class _Event:
    """One event, with the JSON that its host sent."""

    def __init__(self, opening: Opening, host: table.Host, payload: dict[str, Any]) -> None:
        self.opening = opening
        self.host = host
        self.payload = payload
        self.palace = ServedPalace(opening)
        self.settings = opening.settings
        conversation = make_id(self.text("session_id"))[:_AGENT_ID_CHARS]
        self.agent = f"{host.name}-{conversation}"

    def text(self, name: str) -> str:
        value = self.payload.get(name)
        return value if isinstance(value, str) else ""

    def register(self) -> None:
        """Show the other agents that this one is still at work, where the palace can be written to."""
        with contextlib.suppress(Refused, PalaceUnwritable):
            self.palace.register(self.agent, host=self.host.name)


def answer(opening: Opening, point: str, host: str, payload: dict[str, Any]) -> Reply:
    try:
        reply = _EVENTS[point](_Event(opening, table.BY_NAME[host], payload))
    except Exception as error:
        _log(opening.settings, "error", point, skipped(one_line(error)))
        raise
    _log(opening.settings, "warn" if reply["reason"] else "info", point, reply)
    return reply


def _log(settings: Values, level: str, point: str, reply: Reply) -> None:
    """Add a line to the user's own `log_file`."""
    file = settings.log_file
    if not file or not log.is_wanted(level, settings.log_level):
        return
    with contextlib.suppress(OSError):
        if os.path.getsize(file) > _LOG_BYTES:
            os.replace(file, f"{file}.1")
    log.append(file, log.line(level, point, status=reply["status"], reason=reply["reason"]))


def _start(event: _Event) -> Reply:
    event.register()
    woken = event.palace.wake_up(agent=event.agent)
    return with_context("SessionStart", "wakeup", woken.text) | {
        "agent": event.agent,
        "wing": woken.wing,
        "save_reminder_every": 0 if event.settings.read_only else event.settings.save_reminder_every,
        "reason": reason_from(event.opening.warnings),
    }


def _prompt(event: _Event) -> Reply:
    prompt = event.text("prompt").strip()[:_PROMPT_CHARS]
    if not prompt or prompt.startswith(_NOT_QUESTIONS):
        return done()
    space = event.opening.to_write()
    view = freshness.caught_up(space).view
    hits = search.search(space, Moment(view), prompt, _RECALL_HITS, False, None, is_strict=True).hits
    render = Renderer(space.project, "turn.md.j2")
    offered = {"entries": [entry_for(item) for _, item in hits]}
    turns = [Turn("entries", share=1)]
    chosen, text = packing.fill(offered, turns, _RECALL_CHARS - _TAG_CHARS, lambda found: render(**found))
    return with_context("UserPromptSubmit", "recall", text if chosen["entries"] else "")


def _catch_up(event: _Event) -> list[str]:
    """File what has changed, and `mine_dir`. Gives what went wrong."""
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
    refusals = [f"refused {each.source}: {each.reason}" for each in mined if each.outcome == "refused"]
    return [*faults, *refusals]


def _stop(event: _Event) -> Reply:
    event.register()
    if not event.settings.auto_capture_hooks:
        return done()
    return done(reason_from(_catch_up(event)))


def _compact(event: _Event) -> Reply:
    settings = event.settings
    # The handoff comes first, since it is the one thing that cannot be caught up later.
    handoff = None
    if settings.handoff and not settings.read_only:
        handoff = filing.save_note(event.opening.to_write(), _handoff(event), Room.DIARY, event.host.name)
    faults = []
    is_automatic = settings.auto_capture_hooks or event.host.always_catches_up_at_compaction
    if settings.catch_up_before_compaction and is_automatic:
        faults = _catch_up(event)
    if handoff and handoff.outcome == "refused":
        return skipped(f"the handoff was refused: {handoff.reason}")
    return done(reason_from(faults), handoff=handoff.id if handoff else None)


def _handoff(event: _Event) -> str:
    """Where the conversation stood. A transcript, where the host names one, counts over what the host says."""
    last_prompt = event.text("prompt")
    messages = event.payload.get("messages")
    if path := event.text("transcript_path"):
        messages = 0
        for role, text in transcripts.messages(Path(path)):
            messages += 1
            if role == "user":
                last_prompt = text
    # It is judged whole, since cutting could leave half of a credential, which the guard would not know.
    if guard.check(last_prompt):
        last_prompt = "(withheld)"
    project = event.opening.project
    text = Renderer(project, "handoff.md.j2")(
        agent=event.agent,
        branch=Repository(project).branch[:_HANDOFF_BRANCH_CHARS],
        messages=messages if isinstance(messages, int) else 0,
        last=quoting.one_line(last_prompt)[:_HANDOFF_PROMPT_CHARS],
    )
    return text[:_HANDOFF_CHARS]


def _end(event: _Event) -> Reply:
    if event.settings.read_only:
        return done()
    event.palace.leave(event.agent)
    ledger = event.opening.to_write().ledger
    # A hub that hears that no agent is left goes soon after.
    return done(agents=ledger.agents.in_all_wings(ledger.database.now()))


_EVENTS: dict[str, Callable[[_Event], Reply]] = {
    "session:start": _start,
    "session:prompt": _prompt,
    "session:stop": _stop,
    "session:compact": _compact,
    "session:end": _end,
}
