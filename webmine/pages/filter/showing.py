"""A page as a profile shows it: HTML for a reader, with a placeholder for each blocked segment."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from urllib.parse import urljoin

from selectolax.lexbor import LexborNode

from webmine.pages.content.segments import Span
from webmine.pages.filter.profile import Profile
from webmine.pages.filter.safe_html import Scrubber, assemble, write_safely
from webmine.pages.filter.segments import Scales, judge_layout
from webmine.pages.filter.verdicts import SegmentVerdict, judge_paragraphs
from webmine.pages.html import Layout, find_layout
from webmine.pages.markup.dom import Dom
from webmine.pages.markup.parsing import parse_html
from webmine.pages.markup.script_shell import is_script_shell
from webmine.pages.reading import FileType, decode, kind_of, read_page
from webmine.urls import resolve

_TEXT_STYLE = (
    "<style>body{max-width:46em;margin:2em auto;padding:0 1em;font:1.05em/1.5 serif}p{white-space:pre-wrap}"
    ".webmine-placeholder{padding:.5em 1em;border:1px dashed #888;color:#555;font-style:italic}</style>"
)
_SCAFFOLDING = frozenset({"table", "tbody", "tfoot", "thead", "tr"})
_CELLS = frozenset({"td", "th"})
_UNFIT_FOR_PLACEHOLDER = frozenset({"details", "dialog", "noscript", "plaintext", "textarea", "xmp"})
_PLACEHOLDER_STYLE = (
    "display:inline-block;padding:.5em 1em;border:1px dashed #888;border-radius:4px;"
    "background:#f3f3f3;color:#555;font:italic 14px/1.4 sans-serif;text-indent:0"
)


@dataclass(slots=True)
class FilteredPage:
    html: str  # a whole page that runs no script
    verdicts: list[SegmentVerdict]  # one a segment, in page order
    is_script_shell: bool = False


def filter_page(body: bytes, url: str, content_type: str, profile: Profile) -> FilteredPage:
    """HTML, plain text or a PDF. Raises NotRead with the reason when it cannot be read."""
    if kind_of(body, content_type) is FileType.HTML:
        return filter_html(decode(body, content_type), url, profile)
    document = read_page(body, url, content_type)
    return filter_paragraphs(document.title, [segment.text for segment in document.segments], profile)


def filter_html(html: str, url: str, profile: Profile) -> FilteredPage:
    return filter_layout(find_layout(parse_html(html), url), html, profile)


def filter_layout(layout: Layout, html: str, profile: Profile) -> FilteredPage:
    """`layout` is that of `html`, and its tree is changed."""
    dom, is_shell = layout.dom, is_script_shell(layout.dom)
    judged = judge_layout(layout, profile)
    prune(dom, judged, profile)
    scrubber = Scrubber(profile.unliked_terms, _base_of(layout), _outweighed_values(dom, judged))
    page = write_safely(dom.tree, html, profile.safe_title(layout.head.title), scrubber)
    return FilteredPage(page, [verdict for _, verdict in judged], is_shell)


def filter_paragraphs(title: str, paragraphs: list[str], profile: Profile) -> FilteredPage:
    verdicts = judge_paragraphs(paragraphs, profile)
    placeholder = f'<p class="webmine-placeholder">{escape(profile.safe_placeholder)}</p>'
    body = "\n".join(f"<p>{escape(each.text)}</p>" if each.is_shown else placeholder for each in verdicts)
    return FilteredPage(assemble(profile.safe_title(title), _TEXT_STYLE, body), verdicts)


def _base_of(layout: Layout) -> str:
    try:
        declared = urljoin(layout.url, layout.head.base)
    except ValueError:
        return layout.url
    is_local = declared.startswith("file:") and layout.url.startswith("file:")
    return declared if is_local or resolve(layout.url, layout.head.base) else layout.url


def _outweighed_values(dom: Dom, judged: list[tuple[Span, SegmentVerdict]]) -> set[str]:
    """Addresses and labels in segments that are shown in spite of an unliked term."""
    return {
        value
        for span, verdict in judged
        if verdict.decision == "shown" and verdict.weights.unliked
        for element in span.links + span.images
        for name in ("href", "src", "data-src", "alt", "title")
        if (value := dom.attributes[element].get(name))
    }


def prune(dom: Dom, judged: list[tuple[Span, SegmentVerdict]], profile: Profile) -> None:
    """Changes `dom.tree`; the rest of the Dom goes on describing the page as it was."""
    scales = Scales(dom, profile)
    for link in (link for _, verdict in judged for link in verdict.hidden_links):
        if scales.shows_unliked(link):
            _remove(dom.nodes[link])
        else:
            _unlink(dom.nodes[link])
    blocked = [span for span, verdict in judged if not verdict.is_shown]
    is_hidden = dom.texts_under(dom.hidden_elements())
    for span in sorted(blocked, key=lambda span: bool(span.texts)):  # a picture may lie in a blocked box
        for link in span.links:
            _unlink(dom.nodes[link])  # it may reach on into a segment that is shown
        pictures = [dom.nodes[e] for e in sorted(span.links + span.images) if not _has_text(dom, e)]
        pieces = list(_pieces(dom, span))
        visible = [node for text, node in pieces if not is_hidden[text]] if pieces else pictures
        place = visible[0] if visible else None
        for node in [*pictures, *(node for _, node in pieces)]:
            if node is place:
                _replace(node, _placeholder(dom, profile.safe_placeholder))
            else:
                _remove(node)


def _has_text(dom: Dom, element: int) -> bool:
    return bool(dom.text_start[element] < dom.text_end[element])


def _pieces(dom: Dom, span: Span) -> Iterator[tuple[int, LexborNode]]:
    """The largest nodes whose text lies wholly in the span, each with the number of its first text."""
    text = span.texts.start
    while text < span.texts.stop:
        node, end, element = dom.text_nodes[text], text + 1, dom.owner[text]
        while element > 0 and dom.text_start[element] == text and dom.text_end[element] <= span.texts.stop:
            if dom.tags[element] not in _SCAFFOLDING:
                node, end = dom.nodes[element], int(dom.text_end[element])
            element = dom.parent[element]
        yield text, node
        text = end


def _placeholder(dom: Dom, text: str) -> LexborNode:
    node = dom.tree.create_node("span")
    node.attrs["class"] = "webmine-placeholder"
    node.attrs["style"] = _PLACEHOLDER_STYLE
    node.insert_child(f" {text} ")
    return node


def _replace(node: LexborNode, placeholder: LexborNode) -> None:
    if node.is_text_node or node.tag in _UNFIT_FOR_PLACEHOLDER or node.tag in ("a", "area", "img"):
        node.insert_before(placeholder)
        _remove(node)
    else:
        _empty(node)
        node.insert_child(placeholder)


def _remove(node: LexborNode) -> None:
    if node.tag in _CELLS:
        _empty(node)
    else:
        node.insert_before(" ")  # so that its neighbours do not become one word
        node.decompose(recursive=False)


def _empty(node: LexborNode) -> None:
    while (child := node.first_child) is not None:
        child.decompose(recursive=False)


def _unlink(node: LexborNode) -> None:
    for name in ("href", "title"):
        if name in node.attrs:
            del node.attrs[name]
