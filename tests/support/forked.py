"""Run the program in a process of its own, forked from one that has already imported it. That spares a second."""

import functools
import multiprocessing.forkserver
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

IS_POSSIBLE = sys.platform == "linux"


@functools.cache
def _context():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["forked", "warmed"])
    # The server is not given this process's `sys.path`, and says nothing when it cannot import a module.
    with mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parent)):
        multiprocessing.forkserver.ensure_running()
    return context


def run(arguments, cwd, environment, given):
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("in", "out", "err")]
        streams[0].write_bytes(given)
        process = _context().Process(target=_main, args=(arguments, str(cwd), environment, list(map(str, streams))))
        process.start()
        process.join(120)
        if process.is_alive():
            process.kill()
            raise subprocess.TimeoutExpired(arguments, 120)
        return subprocess.CompletedProcess(arguments, process.exitcode, *(each.read_bytes() for each in streams[1:]))


def _main(arguments, cwd, environment, streams):
    from phasemem.__main__ import main

    assert "warmed" in sys.modules
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), descriptor)
    sys.stdin, sys.stdout, sys.stderr = (open(n, mode, closefd=False) for n, mode in enumerate("rww"))  # noqa: SIM115
    sys.argv = ["phasemem", *arguments]
    sys.exit(main())
