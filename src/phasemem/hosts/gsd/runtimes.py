"""The runtimes that GSD installs into: where each one is, and where and how it wants skills and agents."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import yaml

#: GSD's program, below the folder that GSD was installed into.
GSD_TOOLS = "gsd-core/bin/gsd-tools.cjs"


@dataclass(frozen=True, slots=True)
class Agent:
    name: str
    description: str
    body: str
    #: The whole file, in Claude Code's format.
    text: str

    @classmethod
    def parse(cls, text: str) -> "Agent":
        _, front, body = text.split("---\n", 2)
        fields = yaml.safe_load(front)
        return cls(fields["name"], fields["description"], body, text)


#: Gives an agent's file name and text.
AgentFormat = Callable[[Agent], tuple[str, str]]


def _markdown(agent: Agent, **more: str) -> str:
    """With no list of tools, since each runtime has its own names for them."""
    front = yaml.safe_dump({"name": agent.name, "description": agent.description, **more}, sort_keys=False, width=2000)
    return f"---\n{front}---\n{agent.body}"


def _as_claude(agent: Agent) -> tuple[str, str]:
    return f"{agent.name}.md", agent.text


def _as_markdown(agent: Agent) -> tuple[str, str]:
    return f"{agent.name}.md", _markdown(agent)


def _as_subagent(agent: Agent) -> tuple[str, str]:
    return f"{agent.name}.md", _markdown(agent, mode="subagent")


def _as_copilot(agent: Agent) -> tuple[str, str]:
    return f"{agent.name}.agent.md", _markdown(agent)


def _as_toml(agent: Agent) -> tuple[str, str]:
    fields = {"name": agent.name, "description": agent.description, "developer_instructions": agent.body}
    # A JSON string is a TOML string too.
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items()]
    return f"{agent.name}.toml", "".join(lines)


@dataclass(frozen=True, slots=True)
class Runtime:
    name: str
    #: Its folder in a project.
    local: str
    #: Its folder below the user's home; or each that it may have, the usual one first.
    homes: tuple[str, ...]
    #: The environment variables that move that folder.
    variables: tuple[str, ...]
    #: None where GSD cannot dispatch an agent of ours by its name.
    agent_format: AgentFormat | None = _as_markdown
    has_skills: bool = True
    #: What holds the user's `skills/` and `agents/`, where that is not the runtime's own folder.
    skills_home: str | None = None
    agents_home: str | None = None
    #: Where GSD puts itself in a project, if not in `local`.
    gsd_local: str | None = None
    #: Whether, in a linked worktree, it also finds the main checkout's skills and agents.
    reads_main_checkout: bool = False

    def home(self) -> Path:
        for variable in self.variables:
            if chosen := os.environ.get(variable):
                return Path(chosen).expanduser()
        folders = [_below_home(name) for name in self.homes]
        return next((folder for folder in folders if (folder / GSD_TOOLS).is_file()), folders[0])

    def has_users_gsd(self) -> bool:
        return (self.home() / GSD_TOOLS).is_file()

    def has_gsd_in(self, checkout: Path) -> bool:
        return (checkout / (self.gsd_local or self.local) / GSD_TOOLS).is_file()

    def skill_files(self, skills: dict[str, str], root: Path | None) -> dict[Path, str]:
        """Where `skills` go in the project at `root`, or with None for the user. All take the Agent Skills format."""
        if not self.has_skills:
            return {}
        base = self._base(root, self.skills_home)
        return {base / name: text for name, text in skills.items()}

    def agent_files(self, agents: dict[str, str], root: Path | None) -> dict[Path, str]:
        if not self.agent_format:
            return {}
        folder = self._base(root, self.agents_home) / "agents"
        converted = [self.agent_format(Agent.parse(text)) for text in agents.values()]
        return {folder / name: text for name, text in converted}

    def _base(self, root: Path | None, other_home: str | None) -> Path:
        if root:
            return root / self.local
        if other_home:
            return Path.home() / other_home
        return self.home()


def _below_home(name: str) -> Path:
    settings = os.environ.get("XDG_CONFIG_HOME")
    if settings and name.startswith(".config/"):
        return Path(settings, name.removeprefix(".config/"))
    return Path.home() / name


CLAUDE = Runtime("Claude Code", ".claude", (".claude",), ("CLAUDE_CONFIG_DIR",), _as_claude, reads_main_checkout=True)
#: Its skills come in the package of `install pi`.
PI = Runtime("Pi", ".pi", (".pi/agent",), ("PI_CODING_AGENT_DIR",), None, has_skills=False)
RUNTIMES = (
    CLAUDE,
    Runtime("Codex", ".codex", (".codex",), ("CODEX_HOME",), _as_toml, skills_home=".agents"),
    Runtime("OpenCode", ".opencode", (".config/opencode",), ("OPENCODE_CONFIG_DIR",), _as_subagent),
    Runtime("Cursor", ".cursor", (".cursor",), ("CURSOR_CONFIG_DIR",)),
    Runtime("Copilot", ".github", (".copilot",), ("COPILOT_CONFIG_DIR", "COPILOT_HOME"), _as_copilot),
    Runtime(
        "Antigravity",
        ".agents",
        (".gemini/antigravity", ".gemini/antigravity-ide", ".gemini/antigravity-cli"),
        ("ANTIGRAVITY_CONFIG_DIR",),
        skills_home=".gemini/config",
        agents_home=".gemini/config",
    ),
    Runtime("Kilo", ".kilo", (".config/kilo",), ("KILO_CONFIG_DIR",), _as_subagent, skills_home=".kilo"),
    Runtime("Windsurf", ".windsurf", (".codeium/windsurf",), ("WINDSURF_CONFIG_DIR",), has_skills=False),
    Runtime("Augment", ".augment", (".augment",), ("AUGMENT_CONFIG_DIR",)),
    Runtime("CodeBuddy", ".codebuddy", (".codebuddy",), ("CODEBUDDY_CONFIG_DIR",)),
    Runtime("Qwen", ".qwen", (".qwen",), ("QWEN_CONFIG_DIR",)),
    Runtime("Trae", ".trae", (".trae",), ("TRAE_CONFIG_DIR",)),
    Runtime("ZCode", ".zcode", (".zcode",), ("ZCODE_CONFIG_DIR",)),
    Runtime("Cline", ".cline", (".cline",), ("CLINE_CONFIG_DIR",), gsd_local="."),
    Runtime("Hermes", ".hermes", (".hermes",), ("HERMES_HOME",), None),
    Runtime("Kimi", ".kimi-code", (".config/agents", ".agents"), ("KIMI_CONFIG_DIR",), None),
    Runtime("Kimi Code", ".kimi-code", (".kimi-code",), ("KIMI_CODE_HOME",), None),
    PI,
)


def in_use(checkouts: list[Path]) -> list[Runtime]:
    """Those that have GSD, for the user or in one of `checkouts`."""
    found = [each for each in RUNTIMES if each.has_users_gsd() or any(map(each.has_gsd_in, checkouts))]
    # A GSD from `npm install --global` belongs to no runtime. GSD's own default is Claude Code.
    return found or [each for each in RUNTIMES if each.home().is_dir()] or [CLAUDE]
