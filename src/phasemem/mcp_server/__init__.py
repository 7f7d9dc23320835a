"""`phasemem mcp`: the palace as MCP tools, over stdio or streamable HTTP."""

import functools
import hmac
import inspect
import secrets
import socket
import threading
from collections.abc import Callable
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.mcpserver.tools import Tool
from mcp.types import CallToolResult, ToolAnnotations

from phasemem import __version__, guard
from phasemem.errors import PhasememError, one_line
from phasemem.mcp_server import results, tools
from phasemem.palace.served import ServedPalace

_INSTRUCTIONS = (
    "This project's memory of its planning history. Recall before planning a phase, and search before "
    f"reopening a decision. {results.NOTICE}"
)
#: Every tool that takes a phase takes this, since a server cannot always tell which session is calling.
_WORKSTREAM = inspect.Parameter("workstream", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=tools.Workstream)


def build(opener: Callable[[], ServedPalace], offers_tools: bool = True) -> MCPServer:
    """`opener` gives a palace for one call. None stays open between calls, so no other writer is ever held up."""
    turn = threading.Lock()

    def served(tool: Callable[..., Any]) -> Tool:
        @functools.wraps(tool)
        def call(workstream: str | None = None, **arguments: Any) -> CallToolResult:
            try:
                with turn, opener() as opened, opened.in_workstream(workstream) as palace:
                    return results.result(tool(palace, **arguments))
            except PhasememError as error:
                raise ToolError(guard.printable(one_line(error))) from None

        signature = inspect.signature(tool)
        returned = Annotated[CallToolResult, results.model_of(signature.return_annotation)]
        parameters = list(signature.parameters.values())[1:]
        if not {"phase", "as_of"}.isdisjoint(signature.parameters):
            parameters.append(_WORKSTREAM)
        vars(call)["__signature__"] = signature.replace(parameters=parameters, return_annotation=returned)
        call.__annotations__ = {**{each.name: each.annotation for each in parameters}, "return": returned}
        hints = ToolAnnotations(read_only_hint=tool in tools.READING, destructive_hint=False, open_world_hint=False)
        made = Tool.from_function(call, annotations=hints, description=inspect.cleandoc(tool.__doc__ or ""))
        # An argument that is not honoured must be an error, and the SDK would drop it silently.
        made.fn_metadata.arg_model.model_config["extra"] = "forbid"
        made.fn_metadata.arg_model.model_rebuild(force=True)
        made.parameters["additionalProperties"] = False
        return made

    offered = [served(tool) for tool in tools.ALL] if offers_tools else []
    return MCPServer("phasemem", instructions=_INSTRUCTIONS, version=__version__, tools=offered, log_level="ERROR")


def serve_http(server: MCPServer, port: int, token: str | None, announce: Callable[[str, str], None]) -> None:
    import uvicorn
    from starlette.responses import PlainTextResponse

    token = token or secrets.token_urlsafe(32)
    inner = server.streamable_http_app(stateless_http=True, json_response=True)

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        scheme, _, offered = dict(scope.get("headers", ())).get(b"authorization", b"").partition(b" ")
        has_token = scheme.lower() == b"bearer" and hmac.compare_digest(offered, token.encode())
        is_admitted = scope["type"] == "lifespan" or has_token
        refusal = PlainTextResponse("Unauthorized", 401, {"WWW-Authenticate": "Bearer"})
        await (inner if is_admitted else refusal)(scope, receive, send)

    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise PhasememError(f"cannot listen on port {port} ({error}); give another --port") from None
    announce(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", token)
    uvicorn.Server(uvicorn.Config(guarded, log_level="error", ws="none", timeout_graceful_shutdown=2)).run([listener])
