"""What the palace holds of a project, and all that it does not: uncaptured, refused, unread, skipped."""

from collections import Counter
from dataclasses import dataclass, field

from phasemem import config, log
from phasemem.checkout.project import Project
from phasemem.errors import ModelUnavailable
from phasemem.kinds import DrawerKind, PhaseKind, Room
from phasemem.ledger.tables.runs import Run
from phasemem.memory.capture import admission, screening
from phasemem.memory.checks.review.backlog import backlog
from phasemem.memory.history import facts
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.links.ruled import Rulings
from phasemem.memory.history.moments import Moment
from phasemem.memory.ranking import meaning
from phasemem.memory.upkeep.passed_over import PassedOver, passed_over
from phasemem.memory.wing.workspace import Workspace, checkout_key
from phasemem.model import Capture, Withheld

MOST_RUNS = 20


@dataclass(frozen=True, slots=True)
class Unread:
    source: str | None
    reason: str


@dataclass(frozen=True, slots=True)
class Status:
    wing: str
    palace: str
    enabled: bool
    #: Artifacts and notes. A phase's diary entry is made from them, and is counted in `diary` instead.
    drawers: int
    items: int
    facts: int
    phases: int
    diary: int
    #: For each room, how many drawers have something in it: a SUMMARY's problems are in `problems`.
    rooms: dict[str, int]
    #: Items that have no vector yet; None when there is no model to give them one.
    unembedded: int | None
    uncaptured: list[str]
    refused: list[Capture]
    unread: list[Unread]
    skips: list[Run]
    runs: list[Run]
    notes: list[str]
    #: Why the palace cannot be used, if so. The counts are then 0.
    problem: str | None = None
    #: Where each setting that is not at its default comes from. Never its value.
    settings: dict[str, str] = field(default_factory=dict)
    #: What an older guard let in. It is kept, and used for nothing.
    withheld: list[Withheld] = field(default_factory=list)
    #: How many phases, quick tasks and debug notes wait for a review, and about how many tokens that would cost.
    unreviewed: int = 0
    review_tokens: int = 0
    quick_tasks: int = 0
    debug_notes: int = 0
    #: What the planning folder holds that is never filed.
    passed_over: list[PassedOver] = field(default_factory=list)
    #: The files that memory goes on offering until they are pruned.
    deleted: list[str | None] = field(default_factory=list)


def status(space: Workspace, view: Knowledge, notes: list[str]) -> Status:
    refused = admission.refusals(space, view.survey, space.deadline)
    drawers = [each for each in view.shelves.values() if each.drawer.kind != DrawerKind.DIARY]
    in_rooms = {(each.drawer.room, each.drawer.id) for each in drawers}
    in_rooms |= {(item.room, item.drawer or "") for item in view.items.values()}
    unread = [Unread(each.source, reason) for each in drawers for reason in each.outline.unread]
    unread += [Unread(file.source, reason) for file, reason in view.derived(Rulings).unresolved]
    pending = backlog(view, space.settings.review_budget)
    with_files = {each.drawer.phase for each in view.shelves.values() if each.drawer.kind != DrawerKind.RULINGS}
    held = Counter(phase.kind for phase in view.phases if phase.key in with_files)
    return Status(
        wing=view.ledger.wing.name,
        palace=config.without_password(space.settings.palace or ""),
        enabled=space.settings.enabled and not space.settings.disabled,
        drawers=len(drawers),
        items=len(view.rows),
        facts=view.derived(_count_of_facts),
        phases=held[PhaseKind.PHASE],
        diary=sum(each.drawer.room == Room.DIARY for each in view.shelves.values()),
        rooms=dict(sorted(Counter(room for room, _ in in_rooms).items())),
        unembedded=_unembedded(space, view),
        uncaptured=admission.waiting_sources(view.survey, refused),
        refused=refused,
        unread=unread,
        skips=skips(space.project),
        runs=view.ledger.runs.latest(MOST_RUNS),
        notes=notes,
        withheld=screening.withheld(space.ledger),
        unreviewed=len(pending.phases),
        review_tokens=pending.tokens,
        quick_tasks=held[PhaseKind.QUICK],
        debug_notes=held[PhaseKind.DEBUG],
        passed_over=passed_over(space.project, view.survey),
    )


def _count_of_facts(view: Knowledge) -> int:
    return len(facts.facts(Moment(view)))


def _unembedded(space: Workspace, view: Knowledge) -> int | None:
    try:
        embedder = meaning.open_embedder(space.settings.model, 0)
    except ModelUnavailable:
        return None
    if embedder is None:
        return None
    held = meaning.Meaning(space, embedder)
    return len(held.missing(view.rows))


def skips(project: Project, most: int = MOST_RUNS) -> list[Run]:
    """The latest skipped hooks, newest first. They are in the log, since their cause may be the ledger."""
    found = [record for record in log.read("skip") if record.get("project") == checkout_key(project.root)]
    return list(map(_skipped, found[: -most - 1 : -1]))


def _skipped(record: dict[str, object]) -> Run:
    phase = str(record.get("phase") or "") or None
    return Run(str(record.get("ts")), str(record.get("point")), phase, "skipped", str(record.get("reason")))
