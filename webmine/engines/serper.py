"""Serper, an API that gives Google's ranking."""

import json

from webmine.engines.base import Cursor, Engine, EngineRequest, Reply, ResultPage, json_hits, json_object

_PAGE_SIZE = 10  # Google no longer serves larger pages


class Serper(Engine):
    name = "serper"
    public_url = "https://google.serper.dev/search"
    key_setting = "WEBMINE_SERPER_KEY"
    needs_key = True
    public_delay = 0.2
    advice_when_refused = f"Check {key_setting} and its credits."

    def build_request(self, cursor: Cursor) -> EngineRequest:
        headers = {"X-API-KEY": self._key, "Content-Type": "application/json"}
        body = json.dumps({"q": cursor.query, "num": _PAGE_SIZE, "page": cursor.page + 1})
        return EngineRequest(self.endpoint, "POST", headers, body.encode(), cursor=cursor)

    def _is_refusal(self, reply: Reply) -> bool:
        return b"credits" in reply.body  # "Not enough credits" comes with HTTP 400

    def read_reply(self, cursor: Cursor, reply: Reply) -> ResultPage:
        return self._page(cursor, json_hits(json_object(reply)["organic"], url="link", snippet="snippet"))
