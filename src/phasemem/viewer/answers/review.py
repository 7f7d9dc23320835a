"""What there is to review: the phases that wait, one phase's sheet, and the verdicts that only a model has given."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from phasemem import guard
from phasemem.errors import NotFound
from phasemem.kinds import Judge, Verdict
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links.link import Pair
from phasemem.memory.history.links.ruled import Ruled, Rulings
from phasemem.memory.history.reviewed import Reviewed, mark_of
from phasemem.model import Phase, Sheet, digest
from phasemem.viewer import cards
from phasemem.viewer.request import Request


def reviews(request: Request) -> object:
    view = request.view
    rulings = view.derived(Rulings).decisive()
    counts = Counter(map(_phase_key_of, rulings))
    pending = view.derived(Reviewed).pending()
    done = [phase for phase in reversed(view.phases) if counts[phase.key] and phase.present and phase not in pending]

    def listed(phase: Phase) -> dict[str, Any]:
        return {**cards.of_phase(view, phase), "verdicts": counts[phase.key]}

    return {
        "pending": list(map(listed, pending)),
        "reviewed": list(map(listed, done)),
        "unconfirmed": sum(each.by == Judge.MODEL for each in rulings),
    }


def sheet(request: Request) -> object:
    """The pairs that have a verdict already, so that a sheet can be left and taken up again; and then the rest."""
    view = request.view
    phase = phase_asked(request)
    is_pending = bool(view.derived(Reviewed).pending([phase]))
    drawn = request.palace.review(phase.dir)
    return {
        "phase": cards.of_phase(view, phase),
        "pending": is_pending,
        "seen": wording_of(view, phase),
        "pairs": [*_ruled_pairs(view, rulings_of(view, phase)), *_open_pairs(view, drawn)],
        "left_out": drawn.left_out,
        "notes": request.own_notes(drawn.notes),
    }


def of_models(request: Request) -> object:
    """The newest first, and those that change nothing last."""
    view = request.view
    unconfirmed = [each for each in view.derived(Rulings).decisive() if each.by == Judge.MODEL]
    unconfirmed.sort(key=lambda each: (each.verdict == Verdict.STANDS, -view.place_of(each.new or each.old)))
    return {"pairs": list(_ruled_pairs(view, unconfirmed))}


def phase_asked(request: Request) -> Phase:
    phase = request.view.at_folder(request.asked.get("phase", ""))
    if phase is None:
        raise NotFound("no phase is in that folder now; choose one under Review")
    return phase


def rulings_of(view: Knowledge, phase: Phase) -> list[Ruled]:
    return [each for each in view.derived(Rulings).decisive() if _phase_key_of(each) == phase.key]


def wording_of(view: Knowledge, phase: Phase) -> str:
    """A digest of what finishing a phase's review would mark as reviewed."""
    return digest(" ".join(sorted(map(mark_of, view.derived(Reviewed).unreviewed(phase)))))


def as_shown(ruled: Ruled) -> dict[str, str]:
    return {"verdict": ruled.verdict, "by": ruled.by, "reason": ruled.reason, "day": ruled.day}


def _phase_key_of(ruled: Ruled) -> str:
    """Of the phase whose review it belongs to. Debug notes share one file, so the new item says more."""
    if ruled.new and ruled.new.phase_key:
        return ruled.new.phase_key
    return ruled.file.drawer.phase if ruled.file else ""


def _ruled_pairs(view: Knowledge, rulings: list[Ruled]) -> Iterator[dict[str, Any]]:
    for ruled in rulings:
        old = view.now(ruled.old)
        news = [view.now(ruled.new)] if ruled.new else []
        if not any(guard.credential(item.text) for item in (old, *news)):
            yield {"old": old, "new": news, "statement": None, "ruling": as_shown(ruled)}


def _open_pairs(view: Knowledge, drawn: Sheet) -> Iterator[dict[str, Any]]:
    for pair in drawn.pairs:
        if news := [new for new in pair.new if Pair(pair.old.id, new.id) not in view.judged]:
            yield {"old": pair.old, "new": news, "statement": pair.statement, "ruling": None}
