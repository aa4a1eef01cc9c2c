"""The engines that answer in JSON."""

import html
import json
from urllib.parse import quote, urlsplit

from webmine.engines.base import (
    Cursor,
    Engine,
    EngineRequest,
    Hit,
    Inconclusive,
    KeywordRefused,
    Reply,
    ResultPage,
    Throttled,
    json_hits,
    json_object,
    with_parameters,
    without_markup,
)
from webmine.errors import SearchError
from webmine.urls import host_of


class Searxng(Engine):
    """A SearXNG or searx instance of the user's own."""

    name = "searxng"
    advice_when_refused = "Add json to search.formats in the instance's settings.yml, and restart it."
    advice_when_throttled = (
        "set server.limiter to false in the instance's settings.yml (the limiter allows four JSON "
        "requests an hour, whatever the delay)"
    )

    def _endpoint_path(self, typed: str) -> str:
        return typed.rstrip("/").removesuffix("/search") + "/search"

    def build_request(self, cursor: Cursor) -> EngineRequest:
        url = with_parameters(self.endpoint, q=cursor.query, format="json", pageno=cursor.page + 1)
        return EngineRequest(url, cursor=cursor)

    def read_reply(self, cursor: Cursor, reply: Reply) -> ResultPage:
        answer = json_object(reply)
        hits = json_hits(answer["results"], url="url", snippet="content")
        failed = answer.get("unresponsive_engines")
        # Past the first page, an empty one is the usual end, even while some engine is down.
        if failed and not hits and cursor.page == 0:
            causes = ", ".join(cause if isinstance(cause, str) else ": ".join(cause[:2]) for cause in failed)
            raise Inconclusive(
                f"{self} has no results, and some of its engines did not answer ({self._quote(causes)}). "
                "Try later, or enable other engines in its settings.yml."
            )
        return self._page(cursor, hits)


class Mwmbl(Engine):
    """Mwmbl, a non-profit index that needs no key. It has one page of results."""

    name = "mwmbl"
    public_url = "https://api.mwmbl.org/api/v2/search/"
    key_setting = "WEBMINE_MWMBL_KEY"
    public_delay = 1.0
    advice_when_refused = f"Check {key_setting} if you set it, or choose another engine."

    def build_request(self, cursor: Cursor) -> EngineRequest:
        headers = {"X-API-Key": self._key} if self._key else {}
        return EngineRequest(with_parameters(self.endpoint, q=cursor.query), headers=headers, cursor=cursor)

    def read_reply(self, cursor: Cursor, reply: Reply) -> ResultPage:
        return ResultPage(json_hits(json_object(reply)["results"], url="url", snippet="content"))


class Wikipedia(Engine):
    """Wikipedia's own search. Another language is another engine_url."""

    name = "wikipedia"
    public_url = "https://en.wikipedia.org/w/api.php"
    public_delay = 1.0
    advice_when_refused = "Wikipedia wants a contact in the User-Agent: set WEBMINE_CONTACT to your address."

    def build_request(self, cursor: Cursor) -> EngineRequest:
        if len(cursor.query) > 300:
            raise KeywordRefused("Wikipedia takes at most 300 characters.")
        url = with_parameters(
            self.endpoint,
            action="query",
            list="search",
            format="json",
            srsearch=cursor.query,
            srlimit=min(cursor.wanted, 500),
            sroffset=cursor.offset,
        )
        return EngineRequest(url, cursor=cursor)

    def read_reply(self, cursor: Cursor, reply: Reply) -> ResultPage:
        answer = json_object(reply)
        if error := answer.get("error"):
            failure = Throttled if error["code"] in ("ratelimited", "maxlag") else SearchError
            cause = self._quote(error.get("info") or error["code"])
            raise failure(f"{self} refused the search ({cause}). Try later, or choose another engine.")
        hits = [
            Hit(self._article_url(entry["title"]), entry["title"], without_markup(entry.get("snippet")))
            for entry in answer["query"]["search"]
        ]
        offset = answer.get("continue", {}).get("sroffset")
        return ResultPage(hits, self.build_request(cursor._replace(offset=int(offset))) if offset else None)

    def _article_url(self, title: str) -> str:
        page = quote(title.replace(" ", "_"), safe=";@$!*(),/~:")
        return f"{urlsplit(self.endpoint).scheme}://{host_of(self.endpoint)}/wiki/{page}"


class Brave(Engine):
    """The Brave Search API."""

    name = "brave"
    public_url = "https://api.search.brave.com/res/v1/web/search"
    key_setting = "WEBMINE_BRAVE_KEY"
    needs_key = True
    public_delay = 1.0
    advice_when_refused = f"Check {key_setting} and its plan."
    refusal_mark = b"SUBSCRIPTION_TOKEN_INVALID"  # it comes with HTTP 422

    def build_request(self, cursor: Cursor) -> EngineRequest:
        if len(cursor.query) > 400 or len(cursor.query.split()) > 50:
            raise KeywordRefused("Brave takes at most 400 characters and 50 words.")
        count = min(cursor.wanted, 20)
        url = with_parameters(
            self.endpoint, q=cursor.query, count=count, offset=cursor.page, text_decorations="false"
        )
        headers = {"X-Subscription-Token": self._key, "Accept": "application/json"}
        return EngineRequest(url, headers=headers, cursor=cursor)

    def read_reply(self, cursor: Cursor, reply: Reply) -> ResultPage:
        answer = json_object(reply)
        if "web" not in answer and "query" not in answer:  # without results, only "web" is left out
            raise self._unreadable(reply)
        entries = answer["web"]["results"] if answer.get("web") else []
        hits = [
            Hit(hit.url, html.unescape(hit.title), html.unescape(hit.snippet))
            for hit in json_hits(entries, url="url", snippet="description")
        ]
        has_more = answer.get("query", {}).get("more_results_available", True)
        return self._page(cursor, hits, has_more and cursor.page < 9)  # it serves ten pages


class Serper(Engine):
    """Serper, an API that gives Google's ranking."""

    name = "serper"
    public_url = "https://google.serper.dev/search"
    key_setting = "WEBMINE_SERPER_KEY"
    needs_key = True
    public_delay = 0.2
    advice_when_refused = f"Check {key_setting} and its credits."
    refusal_mark = b"credits"  # "Not enough credits" comes with HTTP 400

    def build_request(self, cursor: Cursor) -> EngineRequest:
        headers = {"X-API-KEY": self._key, "Content-Type": "application/json"}
        body = json.dumps({"q": cursor.query, "num": 10, "page": cursor.page + 1})  # Google serves no more
        return EngineRequest(self.endpoint, "POST", headers, body.encode(), cursor=cursor)

    def read_reply(self, cursor: Cursor, reply: Reply) -> ResultPage:
        return self._page(cursor, json_hits(json_object(reply)["organic"], url="link", snippet="snippet"))
