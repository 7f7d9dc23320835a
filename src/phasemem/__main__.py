"""The `phasemem` program: `hook` takes the light path, all else goes to the command line."""

import gc
import io
import os
import sys

#: Importing makes many objects and no garbage, and the usual threshold spends a fifth of a start on them.
_GC_THRESHOLD = 50_000
#: Any other flag that stands before the command's name takes a value.
_SWITCHES = ("--json", "--if-enabled", "--help", "--version")
_EXIT_INTERRUPTED = 130


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    gc.set_threshold(_GC_THRESHOLD)
    arguments = _command_first(sys.argv[1:])
    if not arguments and "CLAUDE_PLUGIN_ROOT" in os.environ:
        # An older Claude Code drops a hook's arguments, and would take our usage error as the order to drop a prompt.
        print("phasemem: hook skipped: the plugin needs Claude Code 2.1.139 or later", file=sys.stderr)
        return 0
    wants_help = "-h" in arguments or "--help" in arguments
    if arguments[:1] == ["hook"] and not wants_help:
        return _run_hook(arguments[1:])
    return _run_command(arguments)


def _run_hook(arguments: list[str]) -> int:
    try:
        from phasemem.ipc import tool_link

        if point := tool_link.point_in(arguments):
            return tool_link.main(point, arguments)
        from phasemem import hook
    except Exception as error:  # noqa: BLE001 - a broken install must not fail a phase
        print(f"phasemem: hook skipped: the install is broken ({error})", file=sys.stderr)
        return 0
    return hook.main(arguments)


def _run_command(arguments: list[str]) -> int:
    """In the hub if it can be, which spares loading the rest of phasemem; else in this process."""
    from phasemem.ipc import client

    try:
        forwarded = client.forward(arguments)
    except KeyboardInterrupt:
        return _EXIT_INTERRUPTED
    if forwarded.exit_code is not None:
        return forwarded.exit_code
    from phasemem import cli

    already_read = forwarded.input
    read_input = client.standard_input if already_read is None else lambda: already_read
    code = cli.main(arguments, sys.stdout, sys.stderr, read_input=read_input)
    if forwarded.unanswered and code == 0:
        client.start_hub(forwarded.unanswered)
    return code


def _command_first(arguments: list[str]) -> list[str]:
    """Move the command's name to the front, so that `--json` and `--project DIR` may come before it."""
    at = 0
    while at < len(arguments) and arguments[at].startswith("--"):
        takes_value = "=" not in arguments[at] and arguments[at] not in _SWITCHES
        at += 2 if takes_value else 1
    return arguments[at : at + 1] + arguments[:at] + arguments[at + 1 :]


if __name__ == "__main__":
    sys.exit(main())
