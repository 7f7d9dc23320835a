"""The MCP tools. To add one, write a function that takes a palace and returns a dataclass, and mark it with `@tool`.

Its docstring is the description that a model reads. A host lists the tools in the order of this file.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from phasemem.errors import Refused, UsageError
from phasemem.memory.agents.handoffs import Handoff
from phasemem.memory.agents.registry import CLAIM_S, Claimed, Working
from phasemem.memory.upkeep.status import Status
from phasemem.model import Applied, Backlog, Capture, DiaryEntry, Fact, FileStory, Hits, Item, Recall, Shown, Why
from phasemem.palace import Palace

Phase = Annotated[str | int | None, Field(description="A phase's number, folder name or path.")]
Workstream = Annotated[str | None, Field(description="The GSD workstream that you are working in, if any.")]
AsOf = Annotated[str | int | None, Field(description="A phase, or a date such as 2026-03-01.")]
Id = Annotated[str, Field(description="An id from a brief or a search, or a phase and a label such as '3 D-02'.")]
IdOrPath = Annotated[str, Field(description="An id, a phase and a label such as '3 D-02', or a file's path.")]
Agent = Annotated[str, Field(description="Your name; the wake-up gives it.")]
Kind = Annotated[str | None, Field(description="Such as decision, problem, pitfall, rejected or deferred.")]
Limit = Annotated[int, Field(ge=1, le=200)]
Texts = list[str] | None
Judge = Annotated[Literal["person", "model"], Field(description="`person` only when the user has said so.")]
Verdicts = Annotated[list[dict[str, str]] | None, Field(description="Each has old, new, verdict and reason.")]


@dataclass(frozen=True, slots=True)
class Offer:
    function: Callable[..., Any]
    #: A host may run such a tool without asking the user.
    is_read_only: bool


#: Filled by `@tool`.
OFFERS: list[Offer] = []
_Function = TypeVar("_Function", bound=Callable[..., Any])


def tool(*, is_read_only: bool = False) -> Callable[[_Function], _Function]:
    def offer(function: _Function) -> _Function:
        OFFERS.append(Offer(function, is_read_only))
        return function

    return offer


@dataclass(frozen=True, slots=True)
class Review:
    sheet: str | None = None
    applied: Applied | None = None
    pending: Backlog | None = None


@dataclass(frozen=True, slots=True)
class Captured:
    drawers: list[Capture]


@dataclass(frozen=True, slots=True)
class Facts:
    facts: list[Fact]
    left_out: int


@dataclass(frozen=True, slots=True)
class Promises:
    items: list[Item]
    left_out: int


@dataclass(frozen=True, slots=True)
class Diary:
    entries: list[DiaryEntry]
    written: Capture | None


@dataclass(frozen=True, slots=True)
class Handoffs:
    handoffs: list[Handoff]


def _raise_if_refused(*results: Capture) -> None:
    refused = [each for each in results if each.outcome == "refused"]
    if refused:
        raise Refused("; ".join(f"refused {each.source or 'the text'}: {each.reason}" for each in refused))


def _granted(result: Claimed) -> Claimed:
    if not result.granted:
        raise Refused(result.refusal)
    return result


@tool()
def recall(
    palace: Palace,
    phase: Phase = None,
    topic: str | None = None,
    plan: Annotated[str | None, Field(description="The path of a PLAN that you are to execute or check.")] = None,
    file: Annotated[str | None, Field(description="The path of a file that you are to change.")] = None,
    error: Annotated[str | None, Field(description="A failed command's output.")] = None,
    diff: Annotated[str | None, Field(description="A commit or branch; for the files changed since.")] = None,
) -> Recall:
    """A short, cited brief of the earlier decisions and trouble that bear on one of these.
    For a phase it also writes MEMORY-RECALL.md. With none, it is for the phase in hand."""
    return palace.recall(phase, topic=topic, plan=plan, file=file, error=error, diff=diff)


@tool(is_read_only=True)
def search(
    palace: Palace,
    query: str,
    limit: Limit = 5,
    room: str | None = None,
    as_of: AsOf = None,
    history: bool = False,
    kind: Kind = None,
) -> Hits:
    """Search memory by keyword and meaning. Only what still stands, unless `history`."""
    return palace.search(query, limit=limit, room=room, as_of=as_of, history=history, kind=kind)


@tool(is_read_only=True)
def promises(palace: Palace, topic: str | None = None, limit: Limit = 15) -> Promises:
    """Ideas, todos and findings that were put off and are still open: the newest, or those on a topic."""
    found = palace.promises(topic).items
    return Promises(list(found[:limit]), left_out=max(len(found) - limit, 0))


@tool(is_read_only=True)
def show(palace: Palace, id: Annotated[str, Field(description="An id, a citation or a path.")]) -> Shown:
    """One entry or artifact whole, with its versions."""
    return palace.show(id)


@tool(is_read_only=True)
def facts(
    palace: Palace, topic: str | None = None, as_of: AsOf = None, history: bool = False, limit: Limit = 40
) -> Facts:
    """The newest facts about a topic (decided, delivered, supersedes, touches and so on), with when each held."""
    found = palace.facts(topic, as_of=as_of, history=history)
    return Facts(found[-limit:], left_out=max(len(found) - limit, 0))


@tool(is_read_only=True)
def why(palace: Palace, id: IdOrPath) -> Why | FileStory:
    """A decision's source, whether it still stands, what it replaced, what replaced it, and who cited it.

    For a file's path: its phases, decisions, problems and commits in order, across renames.
    """
    return palace.why(id)


@tool(is_read_only=True)
def status(palace: Palace) -> Status:
    """What memory holds of this project, and what was not filed, refused or skipped."""
    found = palace.status()
    if found.problem:
        raise Refused(found.problem)
    return found


@tool()
def capture(palace: Palace, phase: Phase = None, files: Texts = None) -> Captured:
    """File a phase's CONTEXT, PLAN and SUMMARY files, or the named files of the project. Harmless to repeat."""
    results = palace.capture(*(files or ()), phase=phase)
    _raise_if_refused(*results)
    return Captured(results)


