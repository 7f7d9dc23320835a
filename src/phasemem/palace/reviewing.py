"""Reviewing what still stands: the sheet, its answer, and the backlog."""

import contextlib
import os
import shlex
from collections.abc import Mapping, Sequence

from phasemem.errors import NotFound, PhasememError
from phasemem.hosts import bundles
from phasemem.hosts.gsd import tools
from phasemem.kinds import PhaseKind
from phasemem.memory.checks.review import answer, backlog, sheet
from phasemem.memory.exchange import followers
from phasemem.memory.history import ruling, why
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.upkeep import freshness
from phasemem.model import BRIEF_NAME, Applied, Backlog, Phase, Sheet
from phasemem.palace.briefing import Briefing

_COMMIT_MESSAGE = "docs: review earlier decisions"


class Reviewing(Briefing):
    def review(self, phase: str | int | None = None) -> Sheet:
        """The earlier decisions that a phase, a quick task or a debug note most likely changes."""
        space = self._opening.to_write()
        fresh = freshness.caught_up(space)
        chosen = self._reviewed(fresh.view, phase)
        drawn = sheet.draw(space, fresh.view, chosen, self._answering(chosen), is_complete=not fresh.faults)
        return Sheet(drawn.phase, drawn.text, drawn.pairs, drawn.left_out, (*fresh.faults, *drawn.notes))

    def apply_review(
        self, verdicts: str | Sequence[Mapping[str, str | None]], phase: str | int | None = None, *, by: str = "model"
    ) -> Applied:
        """Write the answer to a sheet, all or nothing: a list of `{old, new, verdict, reason}`, or that as JSON."""
        entries = answer.parse(verdicts) if isinstance(verdicts, str) else verdicts
        space = self._writable()
        view = self._view()
        chosen = self._reviewed(view, phase)
        rulings = answer.checked(self.project, view, chosen, entries, ruling.judge(by))
        written, path = answer.apply(space, view, chosen, rulings)

        view = self._view()
        notes = followers.pass_on(space, view.survey)
        notes += [f"a person has ruled on {each.old.id}, and that stays" for each in rulings if each not in written]
        pairs = {each.pair for each in written}
        changed = tuple(why.replacement(view, link) for link in view.links if link.pair in pairs)
        if self.project.text(self.project.absolute(f"{chosen.dir}/{BRIEF_NAME}")) and not chosen.finished:
            # The planner is about to read it. Where it cannot be written, the next recall says why.
            with contextlib.suppress(PhasememError):
                self._brief_for(chosen.dir)
        return Applied(len(written), path, changed, tuple(notes))

    def pending_reviews(self) -> Backlog:
        """The phases, quick tasks and debug notes whose present text nobody has reviewed, newest first."""
        return backlog.backlog(self._view(), self._opening.settings.review_budget)

    def _reviewed(self, view: Knowledge, typed: str | int | None) -> Phase:
        note = view.at_folder(self.project.source_of(typed)) if isinstance(typed, str) and typed else None
        return note if note and note.kind == PhaseKind.DEBUG else self._phase(view, typed)

    def _answering(self, phase: Phase) -> sheet.Answering:
        """With whole paths: whoever answers has another PATH, and may be in another folder."""
        root = self.project.root
        apply = ["review", "--project", root, "--phase", phase.dir, "--apply", "-"]
        try:
            gsd = tools.command(self.project, trusts_project=True)
        except NotFound:
            return sheet.Answering(_shell([*bundles.PROGRAM, *apply]), commit="")
        commit = [*gsd, "query", "commit", _COMMIT_MESSAGE, "--cwd", root, "--files", ruling.path_for(phase)]
        return sheet.Answering(_shell([*bundles.PROGRAM, *apply]), _shell(commit))


def _shell(words: list[str]) -> str:
    # Git Bash takes a Windows path with forward slashes.
    return shlex.join(word.replace(os.sep, "/") for word in words)
