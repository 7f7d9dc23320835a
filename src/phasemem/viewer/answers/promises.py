"""What was put off and is still open, newest first."""

from phasemem.memory.history import relations
from phasemem.memory.recall.promises import newest_first
from phasemem.viewer import cards
from phasemem.viewer.request import Request


def promises(request: Request) -> object:
    view = request.view
    ideas = newest_first(view)
    matching = [idea for idea in ideas if request.has_the_words(f"{idea.text} {idea.citation}")]
    shown = matching[: request.limit]
    return {
        "total": len(ideas),
        "matching": len(matching),
        "entries": [{"item": cards.shortened(idea), "phases": relations.deferred_to(view, idea)} for idea in shown],
    }
