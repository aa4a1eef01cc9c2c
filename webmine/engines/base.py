"""What all engines share: requests and replies, the ways in which a search fails, and turning pages."""

import json
import logging
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from selectolax.lexbor import LexborHTMLParser

from webmine.errors import Hint, InputError, SearchError
from webmine.pages.error_pages import has_challenge_markup
from webmine.text.messages.terminal import printable
from webmine.urls import canonical_url, host_of

logger = logging.getLogger(__name__)
_MAX_QUOTED = 200
ANOTHER = "Choose another engine."
CHECK_ADDRESS = "Check the engine's address, or choose another engine."
_ABOUT_THE_QUERY = (400, 413, 414, 422, 431)


class Blocked(SearchError):
    """The engine refused the key or the client, or asked for a CAPTCHA."""


class BotCheck(Blocked):
    """The engine wants a person. To ask on would be to press it."""


class KeywordRefused(SearchError):
    """The engine does not take this keyword, as it is too long or has signs that mean something there."""


class Unreachable(SearchError):
    """No reply came."""


class Inconclusive(Blocked):
    """There are no results for one keyword, but a part of the engine was down. Others may well work."""


class Throttled(SearchError):
    """The engine wants fewer requests, or a quota is used up."""


class UnknownLayout(SearchError):
    """The reply is neither results nor a statement that there are none."""


class Hit(NamedTuple):
    url: str
    title: str = ""
    snippet: str = ""


class Cursor(NamedTuple):
    """How far a search has got."""

    query: str
    wanted: int
    page: int = 0
    offset: int = 0  # hits on the earlier pages

    def after(self, hits: list[Hit]) -> "Cursor":
        return self._replace(page=self.page + 1, offset=self.offset + len(hits))


@dataclass(frozen=True, slots=True)
class EngineRequest:
    url: str
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)  # may hold a key
    body: bytes = b""
    cursor: Cursor = field(kw_only=True)


class Reply(NamedTuple):
    status: int
    url: str  # after any redirects
    headers: Mapping[str, str]
    body: bytes


class ResultPage(NamedTuple):
    hits: list[Hit]
    next_request: EngineRequest | None = None


