"""Become the palace's hub, unless it has one."""

import faulthandler
import gc
import os
import traceback

from phasemem import log
from phasemem.ipc import hub_control, hub_link

#: Until it has registered, nobody else knows which process to end, so one that hangs before that ends itself.
_LONGEST_START_S = 120
_GC_THRESHOLD = 50_000

if __name__ == "__main__":
    palace = os.environ.pop(hub_link.PALACE_VARIABLE)
    first = os.environ.pop(hub_link.FIRST_REQUEST_VARIABLE, "")
    faulthandler.dump_traceback_later(_LONGEST_START_S, exit=True)
    # numpy's own threads only spin on products as small as ours.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        # The lock comes before anything slow is imported: of twenty started at once, nineteen end here.
        # It is released when nothing refers to it any more, so it needs a name for as long as the hub lives.
        held = hub_control.succeed(hub_link.folder(palace), os.environ.pop(hub_link.TICKET_VARIABLE))
        if held:
            from phasemem.hub import server

            # The hub collects garbage itself, between requests.
            gc.set_threshold(_GC_THRESHOLD)
            server.serve(palace, first.encode())
    except Exception:  # noqa: BLE001 - nobody reads this process's streams
        log.write("error", "crash", command="hub", traceback=traceback.format_exc())
    # A thread may be stuck in a library. The system releases the lock.
    os._exit(0)
