"""Find the frames that hold a page's content, as opposed to its adverts, players and widgets."""

import re

from webmine.pages.markup.dom import Attributes, Dom, Flags, running_total
from webmine.pages.markup.marks import FURNITURE, Mark, describe
from webmine.urls import resolve

_LITTLE_TEXT = 300  # characters of prose: a heading and a line that introduces the frame
_LEAST_PIXELS = 150
_MOST_FRAMES = 20
_BESIDE_THE_CONTENT = (FURNITURE | Mark.HEADER | Mark.COMMENT | Mark.NOSCRIPT).value
_CONTENT_NAME = re.compile(r"(?:main|page|primary)?[-_]?(?:content|main)", re.IGNORECASE)
_EMBED = re.compile(
    r"(?<![a-z])(?:ads?|adverts?|adserver|banners?|doubleclick|googlesyndication|googletagmanager"
    r"|youtube|vimeo|dailymotion|spotify|soundcloud|player|(?:re|h)?captcha|disqus|facebook|twitter)(?![a-z])"
    r"|/embed/|/maps/",
    re.IGNORECASE,
)
_PLAYS_MEDIA = re.compile(r"autoplay|encrypted-media|picture-in-picture")


def frameset_sources(dom: Dom) -> list[str]:
    """The addresses, as written, of the frames of a <frameset>."""
    frames = dom.tree.css("frame[src]") if dom.tree.body is None else []
    return [(frame.attributes["src"] or "").strip() for frame in frames]


def content_frames(dom: Dom, main: Flags, base_url: str) -> list[str]:
    """The addresses of the frames that are the page's content. `main` flags the page's own main text."""
    sources = frameset_sources(dom) or [_source(dom.attributes[each]) for each in _iframes(dom, main)]
    addresses = (resolve(base_url, source) for source in sources if not _EMBED.search(source))
    return list(dict.fromkeys(filter(None, addresses)))[:_MOST_FRAMES]


def _iframes(dom: Dom, main: Flags) -> list[int]:
    """Those on a page with next to no text, and those that fill a main container."""
    frames = [each for each in dom.find("iframe") if _could_hold_text(dom.attributes[each])]
    if not frames:
        return []
    page_is_empty = dom.chars @ (main & ~dom.in_link) <= _LITTLE_TEXT
    prose_before = running_total(dom.chars * ~dom.in_link)
    hidden = set(dom.hidden_elements())
    found = []
    for frame in frames[: 5 * _MOST_FRAMES]:
        element, fills_main = frame, False
        while element and element not in hidden and not (marks := _marks(dom, element)) & _BESIDE_THE_CONTENT:
            if element != frame and (marks & Mark.MAIN or _is_named_content(dom.attributes[element])):
                prose = prose_before[dom.text_end[element]] - prose_before[dom.text_start[element]]
                fills_main = prose <= _LITTLE_TEXT
            element = int(dom.parent[element])
        if not element and (page_is_empty or fills_main):
            found.append(frame)
    return found


def _source(attributes: Attributes) -> str:
    return (attributes.get("data-src") or attributes.get("src") or "").strip()


def _could_hold_text(attributes: Attributes) -> bool:
    sizes = [(attributes.get(side) or "").strip().removesuffix("px")[:9] for side in ("width", "height")]
    is_small = any(size.isdecimal() and int(size) < _LEAST_PIXELS for size in sizes)
    return (
        bool(_source(attributes)) and not is_small and not _PLAYS_MEDIA.search(attributes.get("allow") or "")
    )


def _marks(dom: Dom, element: int) -> int:
    attributes = dom.attributes[element]
    return describe(dom.tags[element], dom.classes[element], attributes.get("id"), attributes.get("role"))[1]


def _is_named_content(attributes: Attributes) -> bool:
    return bool(_CONTENT_NAME.fullmatch(attributes.get("id") or ""))
