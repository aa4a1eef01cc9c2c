"""The engines that have only a web page of results."""

import re
from urllib.parse import parse_qs, urlencode, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from webmine.engines.base import (
    Blocked,
    Cursor,
    Engine,
    EngineRequest,
    Hit,
    Reply,
    ResultPage,
    one_line,
    with_parameters,
)

_PAGE_SIZE = 10
_NO_MATCH = re.compile(r"did not match any documents|\bAbout 0 results|No results found for")


class DuckDuckGo(Engine):
    """DuckDuckGo's page for browsers without scripts. It often blocks clients that name themselves."""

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


class Google(Engine):
    """Google's result page, which only a browser can load."""

    name = "google"
    public_url = "https://www.google.com/search"
    is_api = False
    needs_browser = True
    public_delay = 10.0

    def build_request(self, cursor: Cursor) -> EngineRequest:
        url = with_parameters(self.endpoint, q=cursor.query, hl="en", start=cursor.page * _PAGE_SIZE)
        return EngineRequest(url, cursor=cursor)

    def _check_status(self, reply: Reply) -> None:
        if urlsplit(reply.url).path.startswith("/sorry"):
            raise self._bot_wall()
        super()._check_status(reply)

    def read_reply(self, cursor: Cursor, reply: Reply) -> ResultPage:
        page = LexborHTMLParser(reply.body)
        if page.css_first("form#captcha-form"):
            raise self._bot_wall()
        page.strip_tags(["script", "style"])
        for aside in reversed(page.css("#tads, #bottomads, [data-text-ad], .related-question-pair")):
            aside.decompose()
        links = page.css("#search a[href]:has(h3), #rso a[href]:has(h3)")
        hits = list(dict.fromkeys(hit for link in links if (hit := _hit(link))))
        if hits or _NO_MATCH.search(one_line(page.text())):
            return self._page(cursor, hits, has_more=page.css_first("#pnnext") is not None)
        if b"/httpservice/retry/enablejs" in reply.body:
            raise Blocked(
                f"{self} wants JavaScript and gave no results. Choose another engine, such as serper."
            )
        if page.css_first("form[action*='consent.google']"):
            raise Blocked(f"{self} asks for consent to cookies first. Choose another engine, such as serper.")
        raise self._unreadable(reply)


def _hit(link: LexborNode) -> Hit | None:
    url = link.attributes["href"] or ""
    if url.startswith("/url?"):
        parameters = parse_qs(urlsplit(url).query)
        url = (parameters.get("url") or parameters.get("q") or [""])[0]
    if not url.startswith(("http://", "https://")):  # another search of Google's own
        return None
    return Hit(url, one_line(link.css("h3")[0].text()), _snippet(link))


def _snippet(link: LexborNode) -> str:
    """The description in the largest box that holds this result alone."""
    box = link
    while box.parent and len(box.parent.css("h3")) == 1:
        box = box.parent
    description = box.css_first(".VwiC3b, [data-sncf]")
    return one_line(description.text(separator=" ")) if description else ""