@tool()
def save(
    palace: Palace,
    text: str,
    room: Annotated[str | None, Field(description="Such as decisions, patterns or problems.")] = None,
    rationale: Annotated[str | None, Field(description="Why; this makes the note a decision.")] = None,
    alternatives: Annotated[Texts, Field(description="What was considered and rejected.")] = None,
    retain: Annotated[bool, Field(description="False refuses the write.")] = True,
) -> Capture:
    """Save something that is in no artifact and that later work should know. Text with a credential is refused."""
    saved = palace.save(text, room=room, rationale=rationale, alternatives=alternatives or (), retain=retain)
    _raise_if_refused(saved)
    return saved


@tool()
def supersede(
    palace: Palace,
    old: Id,
    new: Id | None = None,
    partial: bool = False,
    dismiss: bool = False,
    undo: bool = False,
    withdraw: bool = False,
    reason: str = "",
    by: Judge = "model",
) -> Why:
    """Rule that `new` replaces `old`; or only a part of it (`partial`); or does not (`dismiss`). `undo` reverts."""
    return palace.supersede(
        old, new, partial=partial, dismiss=dismiss, undo=undo, withdraw=withdraw, reason=reason, by=by
    )


@tool()
def review(palace: Palace, phase: Phase = None, verdicts: Verdicts = None, pending: bool = False) -> Review:
    """Get the sheet of earlier decisions that a phase may have changed; or answer it with `verdicts`."""
    if pending:
        return Review(pending=palace.pending_reviews())
    if verdicts is not None:
        return Review(applied=palace.apply_review(verdicts, phase))
    return Review(sheet=palace.review(phase).text or "Nothing to review.")


@tool()
def diary(
    palace: Palace,
    action: Literal["read", "write"] = "read",
    text: str | None = None,
    agent: str | None = None,
    phase: Phase = None,
    last: Limit = 5,
) -> Diary:
    """Read the diary, newest first, or write an entry. An agent has one entry a phase, which writing replaces."""
    if action == "write":
        written = palace.write_diary(text or "", agent=agent or "user", phase=phase)
        _raise_if_refused(written)
        return Diary(entries=[], written=written)
    if text:
        raise UsageError("reading takes no text; give the action write")
    return Diary(palace.read_diary(agent=agent, phase=phase, last=last), written=None)


@tool()
def sessions(palace: Palace, action: Literal["list", "register", "leave"] = "list", agent: Agent = "") -> Working:
    """Which agents are working on this project, and which paths they have claimed. Registering lasts 15 minutes."""
    if action == "register":
        return palace.register(agent)
    if action == "leave":
        return palace.leave(agent)
    return palace.sessions()


@tool()
def claim(palace: Palace, paths: list[str], agent: Agent, ttl_s: float = CLAIM_S) -> Claimed:
    """Claim files or folders before editing them beside other agents. Fails, naming the holder, when one is held."""
    return _granted(palace.claim(*paths, agent=agent, ttl_s=ttl_s))


@tool()
def release(palace: Palace, agent: Agent, paths: Texts = None) -> Claimed:
    """Release some of your claims, or all."""
    return _granted(palace.release(*(paths or ()), agent=agent))


@tool()
def handoff(
    palace: Palace,
    action: Literal["list", "push", "accept", "complete", "cancel"] = "list",
    agent: Agent = "",
    id: Annotated[str, Field(description="The handoff to accept, complete or cancel.")] = "",
    summary: str = "",
    to: Annotated[str | None, Field(description="Who may accept it; by default anyone.")] = None,
    paths: Texts = None,
    blockers: Texts = None,
    next_steps: Texts = None,
    priority: Literal["high", "normal", "low"] = "normal",
) -> Handoffs:
    """Pass unfinished work to another agent, or list, accept, complete or cancel such work."""
    if action == "list":
        return Handoffs(palace.handoffs(agent=agent or None))
    if action != "push":
        return Handoffs([palace.move_handoff(id, action, agent=agent)])
    pushed = palace.push_handoff(
        summary,
        agent=agent,
        to=to,
        priority=priority,
        paths=paths or (),
        blockers=blockers or (),
        next_steps=next_steps or (),
    )
    return Handoffs([pushed])
