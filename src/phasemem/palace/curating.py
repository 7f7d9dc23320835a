"""What still stands: the temporal graph, the plan check and the curator."""

import os
from dataclasses import replace
from typing import Any, overload

from phasemem import guard
from phasemem.checkout.code_paths import checkout_holding, code_checkout, leads_out
from phasemem.errors import NotFound, UsageError
from phasemem.kinds import Verdict
from phasemem.memory.capture import written_briefs
from phasemem.memory.checks import plan_check
from phasemem.memory.code.marking import Marker
from phasemem.memory.curator import prune, shipping, tunnels
from phasemem.memory.exchange import followers
from phasemem.memory.history import facts, graph, lookup, ruling, why
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.history.moments import instant, moment
from phasemem.memory.history.ruling import Ruling
from phasemem.memory.upkeep import freshness
from phasemem.model import Curated, Fact, FileStory, Finding, Pruned, Replacement, Tunnel, Why
from phasemem.palace.core import Core, typed_phase
from phasemem.planning.syntax import prose


class Curating(Core):
    def facts(
        self,
        topic: str | None = None,
        *,
        as_of: str | int | None = None,
        history: bool = False,
        known_at: str | None = None,
    ) -> list[Fact]:
        """The facts that hold now, or held at a phase or a date; with `known_at`, as far as the palace knew then."""
        view = self._view()
        if known_at is not None:
            view = Knowledge(view.ledger, view.survey, instant(known_at.strip()))
        return facts.facts(moment(self.project, view, typed_phase(as_of)), (topic or "").strip() or None, history)

    def graph(
        self, topic: str | None = None, *, format: str = "json", as_of: str | int | None = None, history: bool = False
    ) -> str:
        """The same facts as node-link `json`, `graphml` or `mermaid`."""
        if format not in graph.FORMATS:
            raise UsageError(f"the format is one of {', '.join(graph.FORMATS)}")
        space, view = self._fresh()
        found = facts.facts(moment(self.project, view, typed_phase(as_of)), topic, history)
        to_other_wings = tunnels.listed(space, view) if space.reads_other_wings and not topic else []
        return graph.export(graph.temporal_graph(facts.with_wings(view, found, to_other_wings)), format)

    # `Any` stands for `FileStory`, so that a caller who passes an id need not narrow the result.
    @overload
    def why(self, name: str) -> Why | Any: ...

    @overload
    def why(self, name: os.PathLike[str]) -> FileStory: ...

    def why(self, name: str | os.PathLike[str]) -> Why | FileStory:
        """A decision's source, what it replaced, what replaced it, and who cited it; or the story of a file."""
        space, view = self._fresh()
        marker = Marker(space, view)
        typed = os.fspath(name)
        unknown: Exception = _unknown_file(typed)
        if isinstance(name, str):
            try:
                return marker.why(why.why(view, lookup.find_item(self.project, view, name)))
            except (NotFound, UsageError) as error:
                if isinstance(error, UsageError) or not _may_be_code(typed):
                    unknown = error
        if story := marker.story(typed):
            return story
        if os.path.isabs(typed) and leads_out(checkout_holding(code_checkout(self.project), typed).source_of(typed)):
            raise NotFound(f"{guard.printable(typed)} is outside the project {self.project.root}")
        raise unknown

    def supersede(
        self,
        old: str,
        new: str | None = None,
        *,
        partial: bool = False,
        dismiss: bool = False,
        undo: bool = False,
        withdraw: bool = False,
        reason: str = "",
        by: str = "person",
    ) -> Why:
        """Rule that `new` replaces `old`, or a part of it, or does not; withdraw `old`; or take that back.

        `by` says whether a `person` or a `model` rules. The answer tells of `old`.
        """
        if partial + dismiss + undo + withdraw > 1:
            raise UsageError("give at most one of partial, dismiss, undo and withdraw")
        if withdraw and new:
            raise UsageError("a withdrawn decision has no successor; give the old decision alone")
        if not (new or withdraw or undo):
            raise UsageError("give the old decision, then the new one; or withdraw the old one")
        space = self._writable()
        view = self._view()
        old_item = lookup.find_item(self.project, view, old)
        new_item = lookup.find_item(self.project, view, new) if new else None
        notes = []
        if new_item and not (undo or dismiss) and view.place_of(new_item) < view.place_of(old_item):
            notes.append(
                f"the new decision is the earlier of the two; if they are swapped, run "
                f"phasemem supersede {old_item.id} {new_item.id} --undo"
            )
        if undo:
            path = ruling.undo(space, view, old_item, new_item)
        else:
            verdict = _verdict(partial, dismiss, withdraw)
            path = ruling.rule(space, view, Ruling(verdict, old_item, new_item, ruling.judge(by), reason.strip()))
        view = self._view() if path else Knowledge(space.ledger, view.survey)
        notes += followers.pass_on(space, view.survey)
        return replace(why.why(view, view.items[old_item.id]), notes=tuple(notes), path=path)

    def candidates(self) -> list[Replacement]:
        """The possible reversals that wait to be confirmed or dismissed."""
        view = self._view()
        return [why.replacement(view, link) for link in view.candidates]

    def check(self, phase: str | int | None = None) -> list[Finding]:
        """What memory has to say against a phase's plans."""
        view = self._view()
        return plan_check.check(self.project, view, self._phase(view, phase))

    def curate(self, phase: str | int | None = None) -> Curated:
        """Do what is due when a phase ships: pruning, its diary entry, its learnings, and tunnels."""
        space = self._writable()
        fresh = freshness.caught_up(space)
        found = fresh.view.survey
        written_briefs.sweep(self.project, found.phases)
        shipped = None
        if phase is not None or not all(each.archived for each in found.layout.phases):
            shipped = self._phase(fresh.view, phase)
        done = shipping.curate(space, fresh.view, shipped, [*self._opening.notes, *fresh.faults])
        return replace(done, notes=(*done.notes, *followers.pass_on(space, found)))

    def prune(self, *, dry_run: bool = False, undo: bool = False, force: bool = False) -> Pruned:
        """Retire what was deleted from this project, or bring back what the last pruning retired."""
        if undo and force:
            raise UsageError("give either undo or force")
        if not dry_run:
            self._writable()
        space, view = self._fresh()
        done = prune.undo(space, view, dry_run) if undo else prune.prune(space, view, dry_run, force)
        if dry_run:
            return done
        return replace(done, notes=(*done.notes, *followers.pass_on(space, view.survey)))

    def tunnels(self) -> list[Tunnel]:
        """This project's tunnels. None while `cross_project_tunnels` is off, since their evidence is others' text."""
        space, view = self._fresh()
        return tunnels.listed(space, view) if space.reads_other_wings else []


def _may_be_code(typed: str) -> bool:
    return any(not path.lower().endswith(".md") for path in prose.file_paths(typed))


def _unknown_file(typed: str) -> NotFound:
    name = guard.printable(typed)[:80]
    return NotFound(f"nothing in this wing is called {name}, and git knows no such file; check the path")


def _verdict(partial: bool, dismiss: bool, withdraw: bool) -> Verdict:
    if withdraw:
        return Verdict.WITHDRAWN
    if dismiss:
        return Verdict.STANDS
    return Verdict.AMENDED if partial else Verdict.REPLACED
