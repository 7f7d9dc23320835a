"""Find MemPalace's programs, and run its command line."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from phasemem import guard
from phasemem.deadline import Deadline
from phasemem.errors import MemPalaceUnavailable
from phasemem.patterns import regex

_TOKENIZERS = regex(r"tokenizer|enable_truncation|enable_padding", re.I)
_EMPTY = regex(r"No palace found|Chroma database missing|has no chroma\.sqlite3|initialized but empty")
#: It says so at the start. Further on, such words could be part of a drawer.
_EMPTY_WITHIN_CHARS = 400
#: Of a long complaint the end is shown, which is where a traceback has its cause.
_MOST_SHOWN_CHARS = 240
_LONGEST_RUN_S = 120


@dataclass(frozen=True, slots=True)
class Program:
    """The commands that start its command line and its MCP server."""

    cli: tuple[str, ...]
    mcp: tuple[str, ...]


def find(python: str | None, venv: str | None) -> Program:
    """One that the user has named is never passed over for another."""
    if chosen := _python_of(python, venv):
        return Program(cli=(chosen, "-m", "mempalace"), mcp=(chosen, "-m", "mempalace.mcp_server"))
    cli = shutil.which("mempalace")
    mcp = shutil.which("mempalace-mcp")
    if cli and mcp:
        return Program(cli=(cli,), mcp=(mcp,))
    raise MemPalaceUnavailable("its program was not found; install mempalace, or set MEMPALACE_PYTHON")


def _python_of(python: str | None, venv: str | None) -> str | None:
    """The Python that the settings name, or else the one in MemPalace's usual environment, if that is there."""
    in_a_venv = "Scripts/python.exe" if os.name == "nt" else "bin/python"
    if not python and venv:
        python = os.path.join(venv, in_a_venv)
    if not python:
        return shutil.which(str(Path.home() / ".mempalace" / "venv" / in_a_venv))
    python = os.path.expanduser(python)
    if not shutil.which(python):
        raise MemPalaceUnavailable(f"there is no Python at {python}; check MEMPALACE_PYTHON and MEMPALACE_VENV")
    return python


def surroundings() -> dict[str, object]:
    """How its processes are started: away from the project, whose own files `-m` would import."""
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    defaults = {"ANONYMIZED_TELEMETRY": "False", "ORT_DISABLE_TELEMETRY": "1"}
    return {"env": {**defaults, **variables, "PYTHONUTF8": "1"}, "cwd": os.path.abspath(os.sep)}


def explained(said: str) -> str:
    """What MemPalace said, as one short line that is safe to show, with the remedy where we know one."""
    # Judged both ways: some credentials are known by their lines, and joining lines can make one.
    joined = " ".join(guard.printable(said).split())
    shown = guard.printable(joined)[-_MOST_SHOWN_CHARS:]
    if _TOKENIZERS.search(said):
        return f"{shown}; it fails under tokenizers 1.0, so install 'tokenizers<1' in its environment"
    return shown


def run(program: Program, palace: str, arguments: list[str], deadline: Deadline) -> str:
    """What a command prints. It is no failure that the palace is still empty."""
    try:
        done = subprocess.run(  # type: ignore[call-overload]
            [*program.cli, "--palace", palace, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=min(deadline.left_s, _LONGEST_RUN_S),
            **surroundings(),
        )
    except subprocess.TimeoutExpired:
        raise MemPalaceUnavailable("it did not answer in time") from None
    except OSError as error:
        raise MemPalaceUnavailable(f"its program did not start ({error.strerror})") from None
    out: str = done.stdout.decode("utf-8", "replace")
    err: str = done.stderr.decode("utf-8", "replace")
    if done.returncode and not is_empty(out):
        raise MemPalaceUnavailable(explained(f"{out} {err}") or f"it exited with {done.returncode}")
    return out


def is_empty(said: str) -> bool:
    """A palace that nothing has been written to yet describes itself as broken."""
    return bool(_EMPTY.search(said[:_EMPTY_WITHIN_CHARS]))


def has_drawers(palace: str) -> bool:
    """Whether any back end has left its mark in the folder."""
    marks = ("chroma.sqlite3", "sqlite_exact.sqlite3", "*_backend.json")
    return any(any(Path(palace).glob(mark)) for mark in marks)
