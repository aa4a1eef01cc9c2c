"""Each format is read back, and must say what the handout says."""

import io
from datetime import date

import docx
import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from tests.searches import add_search, article
from webmine.errors import InputError
from webmine.features.reading_lists.corrections import set_tier
from webmine.features.reading_lists.handout import NO_READING, Handout, HandoutReading, HandoutTopic
from webmine.features.reading_lists.handout_formats import FORMATS, write_handout
from webmine.features.reading_lists.queries import place_keywords
from webmine.store.database import Collection

TITLE = "<b>*C* & [D]</b> {100%"
LINK = "https://a.test/x_(y)?a=1&b=2#part"
AUTHORS = ("Ann Roy", "Li, Bo")
READING = HandoutReading(
    TITLE, "Phases", LINK, "a.test", date(2021, 3, 4), 5, "1. A cell `divides`.", AUTHORS
)
DAY = date(2026, 1, 2)
TOPICS = [
    HandoutTopic("Mitosis", [READING], DAY),
    HandoutTopic("Meiosis", [READING], DAY),
    HandoutTopic("Osmosis", [], DAY),
]
HANDOUT = Handout("Biology", {"Unit 1: Cells": TOPICS})
SAID = (
    "Unit 1: Cells",
    "Mitosis",
    TITLE,
    "Phases",
    "Ann Roy; Li, Bo · a.test · 4 Mar 2021 · 5 minutes",
    READING.quotation,
)


@pytest.mark.parametrize("suffix", [".html", ".md"])
def test_pages(suffix):
    written = FORMATS[suffix](HANDOUT).decode()
    page = LexborHTMLParser(MarkdownIt().render(written) if suffix == ".md" else written)
    assert [part for part in (*SAID, NO_READING) if part not in page.body.text()] == []
    assert [(link.text(), link.attrs["href"]) for link in page.css("a")] == [(TITLE, LINK)] * 2


def test_word():
    paragraphs = docx.Document(io.BytesIO(FORMATS[".docx"](HANDOUT))).paragraphs
    text = "\n".join(paragraph.text for paragraph in paragraphs)
    assert [part for part in (*SAID, NO_READING) if part not in text] == []
    assert [paragraph.style.name for paragraph in paragraphs[:3]] == ["Title", "Heading 1", "Heading 2"]
    assert [link.url for paragraph in paragraphs for link in paragraph.hyperlinks] == [LINK] * 2


def test_a_reference_stands_once_with_all_its_topics():
    bibtex, ris = (FORMATS[suffix](HANDOUT).decode() for suffix in (".bib", ".ris"))
    assert bibtex.count("@misc") == 1 and bibtex.count("{") == bibtex.count("}")
    assert r"100\%" in bibtex and f"url = {{{LINK}}}" in bibtex and "Cells, Mitosis, Meiosis" in bibtex
    assert "author = {Ann Roy and Li, Bo}" in bibtex and "AU  - Ann Roy\r\nAU  - Li, Bo\r\n" in ris
    lines = ris.split("\r\n")
    assert lines[0] == "TY  - ELEC" and lines.count("ER  - ") == 1
    assert {f"TI  - {TITLE}", f"UR  - {LINK}", "DA  - 2021/03/04", "KW  - Meiosis"} <= set(lines)


def test_a_collections_handout_has_its_high_pages_in_the_syllabus_order(store, tmp_path):
    with pytest.raises(InputError, match="nothing to hand out"):
        write_handout(Collection(store, "search"), tmp_path / "a.md")
    add_search(store, "memory", {"http://a.test/": article(1), "http://b.test/": article(2)})
    add_search(store, "heaps", {})
    with store.write() as connection:
        place_keywords(connection, "search", {"heaps": "1", "memory": "2"})
    set_tier(Collection(store, "search"), "memory", "http://b.test/", "high")
    with pytest.raises(InputError, match=r"End it in \.html"):
        write_handout(Collection(store, "search"), tmp_path / "a.pdf")

    written = write_handout(Collection(store, "search"), tmp_path / "a.MD")
    assert list(written.units) == ["Unit 1", "Unit 2"]
    assert [[reading.site for reading in topic.readings] for topic in written.topics] == [[], ["b.test"]]
    assert "http://b.test/" in (tmp_path / "a.MD").read_text()
