"""DuckDuckGo's page for browsers without scripts. It often blocks clients that name themselves."""

from urllib.parse import parse_qs, urlencode, urlsplit

from selectolax.lexbor import LexborHTMLParser

from webmine.engines.base import Cursor, Engine, EngineRequest, Hit, Reply, ResultPage, one_line


class DuckDuckGo(Engine):
    name = "duckduckgo"
    public_url = "https://html.duckduckgo.com/html/"
    is_api = False
    public_delay = 3.0

    def build_request(self, cursor: Cursor) -> EngineRequest:
        return self._submit({"q": cursor.query, "kl": "wt-wt"}, cursor)

    def _submit(self, form: dict[str, str], cursor: Cursor) -> EngineRequest:
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        return EngineRequest(self.endpoint, "POST", headers, urlencode(form).encode(), cursor=cursor)

    def read_reply(self, cursor: Cursor, reply: Reply) -> ResultPage:
        page = LexborHTMLParser(reply.body)
        if reply.status == 202 or page.css_first("form#challenge-form"):
            raise self._bot_wall()
        hits = []
        for result in page.css("div.web-result:not(.result--ad)"):
            link, snippet = result.css_first("a.result__a[href]"), result.css_first(".result__snippet")
            if link:
                url = _unwrap(link.attributes["href"] or "")
                hits.append(Hit(url, one_line(link.text()), one_line(snippet.text() if snippet else "")))
        if not hits and not page.css_first(".no-results, .result--no-result"):
            raise self._unreadable(reply)
        inputs = [node.attributes for node in page.css("form:has(input[value^=Next]) input[name]")]
        form = {field["name"] or "": field.get("value") or "" for field in inputs}
        return ResultPage(hits, self._submit(form, cursor.after(hits)) if form else None)


def _unwrap(href: str) -> str:
    return parse_qs(urlsplit(href).query).get("uddg", [href])[0]
