"""Take blocked segments and hidden links out of a page's tree, leaving the boxes that they stood in."""

from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from webmine.pages.content.segments import Span
from webmine.pages.filter.profile import Profile
from webmine.pages.filter.verdicts import Verdict
from webmine.pages.filter.weighing import Scales
from webmine.pages.markup.dom import Dom

_SCAFFOLDING = frozenset({"table", "tbody", "tfoot", "thead", "tr"})
_CELLS = frozenset({"td", "th"})
_UNFIT_FOR_PLACEHOLDER = frozenset({"details", "dialog", "noscript", "plaintext", "textarea", "xmp"})
_PLACEHOLDER_STYLE = (
    "display:inline-block;padding:.5em 1em;border:1px dashed #888;border-radius:4px;"
    "background:#f3f3f3;color:#555;font:italic 14px/1.4 sans-serif;text-indent:0"
)


def prune(dom: Dom, judged: list[tuple[Span, Verdict]], profile: Profile) -> None:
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
