"""Running `phasemem ui`."""

import contextlib
import json
import subprocess

from kit import PROGRAM


@contextlib.contextmanager
def viewer(root):
    """The page's address."""
    with subprocess.Popen([*PROGRAM, "ui", "--json"], cwd=root, stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())["url"]
        finally:
            process.terminate()
