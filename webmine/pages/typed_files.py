"""Files that people type and save, such as profiles, timetables and tables."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

from webmine.errors import InputError

MAX_BYTES = 2**20
T = TypeVar("T")
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of every empty file


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode_saved(data: bytes) -> Decoded:
    """Decode text as its byte order mark says, else as UTF-8, else as Windows-1252, which Excel saves."""
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    return Decoded(decoded.unicode_markup or "", decoded.original_encoding or "utf-8")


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
