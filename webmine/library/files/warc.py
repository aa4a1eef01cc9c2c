"""The pages in a WARC file, read one at a time."""

import gzip
import io
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from webmine.errors import InputError
from webmine.outcomes import Outcome
from webmine.pages.reading import MAX_BYTES
from webmine.urls import MAX_URL_LENGTH

_GZIP_MAGIC = b"\x1f\x8b"
_WITH_CONTENT = ("response", "resource", "conversion")
_BLOCK_BYTES = 2**16


class Capture(NamedTuple):
    url: str
    body: bytes
    content_type: str


def is_warc(path: Path) -> bool:
    return path.name.lower().endswith((".warc", ".warc.gz"))


def captures(path: Path, passed_over: Counter[str]) -> Iterator[Capture]:
    """Give each web address's successful answers, and count the others in `passed_over` by their reason.

    Raises InputError for a file that is cut off or damaged, after giving every whole record before that.
    """
    from warcio.archiveiterator import WARCIterator
    from warcio.exceptions import ArchiveLoadFailed

    whole = 0
    try:
        with path.open("rb") as file:
            stream = _Stream(file)
            records = WARCIterator(stream)
            for record in records:
                if not record.rec_headers.get_header("Content-Length"):
                    raise EOFError
                found = _capture(record)
                while record.raw_stream.read(_BLOCK_BYTES):
                    pass
                if record.raw_stream.limit:
                    raise EOFError
                whole += 1
                if isinstance(found, Capture):
                    yield found
                elif found:
                    passed_over[found] += 1
            if stream.is_cut or records.offset < stream.tell():
                raise EOFError
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (EOFError, ArchiveLoadFailed, AttributeError) as error:  # warcio's, when a header is missing
        if not whole:
            raise InputError(f"{path} is not a WARC file, or is cut off in its first record.") from error
        raise InputError(
            f"{path} is cut off or damaged after record {whole:,}. The pages before that were kept."
        ) from error


def _capture(record: Any) -> Capture | str | None:
    """The record's page, or why it is passed over. None for the records that only describe others."""
    url = record.rec_headers.get_header("WARC-Target-URI") or ""
    is_page = url.lower().startswith(("http://", "https://")) and not url.endswith("/robots.txt")
    if record.rec_type not in _WITH_CONTENT or not is_page:
        return None
    if (headers := record.http_headers) and headers.get_statuscode() != "200":
        return f"HTTP {headers.get_statuscode()[:3]}"
    if len(url.encode(errors="replace")) > MAX_URL_LENGTH:
        return Outcome.BAD_ADDRESS
    if record.rec_headers.get_header("WARC-Truncated"):
        return "cut short by their crawler"
    content_type = headers.get_header("Content-Type") if headers else record.content_type
    return Capture(url, record.content_stream().read(MAX_BYTES + 1), content_type or "")


class _Stream:
    """The file's bytes, unzipped. warcio would unzip them too, but says nothing when they end early."""

    def __init__(self, file: io.BufferedReader) -> None:
        self._file = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_MAGIC) else file
        self._position = 0
        self.is_cut = False

    def read(self, size: int = -1) -> bytes:
        try:
            data = b"" if self.is_cut else self._file.read1(size)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            data, self.is_cut = b"", True
        self._position += len(data)
        return data

    def tell(self) -> int:
        return self._position
