"""`phasemem ui`."""

import argparse
import contextlib
import os
import sys

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.errors import PalaceUnavailable

LISTING = Listing("browse the memory in a local page", place=330)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=0, help="by default a free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(call: Call, options: argparse.Namespace) -> None:
    from phasemem.viewer import Viewer

    palace = call.palace
    notes = []
    if os.path.isdir(palace.project.planning):
        try:
            palace.caught_up()  # Once, as any command would. From here on only a review writes.
        except PalaceUnavailable as error:
            notes.append(str(error))
    palace.close()
    with Viewer(palace, options.port) as viewer, contextlib.suppress(KeyboardInterrupt):
        call.answer({"running": True, "pid": os.getpid(), "url": viewer.url}, [viewer.url], [*notes, "Ctrl-C stops it"])
        if _has_screen() and sys.stdout.isatty() and not options.no_browser:
            import webbrowser

            webbrowser.open(viewer.url)
        viewer.serve_forever()


def _has_screen() -> bool:
    """With no screen, the standard library would start a text browser in this terminal."""
    return sys.platform in ("win32", "darwin") or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
