"""Hand a hook's work to the hub or a worker, and stand in when that fails. Loaded only where memory is on."""

import _thread
import json
import time

from phasemem import config
from phasemem.checkout.project import Project
from phasemem.deadline import Deadline
from phasemem.errors import SettingsError, UsageError, one_line
from phasemem.hook import ending
from phasemem.hook.call import Call
from phasemem.hosts.table import CONVERSATION_HOSTS, DEFAULT_CONVERSATION_HOST
from phasemem.ipc import client, wire
from phasemem.ipc.wire import Reply, Request

#: The worker is stopped this long before the hook must end, which leaves time for the stub. Of a short deadline it
#: gets this share instead.
_STUB_S = 1.0
_LEAST_WORKER_SHARE = 0.6
#: In the same way, the worker aims to answer well before it would be stopped.
_ANSWER_S = 0.7
_LEAST_WORK_SHARE = 0.8


def answer(call: Call, project: Project, layers: list[config.Layer], event: dict[str, object]) -> Reply:
    try:
        longest_s = wire.EVENTS.get(call.point, float("inf"))
        ending.limit_to(call, min(config.deadline_s(layers), longest_s))
        if call.point == "session:prompt" and not config.switch(layers, "recall_each_turn"):
            return wire.done(noted=True)
    except SettingsError as error:
        call.note_fault(str(error))
    host = call.options.get("--host", DEFAULT_CONVERSATION_HOST)
    if host not in CONVERSATION_HOSTS:
        call.fault = f"--host is {' or '.join(CONVERSATION_HOSTS)}"
    if call.point not in wire.POINTS and call.point not in wire.EVENTS:
        # Whatever stood in its place is not repeated: it may be anything, even a credential.
        call.point = ""
        raise UsageError(call.fault or f"name one of the points {', '.join(wire.POINTS)}")

    patience = Deadline(_leaving(call.deadline.left_s, _STUB_S, _LEAST_WORKER_SHARE))
    ends_at = time.time() + _leaving(patience.left_s, _ANSWER_S, _LEAST_WORK_SHARE)
    arguments = [host, json.dumps(event)] if call.point in wire.EVENTS else []
    request = Request(call.point, call.phase, project, layers, ends_at, arguments)
    if call.point == "plan:pre":
        return _brief_or_stub(call, request, patience)
    return _send(call, request, patience)


def _leaving(left_s: float, reserve_s: float, least_share: float) -> float:
    """What remains of `left_s` once a reserve is set aside."""
    return max(left_s - reserve_s, left_s * least_share)


def _send(call: Call, request: Request, patience: Deadline) -> Reply:
    if call.fault:
        return wire.skipped(call.fault)
    try:
        return client.send(request, patience)
    except Exception as error:  # noqa: BLE001 - whatever the cause, the planner gets a file that names it
        return wire.skipped(one_line(error))


def _brief_or_stub(call: Call, request: Request, patience: Deadline) -> Reply:
    _thread.start_new_thread(_load_stub, (patience.left_s / 2,))
    reply = _send(call, request, patience)
    has_no_file = reply["status"] == "skipped" and "path" not in reply
    if has_no_file and call.knows_workstream:
        try:
            from phasemem.hook import stub

            reply["path"] = stub.write(request, reply["reason"])
        except Exception:  # noqa: BLE001 - the first cause is the one to report
            reply["path"] = None
    return reply


def _load_stub(after_s: float) -> None:
    """Load the stub once the worker looks late. On a busy machine that takes longer than is left when it is cut off."""
    time.sleep(after_s)
    try:
        __import__("phasemem.hook.stub")
    except Exception:  # noqa: BLE001 - it fails again where it is needed
        return
