"""The page's two writes: one verdict, and the end of a phase's review.

Each verdict goes to its file at once, and marks nothing as reviewed, so a sheet that is left half done still waits.
Each write says what the page had shown, and is refused if the files now say something else.
"""

from phasemem.errors import Refused, UsageError
from phasemem.kinds import Judge, Verdict
from phasemem.memory.capture import admission
from phasemem.memory.exchange import followers
from phasemem.memory.history import lookup, ruling
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links.link import Pair
from phasemem.memory.history.links.ruled import Ruled, Rulings
from phasemem.memory.history.moments import instant
from phasemem.memory.history.reviewed import Reviewed
from phasemem.memory.history.ruling import Ruling
from phasemem.memory.history.view.shelves import day_part
from phasemem.model import RULINGS_NAME, Item
from phasemem.text import quoting, typography
from phasemem.viewer.answers import review
from phasemem.viewer.request import Request

_RULING_FIELDS = ("verdict", "by", "reason")


def rule(request: Request) -> object:
    """Give a pair a verdict, or with none take its verdict back. An undo gives it the one that it had before."""
    asked = request.asked
    view = _up_to_date(request)
    old = _item(request, asked.get("old", ""))
    new = _item(request, asked["new"]) if asked.get("new") else None
    present = _ruling_on(view, Pair(old.id, new.id if new else ""))
    _check_unchanged(asked, present)

    path = None
    written = None
    if asked.get("verdict"):
        given = _given(asked, old, new)
        ruling.check(view, given)
        path = ruling.put(request.space, view, given)
        written = {"verdict": given.verdict, "by": given.by, "reason": given.reason, "day": given.day}
    elif present:
        path = ruling.take_back(request.space, view, {present.pair})
    return {"ruling": written, "path": path, "notes": followers.pass_on(request.space, view.survey)}


def finish(request: Request) -> object:
    """As an answer of `[]` to the command: whatever has no verdict by now stands."""
    view = _up_to_date(request)
    phase = review.phase_asked(request)
    if not view.derived(Reviewed).pending([phase]):
        return {"path": None, "notes": []}
    if request.asked.get("seen") != review.wording_of(view, phase):
        raise Refused(
            "this phase has changed since its sheet was drawn up; your verdicts are kept, so reload and go on"
        )
    if not review.rulings_of(view, phase):
        # A sheet that turns out empty is noted in the palace, and needs no file.
        request.palace.review(phase.dir)
        if not request.palace.caught_up().derived(Reviewed).pending([phase]):
            return {"path": None, "notes": []}
    applied = request.palace.apply_review([], phase.dir, by=Judge.PERSON)
    return {"path": applied.path, "notes": applied.notes}


def _up_to_date(request: Request) -> Knowledge:
    """A line that the palace has not read could be written over unseen."""
    for source in admission.waiting_sources(request.view.survey, request.fresh.refused):
        if source.endswith(RULINGS_NAME):
            raise Refused(f"{source} has changed, and is not filed yet; run phasemem sync, and reload")
    return request.view


def _item(request: Request, typed: str) -> Item:
    if not typed:
        raise UsageError("give the old decision's id")
    item = lookup.find_item(request.palace.project, request.view, typed)
    if item.id not in request.view.items:
        raise Refused(f"{item.source} no longer has {item.label or item.id} in these words; reload to see it as it is")
    return item


def _ruling_on(view: Knowledge, pair: Pair) -> Ruled | None:
    return next((each for each in view.derived(Rulings).decisive() if each.pair == pair), None)


def _check_unchanged(asked: dict[str, str], present: Ruled | None) -> None:
    """A reason is compared by its words, since the file keeps it with other marks than were typed."""
    in_file = review.as_shown(present) if present else {}
    if all(_words(asked.get(f"was_{name}", "")) == _words(in_file.get(name, "")) for name in _RULING_FIELDS):
        return
    now = f"a {present.by} has ruled “{present.verdict}” on this pair" if present else "its verdict was taken back"
    raise Refused(f"{now} since the page was loaded, so nothing was written; reload to see it")


def _words(text: str) -> str:
    plain = typography.plain(typography.composed(quoting.one_line(text))).replace("&lt;", "<")
    return "".join(filter(str.isalnum, plain))


def _given(asked: dict[str, str], old: Item, new: Item | None) -> Ruling:
    if asked["verdict"] not in tuple(Verdict):
        raise UsageError(f"the verdict must be one of {', '.join(Verdict)}")
    verdict = Verdict(asked["verdict"])
    if new is None and verdict in (Verdict.REPLACED, Verdict.AMENDED):
        raise UsageError(f"give the id of what {verdict} the old decision")
    if new and verdict == Verdict.WITHDRAWN:
        raise UsageError("a withdrawn decision has no successor; give the old decision alone")
    day = day_part(instant(asked["day"])) if asked.get("day") else ""
    reason = " ".join(asked.get("reason", "").split())
    return Ruling(verdict, old, new, ruling.judge(asked.get("by", Judge.PERSON)), reason, day)
