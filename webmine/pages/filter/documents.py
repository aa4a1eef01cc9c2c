"""A page that was read, without what a profile blocks: this is what a crawl stores."""

from dataclasses import replace

from webmine.pages.content.segments import Span
from webmine.pages.document import Document, Link, Record, Segment
from webmine.pages.filter.profile import Profile
from webmine.pages.filter.segments import Scales, judge_layout
from webmine.pages.filter.verdicts import SegmentVerdict, judge_paragraphs
from webmine.pages.html import build_document, find_layout
from webmine.pages.judgments.fields import QUOTING_FIELDS
from webmine.pages.markup.dom import Dom
from webmine.pages.markup.parsing import parse_html
from webmine.text.blocks import Block


def filter_text_document(document: Document, profile: Profile) -> Document:
    """For plain text, PDFs and judgments, whose segments are the paragraphs of their text."""
    verdicts = judge_paragraphs([segment.text for segment in document.segments], profile)
    if not all(verdict.is_shown for verdict in verdicts):
        shown = [verdict.text for verdict in verdicts if verdict.is_shown]
        document = replace(document.with_text("\n\n".join(shown)), segments=list(map(Segment, shown)))
        left = " ".join(document.text.split())
        document.fields = {
            name: value
            for name, value in document.fields.items()
            if name not in QUOTING_FIELDS or value.removeprefix("… ") in left
        }
    return _with_safe_labels(document, profile)


def filter_html_document(
    document: Document, html: str, url: str, profile: Profile, *, is_selection: bool = False
) -> Document:
    """`document` is what reading `html` gave. A selection keeps those of its lines that are not blocked."""
    layout = find_layout(parse_html(html), url)
    judged = judge_layout(layout, profile)
    if any(verdict.decision != "shown" for _, verdict in judged):
        scales = Scales(layout.dom, profile)
        pieces = [piece for span, verdict in judged for piece in _pieces(layout.dom, scales, span, verdict)]
        blocked = [number for number, (_, is_shown) in enumerate(pieces) if not is_shown]
        kept = build_document(replace(layout, spans=[span for span, _ in pieces]), without=blocked)
        records = [_without_unliked_fields(record, profile) for record in kept.records]
        document = replace(document, segments=kept.segments, records=records)
        if not is_selection:
            document.text, document.blocks = kept.text, kept.blocks
    if is_selection:
        document = document.with_text(
            _shown_lines(document.text, [verdict for _, verdict in judged], profile)
        )
    blocks = [_without_unliked_addresses(block, profile) for block in document.blocks]
    return _with_safe_labels(replace(document, blocks=blocks), profile)


def _without_unliked_addresses(block: Block, profile: Profile) -> Block:
    found_in = profile.unliked_terms.found_in_name
    inlines = tuple(each for each in block.inlines if not found_in(f"{each.href} {each.words or ''}"))
    return block._replace(inlines=inlines, anchor="" if found_in(block.anchor) else block.anchor)


def _pieces(dom: Dom, scales: Scales, span: Span, verdict: SegmentVerdict) -> list[tuple[Span, bool]]:
    """The span cut round the links that go with their text, and whether each piece is shown."""
    if not verdict.hidden_links:
        return [(span, verdict.is_shown)]
    hidden = set(verdict.hidden_links)
    gone = list(filter(scales.shows_unliked, sorted(hidden)))
    gone_images = {image for link in gone for image in scales.images_in(link)}
    edges = [span.texts.start]
    for link in gone:
        for edge in (int(dom.text_start[link]), int(dom.text_end[link])):
            edges.append(min(max(edge, edges[-1]), span.texts.stop))
    pieces = [
        (Span(range(start, stop), span.container, span.is_content), number % 2 == 0)
        for number, (start, stop) in enumerate(zip(edges, [*edges[1:], span.texts.stop], strict=True))
    ]
    first = next((piece for piece, _ in pieces[::2] if piece.texts), pieces[0][0])
    first.links = [link for link in span.links if link not in hidden]
    first.images = [image for image in span.images if image not in gone_images]
    return pieces


def _without_unliked_fields(record: Record, profile: Profile) -> Record:
    """A record whose text is shown may still name a blocked picture or a hidden link."""
    unliked = profile.unliked_terms
    outweighed = unliked.found_in(record.text)
    fields = {
        name: value for name, value in record.fields.items() if unliked.found_in_name(value) <= outweighed
    }
    return replace(record, fields=fields)


def _shown_lines(text: str, verdicts: list[SegmentVerdict], profile: Profile) -> str:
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
    """Only a link that is itself unliked goes: a crawl must get past a menu that the profile blocks."""
    unliked = profile.unliked_terms

    def is_safe(value: object) -> bool:
        return not any(
            unliked.found_in(str(each)) for each in (value if isinstance(value, list) else [value])
        )

    def is_followed(link: Link) -> bool:
        return is_safe([link.text, link.title]) and not unliked.found_in_name(link.href)

    return replace(
        document,
        title=profile.safe_title(document.title),
        fields={name: value for name, value in document.fields.items() if is_safe(value)},
        links=list(filter(is_followed, document.links)),
    )
