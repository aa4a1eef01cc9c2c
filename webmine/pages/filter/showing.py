"""A page as a profile shows it: HTML for a reader, with a placeholder for each blocked segment."""

from dataclasses import dataclass
from html import escape
from urllib.parse import urljoin

from webmine.pages.content.segments import Span
from webmine.pages.filter.profile import Profile
from webmine.pages.filter.pruning import prune
from webmine.pages.filter.safe_html import assemble, write_safely
from webmine.pages.filter.scrubbing import Scrubber
from webmine.pages.filter.segments import judge_layout
from webmine.pages.filter.verdicts import Verdict, judge_paragraphs
from webmine.pages.html import Layout, find_layout
from webmine.pages.markup.dom import Dom
from webmine.pages.markup.parsing import parse_html
from webmine.pages.markup.script_shell import is_script_shell
from webmine.pages.metadata.head import resolve
from webmine.pages.reading import Kind, decode, kind_of, read_page

_TEXT_STYLE = (
    "<style>body{max-width:46em;margin:2em auto;padding:0 1em;font:1.05em/1.5 serif}p{white-space:pre-wrap}"
    ".webmine-placeholder{padding:.5em 1em;border:1px dashed #888;color:#555;font-style:italic}</style>"
)


@dataclass(slots=True)
class FilteredPage:
    html: str  # a whole page that runs no script
    verdicts: list[Verdict]  # one a segment, in page order
    is_script_shell: bool = False


def filter_page(body: bytes, url: str, content_type: str, profile: Profile) -> FilteredPage:
    """HTML, plain text or a PDF. Raises NotRead with the reason when it cannot be read."""
    if kind_of(body, content_type) is Kind.HTML:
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


def _outweighed_values(dom: Dom, judged: list[tuple[Span, Verdict]]) -> set[str]:
    """Addresses and labels in segments that are shown in spite of an unliked term."""
    return {
        value
        for span, verdict in judged
        if verdict.decision == "shown" and verdict.weights.unliked
        for element in span.links + span.images
        for name in ("href", "src", "data-src", "alt", "title")
        if (value := dom.attributes[element].get(name))
    }
