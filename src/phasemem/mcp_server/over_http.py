"""Serve the tools over streamable HTTP, on loopback and behind a token."""

import hmac
import secrets
import socket
from collections.abc import Callable
from typing import Any

from mcp.server import MCPServer

from phasemem.errors import PhasememError

_TOKEN_BYTES = 32
_SHUTDOWN_S = 2


def serve_http(server: MCPServer, port: int, token: str | None, announce: Callable[[str, str], None]) -> None:
    """`announce` is given the address and the token once the port is open. With no `token`, one is made."""
    import uvicorn
    from starlette.responses import PlainTextResponse

    token = token or secrets.token_urlsafe(_TOKEN_BYTES)
    application = server.streamable_http_app(stateless_http=True, json_response=True)

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        # A lifespan message is uvicorn's own word that it starts or stops, and comes from no client.
        if scope["type"] == "lifespan" or _has_token(scope, token):
            await application(scope, receive, send)
        else:
            refusal = PlainTextResponse("Unauthorized", 401, {"WWW-Authenticate": "Bearer"})
            await refusal(scope, receive, send)

    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise PhasememError(f"cannot listen on port {port} ({error}); give another --port") from None
    announce(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", token)
    options = uvicorn.Config(guarded, log_level="error", ws="none", timeout_graceful_shutdown=_SHUTDOWN_S)
    uvicorn.Server(options).run([listener])


def _has_token(scope: Any, token: str) -> bool:
    headers = dict(scope.get("headers", ()))
    scheme, _, offered = headers.get(b"authorization", b"").partition(b" ")
    return scheme.lower() == b"bearer" and hmac.compare_digest(offered, token.encode())
