"""End a hook: with exactly one answer, with exit code 0, and in time."""

import _thread
import json
import os
import sys
import time

from phasemem.deadline import Deadline
from phasemem.hook.call import Call
from phasemem.text.terminal import for_terminal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from phasemem.ipc.wire import Reply

#: What starting and ending the interpreter may take of the deadline.
_OVERHEAD_S = 0.2


def limit_to(call: Call, seconds: float) -> None:
    """End the process `seconds` after it started, in place of any earlier limit."""
    overhead_s = min(_OVERHEAD_S, seconds / 2)
    call.deadline = Deadline(seconds - overhead_s - call.elapsed_s)
    _thread.start_new_thread(_watch, (call, call.deadline))


def _watch(call: Call, deadline: Deadline) -> None:
    """The last line of defence, for when this process itself is stuck, as on a dead network drive."""
    time.sleep(deadline.left_s)
    if call.deadline is not deadline:
        return  # A later limit has its own watcher.
    # Answering writes to the log, which may be stuck too.
    _thread.start_new_thread(finish, (call, {"status": "skipped", "reason": "the deadline passed"}))
    time.sleep(_OVERHEAD_S / 2)
    os._exit(0)


def finish(call: Call, reply: "Reply") -> None:
    """Log the reply and print it. A reply that is marked `noted` has been logged already, or need not be."""
    if not call.answering.acquire(blocking=False):
        time.sleep(_OVERHEAD_S)  # Another thread is answering, and must not be cut off.
        return
    try:
        is_noted = reply.pop("noted", False)
        if reply["status"] != "disabled" and not is_noted:
            _note(call, reply)
        if call.as_json:
            text = json.dumps({"point": call.point, **call.also, **reply}, ensure_ascii=False) + "\n"
        else:
            text = reply.get("text") or ""
        sys.stdout.write(for_terminal(text))
        sys.stdout.flush()
    except BaseException:  # noqa: BLE001 - a closed stream would otherwise change the exit code
        os._exit(0)


def _note(call: Call, reply: "Reply") -> None:
    from phasemem import guard
    from phasemem.hook import record

    if reply["reason"]:
        reply["reason"] = guard.printable(reply["reason"])
    record.note(call.root, call.point, call.phase, reply, call.elapsed_s)
    if reply["status"] == "skipped" and sys.stderr:
        point = guard.printable(call.point[: record.POINT_CHARS]) or "hook"
        print(for_terminal(f"phasemem: {point} skipped: {reply['reason']}"), file=sys.stderr, flush=True)
