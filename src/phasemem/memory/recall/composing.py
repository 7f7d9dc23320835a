"""Turn each section's candidates into the text of a brief."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from phasemem import guard
from phasemem.checkout.project import Project
from phasemem.config.values import Values
from phasemem.memory.code.marking import Marker
from phasemem.memory.ranking.packing import Entry, Sections
from phasemem.memory.ranking.question import Question
from phasemem.memory.recall.allotting import allot
from phasemem.model import BriefEntry, BriefSection, CodeCommit, Item, Recall
from phasemem.text import quoting
from phasemem.text.code_marks import short_commit
from phasemem.text.render import Renderer
from phasemem.text.sections import RANKED, SECTIONS, Section

#: About what a brief's title, headings and last line take.
_FRAME_CHARS = 400
_TITLE_CHARS = 80
#: The most of the budget that goes to commits outside any phase.
_COMMITS_SHARE = 0.12
_MOST_COMMITS = 5
_SUBJECT_CHARS = 90
_FILES_OF_A_COMMIT = 2


@dataclass(frozen=True, slots=True)
class Draft:
    wing: str
    question: Question
    status: Literal["ok", "degraded", "unavailable"]
    notes: list[str]
    #: By section, best first.
    candidates: Mapping[str, Iterable[Entry]]
    #: How many items could have been quoted.
    total: int
    #: How MemPalace was asked, if it was.
    transport: str = ""
    reason: Callable[[Item], str] = lambda item: ""
    #: Names the phases since those of some items that nobody has reviewed.
    unreviewed: Callable[[Iterable[Item]], str] = lambda items: ""
    marker: Marker | None = None
    outside_commits: Sequence[CodeCommit] = ()


def compose(project: Project, settings: Values, draft: Draft) -> Recall:
    page = _Page(project, settings, draft)
    budget = settings.recall_budget
    chosen, text = allot(draft.candidates, budget, page.render, page.mark)
    items: dict[tuple[str, str], Item] = {}
    reasons: dict[str, str] = {}
    for entry in chain.from_iterable(chosen.values()):
        items |= {(item.wing, item.id): item for item in (entry.item, *entry.also)}
        reasons.setdefault(entry.item.id, entry.reason or draft.reason(entry.item))
        for other in entry.also:
            reasons.setdefault(other.id, f"it changed {entry.item.label or entry.item.id}")
    phase = draft.question.phase
    return Recall(
        status=draft.status,
        path=None,
        text=text[:budget],
        items=tuple(items.values()),
        phases=(),
        wing=draft.wing,
        left_out=page.left_out(chosen),
        notes=tuple(page.notes),
        phase=phase.name if phase else None,
        reasons={item_id: reason for item_id, reason in reasons.items() if reason},
        sections=tuple(_as_values(chosen, reasons)),
        outside_commits=tuple(draft.outside_commits),
    )


def _as_values(chosen: Sections, reasons: Mapping[str, str]) -> Iterable[BriefSection]:
    for section in SECTIONS:
        entries = [
            BriefEntry(entry.text, entry.item, entry.also, entry.reason or reasons[entry.item.id])
            for entry in chosen.get(section.name, ())
        ]
        if entries or section.is_shown_empty:
            yield BriefSection(section.name, section.title, tuple(entries))


def _commit_lines(commits: Sequence[CodeCommit], budget: int) -> list[str]:
    """As many as fit their share. The first may exceed it, unless the whole brief is tiny."""
    if budget < 2 * _FRAME_CHARS:
        return []
    room = budget * _COMMITS_SHARE
    lines: list[str] = []
    for commit in commits[:_MOST_COMMITS]:
        line = _commit_line(commit)
        room -= len(line)
        if lines and room < 0:
            break
        lines.append(line)
    if len(lines) < len(commits):
        lines.append("And more; `phasemem why PATH` lists a file's commits.")
    return lines


def _commit_line(commit: CodeCommit) -> str:
    files = ", ".join(f"`{path}`" for path in commit.paths[:_FILES_OF_A_COMMIT])
    if len(commit.paths) > _FILES_OF_A_COMMIT:
        files += f" and {len(commit.paths) - _FILES_OF_A_COMMIT} more"
    # As one text, so that nothing in the subject can pair with a mark in a path.
    line = quoting.inert(quoting.one_line(f"{quoting.cut(commit.subject, _SUBJECT_CHARS)} ({files})"))
    return f"{line} [{short_commit(commit.commit)}]"


class _Page:
    def __init__(self, project: Project, settings: Values, draft: Draft) -> None:
        self._renderer = Renderer(project, "recall.md.j2")
        self._settings = settings
        self._draft = draft
        self.notes = list(draft.notes)
        self._commits = _commit_lines(draft.outside_commits, settings.recall_budget)
        # A project's broken template shows only when it is used, and its note then needs room too.
        self.render({})
        if self._renderer.fault:
            self.notes.append(self._renderer.fault)

    def mark(self, entries: list[Entry]) -> list[Entry]:
        marker = self._draft.marker
        if marker is None:
            return entries
        marked = marker.entries(entries)
        self.notes += marker.notes
        return marked

    def left_out(self, chosen: Sections) -> int:
        shown = sum(len(chosen.get(name, ())) for name in (*(section.name for section in RANKED), Section.DEFERRED))
        return max(0, self._draft.total - shown)

    def render(self, chosen: Sections) -> str:
        draft = self._draft
        by_name = {section.name.value: chosen.get(section.name, []) for section in SECTIONS}
        shown = [
            (section.title, by_name[section.name])
            for section in SECTIONS
            if section.is_shown_empty or by_name[section.name]
        ]
        return self._renderer(
            title=self._title(),
            wing=draft.wing,
            mode=self._settings.memory_mode,
            transport=f"local + MemPalace {draft.transport}" if draft.transport else "local",
            status=draft.status,
            notes=self._shortened_notes(),
            left_out=self.left_out(chosen),
            unreviewed=draft.unreviewed(entry.item for entry in chosen.get(Section.DECISIONS, ())),
            sections=shown,
            outside_commits=self._commits,
            **by_name,
        )

    def _title(self) -> str:
        question = self._draft.question
        title = f"{question.phase.short_name}, {question.title}" if question.phase else question.title
        return quoting.excerpt(guard.printable(title), _TITLE_CHARS)[: self._settings.recall_budget // 8]

    def _shortened_notes(self) -> list[str]:
        """Together they take about half of a brief at most."""
        budget = self._settings.recall_budget
        for_all = max(budget // 4, (budget - _FRAME_CHARS) // 2 - 10)
        for_each = for_all // max(len(self.notes), 1)
        return [quoting.inert(quoting.one_line(guard.printable(note))[:for_each]) for note in self.notes]
