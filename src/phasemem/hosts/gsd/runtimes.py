"""The runtimes that GSD installs into: where each one is, and where and how it wants skills and agents."""

import os
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from phasemem.hosts.bundles import Bundle
from phasemem.hosts.gsd.agent_formats import (
    Agent,
    AgentFormat,
    as_claude,
    as_copilot,
    as_markdown,
    as_subagent,
    as_toml,
)

#: GSD's program, below the folder that GSD was installed into.
GSD_TOOLS = "gsd-core/bin/gsd-tools.cjs"


@dataclass(frozen=True, slots=True)
class Runtime:
    name: str
    _: KW_ONLY
    #: Its folder in a project.
    local: str
    #: The environment variables that move its folder in the user's home.
    variables: tuple[str, ...]
    #: That folder, where it is not named as `local` is; or each that it may be, the usual one first.
    homes: tuple[str, ...] = ()
    #: None where GSD cannot dispatch an agent of ours by its name.
    agent_format: AgentFormat | None = as_markdown
    has_skills: bool = True
    #: What holds the user's `skills/` and `agents/`, where that is not the runtime's own folder.
    skills_home: str | None = None
    agents_home: str | None = None
    #: Where GSD puts itself in a project, if not in `local`.
    gsd_local: str | None = None
    #: Whether, in a linked worktree, it also finds the main checkout's skills and agents.
    reads_main_checkout: bool = False

    def home(self) -> Path:
        """The user's folder for this runtime. Of several, the one that has GSD."""
        for variable in self.variables:
            if chosen := os.environ.get(variable):
                return Path(chosen).expanduser()
        folders = [_below_home(name) for name in self.homes or (self.local,)]
        return next(filter(_has_gsd, folders), folders[0])

    def has_users_gsd(self) -> bool:
        return _has_gsd(self.home())

    def has_gsd_in(self, checkout: Path) -> bool:
        return _has_gsd(checkout / (self.gsd_local or self.local))

    def skill_files(self, skills: Bundle, root: Path | None) -> dict[Path, str]:
        """Where `skills` go in the project at `root`, or with None for the user. All take the Agent Skills format."""
        if not self.has_skills:
            return {}
        base = self._base(root, self.skills_home)
        return {base / name: text for name, text in skills.items()}

    def agent_files(self, agents: Bundle, root: Path | None) -> dict[Path, str]:
        """As `skill_files`, with each agent in this runtime's format."""
        if not self.agent_format:
            return {}
        folder = self._base(root, self.agents_home) / "agents"
        files = [self.agent_format(Agent.parse(text)) for text in agents.values()]
        return {folder / file.name: file.text for file in files}

    def _base(self, root: Path | None, other_home: str | None) -> Path:
        if root:
            return root / self.local
        if other_home:
            return Path.home() / other_home
        return self.home()


def _has_gsd(folder: Path) -> bool:
    return (folder / GSD_TOOLS).is_file()


def _below_home(name: str) -> Path:
    config_home = os.environ.get("XDG_CONFIG_HOME")
    if config_home and name.startswith(".config/"):
        return Path(config_home, name.removeprefix(".config/"))
    return Path.home() / name


CLAUDE = Runtime(
    "Claude Code", local=".claude", variables=("CLAUDE_CONFIG_DIR",), agent_format=as_claude, reads_main_checkout=True
)
#: Its skills come in the package of `install pi`.
PI = Runtime(
    "Pi", local=".pi", variables=("PI_CODING_AGENT_DIR",), homes=(".pi/agent",), agent_format=None, has_skills=False
)
RUNTIMES = (
    CLAUDE,
    Runtime("Codex", local=".codex", variables=("CODEX_HOME",), agent_format=as_toml, skills_home=".agents"),
    Runtime(
        "OpenCode",
        local=".opencode",
        variables=("OPENCODE_CONFIG_DIR",),
        homes=(".config/opencode",),
        agent_format=as_subagent,
    ),
    Runtime("Cursor", local=".cursor", variables=("CURSOR_CONFIG_DIR",)),
    Runtime(
        "Copilot",
        local=".github",
        variables=("COPILOT_CONFIG_DIR", "COPILOT_HOME"),
        homes=(".copilot",),
        agent_format=as_copilot,
    ),
    Runtime(
        "Antigravity",
        local=".agents",
        variables=("ANTIGRAVITY_CONFIG_DIR",),
        homes=(".gemini/antigravity", ".gemini/antigravity-ide", ".gemini/antigravity-cli"),
        skills_home=".gemini/config",
        agents_home=".gemini/config",
    ),
    Runtime(
        "Kilo",
        local=".kilo",
        variables=("KILO_CONFIG_DIR",),
        homes=(".config/kilo",),
        agent_format=as_subagent,
        skills_home=".kilo",
    ),
    Runtime(
        "Windsurf",
        local=".windsurf",
        variables=("WINDSURF_CONFIG_DIR",),
        homes=(".codeium/windsurf",),
        has_skills=False,
    ),
    Runtime("Augment", local=".augment", variables=("AUGMENT_CONFIG_DIR",)),
    Runtime("CodeBuddy", local=".codebuddy", variables=("CODEBUDDY_CONFIG_DIR",)),
    Runtime("Qwen", local=".qwen", variables=("QWEN_CONFIG_DIR",)),
    Runtime("Trae", local=".trae", variables=("TRAE_CONFIG_DIR",)),
    Runtime("ZCode", local=".zcode", variables=("ZCODE_CONFIG_DIR",)),
    Runtime("Cline", local=".cline", variables=("CLINE_CONFIG_DIR",), gsd_local="."),
    Runtime("Hermes", local=".hermes", variables=("HERMES_HOME",), agent_format=None),
    Runtime(
        "Kimi",
        local=".kimi-code",
        variables=("KIMI_CONFIG_DIR",),
        homes=(".config/agents", ".agents"),
        agent_format=None,
    ),
    Runtime("Kimi Code", local=".kimi-code", variables=("KIMI_CODE_HOME",), agent_format=None),
    PI,
)


def in_use(checkouts: list[Path]) -> list[Runtime]:
    """Those that have GSD, for the user or in one of `checkouts`."""
    with_gsd = [runtime for runtime in RUNTIMES if runtime.has_users_gsd() or any(map(runtime.has_gsd_in, checkouts))]
    if with_gsd:
        return with_gsd
    # A GSD from `npm install --global` belongs to no runtime. GSD's own default is Claude Code.
    installed = [runtime for runtime in RUNTIMES if runtime.home().is_dir()]
    return installed or [CLAUDE]
