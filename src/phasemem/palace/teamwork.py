"""Agents that work side by side: the registry, claims and handoffs."""

import os
from collections.abc import Sequence

from phasemem.checkout.code_paths import checkout_holding, code_checkout, leads_out
from phasemem.checkout.repository import Repository
from phasemem.errors import UsageError
from phasemem.memory.agents import handoffs, registry
from phasemem.memory.agents.handoffs import HANDOFF_S, Handoff, State
from phasemem.memory.agents.registry import CLAIM_S, SESSION_S, Claimed, Working
from phasemem.memory.curator.diary import agent_name
from phasemem.palace.core import Core, several

_MOVES = {"accept": State.ACCEPTED, "complete": State.COMPLETED, "cancel": State.CANCELLED}


class Teamwork(Core):
    def sessions(self) -> Working:
        """Who is working on this project, and what they have claimed."""
        return registry.working(self._opening.to_read().ledger)

    def register(self, agent: str, *, host: str = "", ttl_s: float = SESSION_S) -> Working:
        """Say that an agent is working, or still is."""
        registry.register(self._writable().ledger, agent_name(agent), host, Repository(self.project).branch, ttl_s)
        return self.sessions()

    def leave(self, agent: str) -> Working:
        """Take an agent off the registry, and release its claims."""
        registry.leave(self._writable().ledger, agent_name(agent))
        return self.sessions()

    def claim(self, *paths: str | os.PathLike[str], agent: str, ttl_s: float = CLAIM_S) -> Claimed:
        """Claim files or folders, all or none. They need not exist yet."""
        if not paths:
            raise UsageError("name a path to claim")
        return registry.claim(self._writable().ledger, agent_name(agent), self._paths(paths), ttl_s)

    def release(self, *paths: str | os.PathLike[str], agent: str) -> Claimed:
        """Release some of an agent's claims, or all."""
        return registry.release(self._writable().ledger, agent_name(agent), self._paths(paths))

    def handoffs(self, *, agent: str | None = None, everything: bool = False) -> list[Handoff]:
        """The open handoffs, or `everything`."""
        return handoffs.listed(self._opening.to_read().ledger, agent, everything)

    def push_handoff(
        self,
        summary: str,
        *,
        agent: str,
        to: str | None = None,
        paths: str | Sequence[str] = (),
        blockers: str | Sequence[str] = (),
        next_steps: str | Sequence[str] = (),
        priority: str = "normal",
        ttl_s: float = HANDOFF_S,
    ) -> Handoff:
        lists = {"paths": self._paths(several(paths)), "blockers": several(blockers), "next_steps": several(next_steps)}
        sender = agent_name(agent)
        recipient = agent_name(to) if to else None
        return handoffs.push(self._writable().ledger, sender, recipient, summary, lists, priority, ttl_s)

    def move_handoff(self, name: str, action: str, *, agent: str) -> Handoff:
        """`accept`, `complete` or `cancel` it."""
        if action not in _MOVES:
            raise UsageError(f"the action is one of {', '.join(_MOVES)}")
        return handoffs.move(self._writable().ledger, name, agent_name(agent), _MOVES[action])

    def _paths(self, typed: Sequence[str | os.PathLike[str]]) -> Sequence[str]:
        """From the project's root, so that they mean the same in every worktree."""
        as_typed = [os.fspath(path) for path in typed]
        # Judged as typed: making a path of a URL would hide its password from the guard.
        registry.admitted(*as_typed)
        checkout = code_checkout(self.project)
        paths = [checkout_holding(checkout, path).place_of(path) for path in as_typed]
        has_blank = any(not path.strip() for path in as_typed)
        if has_blank or any(map(leads_out, paths)):
            raise UsageError(f"give paths inside the project {self.project.root}")
        return paths
