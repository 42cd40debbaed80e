"""What a request must pass before any route sees it: the token, the queue's limit and the body's."""

import asyncio
import base64
import hmac
import ipaddress
import logging
import traceback
from collections.abc import MutableMapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from keyphrasekit.serving.http.responses import problem

logger = logging.getLogger(__name__)
_OPEN = ("/health", "/docs", "/openapi.json")  # they need no token, and say nothing of models or documents
_BODY_SECONDS = 60
FAILURES = {
    400: "The body is not JSON",
    401: "The token is missing or wrong",
    404: "There is no such model",
    413: "The request is over a limit",
    422: "A document or an option is wrong",
    503: "The queue is full",
}


@dataclass(frozen=True)
class Limits:
    """What the server takes. `queue` counts the requests that wait or run."""

    max_chars: int = 750_000
    max_documents: int = 256
    max_request: int = 5  # megabytes
    queue: int = 64
    token: str | None = field(default=None, repr=False)


def is_loopback(host: str) -> bool:
    """Whether a name or address is this machine's own, and no other can reach it."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def _token_in(authorization: str) -> bytes:
    """A client that cannot set a header, such as Annif's, can give the token as the password in the address."""
    scheme, _, value = authorization.partition(" ")
    with suppress(ValueError):
        if scheme.lower() == "basic":
            return base64.b64decode(value).partition(b":")[2]
    return value.strip().encode() if scheme.lower() == "bearer" else b""


class Gate:
    """ASGI middleware. It also keeps an unexpected error's message out of the log, since that may quote a text."""

    def __init__(self, app: Any, limits: Limits) -> None:
        self._app = app
        self._limits = limits
        self._in_flight = 0

    async def __call__(self, scope: MutableMapping[str, Any], receive: Any, send: Any) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope, receive)
        try:
            self._check_caller(request)
            await (self._admit(request, send) if request.method == "POST" else self._app(scope, receive, send))
        except ClientDisconnect:
            pass
        except HTTPException as error:
            await problem(error.status_code, error.detail, error.headers)(scope, receive, send)
        except Exception as error:
            logger.error("%s%s", "".join(traceback.format_tb(error.__traceback__)), type(error).__name__)
            await problem(500, "the server failed; its log has the place")(scope, receive, send)

    def _check_caller(self, request: Request) -> None:
        token = self._limits.token
        if not token:
            # A web page can point a name of its own at 127.0.0.1, and so reach us from the user's browser.
            host = request.headers.get("host", "localhost")
            if not is_loopback(host.partition("]")[0] if host.startswith("[") else host.partition(":")[0]):
                raise HTTPException(400, "without a token, this server answers only to localhost")
        elif request.scope["path"] not in _OPEN:
            given = _token_in(request.headers.get("authorization", ""))
            if not hmac.compare_digest(given, token.encode()):
                raise HTTPException(401, "send the header Authorization: Bearer TOKEN", {"WWW-Authenticate": "Bearer"})

    async def _admit(self, request: Request, send: Any) -> None:
        if self._in_flight >= self._limits.queue:
            raise HTTPException(503, f"{self._in_flight} requests are waiting; try again soon", {"Retry-After": "1"})
        self._in_flight += 1
        try:
            messages = [{"type": "http.request", "body": await self._body(request)}]

            async def receive() -> Any:
                return messages.pop() if messages else await request.receive()

            await self._app(request.scope, receive, send)
        finally:
            self._in_flight -= 1

    async def _body(self, request: Request) -> bytes:
        megabytes = self._limits.max_request
        too_large = HTTPException(413, f"the request is over {megabytes} MB (--max-request)")
        if int(request.headers.get("content-length", 0)) > megabytes * 1e6:
            raise too_large
        body = bytearray()
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > megabytes * 1e6:
                        raise too_large
        except TimeoutError:
            raise HTTPException(408, f"the body took over {_BODY_SECONDS} seconds to arrive") from None
        return bytes(body)
