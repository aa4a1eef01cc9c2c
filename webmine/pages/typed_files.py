"""Small files that people type, such as profiles and timetables."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from webmine.errors import InputError
from webmine.pages.reading import decode

MAX_BYTES = 2**20
T = TypeVar("T")


def read_typed_file(path: Path, kind: str, parse: Callable[[str], T]) -> T:
    """Every InputError names the file."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"The {kind} {path} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"The {kind} {path} is larger than {MAX_BYTES // 2**20} MiB.")
    text = decode(data)
    if "\ufffd" in text or "\0" in text:
        raise InputError(f"The {kind} {path} is not UTF-8 text. Save it as plain text in UTF-8.")
    try:
        return parse(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
