"""The one table of hosts. To add one, write `hosts/NAME.py` as `interface.py` describes, and add a row to `HOSTS`.

The hook path loads this, so it holds no dataclass, and imports a host's module only when that is asked for.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from phasemem.hosts.interface import ConversationModule, HostModule


class Host:
    __slots__ = ("always_catches_up_at_compaction", "has_conversations", "name")

    def __init__(
        self, name: str, *, has_conversations: bool = False, always_catches_up_at_compaction: bool = False
    ) -> None:
        #: What the user types, and the name of its module.
        self.name = name
        #: It sends a conversation's events to `phasemem hook`, and has transcripts and instruction files.
        self.has_conversations = has_conversations
        #: Whether or not `auto_capture_hooks` is on.
        self.always_catches_up_at_compaction = always_catches_up_at_compaction


HOSTS = (
    Host("gsd"),
    Host("claude", has_conversations=True),
    Host("pi", has_conversations=True, always_catches_up_at_compaction=True),
)
BY_NAME = {host.name: host for host in HOSTS}
#: What `hook --host` takes.
CONVERSATION_HOSTS = tuple(host.name for host in HOSTS if host.has_conversations)
#: Claude Code's plugin gives no `--host`.
DEFAULT_CONVERSATION_HOST = "claude"


def module_of(name: str) -> "HostModule":
    module: HostModule = _load(name)
    return module


def conversation_modules() -> "list[ConversationModule]":
    return [_load(name) for name in CONVERSATION_HOSTS]


def _load(name: str) -> "Any":
    from importlib import import_module

    return import_module(f"phasemem.hosts.{name}")
