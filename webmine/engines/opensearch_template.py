"""URL templates as OpenSearch 1.1 has them, typed by the user or taken from a description document."""

import re
from dataclasses import dataclass
from urllib.parse import quote, urljoin

from lxml import etree

from webmine.engines.base import Cursor
from webmine.errors import InputError, SearchError

_PLACEHOLDER = re.compile(r"(?:\{|%7B)((?:[\w:.~-]|%3A)+)(\?|%3F)?(?:\}|%7D)", re.I)
_LEFT_OUT = "\0"
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")


@dataclass
class Template:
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


def described_template(description: etree._Element, url: str) -> Template:
    """Return the first template for results in RSS or Atom."""
    for offer in description.iterfind("{*}Url"):
        is_feed = offer.get("type", "").partition(";")[0].strip() in _FEED_TYPES
        text = offer.get("template", "").strip()
        template = Template(
            text if "://" in text else urljoin(url, text),
            int(offer.get("indexOffset", 1)),
            int(offer.get("pageOffset", 1)),
        )
        if is_feed and "results" in (offer.get("rel") or "results").split() and template.has("searchterms"):
            return template
    raise SearchError("The OpenSearch description offers no results in RSS or Atom. Choose another engine.")
