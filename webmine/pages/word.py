"""Read a Word document, by way of the HTML that Mammoth makes of it."""

import io
import re
import zipfile

from webmine.outcomes import NotRead, Outcome
from webmine.pages.document import Document
from webmine.pages.unpacking import xml_parts

CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_MAX_TITLE_CHARACTERS = 200
_STYLES = "p[style-name='Title'] => h1:fresh"
_EQUATION = re.compile(rb"<(m:oMath(?:Para)?)(?: [^<>]*[^/])?>.*?(?:</\1>|\Z)", re.DOTALL)
_OPERATOR = re.compile(rb'<m:chr m:val="([^"<]*)" ?/>')  # such as the sign of a sum
_TAG = re.compile(rb"<(/?[\w:]+)[^<>]*>")
# How the parts of an equation are written on one line.
_OPENINGS = {
    b"m:sup": b"^(",
    b"m:sub": b"_(",
    b"m:num": b"(",
    b"m:den": b"/(",
    b"m:rad": "√(".encode(),
    b"m:d": b"(",
}
_SIGNS = _OPENINGS | {b"/" + tag: b")" for tag in _OPENINGS}
_CELL = re.compile(r"<t[dh][ >].*?</t[dh]>", re.DOTALL)
_BACK_TO_NOTE = re.compile(r' ?<a href="#(?:foot|end)note-ref-[^"]*">↑</a>')
_NOTE_MARK = re.compile(r'<sup><a href="#(?:foot|end)note-[^"]*" id="([^"]*)">(\[\d+\])</a></sup>')
_NOTE = re.compile(r'<li id="((?:foot|end)note)-([^"]*)">(?:<p>)?')


def is_word(body: bytes, declared_type: str) -> bool:
    if not body.startswith(b"PK\x03\x04"):
        return False
    try:
        return any(name.startswith("word/document") for name in zipfile.ZipFile(io.BytesIO(body)).namelist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return declared_type == CONTENT_TYPE


def read_word(body: bytes, url: str = "") -> Document:
    """Give all its text, with the footnotes at the end. Raises NotRead for a damaged file or a zip bomb."""
    from webmine.pages.html import read_html

    document = read_html(word_to_html(body), url, keep="all")
    for segment in document.segments:
        segment.is_content = True
    first_line = document.text.partition("\n")[0]
    document.title = first_line if len(first_line) <= _MAX_TITLE_CHARACTERS else document.title
    return document


def word_to_html(body: bytes) -> str:
    import mammoth

    try:
        # Only the description of a picture is of use, so its bytes are never unpacked.
        without_bytes = mammoth.images.img_element(lambda image: {})
        file = _with_equations_as_text(xml_parts(body))
        html = mammoth.convert_to_html(file, style_map=_STYLES, convert_image=without_bytes).value
    except NotRead:
        raise
    except Exception as error:  # Mammoth passes on whatever its zip and XML readers raise
        raise NotRead(Outcome.UNREADABLE, f"a damaged Word document ({error})"[:200]) from None
    # Word wraps the text of every cell in a paragraph, which would give each cell a line of its own.
    html = _CELL.sub(lambda cell: cell[0].replace("<p>", "").replace("</p>", " "), html)
    return _with_numbered_notes(html)


def _with_equations_as_text(parts: dict[str, bytes]) -> io.BytesIO:
    """Mammoth drops equations, so give it a copy of the XML parts in which they are plain text."""

    def as_run(equation: re.Match[bytes]) -> bytes:
        text = _OPERATOR.sub(rb"\1", equation[0])
        text = _TAG.sub(lambda tag: b"" if tag[0].endswith(b"/>") else _SIGNS.get(tag[1], b""), text)
        return b"<w:r><w:t>%s</w:t></w:r>" % re.sub(rb"(?<=[_^])\((\w+)\)", rb"\1", text)

    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as plain:
        for name, xml in parts.items():
            plain.writestr(name, _EQUATION.sub(as_run, xml))
    return copy


def _with_numbered_notes(html: str) -> str:
    """Put the same mark, such as [1], in the text and before its note."""
    marks = dict(_NOTE_MARK.findall(html))
    html = _NOTE_MARK.sub(r" \2", _BACK_TO_NOTE.sub("", html))
    return _NOTE.sub(lambda note: f"{note[0]}{marks.get(f'{note[1]}-ref-{note[2]}', '')} ", html)
