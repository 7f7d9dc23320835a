"""What a recall asks: a phase's CONTEXT, its line in the roadmap, or a topic."""

from dataclasses import dataclass, replace
from functools import lru_cache

from phasemem.checkout.project import Project
from phasemem.errors import Refused
from phasemem.memory.capture.digest import gist
from phasemem.model import Outline, Phase, Reading
from phasemem.planning import native_recall, reader
from phasemem.planning.layout import Layout
from phasemem.planning.syntax import names, prose, references

_MOST_PARTS = 40


@dataclass(frozen=True, slots=True)
class Question:
    #: None for a topic.
    phase: Phase | None
    title: str
    text: str
    #: Its goal, then each decision: a phase has many subjects, and an item need only bear on one.
    parts: tuple[str, ...]
    outline: Outline
    own_labels: frozenset[str] = frozenset()
    #: The names of the files that it speaks of.
    files: frozenset[str] = frozenset()


def about_phase(project: Project, layout: Layout, phase: Phase) -> Question:
    return _about(phase, *native_recall.phase_text(project, layout, phase))


@lru_cache(maxsize=16)
def _about(phase: Phase, context: str, planned: str) -> Question:
    try:
        reading = reader.read("context", context)
    except Refused:
        reading = Reading(Outline())
    title = reading.outline.title or phase.title or names.title_of(phase.name)
    goals = [gist(found) for found in reading.excerpts if found.kind == "goal"]
    decisions = [found for found in reading.excerpts if found.kind == "decision"]
    parts = [*(goals or [" ".join(f"{title}. {planned or context}".split())[:480]]), *map(gist, decisions)]
    own = frozenset(references.label_key(d.label) for d in decisions if d.label and not d.detail.get("carried"))
    text = f"{title}\n\n{context or planned}"
    outline = replace(reading.outline if context else _outline(text), requirements=reader.requirements_in(text))
    return Question(phase, title, text, tuple(parts[:_MOST_PARTS]), outline, own, _files(text))


def about_topic(topic: str) -> Question:
    return Question(None, topic, topic, (topic,), _outline(topic), files=_files(topic))


def _files(text: str) -> frozenset[str]:
    return frozenset(path.rpartition("/")[2] for path in prose.file_paths(text))


def _outline(text: str) -> Outline:
    return Outline(
        mentions=tuple(references.mentioned_phases(text)), references=tuple(references.find_references(text))
    )
