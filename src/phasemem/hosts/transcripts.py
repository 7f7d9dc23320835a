"""The conversations that hosts keep on disk, as JSON Lines. Read only when the user asks."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from phasemem import guard
from phasemem.checkout.project import Project
from phasemem.hosts import table
from phasemem.patterns import regex

LONGEST_LINE_BYTES = 8 * 2**20
#: What a host or phasemem itself put into a message, such as `<system-reminder>...</system-reminder>`.
_INJECTED = regex(r"<(system-reminder|phasemem-[a-z]+|task-notification|(?:local-)?command-[a-z]+)\b.*?</\1>", re.S)


class Message(NamedTuple):
    #: `user` or `assistant`.
    role: str
    text: str


def of_project(project: Project) -> list[Path]:
    """Every host's transcripts of a project. Two names for one file count once."""
    by_real_path: dict[str, Path] = {}
    for host in table.conversation_modules():
        for path in host.transcript_files(project):
            by_real_path.setdefault(os.path.realpath(path), path)
    return sorted(by_real_path.values())


def messages(path: Path) -> Iterator[Message]:
    """Who spoke and what they said, without tool calls, their results, or records of any other type."""
    if not path.is_file():
        return
    with path.open("rb") as file:
        while line := file.readline(LONGEST_LINE_BYTES):
            if message := _message_in(line):
                yield message


def as_text(path: Path) -> str:
    conversation = list(messages(path))
    # The answers to a message that opts out repeat it, so the whole conversation opts out.
    if any(map(_opts_out, conversation)):
        return "[no-memory]\n"
    return "".join(f"{message.role.capitalize()}: {message.text}\n\n" for message in conversation)


def _message_in(line: bytes) -> Message | None:
    try:
        record = json.loads(line)
        role = record["message"]["role"]
        text = _INJECTED.sub("", _text_of(record["message"]["content"])).strip()
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    is_by_the_host = record.get("isMeta") or record.get("isCompactSummary")
    if is_by_the_host or not text or role not in ("user", "assistant"):
        return None
    return Message(role, text)


def _text_of(content: Any) -> str:
    """A message's content is a text, or a list of parts of which some are texts."""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if part["type"] == "text")


def _opts_out(message: Message) -> bool:
    if message.role != "user":
        return False
    refusal = guard.check(message.text)
    return refusal is not None and refusal.opted_out
