"""Write small PDF files for tests."""

import textwrap
import zlib
from collections.abc import Sequence

import pypdfium2 as pdfium


def make_pdf(pages: list[str], info: dict[str, str] | None = None) -> bytes:
    """A PDF with a page for each text, in Courier, wrapped at 80 columns. An empty text is like a scan.

    `info` is the document information, such as {"Title": "Bees", "CreationDate": "D:20200131"}.
    """
    drawings = []
    for text in pages:
        lines = [part for line in text.splitlines() for part in textwrap.wrap(line, 80) or [""]]
        height = max(842, 100 + 12 * len(lines))
        drawings.append((f"BT /F 10 Tf 12 TL 50 {height - 50} Td {' '.join(map(_show, lines))} ET", height))
    return _document(drawings, info)


def draw_pdf(*pages: str, rotate: int = 0) -> bytes:
    """A PDF of A4 pages, each given as its operators: see `at` and `scanned`."""
    return _document([(page, 842) for page in pages], more=f"/Rotate {rotate}")


def draw_form(page: str, fields: Sequence[str]) -> bytes:
    """A PDF of one page, with fields that `field` has made."""
    listed = " ".join(f"{7 + index} 0 R" for index in range(len(fields)))
    return _document([(page, 842)], more=f"/Annots [{listed}]", fields=fields, form=f"/Fields [{listed}]")


def field(x: float, y: float, entries: str, width: float = 100) -> str:
    """A form's field on the line that `at` would write."""
    return f"<< /Subtype /Widget /T ({x}-{y}) /Rect [{x} {839 - y} {x + width} {852 - y}] {entries} >>"


def rule(x: float, y: float, to_x: float, to_y: float) -> str:
    return f"{x} {842 - y} m {to_x} {842 - to_y} l S "


def at(x: float, y: float, text: str, size: float = 10) -> str:
    """The operators that draw a text in Courier, at a distance in points from the top left."""
    return f"BT /F {size} Tf {x} {842 - y} Td {_string(text)} Tj ET "


def scanned(pdf: bytes, page: int = 0, rotation: int = 0) -> str:
    """The operators that draw a picture of a page, as wide as the page."""
    bitmap = pdfium.PdfDocument(pdf)[page].render(200 / 72, rotation, grayscale=True)
    pixels = zlib.compress(bitmap.to_numpy().tobytes()).hex()
    image = f"BI /W {bitmap.width} /H {bitmap.height} /BPC 8 /CS /G /F [/AHx /Fl] ID {pixels}> EI"
    return f"q 595 0 0 {595 * bitmap.height / bitmap.width:.1f} 0 0 cm {image} Q "


def _document(
    drawings: list[tuple[str, int]],
    info: dict[str, str] | None = None,
    more: str = "",
    fields: Sequence[str] = (),
    form: str = "",
) -> bytes:
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(drawings)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {form and f'/AcroForm << {form} >>'} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(drawings)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >>",
        "<< " + " ".join(f"/{key} {_string(value)}" for key, value in (info or {}).items()) + " >>",
    ]
    for stream, height in drawings:
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 {height}] {more} "
            f"/Resources << /Font << /F 3 0 R >> >> /Contents {len(objects) + 2} 0 R >>"
        )
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    return _file([*objects, *fields])


def _show(line: str) -> str:
    indent = len(line) - len(line.lstrip())
    return f"[{-600 * indent} {_string(line.strip())}] TJ T*"


def _string(text: str) -> str:
    return f"<{text.encode('cp1252').hex()}>"


def _file(objects: list[str]) -> bytes:
    body = "%PDF-1.4\n"
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010d} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 4 0 R >>\n"
    return f"{body}{table}{trailer}startxref\n{len(body)}\n%%EOF\n".encode("ascii")
