"""The process that does one hook's work: a request on standard input, a reply on standard output."""

import json
import os
import sys

from phasemem import points
from phasemem.wire import Request

if __name__ == "__main__":
    print("\n" + json.dumps(points.answer(Request.decode(sys.stdin.buffer.read()))), flush=True)
    # Everything is committed and closed; tearing the libraries down would only keep the phase waiting.
    os._exit(0)
