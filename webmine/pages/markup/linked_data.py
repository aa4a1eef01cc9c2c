"""Take an article's body from its JSON-LD, for a page that would show it only by script."""

import json
import re
from html import escape, unescape
from typing import Any

import numpy as np

from webmine.pages.markup.dom import Dom, Flags
from webmine.pages.metadata.head import Head

_SHORTEST_BODY = 80  # characters
_AROUND = ("nav", "footer", "aside", "noscript")
_PROBE = 40  # letters
_TAG = re.compile(r"</?(?:p|div|br|h[1-6]|ul|li|span|b|i|em|strong|a)\b[^<>]*>", re.IGNORECASE)
_NOT_LETTERS = re.compile(r"[\W_]+")


def unshown_article(dom: Dom, head: Head, main: Flags) -> str:
    """As HTML, the one article that the JSON-LD holds and the page does not, or else nothing.

    `main` flags the page's own main text. An article behind a paywall is left alone.
    """
    sources = [data for data in head.linked_data if '"articleBody"' in data]
    if not sources:
        return ""
    shown = np.diff(dom.chars_before) @ (main & ~dom.in_link & ~dom.texts_under(dom.find(*_AROUND)))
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
