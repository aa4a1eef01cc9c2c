"""A SearXNG or searx instance of the user's own."""

from webmine.engines.addresses import with_parameters
from webmine.engines.base import Cursor, Engine, EngineRequest, Reply, ResultPage, json_hits, json_object
from webmine.engines.failures import Inconclusive


class Searxng(Engine):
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
