"""What Word and PowerPoint files share: a zip of XML parts, with equations and properties."""

import io
import re
import zipfile
from typing import Any

from webmine.pages.properties import author_field, stated_title
from webmine.pages.unpacking import parse_xml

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


def repacked(parts: dict[str, bytes], run: bytes) -> io.BytesIO:
    """A file of just these parts. The libraries drop equations, so each becomes a `run` of plain text."""

    def as_run(equation: re.Match[bytes]) -> bytes:
        text = _OPERATOR.sub(rb"\1", equation[0])
        text = _TAG.sub(lambda tag: b"" if tag[0].endswith(b"/>") else _SIGNS.get(tag[1], b""), text)
        return run % re.sub(rb"(?<=[_^])\((\w+)\)", rb"\1", text)

    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as plain:
        for name, xml in parts.items():
            plain.writestr(name, _EQUATION.sub(as_run, xml))
    return copy


def title_and_fields(parts: dict[str, bytes], text: str) -> tuple[str, dict[str, Any]]:
    core = parse_xml(parts.get("docProps/core.xml", b"<none/>"))
    return stated_title(core.findtext("{*}title", "")), author_field([core.findtext("{*}creator", "")], text)
