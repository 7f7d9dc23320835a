"""Where the entries of GSD's own files go in a brief, as `memory_mode` has it."""

from dataclasses import dataclass, field

from phasemem.memory.history.view import View
from phasemem.memory.ranking.question import Question
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Item
from phasemem.planning import native_recall
from phasemem.text.repeats import Said
from phasemem.text.sections import Section, section_of

#: Of each kind of entry, beside a palace that has something to say.
_MOST_BESIDE_PALACE = 3
_USUAL_ENTRY_CHARS = 200


@dataclass(frozen=True, slots=True)
class Native:
    #: Before the palace's entries.
    leading: list[Item] = field(default_factory=list)
    #: After the palace's best.
    trailing: list[Item] = field(default_factory=list)
    #: What could not be read.
    notes: list[str] = field(default_factory=list)


def entries(space: Workspace, view: View, question: Question, in_palace: int) -> Native:
    """`in_palace` is how many items the palace has to offer."""
    settings = space.settings
    if settings.memory_mode == "replace" and in_palace:
        return Native()
    # STATE.md keeps stale entries for months. Where entries compete for room, they must earn theirs.
    is_crowded = in_palace * _USUAL_ENTRY_CHARS > settings.recall_budget
    state = native_recall.from_state(space.project, view.survey.layout, question.phase, question.text, is_crowded)
    if in_palace:
        decisions = in_section(state, Section.DECISIONS)[:_MOST_BESIDE_PALACE]
        state = decisions + in_section(state, Section.SURPRISES)[:_MOST_BESIDE_PALACE]
    if settings.memory_mode == "kg_backend" and in_palace and settings.mirror_kg:
        return Native(trailing=state)
    graph, notes = native_recall.from_graph(space.project, question.text)
    if settings.memory_mode == "augment":
        return Native(leading=[*state, *graph], notes=notes)
    return Native(trailing=[*state, *graph], notes=notes)


def in_section(items: list[Item], section: Section) -> list[Item]:
    return [item for item in items if section_of(item) == section]


def as_originals(native: list[Item], remembered: list[Item]) -> list[Item]:
    """STATE.md mostly repeats artifacts. Where it does, the artifact's words and citation take its place."""
    if not native:
        return []
    said = Said()
    for item in native:
        said.is_new(item)
    originals: dict[str, Item] = {}
    for item in remembered:
        if copy := said.earlier(item):
            originals.setdefault(copy.id, item)
    return [originals.get(item.id, item) for item in native]
