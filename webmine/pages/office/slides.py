"""Read a PowerPoint file: each slide under its title, and then the speaker's notes."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from lxml import etree
from lxml.etree import _Element as Element
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.package import Package
from pptx.shapes.graphfrm import GraphicFrame
from pptx.shapes.group import GroupShape
from pptx.slide import Slide

from webmine.pages.document import Document
from webmine.pages.html import read_html
from webmine.pages.office.parts import repacked, title_and_fields
from webmine.pages.office.word_styles import is_on, written_as
from webmine.pages.unpacking import damage_named, parse_xml, xml_parts

_SLIDE = re.compile(r"ppt/slides/[^/]*\.xml")
_TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE, PP_PLACEHOLDER.VERTICAL_TITLE)
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
_RUNNING = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.HEADER, PP_PLACEHOLDER.SLIDE_NUMBER)
_FORMS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
}
_MOST_SORTED = 200  # shapes
_DEEPEST = 8


def read_slides(body: bytes) -> Document:
    """Hidden slides are left out, but counted. Raises NotRead for a damaged file or a zip bomb."""
    with damage_named("PowerPoint file"):
        parts = xml_parts(body)
        parts |= {name: _with_newest_shapes(parts[name]) for name in filter(_SLIDE.fullmatch, parts)}
        show = Package.open(repacked(parts, b"<a:r><a:t>%s</a:t></a:r>")).presentation_part.presentation
        numbers = {slide.part: number for number, slide in reversed(list(enumerate(show.slides, 1)))}
        html, titles = [], []
        for part, number in reversed(numbers.items()):  # a slide that is listed again is read once
            if is_on(part.slide.element.get("show", "1")):
                title, content = _read_slide(part.slide)
                titles.append(title)
                if title or content:
                    html.append(f'<h2 id="slide={number}">{title or f"Slide {number}"}</h2>{content}')
        document = Document.of(read_html("".join(html), keep="all").blocks)
        title, document.fields = title_and_fields(parts, document.text)
    lines = document.text.split("\n", 2)
    document.title = title or (lines[0] if titles[:1] != [""] else "".join(lines[1:2]))
    return document


def _with_newest_shapes(xml: bytes) -> bytes:
    """A shape with an equation is one of two alternatives, and the other is a picture."""
    slide = parse_xml(xml)
    etree.strip_elements(slide, "{*}Fallback")
    etree.strip_tags(slide, "{*}AlternateContent", "{*}Choice")
    return etree.tostring(slide, encoding="utf-8")


def _read_slide(slide: Slide) -> tuple[str, str]:
    """Its title and the rest, as HTML."""
    title, html = "", list[str]()
    for shape in _in_reading_order(slide.shapes):
        role = shape.placeholder_format.type if shape.is_placeholder else None
        if role in _TITLES and not title:
            title = _on_one_line(shape.element, slide)
        elif isinstance(shape, GraphicFrame):
            html += _table(shape.element, slide) if shape.has_table else _diagram(shape.element, slide)
        elif role not in _RUNNING:
            html += _paragraphs(shape.element, slide, role in _BULLETED)
    notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
    if notes is not None and (spoken := "".join(_paragraphs(notes.element, slide.notes_slide))):
        html.append(f"<blockquote><p>Notes:</p>{spoken}</blockquote>")
    return title, "".join(html)


def _in_reading_order(shapes: Iterable[Any]) -> Iterator[Any]:
    """The file's order, but that a shape goes before one which it stands above or to the left of."""
    ordered: list[Any] = []
    boxes: list[tuple[int, ...]] = []
    for shape in shapes:
        if shape.element.find(".//{*}t") is None and not isinstance(shape, GraphicFrame):
            continue
        if not is_on(shape.element.find(".//{*}cNvPr").get("hidden")):
            box = tuple(length or 0 for length in (shape.left, shape.top, shape.width, shape.height))
            later = (at for at, other in enumerate(boxes[:_MOST_SORTED]) if _comes_before(box, other))
            at = next(later, len(boxes))
            ordered.insert(at, shape)
            boxes.insert(at, box)
    for shape in ordered:
        yield from _in_reading_order(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def _comes_before(box: tuple[int, ...], other: tuple[int, ...]) -> bool:
    (left, top, width, height), (other_left, other_top, other_width, other_height) = box, other
    if left < other_left + other_width and other_left < left + width:
        return top + height / 2 < other_top
    return left < other_left and top < other_top + other_height


def _paragraphs(shape: Element, slide: Any, has_bullets: bool = False) -> Iterator[str]:
    opened, counts = 0, list[int]()
    for paragraph in shape.iter("{*}p"):
        if not (text := _text(paragraph, slide)):
            continue
        properties, numbered = paragraph.find("{*}pPr"), paragraph.find("{*}pPr/{*}buAutoNum")
        level = 0 if properties is None else min(int(properties.get("lvl", 0)), _DEEPEST)
        counts = [*counts, *[0] * _DEEPEST, 0][: level + 1]
        counts[level] = 0 if numbered is None else counts[level] + 1
        is_item = has_bullets and paragraph.find("{*}pPr/{*}buNone") is None
        is_item = numbered is None and (is_item or paragraph.find("{*}pPr/{*}buChar") is not None)
        depth = level + 1 if is_item else 0
        yield "</li></ul>" * (opened - depth) + ("</li><li>" if 0 < depth <= opened else "")
        yield "<ul><li>" * (depth - opened)
        yield (
            text if is_item else f"<p>{'' if numbered is None else _label(numbered, counts[level])}{text}</p>"
        )
        opened = depth
    yield "</li></ul>" * opened


def _label(numbered: Element, count: int) -> str:
    kind = numbered.get("type", "")
    text = written_as(_FORMS.get(kind[:7], "decimal"), int(numbered.get("startAt", 1)) + count - 1)
    return f"({text}) " if kind.endswith("Both") else f"{text}) " if kind.endswith("ParenR") else f"{text}. "


def _text(paragraph: Element, slide: Any) -> str:
    html = ""
    for run in paragraph.iter("{*}r", "{*}fld", "{*}br"):
        text = "<br>" if run.tag.endswith("}br") else escape(run.findtext("{*}t", ""))
        if run.xpath("*[@strike = 'sngStrike' or @strike = 'dblStrike']"):
            text = f"<s>{text}</s>"
        for link in _related(run, "*/*[local-name() = 'hlinkClick']", "id", slide):
            text = f'<a href="{escape(link.target_ref)}">{text}</a>' if link.is_external else text
        html += text
    return html if html.replace("<br>", "").strip() else ""


def _on_one_line(element: Element, slide: Any) -> str:
    return " ".join(_text(each, slide) for each in element.iter("{*}p")).replace("<br>", " ").strip()


def _table(frame: Element, slide: Slide) -> Iterator[str]:
    """A merged cell is followed by empty ones."""
    yield "<table>"
    has_header = frame.find(".//{*}tblPr[@firstRow='1']") is not None
    for number, row in enumerate(frame.iter("{*}tr")):
        tag = "th" if has_header and not number else "td"
        cells = (f"<{tag}>{_on_one_line(cell, slide)}</{tag}>" for cell in row.iter("{*}tc"))
        yield f"<tr>{''.join(cells)}</tr>"
    yield "</table>"


def _diagram(frame: Element, slide: Slide) -> Iterator[str]:
    """The words of SmartArt, and the titles of a chart, are in parts of their own."""
    charts = _related(frame, ".//*[local-name() = 'chart']", "id", slide)
    for link in [*charts, *_related(frame, ".//*", "dm", slide)]:
        if not link.is_external:
            yield from _paragraphs(parse_xml(link.target_part.blob), slide)


def _related(element: Element, path: str, attribute: str, slide: Any) -> list[Any]:
    names = element.xpath(f"{path}/@*[local-name() = '{attribute}']")
    return [slide.part.rels[name] for name in names if name in slide.part.rels]
