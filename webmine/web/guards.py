"""Who may use the app, and what a browser may do with its answers."""

import hmac
import socket
import time
from collections import deque
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Request, Response

from webmine.errors import InputError

# Plotly styles its drawings inline. A style can load nothing, as no other host is allowed.
_APP_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self'; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _APP_POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "private, no-cache",
}
GUESSES_A_MINUTE = 20


@dataclass
class Guard:
    """`host` is the address that the app listens on; `names` are further host names that lead to it."""

    host: str = "127.0.0.1"
    password: str = field(default="", repr=False)
    names: tuple[str, ...] = ()
    _wrong_guesses: deque[tuple[float, str | None]] = field(default_factory=lambda: deque(maxlen=10_000))

    def __post_init__(self) -> None:
        exposed = [name for name in (self.host, *self.names) if not _is_loopback(name)]
        if exposed and not self.password:
            raise InputError(
                f"Other machines could reach the workbench at {exposed[0]!r}. Set WEBMINE_PASSWORD first."
            )

    def refusal(self, request: Request) -> Response | None:
        if not self._is_ours(_host_name(request.headers.get("Host", ""))):
            return _plain(400, "Unknown host name. Use the address that was printed, or set WEBMINE_HOSTS.")
        if request.method not in ("GET", "HEAD") and not _is_from_our_pages(request):
            return _plain(403, "Changes can be made only from the workbench's own pages.")
        return self._password_refusal(request) if self.password else None

    def _is_ours(self, name: str) -> bool:
        """A stranger's name that resolves to this machine must not pass (DNS rebinding)."""
        if _is_loopback(name) or name in map(str.lower, (self.host, *self.names)):
            return bool(name)
        return not _is_loopback(self.host) and (_is_ip_address(name) or name == socket.gethostname().lower())

    def _password_refusal(self, request: Request) -> Response | None:
        now, client = time.monotonic(), request.remote_addr
        recent = sum(who == client and now - when < 60 for when, who in self._wrong_guesses.copy())
        if recent >= GUESSES_A_MINUTE:
            return _plain(429, "Too many wrong passwords. Wait a minute.", {"Retry-After": "60"})
        if given := request.authorization and request.authorization.password:
            if hmac.compare_digest(given.encode(), self.password.encode(errors="replace")):
                return None
            self._wrong_guesses.append((now, client))
        challenge = {"WWW-Authenticate": 'Basic realm="webmine", charset="UTF-8"'}
        return _plain(401, "Give the workbench's password, with any user name.", challenge)


def add_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _is_from_our_pages(request: Request) -> bool:
    """Browsers set these two headers, and no page can forge them. Another port is another origin."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    ours = [f"{scheme}://{request.headers['Host']}" for scheme in ("http", "https")]
    return bool(site or origin) and site in (None, "same-origin") and origin in (None, *ours)


def _host_name(header: str) -> str:
    try:
        return "" if "@" in header else urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""


def _is_ip_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _is_loopback(name: str) -> bool:
    return ip_address(name).is_loopback if _is_ip_address(name) else name.lower() == "localhost"


def _plain(status: int, text: str, headers: dict[str, str] | None = None) -> Response:
    return Response(text + "\n", status, headers, mimetype="text/plain")
