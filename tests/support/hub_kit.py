"""Looking at a test's own hub, and waiting for it."""

import contextlib
import json
import os
import signal
import sys
import time
from pathlib import Path

from kit import REPOSITORY

from phasemem import home
from phasemem.ipc import hub_control, hub_link

sys.path.append(str(REPOSITORY / "benchmarks"))
import invented

__all__ = ["Hub", "invented", "is_alive", "until"]


def until(condition, seconds=90):
    """The condition's first true value. The limit is for a machine that is very busy."""
    ends = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < ends, "it never came to pass"
        time.sleep(0.03)
    return value


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    # In a container, nothing may be there to collect an orphan.
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return True


class Hub:
    """The hub of the default palace in the test's own home folder."""

    def __init__(self):
        self.palace = os.path.join(home.data_folder(), "palace")
        self.folder = Path(hub_link.folder(self.palace))
        self.file, self.index = self.folder / "hub.json", self.folder / "chroma"
        #: The palaces whose hubs are stopped at the end.
        self.palaces = [self.palace]

    @property
    def registration(self):
        return json.loads(self.file.read_text())

    @property
    def status(self):
        return hub_control.status(self.palace)

    def running(self, other_than=None):
        return until(lambda: (status := self.status).running and status.pid != other_than and status)

    def settled(self):
        """Wait until it runs and has nothing left to do."""
        return until(lambda: (status := self.status).running and not status.busy and status)

    def stop(self):
        hub_control.stop(self.palace)

    def kill(self):
        pid = self.running().pid
        os.kill(pid, signal.SIGKILL)
        until(lambda: not is_alive(pid))
        return pid

    def processes(self):
        """Every process that was spawned to be a hub in this home folder. Only Linux can tell."""
        mark, found = os.fsencode(f"_PHASEMEM_HUB_TICKET={self.folder.parent}/"), []
        for each in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if each.joinpath("cmdline").read_bytes().endswith(b"phasemem.hub\0"):
                    found += [int(each.name)] * (mark in each.joinpath("environ").read_bytes())
        return found

    def end(self):
        for palace in self.palaces:
            hub_control.stop(palace)
        until(lambda: not self.processes())
