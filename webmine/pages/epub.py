"""Read an EPUB book: its chapters in the order of its spine, each as a web page."""

import io
import posixpath
import re
import zipfile
from urllib.parse import unquote

from lxml.etree import _Element as Element
from w3lib.encoding import html_to_unicode

from webmine.outcomes import NotRead, Outcome
from webmine.pages.document import Document
from webmine.pages.html import read_html
from webmine.pages.properties import LONGEST_TITLE, author_field, stated_title
from webmine.pages.unpacking import HELD_WHOLE, checked_zip, damage_named, parse_xml, xml_parts
from webmine.text.blocks import Block, BlockKind

# XHTML may close any element in its own tag. To an HTML parser, <title/> would then take in the chapter.
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-zA-Z][\w:-]*+)([^<>]*)/>")
_PAGE_MARK = re.compile(r"""<span\b[^<>]{0,200}["'](?:doc-)?pagebreak["'][^<>]{0,200}>[^<>]{0,20}</span>""")


def read_epub(body: bytes) -> Document:
    """Raises NotRead for a damaged or locked book, or a zip bomb."""
    with damage_named("EPUB book"):
        container = _part(body, "META-INF/container.xml")
        path = container.find(".//{*}rootfile").get("full-path")
        package = _part(body, path)
        names = _chapter_names(package, posixpath.dirname(path))
        archive = checked_zip(io.BytesIO(body), HELD_WHOLE, set(names).__contains__)
        _check_is_open(body, archive, names)
        chapters = [html_to_unicode("", archive.read(name))[1] for name in names]
    blocks = [block for number, html in enumerate(chapters, 1) for block in _blocks(html, number)]
    first = next((block.title[:LONGEST_TITLE] for block in blocks if block.kind == BlockKind.HEADING), "")
    title = package.findtext(".//{*}title", "").strip()
    title = title if title.isdigit() else stated_title(title)  # such as "1984"
    return Document.of(blocks, title=title or first, fields=author_field(_authors(package)))


def _part(body: bytes, name: str) -> Element:
    return parse_xml(xml_parts(body, name.__eq__)[name])


def _chapter_names(package: Element, folder: str) -> list[str]:
    """Without the table of contents. What is outside the flow of reading, such as notes, comes last."""
    paths = {
        item.get("id"): posixpath.normpath(
            posixpath.join(folder, unquote(item.get("href").partition("#")[0]))
        )
        for item in package.iterfind("{*}manifest/{*}item")
        if "html" in item.get("media-type", "html") and "nav" not in item.get("properties", "").split()
    }
    spine = sorted(package.iterfind("{*}spine/{*}itemref"), key=lambda entry: entry.get("linear") == "no")
    return list(dict.fromkeys(paths[entry.get("idref")] for entry in spine if entry.get("idref") in paths))


def _check_is_open(body: bytes, archive: zipfile.ZipFile, chapters: list[str]) -> None:
    """Many open books encrypt their fonts."""
    if (name := "META-INF/encryption.xml") in archive.namelist():
        locked = {unquote(each.get("URI", "")) for each in _part(body, name).iter("{*}CipherReference")}
        if not locked.isdisjoint(chapters):
            raise NotRead(Outcome.UNREADABLE, "the book is locked by DRM")


def _blocks(html: str, chapter: int) -> list[Block]:
    blocks = read_html(_PAGE_MARK.sub("", _SELF_CLOSED.sub(r"<\1\2></\1>", html)), keep="all").blocks
    blocks = [block for block in blocks if block.text]
    return [
        block._replace(
            gap=block.gap if number else "\n\n",
            anchor=f"chapter={chapter}" if not number or block.kind == BlockKind.HEADING else "",
            # An address within the book, of a link or a picture, leads nowhere outside it.
            inlines=tuple(each for each in block.inlines if ":" in each.href or not each.href),
        )
        for number, block in enumerate(blocks)
    ]


def _authors(package: Element) -> list[str]:
    """Not its translators or illustrators. EPUB 2 gives a role in an attribute, and EPUB 3 in an element."""
    roles = {meta.get("refines"): meta.text for meta in package.iterfind(".//{*}meta[@property='role']")}
    return [
        creator.text or ""
        for creator in package.iter("{*}creator")
        if (creator.get("{http://www.idpf.org/2007/opf}role") or roles.get(f"#{creator.get('id')}", "aut"))
        == "aut"
    ]
