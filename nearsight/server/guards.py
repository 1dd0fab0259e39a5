"""ASGI middleware that stands before every route, the websocket included."""

import asyncio
import base64
import hashlib
import secrets
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import quote, urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# The browser itself then refuses to fetch from another host, or to show anything of ours in one.
_POLICIES = {
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "frame-ancestors 'none'; form-action 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_WRONG_GUESS_SECONDS = 1.0
_COOKIE_SECONDS = 400 * 24 * 3600  # The longest that browsers allow.
_WRONG_NAME = "Nearsight is not served under this name. Behind a proxy, start it with --allow-host."
_NO_TOKEN = """This Nearsight needs its token.

Open the address that `nearsight serve` printed, which ends in ?token=...
Once is enough: this browser then remembers it.

The token is also in the file named "token" in the store; `nearsight doctor` says where that is.
A program sends it in the header "Authorization: Bearer TOKEN".
"""


def _adding(send: Send, headers: Mapping[str, str]) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            for name, value in headers.items():
                MutableHeaders(scope=message).append(name, value)
        await send(message)

    return sending


def _same(offered: str, secret: str) -> bool:
    return secrets.compare_digest(offered.encode(), secret.encode())


def _authorization(request: HTTPConnection) -> tuple[str, str]:
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    return scheme.lower(), credentials.strip()


def _set_cookie(request: HTTPConnection, cookie: str) -> dict[str, str]:
    secure = "; Secure" if request.url.is_secure else ""
    return {"Set-Cookie": f"{cookie}; Path=/; HttpOnly{secure}"}


@dataclass(frozen=True)
class OwnSiteOnly:
    """Refuse a Host that is not ours, and a request made by another site's page.

    A name can be pointed at this machine by a stranger, and a numeric address cannot, so a server
    on a network accepts `any_address`. The pages of the `proxies`, each a name with its port if it
    has one, are our own even if the proxy does not pass the Host on.
    """

    app: ASGIApp
    names: Collection[str]
    any_address: bool
    proxies: Collection[str] = ()

    def allows(self, headers: Headers) -> bool:
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            name = urlsplit(f"//{host}").hostname or ""
            ours = name in self.names or (self.any_address and bool(ip_address(name)))
            proxied = origin in [f"https://{proxy}" for proxy in self.proxies]
            return ours and (origin is None or proxied or urlsplit(origin).netloc == host)
        except ValueError:
            return False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        headers = MutableHeaders(scope=scope)
        if not self.allows(headers):
            return await PlainTextResponse(_WRONG_NAME, 400)(scope, receive, send)
        # If Origin and Host differed, Streamlit would ask an outside service for our address.
        if origin := headers.get("origin"):
            headers["host"] = urlsplit(origin).netloc
        return await self.app(scope, receive, _adding(send, _POLICIES))


@dataclass(frozen=True)
class Token:
    """Ask for the store's token: in the address at first, and from then on in a cookie."""

    app: ASGIApp
    token: str = field(repr=False)

    @property
    def _cookie(self) -> str:
        """Ports share their cookies, so each store needs a name of its own."""
        return f"nearsight-{hashlib.sha256(self.token.encode()).hexdigest()[:12]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request, answer = HTTPConnection(scope), self.app
        scheme, credentials = _authorization(request)
        offers = [
            request.cookies.get(self._cookie, ""),
            request.query_params.get("token", ""),
            credentials if scheme == "bearer" else "",
        ]
        if not any(_same(offer, self.token) for offer in offers):
            challenge = {"WWW-Authenticate": 'Bearer realm="Nearsight"'}
            answer = PlainTextResponse(_NO_TOKEN, 401, challenge)
        elif "token" in request.query_params:
            # A Strict cookie would not come along with a link from another site.
            cookie = f"{self._cookie}={self.token}; Max-Age={_COOKIE_SECONDS}; SameSite=Lax"
            send = _adding(send, _set_cookie(request, cookie))
            # Only a browser has an address bar to clear, and other clients may keep no cookie.
            if "text/html" in request.headers.get("accept", ""):
                query = request.url.remove_query_params("token").query
                path = quote(scope["path"].lstrip("/"))  # Two slashes would name another host.
                answer = RedirectResponse(f"/{path}?{query}".removesuffix("?"), 303)
        return await answer(scope, receive, send)


@dataclass(frozen=True)
class Password:
    """Ask for the password: by HTTP Basic authentication with any user name, or as a Bearer.

    A cookie then stands in for it, because Safari sends no such header with a websocket.
    """

    app: ASGIApp
    password: str = field(repr=False)
    _cookie: str = field(default_factory=lambda: f"nearsight-{secrets.token_hex(4)}")
    _pass: str = field(default_factory=secrets.token_urlsafe, repr=False)
    _guessing: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def _is_right(self, scheme: str, credentials: str) -> bool:
        guess = credentials.encode("latin-1")  # The header's own bytes.
        if scheme != "bearer":
            try:
                guess = base64.b64decode(guess).partition(b":")[2]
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
        if _same(request.cookies.get(self._cookie, ""), self._pass):
            return await self.app(scope, receive, send)
        scheme, credentials = _authorization(request)
        if credentials and await self._is_right(scheme, credentials):
            cookie = _set_cookie(request, f"{self._cookie}={self._pass}; SameSite=Strict")
            return await self.app(scope, receive, _adding(send, cookie))
        challenge = {"WWW-Authenticate": 'Basic realm="Nearsight", charset="UTF-8"'}
        refusal = PlainTextResponse("Give the password, with any user name.", 401, challenge)
        return await refusal(scope, receive, send)
