"""Turn a syllabus in a Word document into the text that a person would have typed."""

import csv
import io
from collections.abc import Iterator

import lxml.html

from webmine.pages.word import word_to_html

_HEADINGS = {f"h{level}": "#" * (level + 1) for level in range(1, 6)}  # a single # would start a comment


def word_as_text(body: bytes) -> str:
    """Headings are marked as in Markdown, lists are indented, and a table's cells are separated by tabs."""
    text = io.StringIO()
    for block in lxml.html.fragment_fromstring(word_to_html(body), create_parent=True):
        for line_break in block.iter("br"):
            line_break.tail = f"\n{line_break.tail or ''}"
        if block.tag == "table":
            csv.writer(text, delimiter="\t").writerows(_rows(block))
        elif block.tag in ("ul", "ol"):
            for item in block.iter("li"):
                own_words = "".join(item.xpath("text() | *[not(self::ul or self::ol)]//text()"))
                text.write(f"{'  ' * len(list(item.iterancestors('li')))}- {own_words}\n")
        elif block.tag in _HEADINGS:
            text.write(f"\n{_HEADINGS[block.tag]} {block.text_content()}\n")
        else:
            is_bold = block.text_content() == block.findtext("strong")
            text.write(f"**{block.text_content()}**\n" if is_bold else f"{block.text_content()}\n")
    return text.getvalue()


def _cell_text(cell: lxml.html.HtmlElement) -> str:
    for paragraph in cell.iter("p", "li", *_HEADINGS):
        paragraph.text = f"\n{paragraph.text or ''}"
    return str(cell.text_content()).strip()


def _rows(table: lxml.html.HtmlElement) -> Iterator[list[str]]:
    """The text of each row's cells, with an empty one wherever a cell above is merged downwards."""
    merged_until: dict[int, int] = {}
    for number, row in enumerate(table.iter("tr")):
        texts: list[str] = []
        for cell in row:
            while merged_until.get(len(texts), 0) > number:
                texts.append("")
            merged_until[len(texts)] = number + int(cell.get("rowspan", 1))
            texts.append(_cell_text(cell))
        yield texts
