"""Any OpenSearch endpoint that answers in RSS or Atom, Xapian's Omega among them."""

import re
from urllib.parse import parse_qs, urljoin, urlsplit

from lxml import etree

from webmine.engines.addresses import with_parameters
from webmine.engines.base import (
    Cursor,
    Engine,
    EngineRequest,
    Hit,
    Reply,
    ResultPage,
    one_line,
    without_markup,
)
from webmine.engines.opensearch_template import Template, described_template
from webmine.errors import InputError
from webmine.urls import host_of

_OMEGA_PATH = re.compile(r"/omega(?:\.cgi|\.exe)?/?$")
_OMEGA_PAGE_SIZES = range(10, 1001)
_DESCRIPTION_PATH = re.compile(r"\.(?:xml|osdx)$|/(?:opensearch|osd)[^/]*/?$", re.I)


def is_opensearch_address(address: str) -> bool:
    path = "/" + address.partition("?")[0].split("://")[-1].partition("/")[2]
    return Template(address).has("searchterms") or bool(
        _OMEGA_PATH.search(path) or _DESCRIPTION_PATH.search(path)
    )


class OpenSearch(Engine):
    """`engine_url` is a template, the address of a description document that holds one, or Omega's."""

    name = "opensearch"

    def __init__(self, engine_url: str | None = None, key: str | None = None) -> None:
        super().__init__(engine_url, key)
        parts = urlsplit(self.endpoint)
        self._is_omega = bool(_OMEGA_PATH.search(parts.path)) or "FMT=opensearch" in parts.query
        self._template = Template(self.endpoint)
        if not self._is_omega and not is_opensearch_address(self.endpoint):
            raise InputError(
                "For the opensearch engine, engine_url must hold {searchTerms} where the keyword goes, "
                "as in https://example.org/search?q={searchTerms}&start={startIndex}, "
                "or be the address of a description, such as https://example.org/opensearch.xml."
            )
        self._template.fill(Cursor("", 1))  # refuses a template that cannot be filled

    def _endpoint_path(self, typed: str) -> str:
        return typed

    def build_request(self, cursor: Cursor) -> EngineRequest:
        url = self._template.fill(cursor)
        if self._is_omega:
            size = min(max(cursor.wanted, _OMEGA_PAGE_SIZES[0]), _OMEGA_PAGE_SIZES[-1])
            given = parse_qs(urlsplit(url).query).get("HITSPERPAGE", [str(size)])[0]
            url = with_parameters(url, FMT="opensearch", HITSPERPAGE=given, TOPDOC=cursor.offset)
            if not self._template.has("searchterms"):
                url = with_parameters(url, P=cursor.query)
        return EngineRequest(url, cursor=cursor)

    def read_reply(self, cursor: Cursor, reply: Reply) -> ResultPage:
        feed = self._root(reply)
        kind, has_template = etree.QName(feed).localname, self._is_omega or self._template.has("searchterms")
        if kind == "OpenSearchDescription" and not has_template:
            self._template = described_template(feed, reply.url)
            return ResultPage([], self.build_request(cursor))
        if kind not in ("rss", "feed", "RDF") or not has_template:
            raise self._unreadable(reply)
        if cursor.page == 0:
            self._template.learn_offsets(feed)
        entries = list(feed.iter("{*}item", "{*}entry"))
        hits = [_hit(entry, link, reply.url) for entry in entries if (link := _link(entry))]
        if entries and not hits:
            raise self._unreadable(reply)
        following = cursor._replace(page=cursor.page + 1, offset=cursor.offset + len(entries))
        return ResultPage(hits, self._next_request(following, feed, reply) if hits else None)

    def _root(self, reply: Reply) -> etree._Element:
        try:
            return etree.fromstring(reply.body.lstrip(), etree.XMLParser(resolve_entities=False))
        except etree.XMLSyntaxError:
            raise self._unreadable(reply) from None

    def _next_request(self, cursor: Cursor, feed: etree._Element, reply: Reply) -> EngineRequest | None:
        if self._is_omega:  # its total is only an estimate
            return self.build_request(cursor)
        if self._template.has("startindex") or self._template.has("startpage"):
            total = feed.findtext(".//{*}totalResults", "").strip()
            return None if total.isdecimal() and cursor.offset >= int(total) else self.build_request(cursor)
        for link in feed.iterfind(".//{*}link[@rel='next']"):
            url = urljoin(reply.url, link.get("href", ""))
            if host_of(url) == host_of(self._template.text):  # the user named no other host
                return EngineRequest(url, cursor=cursor)
        return None


def _link(entry: etree._Element) -> str:
    for link in entry.iterfind("{*}link"):
        if link.get("rel", "alternate") == "alternate" and (address := link.get("href") or link.text):
            return address.strip()
    permalink = entry.findtext("guid", "").strip()
    return permalink if permalink.startswith(("http://", "https://")) else ""


def _hit(entry: etree._Element, link: str, base_url: str) -> Hit:
    snippet = _text(entry, "description") or _text(entry, "summary") or _text(entry, "content")
    is_html_title = entry.find("{*}title[@type='html']") is not None
    title = (without_markup if is_html_title else one_line)(_text(entry, "title"))
    # Omega escapes its highlighting twice.
    snippet = without_markup(re.sub("&lt;/?strong&gt;", "", snippet))
    return Hit(link if "://" in link else urljoin(base_url, link), title, snippet)


def _text(entry: etree._Element, tag: str) -> str:
    element = entry.find(f"{{*}}{tag}")
    return "" if element is None else "".join(element.itertext())
