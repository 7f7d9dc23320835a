"""The `phasemem` program: `hook` takes the light path, all else goes to the command line."""

import gc
import io
import os
import sys


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Importing makes many objects and no garbage, and the usual threshold spends a fifth of a start on them.
    gc.set_threshold(50_000)
    arguments = sys.argv[1:]
    if not arguments and "CLAUDE_PLUGIN_ROOT" in os.environ:
        # An older Claude Code drops a hook's arguments, and would take our usage error as the order to drop a prompt.
        print("phasemem: hook skipped: the plugin needs Claude Code 2.1.139 or later", file=sys.stderr)
        return 0
    at = _command_position(arguments)
    if arguments[at : at + 1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        try:
            from phasemem import hook
        except Exception as error:  # noqa: BLE001 - a broken install must not fail a phase
            print(f"phasemem: hook skipped: the install is broken ({error})", file=sys.stderr)
            return 0
        return hook.main(arguments[:at] + arguments[at + 1 :])
    from phasemem.ipc import client

    arguments = arguments[at : at + 1] + arguments[:at] + arguments[at + 1 :]
    try:
        outcome = client.forward(arguments) if arguments and arguments[0] in client.FORWARDED else None
    except KeyboardInterrupt:
        return 130
    if isinstance(outcome, int):
        return outcome
    from phasemem import cli

    code = cli.main(arguments, sys.stdout, sys.stderr)
    if outcome and code == 0:
        client.start_hub(outcome)
    return code


def _command_position(arguments: list[str]) -> int:
    """Where the command's name is, so that `--json` and `--project DIR` may come before it."""
    at = 0
    while at < len(arguments) and arguments[at].startswith("--"):
        takes_value = "=" not in arguments[at] and arguments[at] not in ("--json", "--help", "--version")
        at += 2 if takes_value else 1
    return at


if __name__ == "__main__":
    sys.exit(main())
