"""What memory adds, unasked, after an agent has read a file or a command has failed. Only the hub runs this."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass

from phasemem.checkout.project import Project
from phasemem.checkout.repository import Repository
from phasemem.deadline import Deadline
from phasemem.files import is_inside
from phasemem.ipc import tool_link
from phasemem.ipc.wire import Reply, Request, skipped
from phasemem.memory.code.marking import Marker
from phasemem.memory.ranking import packing
from phasemem.memory.ranking.packing import Entry
from phasemem.memory.recall import action
from phasemem.memory.wing.opening import Opening
from phasemem.memory.wing.warm import Warm
from phasemem.memory.wing.workspace import no_progress
from phasemem.text.render import Renderer
from phasemem.worker import standing
from phasemem.worker.framing import with_context
from phasemem.worker.told import Told

_MOST_ENTRIES = 3
#: What the tag around the text takes of a budget.
_TAG_CHARS = 70


@dataclass(frozen=True, slots=True)
class Use:
    """One use of a tool."""

    #: The agent's working folder.
    folder: str
    #: The file that was read, as the agent named it.
    path: str
    #: What a failed command printed. It must reach no log and no file.
    output: str


@dataclass(frozen=True, slots=True)
class Occasion:
    setting: str
    #: Claude Code's name for it.
    event: str
    call_chars: int
    #: Each occasion has its own, so that many reads leave room for the fix of an error.
    agent_chars: int


OCCASIONS = {
    tool_link.READ: Occasion("recall_on_read", "PostToolUse", call_chars=1200, agent_chars=6000),
    tool_link.ERROR: Occasion("recall_on_error", "PostToolUseFailure", call_chars=1500, agent_chars=4500),
}


def answer(
    request: Request, use: Use, told: Told, warm: Warm, deadline: Deadline, follow_up: Callable[[], None]
) -> Reply:
    """`follow_up` has the hub finish, between requests, whatever catching up this one began."""
    occasion = OCCASIONS[request.point]
    silence = with_context(occasion.event, "recall", "")
    is_read = request.point == tool_link.READ
    source = _source(request.project, use) if is_read else ""
    subject = source if is_read else use.output.strip()
    budget = min(occasion.call_chars, occasion.agent_chars - told.chars[request.point]) - _TAG_CHARS
    if not subject or budget <= 0:
        return silence

    with contextlib.closing(Opening(request.project, request.layers, deadline, no_progress, warm)) as opening:
        now = standing.kept(opening)
        if now is None:
            follow_up()
            now = standing.renewed(opening)
        if now is None:
            return silence
        find = action.important_on_file if is_read else action.on_error
        best = find(now.space, now.view, subject)[:_MOST_ENTRIES]
        new = [entry for entry in best if entry.item.id not in told.items]
        if new:
            new = Marker(now.space, now.view).entries(new)

    chosen, text = _fitting(request.project, source, new, budget)
    if not chosen:
        return silence
    if deadline.passed:
        # The hook has gone, so these must not count as said.
        return skipped("the answer came too late")
    reply = with_context(occasion.event, "recall", text)
    told.items.update(entry.item.id for entry in chosen)
    told.chars[request.point] += len(reply["context"])
    return reply


def _fitting(project: Project, source: str, entries: list[Entry], budget: int) -> tuple[list[Entry], str]:
    if not entries:
        return [], ""
    render = Renderer(project, "tool.md.j2")
    turns = [packing.Turn("entries", share=1)]
    chosen, text = packing.fill({"entries": entries}, turns, budget, lambda found: render(file=source, **found))
    return chosen["entries"], text


def _source(project: Project, use: Use) -> str:
    """The file's path from the project's root, in whichever worktree it was read. Empty if it is outside."""
    if not use.path or not use.path.isprintable():
        return ""
    path = os.path.realpath(os.path.join(use.folder, os.path.expanduser(use.path)))
    main_root = Repository(project).path
    folder, name = os.path.split(path)
    around = Repository(Project(folder))
    # A worktree may lie inside the main checkout, so this comes first.
    if around.is_linked_worktree and is_inside(around.path, main_root):
        return Project(main_root).relative(os.path.join(around.path, name))
    for root in (project.root, main_root):
        if is_inside(folder, root):
            return Project(root).relative(path)
    return ""
