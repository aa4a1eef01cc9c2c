"""Recognise a page that is next to empty until its scripts have run."""

import re

import numpy as np

from webmine.pages.dom import Dom

_LITTLE_TEXT = 200  # characters, outside links, menus and notices
_MUCH_TEXT = 2_000
_AROUND_THE_CONTENT = frozenset({"nav", "header", "footer", "noscript", "h1", "button"})
_SCRIPT_TYPES = re.compile(r"|module|.*(?:java|ecma)script.*|text/babel", re.IGNORECASE)
_WRITES_TO_PAGE = re.compile(
    r"innerHTML|outerHTML|innerText|textContent|document\.write|append|insertAdjacent|replaceChildren"
    r"|\.html\(|\.text\(|render|mount|fetch\(|XMLHttpRequest|\bimport\b"
)
_COUNTS_VISITS = re.compile(
    r"analytics|gtag|googletagmanager|matomo|piwik|plausible|adsbygoogle", re.IGNORECASE
)
_PLACEHOLDER = re.compile(r"\b(?:loading|please wait|javascript)\b", re.IGNORECASE)
_MOUNT_POINTS = frozenset({"div", "main", "section", "article", "ul", "ol", "tbody", "table", "p"})


def is_script_shell(dom: Dom) -> bool:
    """Whether the page has next to no text of its own, room for some, and a script that could write it."""
    if dom.chars_before[-1] > _MUCH_TEXT:
        return False
    around = [element for element, tag in enumerate(dom.tags) if tag in _AROUND_THE_CONTENT]
    text = dom.join_texts(~dom.texts_under(around + dom.hidden_elements()) & ~dom.in_link)
    if len(text) > _LITTLE_TEXT:
        return False
    awaits_text = not text or bool(_PLACEHOLDER.search(text)) or _has_empty_mount_point(dom)
    return awaits_text and _has_building_script(dom, any_will_do=not text)


def _has_empty_mount_point(dom: Dom) -> bool:
    return any(
        "-" in (tag := dom.tags[element])
        or tag == "main"
        or (tag in _MOUNT_POINTS and "id" in dom.attributes[element])
        for element in np.flatnonzero(dom.text_start == dom.text_end).tolist()
    )


def _has_building_script(dom: Dom, any_will_do: bool) -> bool:
    for script in dom.tree.css("script"):
        source, code = script.attributes.get("src") or "", script.text()
        if not _SCRIPT_TYPES.fullmatch((script.attributes.get("type") or "").strip()):
            continue
        if _COUNTS_VISITS.search(source or code) and len(code) < _MUCH_TEXT:
            continue
        if source or _WRITES_TO_PAGE.search(code) or (any_will_do and "document" in code):
            return True
    return False
