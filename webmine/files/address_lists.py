"""Addresses as users type and save them: one after another, in a list, a table or a file of bookmarks."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from webmine.errors import InputError
from webmine.files.tables import Row, read_rows
from webmine.pages.typed_files import decode_saved
from webmine.urls import absolute_url, canonical_url, without_secrets

BARE_ADDRESS = re.compile(r"(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?(?:[/?]\S*)?", re.I)
_BETWEEN_ADDRESSES = re.compile(r"\s*[\s,;]\s*(?=https?://)", re.I)
_ADDRESS = re.compile(r"https?://(?:(?![,;|]https?://|\]\()[^\s<>\"“”\u200b\ufeff])*", re.I)
_BULLET = re.compile(r"(?:[-*•–]|\d+[.)])\s+")
_FILE_NAME = re.compile(r"[^/]*\.(?:pdf|docx?|pptx?|epub|xlsx?|csv|txt|html?|png|jpe?g)", re.I)
_MISTYPED = re.compile(r"//|www\.|\w\.\w+/")
_HEADINGS = ["link", "address", "web address", "website", "href", "uri", "page url", "example"]
_NAMED_ROWS = 10


def split_addresses(text: str) -> list[str]:
    """Return the addresses typed one after another, as written. Raises ValueError if any is not one."""
    urls = [absolute_url(address) for address in _BETWEEN_ADDRESSES.split(text.strip(" ,;"))]
    if None in urls:
        raise ValueError("one or more addresses that start with http:// or https://")
    return distinct(filter(None, urls))


def distinct(urls: Iterable[str]) -> list[str]:
    first: dict[str | None, str] = {}
    for url in urls:
        first.setdefault(canonical_url(url), url)
    return list(first.values())


def read_addresses(path: Path) -> tuple[list[str], list[str]]:
    """Return a file's addresses, and a sentence for each row that is left out. Raises InputError."""
    urls: list[str] = []
    left_out: list[str] = []
    for place, cells in _rows(path, left_out):
        if not any(cells) or cells[0].startswith("#"):
            continue
        written = [_trimmed(found) for cell in cells for found in _ADDRESS.findall(cell)] or _bare(cells)
        if not written and (urls or _MISTYPED.search(" ".join(cells))):  # otherwise it is a title
            left_out.append(f"{place} holds no web address.")
        for address in written:
            if url := absolute_url(address):
                urls.append(url)
            else:
                left_out.append(f"{place}: {without_secrets(address)[:100]!r} is not a web address.")
    if not urls:
        raise InputError(f"{path} lists no address. Give one a row, such as https://example.org/page.")
    if len(left_out) > _NAMED_ROWS:
        left_out[_NAMED_ROWS:] = [f"{len(left_out) - _NAMED_ROWS:,} more rows of {path} are left out."]
    return distinct(urls), left_out


def address_rows(path: Path, on_bad_row: Callable[[InputError], None]) -> Iterator[Row]:
    return read_rows(path, {"url": _HEADINGS}, header_optional=True, on_bad_row=on_bad_row)


def _rows(path: Path, left_out: list[str]) -> Iterator[tuple[str, list[str]]]:
    if path.suffix.lower() in (".html", ".htm") and path.is_file():
        links = LexborHTMLParser(decode_saved(path.read_bytes()).text).css("a[href^=http i]")
        yield from ((str(path), [link.attributes["href"] or ""]) for link in links)
        return
    rows = address_rows(path, lambda error: left_out.append(str(error)))
    yield from ((row.place, row.unnamed or [row.values["url"]]) for row in rows)


def _trimmed(address: str) -> str:
    """Without the punctuation of the sentence or list that it stands in."""
    address = address.rstrip(".,;'’")
    while address.endswith(")") and address.count(")") > address.count("("):
        address = address[:-1].rstrip(".,;")
    return address


def _bare(cells: list[str]) -> list[str]:
    """The first cell such as www.example.org/page, which a browser would open by https."""
    plain = (_BULLET.sub("", cell, count=1).strip(" \"',;") for cell in cells)
    return [
        f"https://{cell}" for cell in plain if BARE_ADDRESS.fullmatch(cell) and not _FILE_NAME.fullmatch(cell)
    ][:1]
