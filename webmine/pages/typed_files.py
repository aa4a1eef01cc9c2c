"""Files that people type and save, such as profiles, timetables and tables."""

import codecs
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from webmine.errors import InputError

MAX_BYTES = 2**20
T = TypeVar("T")
_BYTE_ORDER_MARKS = {  # the longer first
    codecs.BOM_UTF32_LE: "utf-32le",
    codecs.BOM_UTF32_BE: "utf-32be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16le",
    codecs.BOM_UTF16_BE: "utf-16be",
}


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode_saved(data: bytes) -> Decoded:
    """Decode text as its byte order mark says, else as UTF-8, else as Windows-1252, which Excel saves.

    For what cannot be either, as most Chinese and Japanese text cannot, the encoding is guessed.
    """
    mark = next((mark for mark in _BYTE_ORDER_MARKS if data.startswith(mark)), b"")
    for encoding in (_BYTE_ORDER_MARKS.get(mark, "utf-8"), "windows-1252"):
        with suppress(UnicodeDecodeError):
            return Decoded(data[len(mark) :].decode(encoding), encoding)
    from charset_normalizer import detect

    encoding = (detect(data)["encoding"] or "utf-8").lower()
    return Decoded(data.decode(encoding, "replace"), encoding)


def read_typed_file(path: Path, kind: str, parse: Callable[[str], T]) -> T:
    """Every InputError names the file."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"The {kind} {path} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"The {kind} {path} is larger than {MAX_BYTES // 2**20} MiB.")
    text = decode_saved(data).text
    if "\ufffd" in text or "\0" in text:
        raise InputError(f"The {kind} {path} is not UTF-8 text. Save it as plain text in UTF-8.")
    try:
        return parse(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
