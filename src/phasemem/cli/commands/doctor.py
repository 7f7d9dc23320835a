"""`phasemem doctor`."""

import argparse

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.errors import SettingsError

LISTING = Listing("check the installation and say how to mend it", place=260)


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options of its own."""


def run(call: Call, options: argparse.Namespace) -> int:
    from phasemem.doctor import Check

    try:
        checks = call.palace.doctor()
    except SettingsError as error:
        checks = [Check("settings", "fail", str(error))]
    failed = [check for check in checks if check.status == "fail"]
    lines = [f"{check.status:<6}{check.name:<11}{check.detail}" for check in checks]
    call.answer({"ok": not failed, "checks": checks}, lines)
    if failed and options.json:
        call.warn(failed[0].detail)
    return 1 if failed else 0
