"""The conversations that Claude Code and Pi keep on disk. Read only when the user asks."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from phasemem import guard
from phasemem.checkout.project import Project
from phasemem.hosts.gsd import claude_folder
from phasemem.hosts.pi import agent_folder, session_folders

#: What a host or phasemem itself put into a message.
_INJECTED = re.compile(
    r"<(system-reminder|phasemem-[a-z]+|task-notification|(?:local-)?command-[a-z]+)\b.*?</\1>", re.S
)
_LONGEST_LINE = 2**23


def of_project(project: Project) -> list[Path]:
    claude = claude_folder() / "projects" / re.sub(r"[^A-Za-z\d]", "-", project.root)
    pi = agent_folder() / "sessions" / "--{}--".format(re.sub(r"[/\\:]", "-", project.root.lstrip("/\\")))
    found = [path for folder in (claude, pi) for path in folder.glob("*.jsonl")]
    for folder in session_folders(project.root):
        found += [path for path in folder.glob("*.jsonl") if _was_held_in(project.root, path)]
    once = {os.path.realpath(path): path for path in reversed(found)}
    return sorted(once.values())


def _was_held_in(root: str, path: Path) -> bool:
    """The first line of a Pi conversation names its working folder."""
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            folder = json.loads(file.readline(_LONGEST_LINE))["cwd"]
        return os.path.isabs(folder) and os.path.samefile(folder, root)
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return False


def messages(path: Path) -> Iterator[tuple[str, str]]:
    """Who spoke and what they said, without tool calls, their results, or records of any other type."""
    if not path.is_file():
        return
    with path.open("rb") as file:
        while line := file.readline(_LONGEST_LINE):
            try:
                record = json.loads(line)
                role, content = record["message"]["role"], record["message"]["content"]
                parts = [content] if isinstance(content, str) else [p["text"] for p in content if p["type"] == "text"]
                text = _INJECTED.sub("", "\n".join(parts)).strip()
            except (ValueError, KeyError, TypeError, RecursionError):
                continue
            if text and role in ("user", "assistant") and not (record.get("isMeta") or record.get("isCompactSummary")):
                yield role, text


def as_text(path: Path) -> str:
    said = list(messages(path))
    # The answers to a message that opts out repeat it, so the whole conversation opts out.
    opts_out = any(role == "user" and (found := guard.check(text)) and found.opted_out for role, text in said)
    return "[no-memory]\n" if opts_out else "".join(f"{role.capitalize()}: {text}\n\n" for role, text in said)
