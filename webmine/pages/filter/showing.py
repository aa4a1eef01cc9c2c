"""A page as a profile shows it: as HTML for a reader, or as a Document for the store."""

from dataclasses import dataclass, replace
from html import escape
from urllib.parse import urljoin

from webmine.pages.document import Document, Segment
from webmine.pages.dom import Dom, parse_html
from webmine.pages.filter.profile import Profile
from webmine.pages.filter.pruning import prune
from webmine.pages.filter.safe_html import assemble, write_safely
from webmine.pages.filter.scrubbing import Scrubber
from webmine.pages.filter.verdicts import Verdict, judge_paragraphs
from webmine.pages.filter.weighing import judge_layout
from webmine.pages.html import Layout, find_layout, read_html
from webmine.pages.metadata import resolve
from webmine.pages.reading import Kind, decode, kind_of, read_page
from webmine.pages.script_shell import is_script_shell
from webmine.pages.segments import Span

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
    dom = parse_html(html)
    layout, is_shell = find_layout(dom, url), is_script_shell(dom)
    judged = judge_layout(layout, profile)
    prune(dom, judged, profile, profile.safe_placeholder)
    scrubber = Scrubber(profile.unliked_terms, _base_of(layout), _outweighed_values(dom, judged))
    page = write_safely(dom.tree, html, profile.safe_title(layout.head.title), scrubber)
    return FilteredPage(page, [verdict for _, verdict in judged], is_shell)


def filter_paragraphs(title: str, paragraphs: list[str], profile: Profile) -> FilteredPage:
    verdicts = judge_paragraphs(paragraphs, profile)
    placeholder = f'<p class="webmine-placeholder">{escape(profile.safe_placeholder)}</p>'
    body = "\n".join(f"<p>{escape(each.text)}</p>" if each.is_shown else placeholder for each in verdicts)
    return FilteredPage(assemble(profile.safe_title(title), _TEXT_STYLE, body), verdicts)


def filter_text_document(document: Document, profile: Profile) -> Document:
    """For plain text, PDFs and judgments, whose segments are the paragraphs of their text."""
    verdicts = judge_paragraphs([segment.text for segment in document.segments], profile)
    if not all(verdict.is_shown for verdict in verdicts):
        shown = [verdict.text for verdict in verdicts if verdict.is_shown]
        document = replace(document, text="\n\n".join(shown), segments=list(map(Segment, shown)))
    return _with_safe_labels(document, profile)


def filter_html_document(
    document: Document, html: str, url: str, profile: Profile, *, is_selection: bool = False
) -> Document:
    """The page read again without its blocked segments. A selection keeps the lines that are not blocked."""
    dom = parse_html(html)
    judged = judge_layout(find_layout(dom, url), profile)
    filtered = replace(document)
    if any(verdict.decision != "shown" for _, verdict in judged):
        prune(dom, judged, profile)
        filtered = replace(read_html(dom.tree.html or "", url), is_script_shell=document.is_script_shell)
        if not any(span.is_content and verdict.is_shown for span, verdict in judged):
            filtered.text = ""  # or else the menus would pass for the main text
    if is_selection:
        filtered.text = _shown_lines(document.text, [verdict for _, verdict in judged], profile)
    return _with_safe_labels(filtered, profile)


def _shown_lines(text: str, verdicts: list[Verdict], profile: Profile) -> str:
    """A selector may also pick attributes and scripts, which lie in no segment and are judged alone."""
    is_shown: dict[str, bool] = {}
    for verdict in verdicts:
        for line in verdict.text.split("\n") if not verdict.hidden_links else ():
            is_shown[line] = is_shown.get(line, False) or verdict.is_shown
    lenient = replace(profile, threshold=min(profile.threshold, 0))
    lines = text.split("\n")
    for line in set(lines) - is_shown.keys():
        is_shown[line] = all(verdict.is_shown for verdict in judge_paragraphs([line], lenient))
    return "\n".join(filter(is_shown.get, lines)).strip()


def _with_safe_labels(document: Document, profile: Profile) -> Document:
    def is_safe(value: object) -> bool:
        values = value if isinstance(value, list) else [value]
        return not any(profile.unliked_terms.found_in(str(each)) for each in values)

    fields = {name: value for name, value in document.fields.items() if is_safe(value)}
    return replace(document, title=profile.safe_title(document.title), fields=fields)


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
