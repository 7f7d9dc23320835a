"""The process that does one hook's work: a request on standard input, a reply on standard output."""

import faulthandler
import gc
import json
import os
import sys
import time

from phasemem.ipc.wire import Request

#: How long past its time a worker lives when the hook that would stop it has itself been killed.
_GRACE_S = 2

if __name__ == "__main__":
    request = Request.decode(sys.stdin.buffer.read())
    left_s = max(request.ends_at - time.time(), 0)
    # This timer needs no interpreter lock, so it also ends a hang inside a library.
    faulthandler.dump_traceback_later(left_s + _GRACE_S, exit=True)

    # A process this short-lived gains nothing from collecting cycles, and loses a fifth of its time to it.
    gc.disable()
    # numpy's own threads take time to start, and only spin on products as small as ours.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from phasemem.worker import points

    # On a line of its own, whatever a library has printed before it.
    print("\n" + json.dumps(points.answer(request)), flush=True)
    # Everything is committed and closed; tearing the libraries down would only keep the phase waiting.
    os._exit(0)
