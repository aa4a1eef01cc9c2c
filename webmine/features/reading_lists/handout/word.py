"""A handout as a Word document, in Word's own styles so that it is easy to restyle."""

import io
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from webmine.features.reading_lists.handout.contents import Handout, Reading

if TYPE_CHECKING:
    from docx.document import Document
    from docx.text.paragraph import Paragraph

_LONGEST_PROPERTY = 255


def as_word(handout: Handout) -> bytes:
    document = _empty_document(handout.title)
    document.add_heading(handout.title, 0)
    for unit in handout.units:
        if unit.name:
            document.add_heading(unit.name, 1)
        for topic in unit.topics:
            document.add_heading(topic.name, 2 if unit.name else 1)
            for reading in topic.readings:
                _add_reading(document, reading)
            if not topic.readings:
                document.add_paragraph().add_run(topic.why_empty).italic = True
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _empty_document(title: str) -> "Document":
    import docx
    from docx.enum.style import WD_STYLE_TYPE
    from docx.shared import Pt, RGBColor

    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = title[:_LONGEST_PROPERTY], "", ""
    properties.created = properties.modified = datetime.now(UTC)
    link = document.styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER).font
    link.underline, link.color.rgb = True, RGBColor(0x14, 0x65, 0x6E)
    source = document.styles.add_style("Source", WD_STYLE_TYPE.CHARACTER).font
    source.size, source.color.rgb = Pt(9), RGBColor(0x55, 0x55, 0x55)
    document.styles["Quote"].paragraph_format.left_indent = Pt(18)
    return document


def _add_reading(document: "Document", reading: Reading) -> None:
    entry = document.add_paragraph(style="List Bullet")
    entry.paragraph_format.keep_together = True
    entry.paragraph_format.keep_with_next = bool(reading.quotation)
    _add_link(entry, reading.title, reading.link)
    if reading.section:
        entry.add_run(f", section “{reading.section}”")
    for line in filter(None, (reading.facts, reading.link)):  # on paper, the address must be spelt out
        entry.add_run(f"\n{line}", "Source")
    if reading.quotation:
        document.add_paragraph(f"“{reading.quotation}”", "Quote")


def _add_link(paragraph: "Paragraph", text: str, url: str) -> None:
    """python-docx reads hyperlinks but cannot write them."""
    from docx.opc.constants import RELATIONSHIP_TYPE
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    run = paragraph.add_run(text, "Hyperlink" if url else None)
    if url:
        target = paragraph.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        link = OxmlElement("w:hyperlink", {qn("r:id"): target})
        run.element.addprevious(link)
        link.append(run.element)
