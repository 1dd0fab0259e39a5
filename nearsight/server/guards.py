"""ASGI middleware that stands before every route, the websocket included."""

import asyncio
import base64
import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# The browser itself then refuses to fetch from another host, or to be framed by one.
_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "frame-ancestors 'none'; form-action 'self'"
)
_WRONG_GUESS_SECONDS = 1.0


def _adding(send: Send, name: str, value: str) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).append(name, value)
        await send(message)

    return sending


async def _refuse(response: PlainTextResponse, scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "websocket":  # uvicorn would log a response to one as our error.
        await send({"type": "websocket.close"})  # Before the handshake, this is a 403.
    else:
        await response(scope, receive, send)


@dataclass(frozen=True)
class OwnSiteOnly:
    """Refuse a Host that is not ours, and a request made by another site's page.

    A name can be pointed at this machine by a stranger, and a numeric address cannot, so a server
    on a network accepts `any_address`. Streamlit must never see a foreign Origin: it would ask an
    outside service for this machine's address, to compare the two.
    """

    app: ASGIApp
    names: Collection[str]
    any_address: bool

    def allows(self, headers: Headers) -> bool:
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            name = urlsplit(f"//{host}").hostname or ""
            ours = name in self.names or (self.any_address and bool(ip_address(name)))
            return ours and (origin is None or urlsplit(origin).netloc == host)
        except ValueError:
            return False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or self.allows(Headers(scope=scope)):
            await self.app(scope, receive, _adding(send, "Content-Security-Policy", _POLICY))
        else:
            refusal = PlainTextResponse("Nearsight is not served under this name.", 400)
            await _refuse(refusal, scope, receive, send)


@dataclass(frozen=True)
class Password:
    """HTTP Basic authentication with any user name.

    A cookie then stands in for it, because Safari sends no such header with a websocket.
    """

    app: ASGIApp
    password: str = field(repr=False)
    _cookie: str = field(default_factory=lambda: f"nearsight-{secrets.token_hex(4)}")
    _token: str = field(default_factory=secrets.token_urlsafe, repr=False)
    _guessing: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def _is_right(self, authorization: str) -> bool:
        try:
            guess = base64.b64decode(authorization.partition(" ")[2]).partition(b":")[2]
        except ValueError:
            return False
        async with self._guessing:  # One at a time, or many connections would dodge the wait.
            if not (right := secrets.compare_digest(guess, self.password.encode())):
                await asyncio.sleep(_WRONG_GUESS_SECONDS)
        return right

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        token, offer = request.cookies.get(self._cookie, ""), request.headers.get("authorization")
        if secrets.compare_digest(token.encode(), self._token.encode()):
            return await self.app(scope, receive, send)
        if offer and await self._is_right(offer):
            cookie = f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Strict"
            return await self.app(scope, receive, _adding(send, "Set-Cookie", cookie))
        challenge = {"WWW-Authenticate": 'Basic realm="Nearsight", charset="UTF-8"'}
        refusal = PlainTextResponse("Give the password, with any user name.", 401, challenge)
        return await _refuse(refusal, scope, receive, send)
