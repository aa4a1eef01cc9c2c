"""The budget of a container: how much a zip, a Parquet file or a gzipped one may unpack to.

Honest files shrink to a tenth or a thirtieth, so the budget grows with the packed size, and a large file is
read. What a reader holds in memory at once has a fixed ceiling too.
"""

import copy
import io
import math
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from lxml import etree

from webmine.outcomes import NotRead, Outcome

MIB = 2**20
MAX_PARTS = 10_000
MAX_TEXT_BYTES = 20 * MIB  # of one cell, or between two tags
MAX_OFFICE_BLOCKS = 100_000
_OFFICE_BLOCK = re.compile(rb"<[wa]:(?:p|tr|tc|br)[ />]")
_BYTES_PER_PACKED_BYTE = 100
_ELEMENTS_PER_PACKED_BYTE = 10


@dataclass(frozen=True)
class Allowance:
    """What any file may unpack to, however small it is, and what none may, however large."""

    free_bytes: int = 64 * MIB
    free_elements: int = 250_000  # tags and attributes, or cells
    most_bytes: float = math.inf
    most_elements: float = math.inf


STREAMED = Allowance()
HELD_WHOLE = Allowance(most_bytes=32 * MIB, most_elements=1_000_000)


class Budget:
    def __init__(self, packed_bytes: int, allowance: Allowance = STREAMED) -> None:
        self._most_bytes = min(
            allowance.free_bytes + _BYTES_PER_PACKED_BYTE * packed_bytes, allowance.most_bytes
        )
        self._most_elements = min(
            allowance.free_elements + _ELEMENTS_PER_PACKED_BYTE * packed_bytes, allowance.most_elements
        )
        self._bytes = self._elements = 0

    def spend(self, size: int = 0, elements: int = 0) -> None:
        """Count what has just been unpacked. Raises NotRead once it is too much."""
        self._bytes += size
        self._elements += elements
        if self._bytes > self._most_bytes:
            raise too_large(f"it unpacks to over {self._most_bytes // MIB:,.0f} MiB")
        if self._elements > self._most_elements:
            raise too_large(f"it unpacks to over {self._most_elements:,.0f} elements")


def too_large(cause: str) -> NotRead:
    return NotRead(Outcome.TOO_LARGE, cause)


def check_text_size(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise too_large(f"one cell or text in it is over {MAX_TEXT_BYTES // MIB} MiB")


def checked_zip(
    file: IO[bytes], allowance: Allowance = STREAMED, is_wanted: Callable[[str], bool] = bool
) -> zipfile.ZipFile:
    """The zip, of which the parts with wanted names are known to fit the budget.

    They are unpacked once without being kept, which is quick beside any parser. Raises NotRead when they do
    not fit, and BadZipFile for any damage.
    """
    file_size = file.seek(0, io.SEEK_END)
    try:
        archive = zipfile.ZipFile(file)
        if len(archive.infolist()) > MAX_PARTS:
            raise too_large(f"it has over {MAX_PARTS:,} parts")
        parts = [part for part in archive.infolist() if is_wanted(part.filename)]
        budget = Budget(min(sum(part.compress_size for part in parts), file_size), allowance)
        for part in parts:
            _measure(archive, part, budget)
    except NotRead:
        raise
    except Exception as error:  # zipfile has half a dozen kinds for a damaged or locked file
        raise zipfile.BadZipFile(str(error)) from error
    return archive


@contextmanager
def damage_named(kind: str) -> Iterator[None]:
    """The libraries pass on whatever their zip and XML readers raise."""
    try:
        yield
    except NotRead:
        raise
    except Exception as error:
        raise NotRead(Outcome.UNREADABLE, f"a damaged {kind} ({error})"[:200]) from None


def _is_xml(name: str) -> bool:
    return name.endswith((".xml", ".rels"))


def parse_xml(xml: bytes) -> etree._Element:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, huge_tree=True))


def xml_parts(body: bytes, is_wanted: Callable[[str], bool] = _is_xml) -> dict[str, bytes]:
    """The XML of an Office file or a book, by the name of its part. Raises as `checked_zip` does."""
    archive = checked_zip(io.BytesIO(body), HELD_WHOLE, is_wanted)
    parts = {name: archive.read(name) for name in archive.namelist() if is_wanted(name)}
    if any(b"<!ENTITY" in xml.replace(b"\0", b"") for xml in parts.values()):  # NULs: it may be UTF-16
        raise too_large("it defines XML entities, which can unpack without end")
    if sum(len(_OFFICE_BLOCK.findall(xml)) for xml in parts.values()) > MAX_OFFICE_BLOCKS:
        raise too_large(f"it has over {MAX_OFFICE_BLOCKS:,} paragraphs, rows, cells and line breaks")
    return parts


def _measure(archive: zipfile.ZipFile, part: zipfile.ZipInfo, budget: Budget) -> None:
    if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("an unusual compression")  # which zipfile cannot unpack piece by piece
    whole = copy.copy(part)
    whole.file_size = 2**63  # the size that it declares may be false
    since_tag = 0
    with archive.open(whole) as stream:
        while block := stream.read(MIB):
            budget.spend(len(block), block.count(b"<") - block.count(b"</") + block.count(b"="))
            since_tag = len(block) - block.rfind(b"<") if b"<" in block else since_tag + len(block)
            check_text_size(since_tag)
