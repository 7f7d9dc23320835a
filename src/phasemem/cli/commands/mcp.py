"""`phasemem mcp`."""

import argparse
import os

from phasemem.cli.call import Call
from phasemem.cli.commands import Listing
from phasemem.errors import UsageError

LISTING = Listing("serve the palace as MCP tools", place=320)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--http", action="store_true", help="streamable HTTP on loopback, in place of stdio")
    parser.add_argument("--port", type=int, help="for --http; by default a free one")


def run(call: Call, options: argparse.Namespace) -> None:
    from phasemem import mcp_server

    if options.port is not None and not options.http:
        raise UsageError("--port needs --http")
    palace = call.palace
    settings = palace.settings
    tool_deadline_s = 2 * settings.deadline_s
    server = mcp_server.build(lambda: palace.again(tool_deadline_s), offers_tools=not settings.disabled)
    if not options.http:
        server.run()
        return

    def announce(url: str, token: str) -> None:
        # A token that the user chose is theirs to know, and stays out of whatever keeps this output.
        shown = None if settings.mcp_token else token
        lines = [url]
        if shown:
            lines.append(f"Bearer {shown}")
        call.answer({"running": True, "pid": os.getpid(), "url": url, "token": shown}, lines)

    mcp_server.serve_http(server, options.port or 0, settings.mcp_token, announce)
