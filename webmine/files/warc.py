"""The pages in a WARC file, read one at a time."""

import gzip
import io
import math
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from webmine.errors import InputError
from webmine.outcomes import NotRead, Outcome
from webmine.pages.reading import MAX_BYTES
from webmine.pages.unpacking import MIB, Allowance, Budget, too_large
from webmine.urls import MAX_URL_LENGTH

_GZIP_MAGIC = b"\x1f\x8b"
_WITH_CONTENT = ("response", "resource", "conversion")
_BLOCK_BYTES = 2**16
_PACKED_BLOCK_BYTES = 2**10  # warcio unzips a block whole, to as much as a thousand times its size
_MAX_HEADER_BYTES = MIB
_ELEMENTS_PER_RECORD = 10
# What is passed over costs little, and a few huge records should not end the file.
_PASSED_OVER = Allowance(free_bytes=512 * MIB)


class Capture(NamedTuple):
    url: str
    body: bytes
    content_type: str
    captured_at: float  # seconds since 1970; 0 if the record does not say


def is_warc(path: Path) -> bool:
    return path.name.lower().endswith((".warc", ".warc.gz"))


def captures(path: Path, passed_over: Counter[str]) -> Iterator[Capture]:
    """Give each web address's successful answers, and count the others in `passed_over` by their reason.

    Raises InputError for a file that is cut off, damaged or too large, after every whole record before that.
    """
    from warcio.archiveiterator import WARCIterator
    from warcio.exceptions import ArchiveLoadFailed

    whole = 0
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            unpacked, pages = Budget(size, _PASSED_OVER), Budget(size)
            stream = _Stream(file, unpacked)
            records = WARCIterator(stream)
            for record in records:
                if not record.rec_headers.get_header("Content-Length"):
                    raise EOFError
                stream.header_bytes_left = math.inf
                found = _capture(record, unpacked)
                while record.raw_stream.read(_BLOCK_BYTES):
                    pass
                if record.raw_stream.limit:
                    raise EOFError
                stream.header_bytes_left = _MAX_HEADER_BYTES
                unpacked.spend(elements=_ELEMENTS_PER_RECORD)
                pages.spend(len(found.body) if isinstance(found, Capture) else 0)
                whole += 1
                if isinstance(found, Capture):
                    yield found
                elif found:
                    passed_over[found] += 1
            if stream.is_cut or records.offset < stream.tell():
                raise EOFError
    except NotRead as reason:
        kept = f" Its pages up to record {whole:,} were kept." if whole else ""
        raise InputError(f"{path} is {reason}.{kept}") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (EOFError, ArchiveLoadFailed, AttributeError) as error:  # warcio's, when a header is missing
        if not whole:
            raise InputError(f"{path} is not a WARC file, or is cut off in its first record.") from error
        raise InputError(
            f"{path} is cut off or damaged after record {whole:,}. The pages before that were kept."
        ) from error


def _capture(record: Any, budget: Budget) -> Capture | str | None:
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
    body = _body(record)
    budget.spend(len(body))
    if len(body) > MAX_BYTES:
        return Outcome.TOO_LARGE
    return Capture(url, body, content_type or "", _captured_at(record))


def _body(record: Any) -> bytes:
    """Cut just past MAX_BYTES. warcio's own `content_stream` reads and unzips each chunk whole."""
    from warcio.bufferedreaders import BufferedReader, ChunkedDataReader

    body: bytes = record.raw_stream.read(MAX_BYTES + 1)
    if len(body) > MAX_BYTES or not (headers := record.http_headers):
        return body
    if headers.get_header("Transfer-Encoding", "").lower() == "chunked":
        body = ChunkedDataReader(io.BytesIO(body)).read()
    encoding = headers.get_header("Content-Encoding", "").lower().removeprefix("x-")
    if encoding in BufferedReader.get_supported_decompressors():
        body = BufferedReader(io.BytesIO(body), _PACKED_BLOCK_BYTES, encoding).read(MAX_BYTES + 1)
    return body


def _captured_at(record: Any) -> float:
    try:
        moment = datetime.fromisoformat(record.rec_headers.get_header("WARC-Date", ""))
    except ValueError:
        return 0
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


class _Stream:
    """The file's bytes, unzipped. warcio would unzip them too, but says nothing when they end early."""

    def __init__(self, file: io.BufferedReader, budget: Budget) -> None:
        self._file = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_MAGIC) else file
        self._budget, self._position = budget, 0
        self.header_bytes_left: float = _MAX_HEADER_BYTES  # warcio holds a header whole, however long
        self.is_cut = False

    def read(self, size: int = -1) -> bytes:
        try:
            data = b"" if self.is_cut else self._file.read1(size)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            data, self.is_cut = b"", True
        self._position += len(data)
        self._budget.spend(len(data))
        self.header_bytes_left -= len(data)
        if self.header_bytes_left < 0:
            raise too_large(f"a record's header is over {_MAX_HEADER_BYTES // MIB} MiB")
        return data

    def tell(self) -> int:
        return self._position
