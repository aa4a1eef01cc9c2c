"""Lets the PDF reader hand its scans to someone else, and be called again with what they say."""

import hashlib
from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

if TYPE_CHECKING:
    from webmine.pages.pdf.reflow import PrintedLine

T = TypeVar("T")
ScannedPage: TypeAlias = "list[PrintedLine] | str"  # its lines, or why it could not be read
KnownScans: TypeAlias = dict[str, dict[int, ScannedPage]]  # by the file's key, and the page's number

_known: ContextVar[KnownScans] = ContextVar("known scans")


class OcrWanted(BaseException):
    """It is no Exception, which readers turn into the outcome `unreadable`."""

    def __init__(self, data: bytes, numbers: list[int]) -> None:
        super().__init__(data, numbers)
        self.data, self.numbers, self.key = data, numbers, hashlib.sha256(data).hexdigest()


def without_ocr(known: KnownScans, work: Callable[..., T], *arguments: Any) -> T | OcrWanted:
    """The result of the work, or the first scan that it meets and that is not known."""
    token = _known.set(known)
    try:
        return work(*arguments)
    except OcrWanted as wanted:
        return wanted.with_traceback(None)
    finally:
        _known.reset(token)


def scanned_pages(
    data: bytes, numbers: list[int], read_here: Callable[[bytes, int], ScannedPage]
) -> dict[int, ScannedPage]:
    if (known := _known.get(None)) is None:
        return {number: read_here(data, number) for number in numbers}
    if (wanted := OcrWanted(data, numbers)).key not in known:
        raise wanted
    return known[wanted.key]
