"""One tool hook as it reaches the hub, which does for it what any other hook does for itself before it asks."""

import json
import os
from dataclasses import dataclass

from phasemem import config
from phasemem.checkout.pointers import pointed_workstream
from phasemem.checkout.project import Project, project_root
from phasemem.errors import UsageError
from phasemem.hosts import agreement
from phasemem.hosts.worktree import with_main_switch
from phasemem.ipc.arguments import Arguments
from phasemem.ipc.wire import Reply
from phasemem.text.terminal import for_terminal
from phasemem.worker.tools import OCCASIONS, Use


@dataclass(frozen=True, slots=True)
class ToolCall:
    point: str
    arguments: list[str]
    #: The working folder and the environment of the hook's own process.
    cwd: str
    variables: dict[str, str]
    session: str
    #: Empty for the main agent. A subagent has its parent's session.
    agent: str
    use: Use
    #: By the wall clock. An answer that is later reaches nobody.
    ends_at: float

    @classmethod
    def decode(cls, message: bytes) -> "ToolCall":
        point, arguments, cwd, variables, event, ends_at = json.loads(message)
        agents_folder = os.path.join(cwd, event.get("cwd", ""))
        return cls(
            point=point,
            arguments=arguments,
            cwd=cwd,
            variables=variables,
            session=event.get("session_id", ""),
            agent=event.get("agent_id", ""),
            use=Use(folder=agents_folder, path=event.get("file_path", ""), output=event.get("error", "")),
            ends_at=float(ends_at),
        )

    def project_and_layers(self) -> tuple[Project, list[config.Layer]]:
        given = Arguments(self.arguments, "--host")
        if given.fault:
            raise UsageError(given.fault)
        start = self.use.folder if os.path.isdir(self.use.folder) else self.cwd
        if named := given.options.get("--project"):
            start = os.path.join(self.cwd, os.path.expanduser(named))
        root = project_root(start)
        subproject = self.variables.get("GSD_PROJECT", "").strip()
        workstream = given.options.get("--ws") or self.variables.get("GSD_WORKSTREAM", "").strip()
        # As if from the root: worktrees that share these plans would otherwise each have the code read again in turn.
        project = Project(root, subproject, workstream or pointed_workstream(root), cwd=root)
        return project, with_main_switch(project, config.collect(project, given.settings, self.variables))

    def obstacle(self, project: Project, layers: list[config.Layer]) -> str:
        """Why this hook may not speak here; empty when it may."""
        setting = OCCASIONS[self.point].setting
        if not config.is_on(layers):
            return "memory is off; phasemem init switches it on"
        if not config.uses_hub(layers):
            return "hub is off"
        if not config.switch(layers, setting, default=True):
            return f"{setting} is off"
        if not agreement.is_given(project):
            return f"{setting} needs your own word in this repository; run phasemem init"
        return ""

    def printed(self, reply: Reply) -> dict[str, str]:
        """The hub's answer: what the hook is to print."""
        text = reply.get("text", "")
        if "--json" in self.arguments:
            text = json.dumps({"point": self.point, **reply}) + "\n"
        return {"out": for_terminal(text)}
