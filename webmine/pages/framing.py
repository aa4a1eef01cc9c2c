"""Make one file of a page and the frames that hold its content, so that it can be stored and read again."""

from html import escape
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from webmine.pages.reading import ZIP_TYPES, FileType, decode, kind_of, read_page
from webmine.urls import absolute_url


class Frame(NamedTuple):
    """A fetched file."""

    body: bytes
    url: str  # after any redirects
    content_type: str


def fill_frames(page: Frame, frames: dict[str, Frame]) -> Frame:
    """The page with each frame's content in its place. `frames` is keyed by the address that the page gives.

    A page that only shows one PDF, Office file or book becomes that file.
    """
    first, *others = frames.values()
    if not others and kind_of(first.body, first.content_type) in (FileType.PDF, *ZIP_TYPES):
        return first._replace(url=page.url)
    tree = LexborHTMLParser(decode(page.body, page.content_type))
    base = _base_url(tree, page.url)
    contents = {absolute_url(url): frame for url, frame in frames.items()}
    places = []
    for node in tree.css("iframe, frame"):
        source = node.attributes.get("data-src") or node.attributes.get("src") or ""
        if frame := contents.pop(absolute_url(source.strip(), base), None):
            places.append((node, f"<div>{_as_html(frame)}</div>"))
    if tree.body is None:  # a frameset
        html = f"<!doctype html>{tree.head and tree.head.html}<body>{''.join(each for _, each in places)}"
    else:
        for node, content in places:
            parsed = LexborHTMLParser(content)
            node.replace_with(parsed.css("div")[0])
        html = tree.html or ""
    return Frame(html.encode(), page.url, "text/html; charset=utf-8")


def _as_html(frame: Frame) -> str:
    """The frame's body, without scripts, and with addresses that hold on any page."""
    if kind_of(frame.body, frame.content_type) is not FileType.HTML:
        return f"<pre>{escape(read_page(frame.body, frame.url, frame.content_type).text)}</pre>"
    tree = LexborHTMLParser(decode(frame.body, frame.content_type))
    base = _base_url(tree, frame.url)
    for script in tree.css("script:not([type^='math/'])"):
        script.decompose()
    for name in ("href", "src"):
        for node in tree.css(f"[{name}]"):
            address = (node.attributes[name] or "").strip()
            if not address.startswith("#") and (whole := absolute_url(address, base)):
                node.attrs[name] = whole
    return (tree.body and tree.body.inner_html) or ""


def _base_url(tree: LexborHTMLParser, url: str) -> str:
    base = tree.css_first("base[href]")
    return (base and absolute_url(base.attributes["href"] or "", url)) or url
