"""What each of the seven hook points does."""

import contextlib
import json
import time
import traceback
from collections import Counter
from collections.abc import Callable
from functools import partial

from phasemem import log
from phasemem.deadline import Deadline
from phasemem.errors import PalaceUnavailable, PhasememError, one_line
from phasemem.ipc.wire import EVENTS, Reply, Request, skipped
from phasemem.kinds import filed_at
from phasemem.ledger.tables.runs import Run
from phasemem.memory.capture import filing
from phasemem.memory.capture.survey import survey
from phasemem.memory.curator import diary
from phasemem.memory.exchange import followers
from phasemem.memory.wing.opening import Opening
from phasemem.memory.wing.warm import Warm
from phasemem.model import Capture, as_json
from phasemem.palace.served import ServedPalace
from phasemem.planning.choose import choose_phase
from phasemem.text.render import Renderer
from phasemem.worker import events

#: Far more than the hooks of one phase.
_RECENT_RUNS = 500


def answer(request: Request, warm: Warm | None = None) -> Reply:
    """Never raises: whatever goes wrong becomes a skip."""
    try:
        deadline = Deadline(request.ends_at - time.time())
        opening = Opening(request.project, request.layers, deadline, lambda *_: None, warm or Warm())
        with contextlib.closing(opening):
            if request.point in EVENTS:
                host, payload = request.arguments
                if request.point == "session:compact":
                    opening.deadline = Deadline(min(deadline.left_s, opening.settings.compaction_deadline_s))
                return events.answer(opening, request.point, host, json.loads(payload))
            reply = _POINTS[request.point](opening, request.phase)
            _record(opening, request.point, reply)
            return reply
    except Exception as error:  # noqa: BLE001 - the boundary of a hook
        if not isinstance(error, PhasememError):
            log.write("error", "crash", point=request.point, traceback=traceback.format_exc())
        return skipped(one_line(error))


def _record(opening: Opening, point: str, reply: Reply) -> None:
    if opening.settings.read_only or not opening.is_open:
        return
    deadline = opening.deadline
    opening.deadline = Deadline(min(deadline.left_s, 1))
    with contextlib.suppress(PalaceUnavailable):
        ledger = opening.to_write().ledger
        with ledger.transaction():
            ledger.runs.add(Run(log.now(), point, reply.get("phase"), reply["status"], reply["reason"]))
    opening.deadline = deadline


def _done(phase: str | None, text: str, reason: str | None = None, **more: object) -> Reply:
    return {"status": "done", "reason": reason, "phase": phase, "text": text, **as_json(more)}


def _recall(switch: str, writes: bool, opening: Opening, phase: str | None) -> Reply:
    if not getattr(opening.settings, switch):
        return skipped(f"{switch} is off")
    half_time = opening.deadline.share(0.5)
    result = ServedPalace(opening).recall(phase, write=writes)
    # The brief comes first. Catching up can wait for a later hook, and must while files are still being filed.
    if not half_time.passed and _ship_if_missed(opening):
        result = ServedPalace(opening).recall(phase, write=writes)
    notes = "; ".join(result.notes)
    text = result.text
    if result.path:
        text = f"phasemem: wrote {result.path} ({len(result.items)} entries{'; ' + notes if notes else ''})\n"
    reply = _done(result.phase, text, notes or None, recall=result.status, path=result.path)
    if result.status == "unavailable":
        return reply | skipped(result.notes[0]) | {"text": "" if result.path else text}
    return reply


def _may_not_file(opening: Opening) -> str | None:
    if opening.settings.read_only:
        return "read_only is on"
    return None if opening.settings.capture_artifacts else "capture_artifacts is off"


def _capture(kinds: tuple[str, ...], opening: Opening, phase: str | None) -> Reply:
    if reason := _may_not_file(opening):
        return skipped(reason)
    space = opening.to_write()
    found = survey(space)
    chosen = choose_phase(opening.project, found.layout, phase)
    entries = [
        entry
        for entry in found.entries
        if entry.artifact.kind in kinds and not found.is_forgotten(entry)
        if entry.phase.dir == chosen.dir or entry.phase.kind == "debug"
    ]
    results = filing.capture(space, found, entries, space.deadline.share(0.9))
    if len(results) < len(entries):
        return skipped("time ran out before every file was filed; the next recall goes on")
    reply = _filed(chosen.name, results)
    return reply | {"reason": "; ".join(filter(None, (reply["reason"], *followers.pass_on(space, found)))) or None}


def _filed(phase: str, results: list[Capture]) -> Reply:
    refusals = "; ".join(
        f"refused {each.source or 'it'}: {each.reason}" for each in results if each.outcome == "refused"
    )
    counts = ", ".join(f"{count} {outcome}" for outcome, count in Counter(each.outcome for each in results).items())
    text = f"phasemem: {phase}: {counts or 'nothing to file'}{'; ' + refusals if refusals else ''}\n"
    return _done(phase, text, refusals or None, drawers=results)


def _plan_post(opening: Opening, phase: str | None) -> Reply:
    reply = _capture(filed_at("plan:post"), opening, phase)
    try:
        findings = ServedPalace(opening).check(phase)
    except PhasememError as error:
        return reply | {"reason": reply["reason"] or f"the plan was not checked: {error}"}
    advice = Renderer(opening.project, "check.md.j2")(findings=findings) if findings else ""
    return reply | {"text": reply.get("text", "") + advice, "findings": as_json(findings)}


def _ship(opening: Opening, phase: str | None) -> Reply:
    if opening.settings.read_only:
        return skipped("read_only is on")
    done = ServedPalace(opening).curate(phase)
    reason = "; ".join([*(f"{task} failed: {cause}" for task, cause in done.failed.items()), *done.notes])
    reply: Reply = _done(done.phase, f"phasemem: {done.summary}\n", reason or None) | as_json(done)
    lacks_entry = opening.settings.diary_journal and done.phase and not done.diary
    return reply | skipped(reason) | {"text": ""} if lacks_entry else reply


def _ship_if_missed(opening: Opening) -> bool:
    """Do `ship:post` for the last shipped phase: not every runtime or route runs it. True if it pruned anything."""
    if _may_not_file(opening):
        return False
    try:
        space = opening.to_write()
        shipped = diary.last_shipped(space, opening.warm.scans.scan(opening.project).phases)
        runs = space.ledger.runs.latest(_RECENT_RUNS)
        done = {run.phase for run in runs if run.point == "ship:post" and run.status == "done"}
        if shipped is None or shipped.name in done:
            return False
        reply = _ship(opening, shipped.dir)
    except PhasememError:
        return False  # The recall has named whatever ails the palace, and the next one tries again.
    if reply["status"] == "done" and not reply["failed"]:
        _record(opening, "ship:post", reply | {"reason": reply["reason"] or "caught up by a later hook"})
    return bool(reply["pruned"])


_POINTS: dict[str, Callable[[Opening, str | None], Reply]] = {
    "discuss:pre": partial(_recall, "recall_on_discuss", False),
    "discuss:post": partial(_capture, filed_at("discuss:post")),
    "plan:pre": partial(_recall, "recall_on_plan", True),
    "plan:post": _plan_post,
    "execute:wave:post": partial(_capture, filed_at("execute:wave:post")),
    "verify:post": partial(_capture, filed_at("verify:post")),
    "ship:post": _ship,
}
