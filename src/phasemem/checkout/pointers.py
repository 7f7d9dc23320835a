"""The workstream that GSD's `workstream set` chose: for this session, else for the whole checkout."""

import os
import re

from phasemem.files import child, decode, is_inside, read_bytes

#: The first of these that is set names the session.
SESSION_VARIABLES = (
    "GSD_SESSION_KEY",
    "CODEX_THREAD_ID",
    "CLAUDE_SESSION_ID",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SSE_PORT",
    "OPENCODE_SESSION_ID",
    "GEMINI_SESSION_ID",
    "CURSOR_SESSION_ID",
    "WINDSURF_SESSION_ID",
    "TERM_SESSION_ID",
    "WT_SESSION",
    "TMUX_PANE",
    "ZELLIJ_SESSION_NAME",
)
#: With none of those, the terminal does.
TERMINAL_VARIABLES = ("TTY", "SSH_TTY")
_MAX_POINTER_BYTES = 4096
#: These two are GSD's, since the pointer's path must be the one that it wrote.
_PROJECT_HASH_CHARS = 16
_TOKEN_CHARS = 160


def pointed_workstream(root: str) -> str:
    """Pointers belong to `.planning/` itself, whatever `GSD_PROJECT` says."""
    planning = child(root, ".planning")
    workstreams = child(planning, "workstreams")
    if not os.path.isdir(workstreams):
        return ""
    name = _session_choice(planning) or _shared_choice(root, planning)
    # A pointer outlives its workstream when that is archived. A session's stale one still hides the shared one.
    is_valid = re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", name) and ".." not in name
    return name if is_valid and os.path.isdir(child(workstreams, name)) else ""


def _shared_choice(root: str, planning: str) -> str:
    marker = child(planning, "active-workstream")
    return _read(marker) if is_inside(marker, root) else ""


def _session_choice(planning: str) -> str:
    session = _session_key()
    if not session:
        return ""
    import hashlib  # Slow to load, and most hooks have no need of it.

    digest = hashlib.sha1(os.fsencode(os.path.realpath(planning)), usedforsecurity=False)
    project = digest.hexdigest()[:_PROJECT_HASH_CHARS]
    return _read(os.path.join(_temporary_folder(), "gsd-workstream-sessions", project, session))


def _session_key() -> str:
    for variable in SESSION_VARIABLES:
        if token := _token(os.environ.get(variable, "")):
            return f"{variable.lower().replace('_', '-')}-{token}"
    named_terminals = [os.environ.get(variable, "") for variable in TERMINAL_VARIABLES]
    for terminal in (*named_terminals, _input_terminal()):
        if token := _token(terminal):
            return f"tty-{token.removeprefix('dev_')}"
    return ""


def _input_terminal() -> str:
    try:
        return os.ttyname(0)
    except (OSError, AttributeError):  # Windows has no such call.
        return ""


def _token(value: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", "_", value).strip("_")[:_TOKEN_CHARS]


def _temporary_folder() -> str:
    """Node's choice. `tempfile` tries the variables in another order, and writes a file to test each."""
    variables = ["TMPDIR", "TMP", "TEMP"]
    usual = "/tmp"
    if os.name == "nt":
        variables = ["TEMP", "TMP"]
        usual = os.path.join(os.environ.get("SYSTEMROOT", ""), "temp")
    for variable in variables:
        if folder := os.environ.get(variable):
            return folder
    return usual


def _read(path: str) -> str:
    try:
        return decode(read_bytes(path, _MAX_POINTER_BYTES)).strip()
    except OSError:
        return ""
