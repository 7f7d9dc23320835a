"""Get a hook's work done in another process, so that no crash or hang in it can reach the host."""

import contextlib
import json
import subprocess
import sys

from phasemem.deadline import Deadline
from phasemem.errors import PhasememError
from phasemem.wire import Reply, Request


def send(request: Request, deadline: Deadline) -> Reply:
    # -P: a project's own files must not shadow the modules that the worker imports.
    command = [sys.executable, "-P", "-m", "phasemem.worker"]
    try:
        done = subprocess.run(command, input=request.encode(), capture_output=True, timeout=deadline.left_s)
    except subprocess.TimeoutExpired:
        raise PhasememError("the deadline passed; run phasemem sync once, or raise deadline_s") from None
    with contextlib.suppress(ValueError, IndexError):
        reply = json.loads(done.stdout.splitlines()[-1])
        if isinstance(reply, dict) and {"status", "reason"} <= reply.keys():
            return reply

    from phasemem import guard

    said = guard.printable(done.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2])[:200]
    raise PhasememError(f"phasemem failed ({said or f'exit code {done.returncode}'}); run phasemem doctor")
