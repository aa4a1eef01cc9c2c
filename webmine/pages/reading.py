"""Bytes to a document, by what the bytes are rather than what they claim to be."""

import io
import re
import zipfile
from contextlib import suppress
from enum import Enum
from typing import get_args

from w3lib.encoding import html_to_unicode

from webmine.outcomes import NotRead, Outcome
from webmine.pages.document import Document, Keep
from webmine.pages.error_pages import is_soft_404
from webmine.pages.records.json_lists import read_json_list
from webmine.text.blocks import typed_blocks
from webmine.text.markdown import to_markdown

MAX_BYTES = 20 * 2**20
_SNIFFED = 1024
_DECLARING = 4096  # the bytes in which w3lib looks for an encoding
_MAX_TITLE_LINE = 120
_BINARY = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?<(?:!--|(?:!doctype\s+html|html|head|body|meta|title|script|div|p|h1|table)\b)",
    re.I,
)
_JSON_START = re.compile(rb'\s*(?:\[\s*)?\{\s*"')
_ANY_TAG = re.compile(r"<[a-z][a-z0-9]*[\s>/]", re.I)
_UNDECLARED = ("", "application/octet-stream", "binary/octet-stream")
_PLAIN_TYPES = ("text/plain", "text/markdown", "text/x-rst", "text/html", "application/pdf", *_UNDECLARED)


class FileType(Enum):
    HTML = "html"
    PDF = "pdf"
    TEXT = "text"
    JSON = "json"
    WORD = "word"
    SLIDES = "slides"
    EPUB = "epub"


_OFFICE = "application/vnd.openxmlformats-officedocument"
ZIP_TYPES = {
    FileType.WORD: f"{_OFFICE}.wordprocessingml.document",
    FileType.SLIDES: f"{_OFFICE}.presentationml.presentation",
    FileType.EPUB: "application/epub+zip",
}
_MAIN_PARTS = {
    FileType.WORD: "word/document",
    FileType.SLIDES: "ppt/presentation.xml",
    FileType.EPUB: "META-INF/container.xml",
}


def decode(body: bytes, content_type: str = "") -> str:
    return html_to_unicode(content_type, body)[1]


def kind_of(body: bytes, content_type: str = "") -> FileType:
    if len(body) > MAX_BYTES:
        raise NotRead(Outcome.TOO_LARGE, f"over {MAX_BYTES // 2**20} MiB")
    declared = content_type.partition(";")[0].strip().lower()
    if body.startswith(b"PK\x03\x04") and (kind := _kind_of_zip(body, declared)):
        return kind
    start = decode(body[:_SNIFFED], content_type)
    if _HTML_START.match(start) and "svg" not in declared:
        return FileType.HTML
    if re.search(rb"\A\s*%PDF-|%PDF-\d\.\d\s*[\r\n%]", body[:_SNIFFED]):
        return FileType.PDF
    if not _is_binary(start):
        if re.search(r"[/+]json$", declared):
            return FileType.JSON
        if "html" in declared and _ANY_TAG.search(body.decode("latin-1")):
            return FileType.HTML
        if declared in _UNDECLARED and start.lstrip().startswith("<") and _ANY_TAG.search(start):
            return FileType.HTML
        if declared in _PLAIN_TYPES:
            return FileType.TEXT
    raise NotRead(Outcome.UNSUPPORTED_TYPE, declared or "binary data")


def _kind_of_zip(body: bytes, declared: str) -> FileType | None:
    try:
        names = zipfile.ZipFile(io.BytesIO(body)).namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return next((kind for kind, content_type in ZIP_TYPES.items() if content_type == declared), None)
    return next((kind for kind, part in _MAIN_PARTS.items() for name in names if name.startswith(part)), None)


def read_page(
    body: bytes | str, url: str = "", content_type: str = "", *, markdown: bool = False, keep: Keep = "main"
) -> Document:
    """Read HTML, plain text, PDF, Word, PowerPoint or EPUB. Raises NotRead with the reason when it cannot.

    `keep="all"` gives all the visible text of an HTML page. Its segments still say which are content.
    """
    if keep not in get_args(Keep):
        raise ValueError(f"keep must be 'main' or 'all', not {keep!r}")
    if isinstance(body, str):
        body = body.encode(errors="replace")
        content_type = (content_type.partition(";")[0] or "text/html") + "; charset=utf-8"
    document = _read(body, url, content_type, keep)
    if markdown:
        document.markdown = to_markdown(document.blocks, url)
    return document


def _read(body: bytes, url: str, content_type: str, keep: Keep) -> Document:
    match kind_of(body, content_type):
        case FileType.HTML:
            from webmine.pages.html import read_html

            is_utf8 = html_to_unicode(content_type, body[:_DECLARING])[0] == "utf-8"  # as the parser wants it
            return read_html(body if is_utf8 else decode(body, content_type), url, keep=keep)
        case FileType.PDF:
            from webmine.pages.pdf.reader import read_pdf

            return read_pdf(body)
        case FileType.WORD:
            from webmine.pages.office.word import read_word

            return read_word(body, url)
        case FileType.SLIDES:
            from webmine.pages.office.slides import read_slides

            return read_slides(body)
        case FileType.EPUB:
            from webmine.pages.epub import read_epub

            return read_epub(body)
        case FileType.TEXT:
            if _JSON_START.match(body):  # not every API names its type
                with suppress(NotRead):
                    return read_json_list(decode(body, content_type), url)
            return _read_as_text(body, content_type)
        case FileType.JSON:
            return read_json_list(decode(body, content_type), url)


def _is_binary(text: str) -> bool:
    return (len(text) - len(_BINARY.sub("", text))) * 100 > len(text)


def _read_as_text(body: bytes, content_type: str) -> Document:
    """What is left of a damaged file may well start like a text."""
    text = decode(body, content_type)
    if _is_binary(text):
        raise NotRead(Outcome.UNREADABLE, "the file is damaged, or is not text")
    document = read_plain_text(text)
    # An archive's "not found" often has the type of the file that was asked for.
    if "application/pdf" in content_type.lower() and document.text and not is_soft_404(document):
        raise NotRead(Outcome.UNREADABLE, "the file is damaged, or is not a PDF")
    return document


def read_plain_text(text: str) -> Document:
    """Paragraphs are the segments, and a short first line is the title."""
    text = "\n".join(line.rstrip() for line in text.splitlines()).strip()
    first_line = text.partition("\n")[0].strip("#=* \t")
    return Document.of(typed_blocks(text), title=first_line if len(first_line) <= _MAX_TITLE_LINE else "")
