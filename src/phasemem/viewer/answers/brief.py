"""A phase's brief, with each item as it was for that phase, and apart from whatever had changed it."""

from typing import Any

from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.model import BriefEntry, Item, Replacement, as_json
from phasemem.planning.choose import choose_phase
from phasemem.viewer import cards, past
from phasemem.viewer.past import Briefing
from phasemem.viewer.request import Request


def brief(request: Request) -> object:
    typed = request.asked.get("phase")
    recall = request.palace.recall(typed, write=False)
    view = request.view
    chosen = choose_phase(request.palace.project, view.survey.layout, typed)
    then = Briefing(Before(view, view.at_folder(chosen.dir) or chosen))
    sections = [
        {**as_json(section), "entries": [_entry(view, entry, then) for entry in section.entries]}
        for section in recall.sections
    ]
    return {**as_json(recall), "sections": sections, "notes": request.own_notes(recall.notes)}


def _entry(view: Knowledge, entry: BriefEntry, then: Briefing) -> dict[str, Any]:
    item = past.as_it_was(view, entry.item, then)
    also = [past.as_it_was(view, other, then) for other in entry.also]

    def shown(new: Item) -> Item:
        return cards.shortened(past.as_it_was(view, view.now(new), then))

    old = cards.shortened(item)
    changes = []
    if then.has_ended(item):
        link = view.endings[item.id].link
        new = view.latest(item, then.has_ended)
        changes.append(Replacement("supersedes", old, new and shown(new), None, link.reason, link.ruled_by))
    else:
        for link in view.amendments.get(item.id, ()):
            if link.new and then.has_begun(link.new):
                changes.append(Replacement("amends", old, shown(link.new), None, link.reason, link.ruled_by))
    return {"text": entry.text, "item": item, "also": also, "reason": entry.reason, "changes": changes}
