"""`phasemem ui`: a page on loopback. Its address holds a token that lasts for one launch.

- `server.py` decides who is answered, and `request.py` is what an answer is given.
- `answers/` has a module for each view. Only `answers/verdicts.py` writes.
- `static/` is the page itself, with a script for each view.
"""

from phasemem.viewer.server import Viewer

__all__ = ["Viewer"]
