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

_TOKENIZERS = re.compile(r"tokenizer|enable_truncation|enable_padding", re.I)
_EMPTY = re.compile(r"No palace found|Chroma database missing|has no chroma\.sqlite3|initialized but empty")


@dataclass(frozen=True, slots=True)
class Program:
    cli: tuple[str, ...]
    mcp: tuple[str, ...]


def find(python: str | None, venv: str | None) -> Program:
    """One that the user has named is never passed over for another."""
    inside = "Scripts/python.exe" if os.name == "nt" else "bin/python"
    named = python or (venv and os.path.join(venv, inside))
    if named and not shutil.which(named := os.path.expanduser(named)):
        raise MemPalaceUnavailable(f"there is no Python at {named}; check MEMPALACE_PYTHON and MEMPALACE_VENV")
    if chosen := named or shutil.which(str(Path.home() / ".mempalace" / "venv" / inside)):
        return Program((chosen, "-m", "mempalace"), (chosen, "-m", "mempalace.mcp_server"))
    if (cli := shutil.which("mempalace")) and (mcp := shutil.which("mempalace-mcp")):
        return Program((cli,), (mcp,))
    raise MemPalaceUnavailable("its program was not found; install mempalace, or set MEMPALACE_PYTHON")


def surroundings() -> dict[str, object]:
    """How its processes are started: away from the project, whose own files `-m` would import."""
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    defaults = {"ANONYMIZED_TELEMETRY": "False", "ORT_DISABLE_TELEMETRY": "1"}
    return {"env": {**defaults, **variables, "PYTHONUTF8": "1"}, "cwd": os.path.abspath(os.sep)}


def explained(said: str) -> str:
    remedy = "; it fails under tokenizers 1.0, so install 'tokenizers<1' in its environment"
    # Judged both ways: some credentials are known by their lines, and joining lines can make one.
    shown = guard.printable(" ".join(guard.printable(said).split()))[-240:]
    return shown + remedy * bool(_TOKENIZERS.search(said))


def run(program: Program, palace: str, arguments: list[str], deadline: Deadline) -> str:
    """What a command prints. It is no failure that the palace is still empty."""
    try:
        done = subprocess.run(  # type: ignore[call-overload]
            [*program.cli, "--palace", palace, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=min(deadline.left_s, 120),
            **surroundings(),
        )
    except subprocess.TimeoutExpired:
        raise MemPalaceUnavailable("it did not answer in time") from None
    except OSError as error:
        raise MemPalaceUnavailable(f"its program did not start ({error.strerror})") from None
    out, err = (str(stream.decode("utf-8", "replace")) for stream in (done.stdout, done.stderr))
    if done.returncode and not is_empty(out):
        raise MemPalaceUnavailable(explained(f"{out} {err}") or f"it exited with {done.returncode}")
    return out


def is_empty(said: str) -> bool:
    """A palace that nothing has been written to yet describes itself as broken."""
    return bool(_EMPTY.search(said[:400]))


def has_drawers(palace: str) -> bool:
    """Whether any back end has left its mark in the folder."""
    marks = ("chroma.sqlite3", "sqlite_exact.sqlite3", "*_backend.json")
    return any(any(Path(palace).glob(mark)) for mark in marks)
