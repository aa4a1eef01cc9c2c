"""Any OpenSearch endpoint that answers in RSS or Atom, Xapian's Omega among them."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qs, quote, urljoin, urlsplit

from lxml import etree

from webmine.engines.base import (
    Cursor,
    Engine,
    EngineRequest,
    Hit,
    Reply,
    ResultPage,
    one_line,
    with_parameters,
    without_markup,
)
from webmine.errors import InputError, SearchError
from webmine.urls import host_of

_PLACEHOLDER = re.compile(r"(?:\{|%7B)((?:[\w:.~-]|%3A)+)(\?|%3F)?(?:\}|%7D)", re.I)
_LEFT_OUT = "\0"
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")
_OMEGA_PATH = re.compile(r"/omega(?:\.cgi|\.exe)?/?$")
_OMEGA_PAGE_SIZES = range(10, 1001)
_DESCRIPTION_PATH = re.compile(r"\.(?:xml|osdx)$|/(?:opensearch|osd)[^/]*/?$", re.I)


@dataclass
class SearchTemplate:
    """As OpenSearch 1.1 has it, typed by the user or taken from a description document."""

    text: str
    index_offset: int = 1  # the number of the first result
    page_offset: int = 1

    def has(self, name: str) -> bool:
        return any(found.lower() == name for found, _ in _PLACEHOLDER.findall(self.text))

    def fill(self, cursor: Cursor) -> str:
        """Return the address for one page. An optional parameter is given only if we have a wish for it."""
        wishes = {"searchterms": quote(cursor.query, safe=""), "count": str(cursor.wanted)}
        defaults = {"language": "*"}
        wishes |= {"inputencoding": "UTF-8", "outputencoding": "UTF-8"}
        for name, offset, passed in (
            ("startindex", self.index_offset, cursor.offset),
            ("startpage", self.page_offset, cursor.page),
        ):
            # Left to itself, a server starts at its first result, whether it counts from 0 or from 1.
            (wishes if passed else defaults)[name] = str(passed + offset)

        def value(placeholder: re.Match[str]) -> str:
            name, is_optional = placeholder.groups()
            if is_optional:
                return wishes.get(name.lower(), _LEFT_OUT)
            if name.lower() not in wishes | defaults:
                raise InputError(
                    f"engine_url holds {{{name}}}, which OpenSearch does not define. Fill it in."
                )
            return (wishes | defaults)[name.lower()]

        path, mark, query = _PLACEHOLDER.sub(value, self.text).partition("?")
        # Many servers take an empty `start=` for a wrong number, and all understand its absence.
        given = [pair for pair in query.split("&") if pair.partition("=")[2] != _LEFT_OUT]
        return (path + mark + "&".join(given)).replace(_LEFT_OUT, "")

    def learn_offsets(self, first_page: etree._Element) -> None:
        """Note where the server starts counting, from what it says of its first page of results."""
        echo = first_page.find(".//{*}Query[@role='request']")
        left_to_it = {name.lower() for name, is_optional in _PLACEHOLDER.findall(self.text) if is_optional}
        if "startindex" in left_to_it and first_page.findtext(".//{*}startIndex", "").strip() == "0":
            self.index_offset = 0
        if "startpage" in left_to_it and echo is not None and echo.get("startPage") == "0":
            self.page_offset = 0


def described_template(description: etree._Element, url: str) -> SearchTemplate:
    """Return the first template for results in RSS or Atom."""
    for offer in description.iterfind("{*}Url"):
        is_feed = offer.get("type", "").partition(";")[0].strip() in _FEED_TYPES
        text = offer.get("template", "").strip()
        template = SearchTemplate(
            text if "://" in text else urljoin(url, text),
            int(offer.get("indexOffset", 1)),
            int(offer.get("pageOffset", 1)),
        )
        if is_feed and "results" in (offer.get("rel") or "results").split() and template.has("searchterms"):
            return template
    raise SearchError("The OpenSearch description offers no results in RSS or Atom. Choose another engine.")


def is_opensearch_address(address: str) -> bool:
    path = "/" + address.partition("?")[0].split("://")[-1].partition("/")[2]
    return SearchTemplate(address).has("searchterms") or bool(
        _OMEGA_PATH.search(path) or _DESCRIPTION_PATH.search(path)
    )


class OpenSearch(Engine):
    """`engine_url` is a template, the address of a description document that holds one, or Omega's."""

    name = "opensearch"

    def __init__(self, engine_url: str | None = None, key: str | None = None) -> None:
        super().__init__(engine_url, key)
        parts = urlsplit(self.endpoint)
        self._is_omega = bool(_OMEGA_PATH.search(parts.path)) or "FMT=opensearch" in parts.query
        self._template = SearchTemplate(self.endpoint)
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
        hits = [_hit(entry, link, reply.url) for entry in entries if (link := link_of(entry))]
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


def link_of(entry: etree._Element) -> str:
    """The address of an entry in RSS, Atom or a sitemap. Empty if it has none."""
    for link in (*entry.iterchildren("{*}loc"), *entry.iterchildren("{*}link")):
        if link.get("rel", "alternate") == "alternate" and (address := link.get("href") or link.text):
            return address.strip()
    permalink = entry.findtext("guid", "").strip()
    is_address = permalink.startswith(("http://", "https://"))
    return permalink if is_address and entry.find("guid[@isPermaLink='false']") is None else ""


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
