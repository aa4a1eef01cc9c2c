"""Read an HTML page: main text, segments, records, title, date and links, from one parse."""

import gc
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np

from webmine.pages.content.consent import is_consent_wall
from webmine.pages.content.main_text import TextRoles, find_content, text_roles
from webmine.pages.content.segments import (
    Span,
    attach_links_and_images,
    css_paths,
    divide,
    fold_pictures,
    make_spans,
)
from webmine.pages.content.sign_in import is_login_wall
from webmine.pages.document import Document, Keep, Link, Segment
from webmine.pages.markup.dom import Dom, Flags
from webmine.pages.markup.dom_blocks import find_blocks
from webmine.pages.markup.frames import content_frames, frameset_sources
from webmine.pages.markup.parsing import parse_html
from webmine.pages.markup.script_shell import has_empty_application, is_script_shell, unshown_article
from webmine.pages.markup.selection import Selector, selected_html
from webmine.pages.markup.structure import read_blocks
from webmine.pages.metadata.authors import find_author
from webmine.pages.metadata.head import Head, read_head
from webmine.pages.metadata.mentions import Surroundings
from webmine.pages.metadata.published import declared_date, find_published
from webmine.pages.metadata.schema_org import schema_fields
from webmine.pages.metadata.titles import find_title
from webmine.pages.records.finding import find_records
from webmine.text.blocks import to_text
from webmine.urls import resolve


@dataclass(slots=True)
class Layout:
    """A page cut into segments. Its spans hold every text, link and image of the Dom once, in page order."""

    dom: Dom
    url: str
    head: Head
    spans: list[Span]
    roles: TextRoles
    title: str = ""
    published: date | None = None
    fields: dict[str, Any] = field(default_factory=dict)


def read_html(html: str | bytes, url: str = "", *, keep: Keep = "main") -> Document:
    """Bytes are UTF-8. Raises NotRead for a page past the limits of size and nesting.

    >>> read_html("<nav><a href='/'>Home</a></nav><p>Call <code>free()</code> once.</p>").text
    'Call free() once.'
    """
    was_collecting = gc.isenabled()
    gc.disable()  # a page makes thousands of objects that die with it: collecting among them frees nothing
    try:
        return build_document(find_layout(parse_html(html), url), keep=keep)
    finally:
        if was_collecting:
            gc.enable()


def read_selection(html: str, url: str, selector: Selector) -> Document:
    """Title, date, segments and records are the whole page's; the text is all that the selector picks."""
    document, picked = read_html(html, url), parse_html(selected_html(html, selector))
    anchors = {block.text: block.anchor for block in document.blocks}  # some lie outside the matches
    blocks = read_blocks(picked, np.ones(len(picked.texts), bool), document.base_url)
    document.blocks = [block._replace(anchor=block.anchor or anchors.get(block.text, "")) for block in blocks]
    document.text = to_text(document.blocks)
    return document


def find_layout(dom: Dom, url: str = "") -> Layout:
    head = read_head(dom)
    layout = _layout_of(dom, url, head)
    if article := unshown_article(dom, head.linked_data, layout.roles.content):
        whole = parse_html(f"{dom.tree.html}<article>{article}</article>")
        if len(whole.texts) > len(dom.texts):
            return _layout_of(whole, url, head, article_start=len(dom.texts))
    return layout


def _layout_of(dom: Dom, url: str, head: Head, article_start: int | None = None) -> Layout:
    title, fields = find_title(dom, head, url), schema_fields(dom, head)
    spans, roles = [], TextRoles(np.zeros(0, bool), np.zeros(0, bool))
    if dom.texts:
        blocks = find_blocks(dom)
        content = find_content(blocks, head) if article_start is None else blocks.end > article_start
        roles = text_roles(blocks, content, head)
        spans = make_spans(blocks, *divide(blocks, content))
        page = Surroundings(blocks, content, head, title, url)
        published, author = find_published(page), find_author(page, fields)
    else:
        published, author = declared_date(head), ""
    fields = {name: value for name, value in (fields | {"author": author}).items() if value}
    return Layout(dom, url, head, attach_links_and_images(dom, spans), roles, title, published, fields)


def build_document(layout: Layout, *, without: Collection[int] = (), keep: Keep = "main") -> Document:
    """The Document of a page. The spans numbered in `without` give no text, segment, record or link."""
    dom, head = layout.dom, layout.head
    left_out = set(without)
    spans = [span for number, span in enumerate(layout.spans) if number not in left_out]
    links = dom.links(sorted([element for span in spans for element in span.links]))
    base_url = resolve(layout.url, head.base) or layout.url
    main = _texts_of(dom, [span for span in spans if span.is_content])
    kept = main
    if keep == "all":
        kept = main | (_texts_of(dom, spans) & ~dom.texts_under(dom.hidden_elements()))
    is_shell = is_script_shell(dom)
    frames = [] if is_shell and has_empty_application(dom) else content_frames(dom, main, base_url)
    asks_to_sign_in = not frames and is_login_wall(dom, main, head.title)
    blocks = read_blocks(
        dom, kept, base_url if head.base else "", [each for span in spans for each in span.images]
    )
    records, listed = find_records(dom, layout.roles, base_url, ~_texts_of(dom, spans) if left_out else None)
    return Document(
        text=to_text(blocks),
        blocks=blocks,
        title=layout.title,
        published=layout.published,
        segments=_segments(dom, fold_pictures(dom, spans), links),
        records=records,
        listed=listed,
        links=_each_once([*links.values(), *map(Link, frameset_sources(dom))]),
        fields=layout.fields,
        base_url=base_url,
        canonical_url=resolve(base_url, head.canonical),
        robots=head.robots,
        is_script_shell=is_shell and not asks_to_sign_in,
        frames=frames,
        is_consent_wall=not frames and is_consent_wall(dom, main),
        is_login_wall=asks_to_sign_in,
    )


def _texts_of(dom: Dom, spans: list[Span]) -> Flags:
    chosen = np.zeros(len(dom.texts), bool)
    for span in spans:
        chosen[span.texts.start : span.texts.stop] = True
    return chosen


def _segments(dom: Dom, spans: list[Span], links: dict[int, Link]) -> list[Segment]:
    paths = css_paths(dom, [span.container for span in spans])
    return [
        Segment(
            text=dom.current_between(span.texts.start, span.texts.stop),
            is_content=span.is_content,
            path=path,
            links=[links[element] for element in sorted(span.links)],
            images=[dom.image(element) for element in sorted(span.images)],
        )
        for span, path in zip(spans, paths, strict=True)
    ]


def _each_once(links: list[Link]) -> list[Link]:
    """One link an address, with the first text that it has; nofollow only if every one of them is."""
    merged: dict[str, Link] = {}
    for link in links:
        if (first := merged.setdefault(link.href, link)) is not link:
            text, title = first.text or link.text, first.title or link.title
            merged[link.href] = Link(link.href, text, title, first.nofollow and link.nofollow)
    merged.pop("", None)
    return list(merged.values())
