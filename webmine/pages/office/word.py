"""Read a Word document, by way of the HTML that Mammoth makes of it."""

import re
from collections.abc import Iterator

import mammoth
from lxml import etree
from lxml.etree import _Element as Element

from webmine.pages.document import Document
from webmine.pages.html import read_html
from webmine.pages.office.parts import repacked, title_and_fields
from webmine.pages.office.word_styles import Numbering, Styles, is_on, setting
from webmine.pages.properties import LONGEST_TITLE
from webmine.pages.unpacking import damage_named, parse_xml, xml_parts
from webmine.text.blocks import Block, Inline, margin_of

_STYLES = "p[style-name='Title'] => h1:fresh"
_WITH_TEXT = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
_CELL = re.compile(r"<t[dh][ >].*?</t[dh]>", re.DOTALL)
_BACK_TO_NOTE = re.compile(r' ?<a href="#(?:foot|end)note-ref-[^"]*">↑</a>')
_NOTE_MARK = re.compile(r'<sup><a href="#(?:foot|end)note-[^"]*" id="([^"]*)">(\[\d+\])</a></sup>')
_NOTE = re.compile(r'<li id="((?:foot|end)note)-([^"]*)">(?:<p>)?')
_MARKDOWN_NUMBER = re.compile(r"\d{1,8}[.)] ")


def read_word(body: bytes, url: str = "") -> Document:
    """Give all its text, with the footnotes at the end. Raises NotRead for a damaged file or a zip bomb."""
    with damage_named("Word document"):
        parts = xml_parts(body)
        document = read_html(_as_html(parts, with_labels=True), url, keep="all")
        title, document.fields = title_and_fields(parts, document.text)
    for segment in document.segments:
        segment.is_content = True
    document.blocks = list(_numbered_once(document.blocks))
    first_line = document.text.partition("\n")[0]
    document.title = title or (first_line if len(first_line) <= LONGEST_TITLE else document.title)
    return document


def word_to_html(body: bytes) -> str:
    """Its lists are lists, without their numbers."""
    with damage_named("Word document"):
        return _as_html(xml_parts(body), with_labels=False)


def _as_html(parts: dict[str, bytes], with_labels: bool) -> str:
    styles = Styles(parse_xml(parts.get("word/styles.xml", b"<none/>")))
    numbering = Numbering(parse_xml(parts.get("word/numbering.xml", b"<none/>")), styles)
    shown = {
        name: _as_shown(parse_xml(parts[name]), styles, numbering, with_labels)
        for name in sorted(filter(_WITH_TEXT.fullmatch, parts))
    }
    file = repacked(parts | shown, b"<w:r><w:t>%s</w:t></w:r>")
    # Only the description of a picture is of use, so its bytes are never unpacked.
    without_bytes = mammoth.images.img_element(lambda image: {})
    html = mammoth.convert_to_html(file, style_map=_STYLES, convert_image=without_bytes).value
    # Word wraps the text of every cell in a paragraph, which would give each cell a line of its own.
    html = _CELL.sub(lambda cell: cell[0].replace("<p>", "").replace("</p>", " "), html)
    return _with_numbered_notes(html)


def _as_shown(root: Element, styles: Styles, numbering: Numbering, with_labels: bool) -> bytes:
    """Spell out what Mammoth would pass over: numbers, simple fields, and text that is struck or hidden."""
    etree.strip_elements(root, "{*}Choice")  # a text box is there twice
    etree.strip_tags(root, "{*}fldSimple", "{*}dir", "{*}bdo")
    for row in root.findall(".//{*}tr/{*}trPr/{*}del/../.."):
        row.getparent().remove(row)
    for mark in root.findall(".//{*}pPr/{*}rPr/{*}moveFrom"):
        mark.tag = mark.tag.replace("}moveFrom", "}del")
    for paragraph in list(root.iter("{*}p")):
        style = setting(paragraph, "pPr/pStyle")
        is_struck = [_settle_run(run, style, styles) for run in paragraph.findall(".//{*}r[{*}t]")]
        place, is_gone = numbering.place_of(paragraph), setting(paragraph, "pPr/rPr/del") is not None
        is_gone |= not any(paragraph.itertext("{*}t")) and is_on(setting(paragraph, "pPr/rPr/vanish"))
        if place and not is_gone:
            label = numbering.next_label(*place)
            _set(paragraph, "pPr/numPr/numId", place[0])
            _set(paragraph, "pPr/numPr/ilvl", str(place[1]))
            if label and with_labels and any(paragraph.itertext("{*}t")):
                paragraph.insert(0, run := paragraph.makeelement(_tag(paragraph, "r")))
                _set(run, "rPr/strike", str(int(bool(is_struck) and all(is_struck))))
                etree.SubElement(run, _tag(run, "t")).text = f"{label} "
    return etree.tostring(root, encoding="utf-8")


def _settle_run(run: Element, paragraph_style: str | None, styles: Styles) -> bool:
    """Empty a hidden run, and mark a struck one as Mammoth expects. Return whether it is struck."""
    own_style = setting(run, "rPr/rStyle")

    def has(path: str) -> bool:
        values = setting(run, path), styles.setting(own_style, path), styles.setting(paragraph_style, path)
        return is_on(next((value for value in values if value is not None), None))

    if has("rPr/vanish"):
        run.clear()
    elif has("rPr/strike") or has("rPr/dstrike"):
        _set(run, "rPr/strike", "1")
        return True
    return False


def _set(element: Element, path: str, value: str) -> None:
    for name in path.split("/"):
        child = element.find(tag := _tag(element, name))
        element = etree.SubElement(element, tag) if child is None else child
    element.set(_tag(element, "val"), value)


def _tag(beside: Element, name: str) -> str:
    return etree.QName(etree.QName(beside).namespace, name).text


def _numbered_once(blocks: list[Block]) -> Iterator[Block]:
    """Word's label is in the text. Markdown takes it for the item's number if it can, and else has none."""
    margins: dict[int, str] = {}
    for block in blocks:
        nesting = [margins.get(depth, opener) for depth, opener in enumerate(block.nesting[:-1])]
        opener, inlines = "".join(block.nesting[-1:]), block.inlines
        if opener[:1].isdigit():
            label = _MARKDOWN_NUMBER.match(block.text)
            opener = label[0] if label and not (inlines and inlines[0].start < label.end()) else ""
            inlines = (Inline(0, len(opener), words=""), *inlines) if opener else inlines
        if block.nesting:
            margins[len(nesting)] = margin_of(opener)
            block = block._replace(nesting=(*nesting, opener), inlines=inlines)
        yield block


def _with_numbered_notes(html: str) -> str:
    """Put the same mark, such as [1], in the text and before its note."""
    marks = dict(_NOTE_MARK.findall(html))
    html = _NOTE_MARK.sub(r" \2", _BACK_TO_NOTE.sub("", html))
    return _NOTE.sub(lambda note: f"{note[0]}{marks.get(f'{note[1]}-ref-{note[2]}', '')} ", html)
