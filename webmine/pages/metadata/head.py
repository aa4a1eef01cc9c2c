"""What a page says about itself: its title, its address and its wishes for robots."""

import re
from dataclasses import dataclass
from itertools import accumulate

from webmine.pages.markup.dom import Dom

_ROBOT_NAMES = ("robots", "webmine")
_TITLE_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»]|::)\s+")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_LONGEST_TITLE = 500
_HEADINGS_TRIED = 10


@dataclass(slots=True)
class Head:
    """The tags about the page, wherever they stand in it."""

    title: str
    meta: dict[str, str]  # the first content of each lower-cased name, property or itemprop
    robots: frozenset[str]
    base: str
    canonical: str
    linked_data: list[str]  # JSON-LD, unparsed


def read_head(dom: Dom) -> Head:
    head = Head("", {}, frozenset(), "", "", [])
    in_head = (
        dom.tree.head.css("meta, title, base, link[rel~=canonical i], script[type]") if dom.tree.head else []
    )
    bases = [dom.nodes[each] for each in dom.find("base")] if "base" in dom.tag_numbers else []
    for node in in_head + dom.strays + bases:
        tag, attributes = node.tag, node.attributes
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
            head.title = _one_line(node.text())
    return head


def _add_meta(head: Head, name: str, content: str) -> None:
    head.meta.setdefault(name, content)
    if name in _ROBOT_NAMES:
        # Joining "max-image-preview: none" into one word keeps its value from being read as "none".
        directives = set(re.sub(r":\s+", ":", content.lower()).replace(",", " ").replace(";", " ").split())
        if "none" in directives:
            directives = directives - {"none"} | {"noindex", "nofollow"}
        head.robots |= directives


def find_title(dom: Dom, head: Head, url: str) -> str:
    """The title that a reader would cite: the headline, without the name of the site."""
    social = _one_line(head.meta.get("og:title") or head.meta.get("twitter:title") or "")
    site = _key(head.meta.get("og:site_name", ""))
    declared = [title for title in (social, head.title) if title and _key(title) != site]
    headings = [_one_line(dom.text_of(element)) for element in dom.find("h1")[:_HEADINGS_TRIED]]
    host = url.partition("//")[2].partition("/")[0].lower()
    site_names = ("", site, *host.split(".")[-2:-1])
    headings = [heading for heading in headings if _key(heading) not in site_names]
    # A site's own name is often an h1 too, and may be the longer part of the title.
    for agrees in (_opens, _is_longest_part_of):
        for heading in headings:
            if any(agrees(heading, title) for title in declared):
                return _headline_under(heading, dom, head.title) or heading
    if declared:
        return _without_site(declared[0], site, _key(host))
    lesser = (_one_line(dom.text_of(element)) for element in dom.find("h2", "h3")[:1])
    return next(filter(None, (*headings, head.title, social, *lesser)), "")


def _headline_under(heading: str, dom: Dom, title: str) -> str:
    """In "Streams | The Manual", the h1 may name the manual, and the first h2 after it the page."""
    first, *others = _TITLE_SEPARATOR.split(title)
    if _key(heading) not in map(_key, others):
        return ""
    top = dom.find("h1")[0]
    below = [element for element in dom.find("h2") if element > top][:1]
    return first if any(_key(dom.text_of(element)) == _key(first) for element in below) else ""


def _opens(heading: str, title: str) -> bool:
    """Whether the title is the heading, or the heading with names after it."""
    return _key(heading) in accumulate(map(_key, _TITLE_SEPARATOR.split(title)))


def _is_longest_part_of(heading: str, title: str) -> bool:
    wanted, parts = _key(heading), [_key(part) for part in _TITLE_SEPARATOR.split(title)]
    return wanted in parts and len(wanted) == max(map(len, parts))


def _without_site(title: str, site: str, host: str) -> str:
    separators = list(_TITLE_SEPARATOR.finditer(title))
    if not separators:
        return title
    first, last = separators[0], separators[-1]
    for name, rest in (
        (title[last.end() :], title[: last.start()]),
        (title[: first.start()], title[first.end() :]),
    ):
        if len(key := _key(name)) > 2 and (key == site or key in host):
            return rest
    return title


def _one_line(text: str) -> str:
    return " ".join(text[: 4 * _LONGEST_TITLE].replace("\xad", "").split())[:_LONGEST_TITLE]


def _key(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text).lower()
