"""What a recall asks: a phase's CONTEXT, its line in the roadmap, or a topic."""

import posixpath
from dataclasses import dataclass, replace
from functools import lru_cache

from phasemem.checkout.project import Project
from phasemem.errors import Refused
from phasemem.files import decode
from phasemem.kinds import DrawerKind, ItemKind
from phasemem.memory.capture.digest import GIST_CHARS, gist
from phasemem.memory.history.view import View
from phasemem.model import Outline, Phase, Reading
from phasemem.patterns import regex
from phasemem.planning import native_recall, reader
from phasemem.planning.layout import Layout
from phasemem.planning.syntax import names, prose, references
from phasemem.text import likeness
from phasemem.text.code_names import names_in
from phasemem.text.labels import LABEL

_MOST_PARTS = 40
#: Most phases have a D-01 and a date, so neither is a sign of a shared subject.
_NO_SUBJECT = regex(rf"{LABEL}|\d{{4}}-\d\d-\d\d")


@dataclass(frozen=True, slots=True)
class Question:
    #: None for a topic.
    phase: Phase | None
    title: str
    text: str
    #: Its goal, then each decision: a phase has many subjects, and an item need only bear on one.
    parts: tuple[str, ...]
    outline: Outline
    #: The keys of the labels that its CONTEXT defines.
    own_labels: frozenset[str] = frozenset()
    #: The names of the files that it speaks of.
    files: frozenset[str] = frozenset()

    @property
    def words(self) -> dict[str, str]:
        """The stems of its words that carry meaning, each with how it spells that."""
        return _words(self.text)

    @property
    def names(self) -> frozenset[str]:
        """The files and the names of code that it speaks of."""
        return names_in(self.text)

    @property
    def queries(self) -> list[str]:
        """For the keyword index: the whole text, then each part."""
        return [_NO_SUBJECT.sub(" ", text) for text in (self.text, *self.parts)]


def about_phase(project: Project, layout: Layout, phase: Phase, view: View | None = None) -> Question:
    """With a `view` that has the CONTEXT as it is, that need not be parsed again."""
    texts = native_recall.phase_text(project, layout, phase)
    if view is None:
        return _about(phase, *texts, reading=None)
    asked = view.derived(_asked)
    if (phase, texts) not in asked:
        asked.clear()
        asked[phase, texts] = _about(phase, *texts, reading=_as_filed(view, phase, texts[0]))
    return asked[phase, texts]


def _asked(view: View) -> dict[tuple[Phase, tuple[str, str]], Question]:
    return {}


def _as_filed(view: View, phase: Phase, context: str) -> Reading | None:
    entries = view.survey.entries_of(phase, [DrawerKind.CONTEXT])
    shelved = view.shelves.get(entries[0].drawer) if len(entries) == 1 else None
    if shelved is None or decode(view.ledger.drawers.content(shelved.version.id)) != context:
        return None
    number = shelved.version.reading
    readings = view.ledger.readings
    # The view's own outline has today's numbers, and a question has them as they were written.
    outline = readings.outlines([number])[number].outline
    return Reading(outline, tuple(stored.excerpt for stored in readings.items([number])))


def _parsed(context: str) -> Reading:
    try:
        return reader.read(DrawerKind.CONTEXT, context)
    except Refused:
        return Reading(Outline())


def about_topic(topic: str) -> Question:
    return Question(phase=None, title=topic, text=topic, parts=(topic,), outline=_outline(topic), files=_files(topic))


def _about(phase: Phase, context: str, in_roadmap: str, reading: Reading | None) -> Question:
    reading = reading or _parsed(context)
    title = reading.outline.title or phase.title or names.title_of(phase.name)
    text = f"{title}\n\n{context or in_roadmap}"

    goals = [gist(excerpt) for excerpt in reading.excerpts if excerpt.kind == ItemKind.GOAL]
    if not goals:
        goals = [" ".join(f"{title}. {in_roadmap or context}".split())[:GIST_CHARS]]
    decisions = [excerpt for excerpt in reading.excerpts if excerpt.kind == ItemKind.DECISION]
    own_labels = [decision.label for decision in decisions if decision.label and not decision.detail.get("carried")]
    outline = reading.outline if context else _outline(text)
    return Question(
        phase=phase,
        title=title,
        text=text,
        parts=(*goals, *map(gist, decisions))[:_MOST_PARTS],
        outline=replace(outline, requirements=references.requirements_in(text)),
        own_labels=frozenset(map(references.label_key, own_labels)),
        files=_files(text),
    )


@lru_cache(maxsize=16)
def _words(text: str) -> dict[str, str]:
    return likeness.spelled(text)


def _files(text: str) -> frozenset[str]:
    return frozenset(map(posixpath.basename, prose.file_paths(text)))


def _outline(text: str) -> Outline:
    return Outline(
        mentions=tuple(references.mentioned_phases(text)), references=tuple(references.find_references(text))
    )
