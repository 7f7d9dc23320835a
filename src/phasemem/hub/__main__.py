"""Become the palace's hub, unless it has one."""

import faulthandler
import os
import traceback

from phasemem import log
from phasemem.ipc import hub_control

#: Until it has registered, nobody else knows which process to end, so one that hangs before that ends itself.
_LONGEST_START_S = 120

if __name__ == "__main__":
    palace, first = os.environ.pop("_PHASEMEM_HUB_PALACE"), os.environ.pop("_PHASEMEM_HUB_FIRST", "")
    faulthandler.dump_traceback_later(_LONGEST_START_S, exit=True)
    # numpy's own threads only spin on products as small as ours.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        # The lock comes before anything slow is imported: of twenty started at once, nineteen end here.
        if held := hub_control.succeed(palace, os.environ.pop("_PHASEMEM_HUB_TICKET")):
            from phasemem.hub import server

            server.serve(palace, first.encode())
    except Exception:  # noqa: BLE001 - nobody reads this process's streams
        log.write("error", "crash", command="hub", traceback=traceback.format_exc())
    # A thread may be stuck in a library. The system releases the lock.
    os._exit(0)
