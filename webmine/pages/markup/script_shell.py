"""A page that is next to empty until its scripts have run, and the article that its JSON-LD may hold."""

import json
import re
from bisect import bisect, bisect_left
from collections.abc import Sequence
from html import escape, unescape
from typing import Any

import numpy as np

from webmine.pages.markup.dom import Dom, Flags
from webmine.text.tokens import tokenize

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
_PLACEHOLDER = re.compile(
    r"^\W*loading\b(?:\W+\w+){0,2}\W*$|\bloading[\w ]{0,30}(?:\.\.|…)|\bplease wait\b"
    r"|\b(?:enable|turn on|requires?|needs?|without) javascript\b|\bjavascript (?:is|must be) (?:en|dis|req)"
    r"|\b(?:failed|unable) to (?:load|fetch)\b|\berror loading\b",
    re.IGNORECASE | re.MULTILINE,
)
_WORDS_OF_A_SENTENCE = 6
_APPLICATION = re.compile(r"app(?![a-z])|^root$|main|content|result|__next|__nuxt|gatsby", re.IGNORECASE)
_WIDGET = re.compile(
    r"\b(?:ads?|g?map|fb|comments?|disqus|cookies?|consent|share|modal|chat|top)\b", re.IGNORECASE
)
_MOUNT_POINTS = frozenset({"div", "main", "section", "article", "ul", "ol", "tbody", "table", "p"})
_SHORTEST_BODY = 80  # characters
_AROUND = ("nav", "footer", "aside", "noscript")
_PROBE = 40  # letters
_TAG = re.compile(r"</?(?:p|div|br|h[1-6]|ul|li|span|b|i|em|strong|a)\b[^<>]*>", re.IGNORECASE)
_NOT_LETTERS = re.compile(r"[\W_]+")


def is_script_shell(dom: Dom) -> bool:
    """Whether the page has next to no text of its own, room for some, and a script that could write it."""
    if dom.chars_before[-1] > _MUCH_TEXT:
        return False
    around = [element for element, tag in enumerate(dom.tags) if tag in _AROUND_THE_CONTENT]
    text = dom.join_texts(~dom.texts_under(around + dom.hidden_elements()) & ~dom.in_link)
    if len(text) > _LITTLE_TEXT:
        return False
    awaits_text = not text or is_placeholder(text) or _has_empty_mount_point(dom, stands_alone(text))
    return awaits_text and _has_building_script(dom, any_will_do=not text)


def has_empty_application(dom: Dom) -> bool:
    """Whether the page's main place is empty, so that a frame beside it is not what it has to show."""
    return _has_empty_mount_point(dom, must_be_main=True, without=dom.find("iframe"))


def is_placeholder(text: str) -> bool:
    """Whether the text only stands in for what scripts should bring, as "Loading…" does."""
    return len(text) <= _LITTLE_TEXT and bool(_PLACEHOLDER.search(text))


def stands_alone(text: str) -> bool:
    """Whether the text is worth keeping even if the page's scripts never run."""
    return len(tokenize(text)) >= _WORDS_OF_A_SENTENCE and not is_placeholder(text)


def _has_empty_mount_point(dom: Dom, must_be_main: bool, without: Sequence[int] = ()) -> bool:
    """A page with a sentence of its own is taken for a shell only when the empty place is the main one.

    A place that holds one of the elements in `without`, which are in order, is not empty.
    """
    for element in np.flatnonzero(dom.text_start == dom.text_end).tolist():
        tag = dom.tags[element]
        name = dom.attributes[element].get("id") if tag in _MOUNT_POINTS else None
        if tag == "main" or "-" in tag:
            name = tag
        if (
            name
            and not _WIDGET.search(name.replace("_", "-"))
            and (not must_be_main or _APPLICATION.search(name))
            and bisect(without, element) == bisect_left(without, dom.end[element])
        ):
            return True
    return False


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


def unshown_article(dom: Dom, linked_data: list[str], main: Flags) -> str:
    """As HTML, the one article that the JSON-LD holds and the page does not, or else nothing.

    `main` flags the page's own main text. An article behind a paywall is left alone.
    """
    sources = [data for data in linked_data if '"articleBody"' in data]
    if not sources:
        return ""
    shown = int(dom.chars @ (main & ~dom.in_link & ~dom.texts_under(dom.find(*_AROUND))))
    sources = [data for data in sources if len(data) > 1.5 * shown]
    articles = {each["articleBody"]: each for data in sources for each in _articles(data)}
    if len(articles) != 1:
        return ""
    ((body, article),) = articles.items()
    text = unescape(_TAG.sub(" ", body))
    is_paid = str(article.get("isAccessibleForFree")).lower().endswith("false")
    if is_paid or len(text.strip()) < max(_SHORTEST_BODY, 1.5 * shown) or _is_shown(text, dom):
        return ""
    if not _TAG.search(body):
        body = "".join(f"<p>{escape(line)}</p>" for line in text.splitlines())
    headline = article.get("headline")
    return (f"<h1>{escape(unescape(headline))}</h1>" if isinstance(headline, str) else "") + body


def _articles(data: str) -> list[dict[str, Any]]:
    found = []

    def note(item: dict[str, Any]) -> dict[str, Any]:
        if isinstance(item.get("articleBody"), str):
            found.append(item)
        return item

    try:
        json.loads(data, object_hook=note, strict=False)
    except (ValueError, RecursionError):
        return []
    return found


def _is_shown(text: str, dom: Dom) -> bool:
    """Whether most of a few passages from the text's second half stand on the page."""
    letters, page = (_NOT_LETTERS.sub("", each) for each in (text, "".join(dom.texts)))
    places = [len(letters) * tenths // 10 for tenths in (5, 7, 9)]
    return sum(letters[place : place + _PROBE] in page for place in places) >= 2
