"""Wikipedia's own search. Another language is another engine_url."""

from urllib.parse import quote, urlsplit

from webmine.engines.addresses import with_parameters
from webmine.engines.base import (
    Cursor,
    Engine,
    EngineRequest,
    Hit,
    Reply,
    ResultPage,
    json_object,
    without_markup,
)
from webmine.engines.failures import KeywordRefused, Throttled
from webmine.errors import SearchError
from webmine.urls import host_of

_MAX_PAGE_SIZE = 500
_MAX_CHARACTERS = 300


class Wikipedia(Engine):
    name = "wikipedia"
    public_url = "https://en.wikipedia.org/w/api.php"
    public_delay = 1.0
    advice_when_refused = "Wikipedia wants a contact in the User-Agent: set WEBMINE_CONTACT to your address."

    def build_request(self, cursor: Cursor) -> EngineRequest:
        if len(cursor.query) > _MAX_CHARACTERS:
            raise KeywordRefused(f"Wikipedia takes at most {_MAX_CHARACTERS} characters.")
        url = with_parameters(
            self.endpoint,
            action="query",
            list="search",
            format="json",
            srsearch=cursor.query,
            srlimit=min(cursor.wanted, _MAX_PAGE_SIZE),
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
