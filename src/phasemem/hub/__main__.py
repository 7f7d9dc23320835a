"""Become the palace's hub, unless it has one."""

import os
import traceback

from phasemem import hub_control, log

if __name__ == "__main__":
    palace, first = os.environ.pop("_PHASEMEM_HUB_PALACE"), os.environ.pop("_PHASEMEM_HUB_FIRST", "")
    # numpy's own threads only spin on products as small as ours.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        # The lock comes before anything slow is imported: of twenty started at once, nineteen end here.
        if held := hub_control.succeed(palace):
            from phasemem.hub import server

            server.serve(palace, first.encode())
    except Exception:  # noqa: BLE001 - nobody reads this process's streams
        log.write("error", "crash", command="hub", traceback=traceback.format_exc())
    # A thread may be stuck in a library. The system releases the lock.
    os._exit(0)
