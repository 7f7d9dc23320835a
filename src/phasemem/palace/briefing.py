"""Making a brief. It is all that a hook before planning has to load."""

from collections.abc import Callable

from phasemem.errors import PalaceUnavailable
from phasemem.memory.exchange import consulting
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.ranking import question
from phasemem.memory.ranking.question import Question
from phasemem.memory.recall import brief, brief_file
from phasemem.memory.upkeep import freshness
from phasemem.memory.wing.workspace import Workspace
from phasemem.model import Item, Recall
from phasemem.palace.core import Core, typed_phase
from phasemem.planning.choose import choose_phase
from phasemem.planning.layout import Layout

#: Makes the question; from the view, where there is one.
Asking = Callable[[Knowledge | None], Question]


class Briefing(Core):
    def _brief_for(self, phase: str | int | None, write: bool = True) -> Recall:
        layout = self._opening.warm.scans.scan(self.project)
        chosen = choose_phase(self.project, layout, typed_phase(phase))
        folder = chosen.dir if write else ""
        result = self._brief(layout, lambda view: question.about_phase(self.project, layout, chosen, view), folder)
        return brief_file.write(self.project, folder, result) if folder else result

    def _brief_on(self, topic: str) -> Recall:
        layout = self._opening.warm.scans.scan(self.project)
        return self._brief(layout, lambda _: question.about_topic(topic), folder="")

    def _brief(self, layout: Layout, ask: Asking, folder: str) -> Recall:
        """`folder` is where it is going to be written, if anywhere."""
        try:
            space = self._opening.to_write()
            mempalace = _consulting(space, ask)
            fresh = freshness.caught_up(space, layout)
            asked = ask(fresh.view)
            faults = [*self._opening.notes, *fresh.faults]
            abroad = _from_other_projects(space, fresh.view, asked)
            if abroad and folder and (obstacle := brief_file.why_git_may_keep(self.project, folder)):
                abroad = []
                faults.append(f"other projects are left out, since {obstacle}")
            return brief.recall(space, fresh.view, asked, brief.Beyond(fresh.refused, faults, abroad, mempalace))
        except PalaceUnavailable as error:
            wing = self._opening.blank().ledger.wing.name
            return brief.unavailable(self.project, self._opening.settings, layout, wing, ask(None), str(error))


def _consulting(space: Workspace, ask: Asking) -> Callable[[], consulting.Found]:
    if not space.settings.mempalace_palace:
        return consulting.Found
    asked = ask(None)
    subject = f"{asked.title}. {asked.parts[0]}" if asked.phase else asked.text
    return consulting.start_consulting(space, subject, with_wake_up=True)


def _from_other_projects(space: Workspace, view: Knowledge, asked: Question) -> list[Item]:
    if not space.reads_other_wings:
        return []
    from phasemem.memory.curator import tunnels

    return tunnels.follow(space, view, asked)