class Engine(ABC):
    name: ClassVar[str]
    public_url: ClassVar[str] = ""  # none where users run their own server
    key_setting: ClassVar[str] = ""
    needs_key: ClassVar[bool] = False
    is_api: ClassVar[bool] = True  # calls to a documented API are exempt from robots.txt
    needs_browser: ClassVar[bool] = False
    public_delay: ClassVar[float] = 0.0
    refusal_mark: ClassVar[bytes] = b""  # in an error with any status, it says that the key is refused
    advice_when_refused: ClassVar[str] = "Try later, or choose another engine."
    advice_when_throttled: ClassVar[str] = "raise DOWNLOAD_DELAY"

    def __init__(self, engine_url: str | None = None, key: str | None = None) -> None:
        self.endpoint = self._endpoint(engine_url)
        self._key = (key or "").strip()
        if self.needs_key and not self._key:
            raise InputError(
                f"The {self.name} engine needs an API key:",
                Hint(f"set {self.key_setting}.", "choose another."),
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{self.key_setting} holds characters that no key has. Copy the key again.")

    def __str__(self) -> str:
        return f"{self.name} ({host_of(self.endpoint)})"

    @property
    def min_delay(self) -> float:
        """Seconds between requests. The public service's limit does not bind a server of the user's own."""
        service = ".".join(host_of(self.public_url).split(".")[-2:])
        return self.public_delay if f".{urlsplit(self.endpoint).hostname}".endswith(f".{service}") else 0.0

    def first_request(self, query: str, wanted: int) -> EngineRequest:
        return self.build_request(Cursor(query, wanted))

    def parse(self, request: EngineRequest, reply: Reply) -> ResultPage:
        """The reply's hits, which are none only if the engine says so. Otherwise raises a SearchError."""
        self._check_status(reply)
        try:
            return self.read_reply(request.cursor, reply)
        except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
            raise self._unreadable(reply) from None

    @abstractmethod
    def build_request(self, cursor: Cursor) -> EngineRequest: ...

    @abstractmethod
    def read_reply(self, cursor: Cursor, reply: Reply) -> ResultPage:
        """Read a 2xx reply. It may assume the layout: `parse` reports what does not fit."""

    def _endpoint(self, engine_url: str | None) -> str:
        if not engine_url:
            if not self.public_url:
                raise InputError(
                    f"The {self.name} engine needs an address:",
                    Hint("add -a engine_url=ADDRESS.", "fill it in."),
                )
            return self.public_url
        parts = urlsplit(complete_address(engine_url))
        return parts._replace(path=self._endpoint_path(parts.path)).geturl()

    def _endpoint_path(self, typed: str) -> str:
        usual = urlsplit(self.public_url).path
        return usual if f"{usual}/".startswith(typed.rstrip("/") + "/") else typed

    def _check_status(self, reply: Reply) -> None:
        if reply.status < 300:
            return
        said = _error_message(reply)
        answered = f"{self} answered HTTP {reply.status}" + (f' ("{self._quote(said)}")' if said else "")
        if reply.status in (402, 429):
            wait = {name.lower(): value for name, value in reply.headers.items()}.get("retry-after", "")
            when = f"in {wait[:9]} seconds" if wait.isdecimal() else "later"
            advice = f"Run again {when}, {self.advice_when_throttled}, or choose another engine."
            hint = Hint(advice, f"Run again {when}, or choose another engine.")
            raise Throttled(f"{answered}: too many requests, or the quota is used up.", hint)
        if has_challenge_markup(reply.body):
            raise self._bot_wall()
        if reply.status in (401, 403) or (self.refusal_mark and self.refusal_mark in reply.body):
            raise Blocked(f"{answered} and refused the search.", Hint(self.advice_when_refused, ANOTHER))
        if reply.status >= 500:
            raise SearchError(f"{answered}: the server is failing. Try later, or choose another engine.")
        key = f" and {self.key_setting}" if self._key else ""
        if reply.status in _ABOUT_THE_QUERY:
            hint = Hint(f"Reword the keyword, or check engine_url{key}.", "Reword the keyword.")
            raise KeywordRefused(f"{answered} instead of results.", hint)
        raise SearchError(f"{answered} instead of results.", Hint(f"Check engine_url{key}.", CHECK_ADDRESS))

    def _bot_wall(self) -> BotCheck:
        return BotCheck(
            f"{self} blocked the search with a CAPTCHA or bot check, which webmine does not work round. "
            "Choose another engine, such as a SearXNG of your own."
        )

    def _unreadable(self, reply: Reply) -> SearchError:
        if has_challenge_markup(reply.body):
            return self._bot_wall()
        changed = "the layout has changed: choose another engine."
        return UnknownLayout(
            f"{self} answered in a layout that is not recognised as {self.name} results.",
            Hint(f"Check engine and engine_url; if they are right, {changed}", CHECK_ADDRESS),
        )

    def _quote(self, words: object) -> str:
        """The engine's own words, made fit for a one-line message."""
        text = str(words).replace(self._key, "[key]") if self._key else str(words)
        return printable(text[:_MAX_QUOTED])

    def _page(self, cursor: Cursor, hits: list[Hit], has_more: bool = True) -> ResultPage:
        return ResultPage(hits, self.build_request(cursor.after(hits)) if hits and has_more else None)


def json_object(reply: Reply) -> dict[str, Any]:
    return {**json.loads(reply.body)}


def _error_message(reply: Reply) -> str:
    """Return what a JSON error says: Serper's `message`, Brave's `error.detail`, or SearXNG's `error`."""
    try:
        answer = json_object(reply)
    except (ValueError, TypeError, RecursionError):
        return ""
    error = answer.get("error")
    said = (error.get("detail") or error.get("code")) if isinstance(error, dict) else error
    return one_line(answer.get("message") or said)


def json_hits(entries: list[dict[str, Any]], url: str, snippet: str) -> list[Hit]:
    """Hits from JSON objects, given the names of two fields. An entry without an address is not a page."""
    hits = [
        Hit(entry[url].strip(), one_line(entry.get("title")), one_line(entry.get(snippet)))
        for entry in entries
        if entry.get(url)
    ]
    if not hits and entries != []:
        raise ValueError("no entry has an address")
    return hits


def one_line(text: str | None) -> str:
    return " ".join(str(text or "").encode(errors="replace").decode().split())


def without_markup(html: str | None) -> str:
    return one_line(LexborHTMLParser(one_line(html)).text())


def complete_address(typed: str) -> str:
    """Add the scheme if it was left out: http for localhost or an explicit port, else https."""
    address = typed.strip()
    try:
        if "://" not in address.partition("?")[0]:
            bare = urlsplit(f"//{address}")
            is_plain = bare.port not in (None, 443) or bare.hostname in ("localhost", "127.0.0.1")
            address = f"{'http' if is_plain else 'https'}://{address}"
        parts = urlsplit(address)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or " " in host_of(address):
        # The address is not repeated: it may hold a password.
        raise InputError("engine_url must be an http or https address, such as http://localhost:8888.")
    return address


def with_parameters(address: str, **parameters: str | int) -> str:
    """Set these query parameters, and keep the others that the user gave."""
    parts = urlsplit(address)
    kept = [pair for pair in parse_qsl(parts.query, keep_blank_values=True) if pair[0] not in parameters]
    return parts._replace(query=urlencode([*kept, *parameters.items()]), fragment="").geturl()


async def collect_hits(
    engine: Engine,
    query: str,
    wanted: int,
    fetch: Callable[[EngineRequest], Awaitable[Reply]],
    warn: Callable[[str], None] = logger.warning,
) -> list[Hit]:
    """Up to `wanted` distinct hits, best first.

    A SearchError on the first page is raised. On a later one it goes to `warn`, and the hits so far are kept.
    """
    hits: dict[str, Hit] = {}
    first = engine.first_request(query, wanted)
    request: EngineRequest | None = first
    while request and len(hits) < wanted:
        known = len(hits)
        try:
            page = engine.parse(request, await fetch(request))
        except SearchError as error:
            if not hits:
                raise
            warn(f"Only {known} of {wanted} results for {query!r}: {error}")
            break
        for hit in page.hits:
            # A malformed address keeps its rank, and gets its outcome from the crawl.
            hits.setdefault(canonical_url(hit.url) or hit.url, hit)
        # A description document has no hits, and leads to the first page.
        request = page.next_request if len(hits) > known or request is first else None
    return list(hits.values())[:wanted]
