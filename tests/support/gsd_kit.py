"""Driving the real GSD, and reading the commands that prompts and docs show."""

import json
import os
import re
import shlex
import shutil
import subprocess
import textwrap
from pathlib import Path

import provide
from kit import PROGRAM, REPOSITORY, Checkout

POINTS = ("discuss:pre", "discuss:post", "plan:pre", "plan:post", "execute:wave:post", "verify:post", "ship:post")


def example(folder):
    return Checkout(shutil.copytree(REPOSITORY / "examples" / "bike-share", folder))


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def launcher(folder):
    """Make `folder` hold a `phasemem` program."""
    return script(folder / "phasemem", f'exec {shlex.join(PROGRAM)} "$@"').parent


def path_of(*folders):
    """A PATH of `folders` and the system's programs, on which no phasemem is installed."""
    return os.pathsep.join([*map(str, folders), "/usr/bin", "/bin"])


def shown_commands(text):
    """The lines of every `sh` block, with continued lines joined."""
    blocks = re.findall(r"(?ms)^ *```sh\n(.*?)^ *```", text)
    lines = [line.strip() for block in blocks for line in textwrap.dedent(block).replace("\\\n", " ").split("\n")]
    return [line for line in lines if line and not line.startswith("#")]


def shell(line, cwd, **variables):
    environment = {**os.environ, **variables}
    return subprocess.run(
        ["bash", "-c", line], cwd=cwd, env=environment, input="", capture_output=True, text=True, timeout=120
    )


def processes_of(home):
    """The command lines of the other processes that run with this home folder."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if int(folder.name) != os.getpid() and f"HOME={home}".encode() in (folder / "environ").read_bytes().split(
                b"\0"
            ):
                found.append((folder / "cmdline").read_bytes())
        except OSError:
            continue
    return found


def install_gsd(project, runtime, scope):
    """Install GSD as npx does, which leaves nothing on PATH. Returns its tool in that project."""
    command = [provide.node() / "node", provide.host("gsd") / "gsd-core", f"--{runtime}", f"--{scope}"]
    subprocess.run(command, cwd=project.root, input=b"", capture_output=True, check=True, timeout=120)
    base = project.root if scope == "local" else Path.home()
    return Gsd(project, next(base.rglob("gsd-core/bin/gsd-tools.cjs")))


def in_new_shell(line, cwd):
    """As an agent runs it: with neither phasemem nor GSD on PATH."""
    return shell(line, cwd, PATH=path_of())


class Gsd:
    """GSD's own tool, in one project."""

    def __init__(self, project, tool=None):
        self.root = project.root
        self.command = [str(provide.node() / "node"), str(tool or provide.host("gsd") / "gsd-tools")]

    def run(self, *arguments):
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.root, input="", capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done

    def hooks(self, point):
        """Our entries among those that GSD lists."""
        listed = json.loads(self.run("loop", "render-hooks", point, "--raw").stdout)["activeHooks"]
        return [each for each in listed if each["capId"] == "phasemem"]

    def fragment(self):
        """What GSD has pasted into the planner's prompt."""
        [text] = [hook["fragment"]["inline"] for hook in self.hooks("plan:pre") if "fragment" in hook]
        return text

    def at(self, project):
        return Gsd(project, self.command[1])
