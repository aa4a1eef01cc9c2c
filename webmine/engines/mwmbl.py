"""Mwmbl, a non-profit index that needs no key. It has one page of results."""

from webmine.engines.addresses import with_parameters
from webmine.engines.base import Cursor, Engine, EngineRequest, Reply, ResultPage, json_hits, json_object


class Mwmbl(Engine):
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
