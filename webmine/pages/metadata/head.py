"""What a page says about itself: its title, its address and its wishes for robots."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from webmine.pages.markup.dom import Dom
from webmine.pages.metadata.names import word_set

_ROBOT_NAMES = ("robots", "webmine")
_AUTHOR_NAMES = word_set(
    "author authors article:author og:author og:article:author citation_author citation_authors dc.creator "
    "dc:creator dcterms.creator parsely-author sailthru.author byl byline"
)
_TITLE_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»]|::)\s+")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_LONGEST_TITLE = 500


@dataclass(slots=True)
class Head:
    """The tags about the page, wherever they stand in it."""

    title: str
    meta: dict[str, str]  # the first content of each lower-cased name, property or itemprop
    robots: frozenset[str]
    base: str
    canonical: str
    linked_data: list[str]  # JSON-LD, unparsed
    authors: dict[str, list[str]]  # every content of each meta tag that gives an author
    itemprops: set[str] = field(default_factory=set)  # the properties of microdata that these tags give


def read_head(dom: Dom) -> Head:
    head = Head("", {}, frozenset(), "", "", [], {})
    in_head = (
        dom.tree.head.css("meta, title, base, link[rel~=canonical i], script[type]") if dom.tree.head else []
    )
    bases = [dom.nodes[each] for each in dom.find("base")] if "base" in dom.tag_numbers else []
    for node in in_head + dom.strays + bases:
        tag, attributes = node.tag, node.attributes
        if "itemprop" in attributes:
            head.itemprops.update((attributes["itemprop"] or "").split())
        if tag == "meta":
            content = (attributes.get("content") or "").strip()
            for key in ("name", "property", "itemprop"):
                if content and (name := attributes.get(key)):
                    _add_meta(head, name.strip().lower(), content)
        elif tag == "script":
            if "ld+json" in (attributes.get("type") or "").lower():
                head.linked_data.append(node.text())
        elif tag == "base":
            head.base = head.base or (attributes.get("href") or "").strip()
        elif tag == "link":
            if "canonical" in (attributes.get("rel") or "").lower().split():
                head.canonical = head.canonical or (attributes.get("href") or "").strip()
        elif not head.title and node.parent is not None and node.parent.tag in ("head", "body"):
            head.title = one_line(node.text())
    return head


def _add_meta(head: Head, name: str, content: str) -> None:
    head.meta.setdefault(name, content)
    if name in _AUTHOR_NAMES:
        head.authors.setdefault(name, []).append(content)
    if name in _ROBOT_NAMES:
        # Joining "max-image-preview: none" into one word keeps its value from being read as "none".
        directives = set(re.sub(r":\s+", ":", content.lower()).replace(",", " ").replace(";", " ").split())
        if "none" in directives:
            directives = directives - {"none"} | {"noindex", "nofollow"}
        head.robots |= directives


def one_line(text: str) -> str:
    return " ".join(text[: 4 * _LONGEST_TITLE].replace("\xad", "").split())[:_LONGEST_TITLE]


def host_of(url: str) -> str:
    return url.partition("//")[2].partition("/")[0].lower()


def title_parts(title: str) -> list[str]:
    return _TITLE_SEPARATOR.split(title)


@lru_cache(maxsize=64)
def title_key(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text).lower()
