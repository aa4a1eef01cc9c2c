"""The Brave Search API."""

import html

from webmine.engines.addresses import with_parameters
from webmine.engines.base import Cursor, Engine, EngineRequest, Hit, Reply, ResultPage, json_hits, json_object
from webmine.engines.failures import KeywordRefused

_MAX_PAGE_SIZE = 20
_LAST_PAGE = 9
_MAX_CHARACTERS = 400
_MAX_WORDS = 50


class Brave(Engine):
    name = "brave"
    public_url = "https://api.search.brave.com/res/v1/web/search"
    key_setting = "WEBMINE_BRAVE_KEY"
    needs_key = True
    public_delay = 1.0
    advice_when_refused = f"Check {key_setting} and its plan."

    def build_request(self, cursor: Cursor) -> EngineRequest:
        if len(cursor.query) > _MAX_CHARACTERS or len(cursor.query.split()) > _MAX_WORDS:
            raise KeywordRefused(f"Brave takes at most {_MAX_CHARACTERS} characters and {_MAX_WORDS} words.")
        count = min(cursor.wanted, _MAX_PAGE_SIZE)
        url = with_parameters(
            self.endpoint, q=cursor.query, count=count, offset=cursor.page, text_decorations="false"
        )
        headers = {"X-Subscription-Token": self._key, "Accept": "application/json"}
        return EngineRequest(url, headers=headers, cursor=cursor)

    def _is_refusal(self, reply: Reply) -> bool:
        return b"SUBSCRIPTION_TOKEN_INVALID" in reply.body  # it comes with HTTP 422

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
        return self._page(cursor, hits, has_more and cursor.page < _LAST_PAGE)
