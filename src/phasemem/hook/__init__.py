"""`phasemem hook`: one event in, one answer out, and exit 0 in time whatever happens.

Until it is known that memory is on, nothing slow is imported and nothing is written.
"""

import os

from phasemem import config
from phasemem.checkout.project import Project, find_project, project_root
from phasemem.errors import SettingsError, UsageError, one_line
from phasemem.hook import ending
from phasemem.hook.call import Call, read_event
from phasemem.hosts.worktree import with_main_switch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from phasemem.ipc.wire import Reply


def main(arguments: list[str]) -> int:
    call = Call(arguments)
    try:
        reply = _respond(call)
    except BaseException as error:  # noqa: BLE001 - even an interrupt must not fail the phase
        reply = {"status": "skipped", "reason": one_line(error)}
    ending.finish(call, reply)
    return 0


def _respond(call: Call) -> "Reply":
    # Reading the settings can hang too, so the default deadline holds until they name another.
    ending.limit_to(call, config.DEFAULT_DEADLINE_S)
    event = read_event() if call.point.startswith("session:") else {}
    project = _find_project(call, event)
    call.root = project.root
    layers = with_main_switch(project, config.collect(project, call.settings))
    if call.point == "session:start":
        call.also = {"tools": config.offers_tools(layers)}
    try:
        if not config.is_on(layers):
            return {"status": "disabled", "reason": "memory is off; phasemem init switches it on"}
    except SettingsError as error:
        call.fault = str(error)
    from phasemem.hook import delegate

    return delegate.answer(call, project, layers, event)


def _find_project(call: Call, event: dict[str, object]) -> Project:
    """By `--project`, else by the folder that the host names, else by this process's."""
    start = call.options.get("--project")
    hosts_folder = event.get("cwd")
    if start is None and isinstance(hosts_folder, str) and os.path.isdir(hosts_folder):
        start = hosts_folder
    try:
        return find_project(start, call.options.get("--ws"))
    except UsageError as error:
        # A bad workstream's name in a project that has memory off is none of our business, so this goes on.
        call.fault = str(error)
        call.knows_workstream = False
        return Project(project_root(start))
