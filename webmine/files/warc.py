"""Web archives: the pages in a WARC or WACZ file, read one at a time, and writing a WARC file."""

import gzip
import io
import json
import math
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from webmine import __version__
from webmine.errors import InputError
from webmine.files.atomic import chosen_file
from webmine.outcomes import NotRead, Outcome
from webmine.pages.reading import MAX_BYTES
from webmine.pages.unpacking import MIB, Allowance, Budget, checked_zip, too_large
from webmine.urls import MAX_URL_LENGTH

NOT_A_CAPTURE = "This is no capture of the original HTTP headers: only each source's type and time are kept."
_OPTIONS = "Webmine-Reading"  # a header of the records that webmine writes
_SUFFIXES = (".warc", ".warc.gz")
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
    options: dict[str, Any] | None = None  # how webmine read it, if it wrote the record


def is_warc(path: Path) -> bool:
    return path.name.lower().endswith(_SUFFIXES)


def is_web_archive(path: Path) -> bool:
    return is_warc(path) or path.suffix.lower() == ".wacz"


def captures(path: Path, passed_over: Counter[str]) -> Iterator[Capture]:
    """Give each web address's successful answers, and count the others in `passed_over` by their reason.

    Raises InputError for a file that is cut off, damaged or too large, after every whole record before that.
    """
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            budgets = Budget(size, _PASSED_OVER), Budget(size)
            if is_warc(path):
                yield from _records(file, str(path), passed_over, *budgets)
                return
            archive = checked_zip(file, is_wanted=lambda name: name.endswith(_SUFFIXES))
            names = [name for name in archive.namelist() if name.endswith(_SUFFIXES) and "/._" not in name]
            if not names:
                raise InputError(
                    f"{path} holds no WARC file. If it holds WACZ files, unzip it and import those."
                )
            for name in names:
                with archive.open(name) as part:
                    yield from _records(part, f"{name} in {path}", passed_over, *budgets)
    except NotRead as reason:
        raise InputError(f"{path} is {reason}.") from None
    except zipfile.BadZipFile as error:
        raise InputError(f"{path} is not a WACZ file, or is cut off or damaged.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


def _records(
    file: Any, name: str, passed_over: Counter[str], unpacked: Budget, pages: Budget
) -> Iterator[Capture]:
    from warcio.archiveiterator import WARCIterator
    from warcio.exceptions import ArchiveLoadFailed

    whole = 0
    try:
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
        raise InputError(f"{name} is {reason}.{kept}") from None
    except (EOFError, ArchiveLoadFailed, AttributeError) as error:  # warcio's, when a header is missing
        if not whole:
            raise InputError(f"{name} is not a WARC file, or is cut off in its first record.") from error
        raise InputError(
            f"{name} is cut off or damaged after record {whole:,}. The pages before that were kept."
        ) from error


def _capture(record: Any, budget: Budget) -> Capture | str | None:
    """The record's page, or why it is passed over. None for the records that only describe others."""
    url = record.rec_headers.get_header("WARC-Target-URI") or ""
    is_page = url.lower().startswith(("http://", "https://")) and not url.endswith("/robots.txt")
    options = _options(record)
    if record.rec_type not in _WITH_CONTENT or not (is_page or (url and options is not None)):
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
    return Capture(url, body, content_type or "", _captured_at(record), options)


def _options(record: Any) -> dict[str, Any] | None:
    with suppress(TypeError, ValueError, RecursionError):
        return dict(json.loads(record.rec_headers.get_header(_OPTIONS)))
    return None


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


def write_warc(path: Path, collection: str, sources: Iterable[Capture | str]) -> int:
    """A bare address is a page without a source, which a record names. Returns the number of the others."""
    from warcio.warcwriter import WARCWriter

    about = {"software": f"webmine {__version__}", "format": "WARC File Format 1.0", "isPartOf": collection}
    written = 0
    with chosen_file(path) as draft, draft.open("wb") as file:
        writer = WARCWriter(file, gzip=path.suffix.lower() == ".gz")
        writer.write_record(
            writer.create_warcinfo_record(_one_line(path.name), about | {"description": NOT_A_CAPTURE})
        )
        for source in sources:
            writer.write_record(_record_of(source, writer))
            written += isinstance(source, Capture)
    return written


def _record_of(source: Capture | str, writer: Any) -> Any:
    from warcio.statusandheaders import StatusAndHeaders

    if isinstance(source, str):
        note = b"note: no source of this page was kept\r\n"
        return writer.create_warc_record(
            _uri(source), "metadata", io.BytesIO(note), len(note), "application/warc-fields"
        )
    url, body, content_type, at, options = source
    content_type = _one_line(content_type) or "application/octet-stream"
    own = {
        "WARC-Date": f"{datetime.fromtimestamp(at, UTC):%Y-%m-%dT%H:%M:%SZ}",
        _OPTIONS: json.dumps(options),
    }
    if not url.startswith(("http://", "https://")):
        return writer.create_warc_record(
            _uri(url), "resource", io.BytesIO(body), len(body), content_type, own
        )
    # Most readers look only at responses.
    http = StatusAndHeaders(
        "200 OK", [("Content-Type", content_type), ("Content-Length", str(len(body)))], "HTTP/1.1"
    )
    return writer.create_warc_record(
        _uri(url), "response", io.BytesIO(body), len(body), "", own, http_headers=http
    )


def _uri(url: str) -> str:
    return re.sub(r"\s", lambda found: quote(found[0]), url)


def _one_line(text: str) -> str:
    return " ".join(text.split())
