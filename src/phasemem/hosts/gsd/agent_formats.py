"""An agent's prompt, in the file format that each runtime wants."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

#: Wide enough that YAML folds no description.
_YAML_WIDTH_CHARS = 2000


@dataclass(frozen=True, slots=True)
class Agent:
    name: str
    description: str
    body: str
    #: The whole file, in Claude Code's format.
    text: str

    @classmethod
    def parse(cls, text: str) -> "Agent":
        import yaml

        _, front_matter, body = text.split("---\n", 2)
        fields = yaml.safe_load(front_matter)
        return cls(name=fields["name"], description=fields["description"], body=body, text=text)


class AgentFile(NamedTuple):
    name: str
    text: str


AgentFormat = Callable[[Agent], AgentFile]


def as_claude(agent: Agent) -> AgentFile:
    return AgentFile(f"{agent.name}.md", agent.text)


def as_markdown(agent: Agent) -> AgentFile:
    return AgentFile(f"{agent.name}.md", _markdown(agent))


def as_subagent(agent: Agent) -> AgentFile:
    return AgentFile(f"{agent.name}.md", _markdown(agent, mode="subagent"))


def as_copilot(agent: Agent) -> AgentFile:
    return AgentFile(f"{agent.name}.agent.md", _markdown(agent))


def as_toml(agent: Agent) -> AgentFile:
    fields = {"name": agent.name, "description": agent.description, "developer_instructions": agent.body}
    # A JSON string is a TOML string too.
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items()]
    return AgentFile(f"{agent.name}.toml", "".join(lines))


def _markdown(agent: Agent, **more_fields: str) -> str:
    """With no list of tools, since each runtime has its own names for them."""
    import yaml

    fields = {"name": agent.name, "description": agent.description, **more_fields}
    front_matter = yaml.safe_dump(fields, sort_keys=False, width=_YAML_WIDTH_CHARS)
    return f"---\n{front_matter}---\n{agent.body}"
