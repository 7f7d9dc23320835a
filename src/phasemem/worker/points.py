"""What each of the seven hook points does. Each loads only the group of operations that it uses."""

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
from phasemem.ipc.wire import EVENTS, Reply, Request, done, reason_from, skipped
from phasemem.kinds import PhaseKind, filed_at
from phasemem.ledger.tables.runs import Run
from phasemem.memory.capture import filing
from phasemem.memory.capture.survey import survey
from phasemem.memory.curator import diary
from phasemem.memory.exchange import followers
from phasemem.memory.wing.opening import Opening
from phasemem.memory.wing.warm import Warm
from phasemem.memory.wing.workspace import no_progress
from phasemem.model import Capture, Recall, as_json
from phasemem.palace.briefing import Briefing
from phasemem.planning.choose import choose_phase
from phasemem.text.render import Renderer

#: Far more than the hooks of one phase.
_RECENT_RUNS = 500
#: The record of a run is not worth a longer wait for the ledger's lock.
_RECORD_S = 1
#: The part of a hook's time that filing may take. The rest is for passing it on, and for answering.
_FILING_SHARE = 0.9
#: A missed `ship:post` is made up for only when the brief took less than this part of the time.
_BRIEF_SHARE = 0.5
#: A review sheet is drawn up only with this long left, and may take this part of it.
_SHEET_S = 2
_SHEET_SHARE = 0.6


def answer(request: Request, warm: Warm | None = None) -> Reply:
    """Never raises: whatever goes wrong becomes a skip."""
    try:
        deadline = Deadline(request.ends_at - time.time())
        opening = Opening(request.project, request.layers, deadline, no_progress, warm or Warm())
        with contextlib.closing(opening):
            if request.point in EVENTS:
                return _event(opening, request, deadline)
            reply = _POINTS[request.point](opening, request.phase)
            _record(opening, request.point, reply)
            return reply
    except Exception as error:  # noqa: BLE001 - the boundary of a hook
        if not isinstance(error, PhasememError):
            log.write("error", "crash", point=request.point, traceback=traceback.format_exc())
        return skipped(one_line(error))


def _event(opening: Opening, request: Request, deadline: Deadline) -> Reply:
    from phasemem.worker import events

    host, payload = request.arguments
    if request.point == "session:compact":
        opening.deadline = Deadline(min(deadline.left_s, opening.settings.compaction_deadline_s))
    return events.answer(opening, request.point, host, json.loads(payload))


def _record(opening: Opening, point: str, reply: Reply) -> None:
    """Keep the run in the ledger, from which the page shows which hooks each phase has had."""
    if opening.settings.read_only or not opening.is_open:
        return
    deadline = opening.deadline
    opening.deadline = Deadline(min(deadline.left_s, _RECORD_S))
    with contextlib.suppress(PalaceUnavailable):
        ledger = opening.to_write().ledger
        with ledger.transaction():
            ledger.runs.add(Run(log.now(), point, reply.get("phase"), reply["status"], reply["reason"]))
    opening.deadline = deadline


def _discuss_pre(opening: Opening, phase: str | None) -> Reply:
    if not opening.settings.recall_on_discuss:
        return skipped("recall_on_discuss is off")
    return _recall(opening, phase, writes=False)


def _plan_pre(opening: Opening, phase: str | None) -> Reply:
    if not opening.settings.recall_on_plan:
        return skipped("recall_on_plan is off")
    reply = _recall(opening, phase, writes=True)
    if reply["status"] != "done":
        return reply
    # Several routes skip `discuss:post`. Answering the sheet writes the brief again, so the sheet goes first.
    sheet = _sheet(opening, phase)
    return reply | {"text": f"{sheet}\n{reply['text']}" if sheet else reply["text"], "review": bool(sheet)}


def _discuss_post(opening: Opening, phase: str | None) -> Reply:
    reply = _capture("discuss:post", opening, phase)
    if reply["status"] != "done":
        return reply
    sheet = _sheet(opening, phase)
    return reply | {"text": f"{reply['text']}\n{sheet}" if sheet else reply["text"], "review": bool(sheet)}


def _sheet(opening: Opening, phase: str | None) -> str:
    """The phase's review sheet, if one is pending and there is time. Whatever goes wrong, it stays pending."""
    deadline = opening.deadline
    if not opening.settings.review_in_loop or opening.settings.read_only or deadline.left_s < _SHEET_S:
        return ""
    from phasemem.palace.reviewing import Reviewing

    opening.deadline = deadline.share(_SHEET_SHARE)
    try:
        return Reviewing._on(opening).review(phase).text
    except PhasememError:
        return ""
    finally:
        opening.deadline = deadline


