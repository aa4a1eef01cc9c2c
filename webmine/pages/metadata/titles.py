"""The title that a reader would cite: the headline, without the name of the site."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import accumulate

from webmine.pages.markup.dom import Dom
from webmine.pages.metadata.head import Head, host_of, one_line, title_key, title_parts
from webmine.pages.metadata.mentions import Mention, about, likeliest
from webmine.pages.word_weights import load_word_weights

_HEADINGS_TRIED, _MOST_PARTS = 10, 6
_ANY_SEPARATOR = re.compile(r"(\s+(?:[-–—|·•»/:]|::)\s+|:\s|\s*\|\s*)")
_WORD = re.compile(r"\w+")


def find_title(dom: Dom, head: Head, url: str) -> str:
    return likeliest(title_mentions(dom, head, url), load_word_weights("titles").weights, none=0) or ""


def title_mentions(dom: Dom, head: Head, url: str) -> list[Mention[str]]:
    """There is only one if a heading agrees with a declared title, or if no title is declared."""
    social = one_line(unescape(head.meta.get("og:title") or head.meta.get("twitter:title") or ""))
    site, host = title_key(head.meta.get("og:site_name", "")), host_of(url).removeprefix("www.")
    declared = {
        source: text
        for source, text in (("social", social), ("title", head.title))
        if title_key(text) not in ("", site)
    }
    site_names = ("", site, title_key(host), *host.split(".")[-2:-1])
    headings = {each: one_line(dom.text_of(each)) for each in dom.find("h1")[:_HEADINGS_TRIED]}
    headings = {each: text for each, text in headings.items() if title_key(text) not in site_names}
    # A site's own name is often an h1 too, and may be the longer part of the title.
    for agrees in (_opens, _is_longest_part_of):
        for heading in headings.values():
            if any(agrees(heading, title) for title in declared.values()):
                return [Mention(_headline_under(heading, dom, head.title) or heading, [])]
    lesser = [one_line(dom.text_of(each)) for each in dom.find("h2", "h3")[:_HEADINGS_TRIED]]
    if not declared:
        return [Mention(next(filter(None, (*headings.values(), head.title, social, *lesser[:1])), ""), [])]
    words = set(_WORD.findall(" ".join(declared.values()).lower()))
    mentions = [
        Mention(text, _heading_cues(dom, each, words, place, len(headings)))
        for place, (each, text) in enumerate(headings.items())
    ]
    mentions += (
        each for source, title in declared.items() for each in _parts(source, title, site, title_key(host))
    )
    shown, linked = (
        set(map(title_key, [*headings.values(), *lesser])),
        set("".join(head.linked_data).split('"')),
    )
    in_address = set(_WORD.findall(url.lower().partition(host)[2] if host else ""))
    for text, cues in mentions:
        own = _WORD.findall(text.lower())
        kind = cues[0]
        cues += [
            f"{kind}: words {about(len(own))}",
            f"{kind}: shown {title_key(text) in shown}",
            f"{kind}: og:type {head.meta.get('og:type', '').lower()}",
            f"linked {text in linked}",
            f"in the address {_fifths(own, in_address)}",
            f"ends in {text[-1:] if not text[-1:].isalnum() else ''}",
        ]
    return mentions


def _heading_cues(dom: Dom, heading: int, declared: set[str], place: int, count: int) -> list[str]:
    own = _WORD.findall(dom.text_of(heading).lower())
    return [
        "heading",
        f"heading {about(place)} of {about(count)}",
        f"heading shares {_fifths(own, declared)}",
        f"heading covers {_fifths(list(declared), set(own))}",
        f"heading is a link {dom.in_link[dom.text_start[heading]]}",
        f"heading of texts {about(dom.text_end[heading] - dom.text_start[heading])}",
        *(f"heading named {word}" for word in re.findall("[a-z]{4,}", dom.classes[heading].lower())),
    ]


def _parts(source: str, title: str, site: str, host: str) -> Iterator[Mention[str]]:
    """The title, and what is left of it without some of its parts at either end."""
    pieces = _ANY_SEPARATOR.split(title, _MOST_PARTS)  # parts, with their separators between them
    keys = list(map(title_key, pieces[::2]))
    is_site = [len(key) > 2 and (key == site or key in host or host[:6] == key[:6]) for key in keys]
    for first in range(min(len(keys), 3)):
        for last in range(first, len(keys)):
            kept, cut = (
                slice(first, last + 1),
                [pieces[at].strip() for at in (2 * first - 1, 2 * last + 1) if 0 < at < len(pieces)],
            )
            if not (text := "".join(pieces[2 * first : 2 * last + 1]).strip()):
                continue
            after = "".join(pieces[2 * last + 2 :])
            yield Mention(text, [
                "part",
                f"from {source}",
                f"cut {first} before and {min(len(keys) - last - 1, 2)} after",
                f"keeps the site {any(is_site[kept])}",
                f"cuts the site {any(is_site) and not any(is_site[kept])}",
                f"cuts more {len(keys) - len(keys[kept]) > sum(is_site)}",
                f"keeps the longest {max(keys, key=len) in keys[kept]}",
                f"cuts lower case {after[:1].islower() and not any(is_site[last + 1 :])}",
                *(f"cut at {separator}" for separator in cut),
                *(f"keeps {separator.strip()}" for separator in pieces[2 * first + 1 : 2 * last : 2]),
            ])  # fmt: skip


def _fifths(words: list[str], others: set[str]) -> int:
    return 5 * sum(word in others for word in words) // max(len(words), 1)


def _headline_under(heading: str, dom: Dom, title: str) -> str:
    """In "Streams | The Manual", the h1 may name the manual, and the first h2 after it the page."""
    first, *others = title_parts(title)
    if title_key(heading) not in map(title_key, others):
        return ""
    top = dom.find("h1")[0]
    below = [element for element in dom.find("h2") if element > top][:1]
    return first if any(title_key(dom.text_of(element)) == title_key(first) for element in below) else ""


def _opens(heading: str, title: str) -> bool:
    """Whether the title is the heading, or the heading with names after it."""
    return title_key(heading) in accumulate(map(title_key, title_parts(title)))


def _is_longest_part_of(heading: str, title: str) -> bool:
    wanted, parts = title_key(heading), [title_key(part) for part in title_parts(title)]
    return wanted in parts and len(wanted) == max(map(len, parts))
