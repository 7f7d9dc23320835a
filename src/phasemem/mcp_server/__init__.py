"""`phasemem mcp`: the palace as MCP tools, over stdio or streamable HTTP."""

import functools
import inspect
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
from phasemem.mcp_server.over_http import serve_http
from phasemem.palace.served import ServedPalace

__all__ = ["build", "serve_http"]

_INSTRUCTIONS = (
    "This project's memory of its planning history. Recall before planning a phase, and search before "
    f"reopening a decision. {results.NOTICE}"
)
#: Every tool that takes a phase takes this, since a server cannot always tell which session is calling.
_WORKSTREAM = inspect.Parameter("workstream", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=tools.Workstream)


def build(opener: Callable[[], ServedPalace], offers_tools: bool = True) -> MCPServer:
    """`opener` gives a palace for one call. None stays open between calls, so no other writer is ever held up."""
    turn = threading.Lock()
    offers = tools.OFFERS if offers_tools else []
    served = [_served(offer, opener, turn) for offer in offers]
    return MCPServer("phasemem", instructions=_INSTRUCTIONS, version=__version__, tools=served, log_level="ERROR")


def _served(offer: tools.Offer, opener: Callable[[], ServedPalace], turn: threading.Lock) -> Tool:
    """One of our functions as the SDK's tool. Calls take turns, since they share what the palace keeps warm."""
    function = offer.function

    @functools.wraps(function)
    def call(workstream: str | None = None, **arguments: Any) -> CallToolResult:
        try:
            with turn, opener() as opened, opened.in_workstream(workstream) as palace:
                return results.result(function(palace, **arguments))
        except PhasememError as error:
            raise ToolError(guard.printable(one_line(error))) from None

    # The SDK makes a tool's schemas from these two.
    signature = _signature_for_model(function)
    vars(call)["__signature__"] = signature
    call.__annotations__ = {name: parameter.annotation for name, parameter in signature.parameters.items()}
    call.__annotations__["return"] = signature.return_annotation

    hints = ToolAnnotations(read_only_hint=offer.is_read_only, destructive_hint=False, open_world_hint=False)
    made = Tool.from_function(call, annotations=hints, description=inspect.cleandoc(function.__doc__ or ""))
    _forbid_unknown_arguments(made)
    return made


def _signature_for_model(function: Callable[..., Any]) -> inspect.Signature:
    """Without the palace, with a workstream where that matters, and with the result as it is sent."""
    signature = inspect.signature(function)
    _palace, *parameters = signature.parameters.values()
    if "phase" in signature.parameters or "as_of" in signature.parameters:
        parameters.append(_WORKSTREAM)
    returned = Annotated[CallToolResult, results.model_of(signature.return_annotation)]
    return signature.replace(parameters=parameters, return_annotation=returned)


def _forbid_unknown_arguments(made: Tool) -> None:
    """An argument that is not honoured must be an error, and the SDK would drop it silently."""
    made.fn_metadata.arg_model.model_config["extra"] = "forbid"
    made.fn_metadata.arg_model.model_rebuild(force=True)
    made.parameters["additionalProperties"] = False
