"""Memory for whoever is about to act: on a plan, a file, an error or a change. Each is silent with nothing to say."""

from phasemem.memory.recall.action.errors import on_error
from phasemem.memory.recall.action.on_files import important_on_file, on_change, on_file
from phasemem.memory.recall.action.page import Occasion, as_recall
from phasemem.memory.recall.action.plans import on_plan

__all__ = ["Occasion", "as_recall", "important_on_file", "on_change", "on_error", "on_file", "on_plan"]