def _recall(opening: Opening, phase: str | None, writes: bool) -> Reply:
    early = opening.deadline.share(_BRIEF_SHARE)
    result = Briefing._on(opening)._brief_for(phase, writes)
    # The brief comes first. Catching up can wait for a later hook, and must while files are still being filed.
    if not early.passed and _ship_if_missed(opening):
        result = Briefing._on(opening)._brief_for(phase, writes)
    text = _wrote_line(result) if result.path else result.text
    reply = done(reason_from(result.notes), phase=result.phase, text=text, recall=result.status, path=result.path)
    if result.status == "unavailable":
        reply |= skipped(result.notes[0])
        if result.path:
            reply["text"] = ""
    return reply


def _wrote_line(result: Recall) -> str:
    about = "; ".join([f"{len(result.items)} entries", *result.notes])
    return f"phasemem: wrote {result.path} ({about})\n"


def _may_not_file(opening: Opening) -> str | None:
    if opening.settings.read_only:
        return "read_only is on"
    return None if opening.settings.capture_artifacts else "capture_artifacts is off"


def _capture(point: str, opening: Opening, phase: str | None) -> Reply:
    """File the kinds of artifact that are due at this point."""
    if reason := _may_not_file(opening):
        return skipped(reason)
    space = opening.to_write()
    found = survey(space)
    chosen = choose_phase(opening.project, found.layout, phase)
    kinds = filed_at(point)
    due = [entry for entry in found.entries if entry.artifact.kind in kinds and not found.is_forgotten(entry)]
    # A debug note belongs to no phase, so it is filed with whichever is in hand.
    entries = [entry for entry in due if entry.phase.dir == chosen.dir or entry.phase.kind == PhaseKind.DEBUG]
    results = filing.capture(space, found, entries, space.deadline.share(_FILING_SHARE))
    if len(results) < len(entries):
        return skipped("time ran out before every file was filed; the next recall goes on")
    reply = _filed(chosen.name, results)
    reply["reason"] = reason_from([reply["reason"], *followers.pass_on(space, found)])
    return reply


def _filed(phase: str, results: list[Capture]) -> Reply:
    refusals = [f"refused {each.source or 'it'}: {each.reason}" for each in results if each.outcome == "refused"]
    outcomes = Counter(each.outcome for each in results)
    counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items())
    summary = "; ".join([counts or "nothing to file", *refusals])
    return done(reason_from(refusals), phase=phase, text=f"phasemem: {phase}: {summary}\n", drawers=as_json(results))


def _plan_post(opening: Opening, phase: str | None) -> Reply:
    from phasemem.palace.curating import Curating

    reply = _capture("plan:post", opening, phase)
    try:
        findings = Curating._on(opening).check(phase)
    except PhasememError as error:
        return reply | {"reason": reply["reason"] or f"the plan was not checked: {error}"}
    advice = Renderer(opening.project, "check.md.j2")(findings=findings) if findings else ""
    return reply | {"text": reply.get("text", "") + advice, "findings": as_json(findings)}


def _ship(opening: Opening, phase: str | None) -> Reply:
    if opening.settings.read_only:
        return skipped("read_only is on")
    from phasemem.palace.curating import Curating

    curated = Curating._on(opening).curate(phase)
    failures = [f"{task} failed: {cause}" for task, cause in curated.failed.items()]
    reason = reason_from([*failures, *curated.notes])
    reply = done(reason, phase=curated.phase, text=f"phasemem: {curated.summary}\n")
    reply |= as_json(curated)
    lacks_diary_entry = opening.settings.diary_journal and curated.phase and not curated.diary
    if lacks_diary_entry:
        reply |= skipped(reason or "")
        reply["text"] = ""
    return reply


def _ship_if_missed(opening: Opening) -> bool:
    """Do `ship:post` for the last shipped phase: not every runtime or route runs it. True if it pruned anything."""
    if _may_not_file(opening):
        return False
    try:
        space = opening.to_write()
        layout = opening.warm.scans.latest(opening.project)
        shipped = diary.last_shipped(space, layout.phases)
        runs = space.ledger.runs.latest(_RECENT_RUNS)
        curated_phases = {run.phase for run in runs if run.point == "ship:post" and run.status == "done"}
        if shipped is None or shipped.name in curated_phases:
            return False
        reply = _ship(opening, shipped.dir)
    except PhasememError:
        return False  # The recall has named whatever ails the palace, and the next one tries again.
    if reply["status"] == "done" and not reply["failed"]:
        _record(opening, "ship:post", reply | {"reason": reply["reason"] or "caught up by a later hook"})
    return bool(reply["pruned"])


_POINTS: dict[str, Callable[[Opening, str | None], Reply]] = {
    "discuss:pre": _discuss_pre,
    "discuss:post": _discuss_post,
    "plan:pre": _plan_pre,
    "plan:post": _plan_post,
    "execute:wave:post": partial(_capture, "execute:wave:post"),
    "verify:post": partial(_capture, "verify:post"),
    "ship:post": _ship,
}
