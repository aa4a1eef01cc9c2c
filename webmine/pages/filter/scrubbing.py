"""Unliked terms in what no segment shows: attributes, addresses and style sheets."""

import re
import zlib
from collections.abc import Collection
from functools import cache
from urllib.parse import unquote, urljoin, urlsplit

from webmine.text.matching.terms import Terms

_NAME_ATTRIBUTES = frozenset({"class", "id", "name", "for", "headers", "usemap"})
_ADDRESS_ATTRIBUTES = frozenset({"href", "src", "poster", "background"})
_STRING = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_CSS_PIECE = re.compile(
    r"(?P<comment>/\*.*?(?:\*/|\Z)|<!--)"
    rf"|url\(\s*+(?P<address>{_STRING}|[^)]*+)\s*+\)?"
    rf"|@import\s*+(?P<sheet>{_STRING})"
    rf"|(?P<string>{_STRING})"
    r"|(?P<mark>[.#]?)(?P<name>(?:[^\W\d]|-)[\w-]*+)",
    re.I | re.S,
)
_LIKE_A_TAG = re.compile(r"<(?=[a-zA-Z/!?])")
_CSS_ESCAPE = re.compile(r"\\(?:0*([0-9a-f]{1,5})\s?|(.))", re.I | re.S)
_UNSAFE_IN_CSS_ADDRESS = re.compile(r"""[\x00-\x20"\\<>]""")
_SOURCE_CANDIDATE = re.compile(r"([^\s,]\S*[^\s,]|[^\s,])(\s+[\d.]+[wx])?")
_ADDRESS_PIECE = re.compile(r"%[0-9a-fA-F]{2}|[^\W_]")
_ADDRESS_WORD = re.compile(r"(?:%[89a-fA-F][0-9a-fA-F]|[^\W_])+|%[0-9a-fA-F]{2}")


class Scrubber:
    """Makes addresses absolute and takes unliked terms out of values, keeping what they do where it can.

    `spared` are the values of links and images that the profile has weighed and shown.
    """

    def __init__(self, unliked: Terms, base: str, spared: Collection[str] = ()) -> None:
        self._base, self._spared = base, spared
        self.holds_unliked = cache(lambda value: bool(unliked.found_in_name(value)))
        self.schemes = {"http", "https", "mailto", "tel", "data"}
        if base.startswith("file:"):
            self.schemes.add("file")

    def attribute(self, tag: str, name: str, value: str) -> str | None:
        """The value to write, or None to leave the attribute out."""
        if name == "style":
            return self.style_sheet(value)
        if name in _NAME_ATTRIBUTES or (name == "href" and value.startswith("#")):
            return self._names(value)
        if name in _ADDRESS_ATTRIBUTES:
            is_needed = tag == "link" or value in self._spared
            return self._address(value, is_needed, is_embedded=name != "href")
        if name == "srcset":
            return self._source_set(value)
        if name.startswith(("data-", "aria-")) and self.holds_unliked(name):
            return None
        return value if value in self._spared or not self.holds_unliked(value) else None

    def style_sheet(self, css: str) -> str:
        return _LIKE_A_TAG.sub("< ", _CSS_PIECE.sub(self._css_piece, css))

    def _css_piece(self, piece: re.Match[str]) -> str:
        if piece["comment"]:
            return " "
        if piece["string"]:
            return '""' if self.holds_unliked(_unescape(piece[0])) else piece[0]
        if piece["name"]:
            if not self.holds_unliked(piece["name"]):
                return piece[0]
            if piece["mark"]:
                return piece["mark"] + _alias(piece["name"])
            return "".join(f"\\{ord(letter):06x}" for letter in piece[0]) + " "  # it may be a word of CSS
        written = _unescape((piece["sheet"] or piece["address"]).strip().strip("\"'"))
        address = self._address(written, is_needed=bool(piece["sheet"]), is_embedded=True) or ""
        quoted = _UNSAFE_IN_CSS_ADDRESS.sub(lambda unsafe: _percent_encoded(unsafe[0]), address)
        return f'{"@import " if piece["sheet"] else ""}url("{quoted}")'

    def _names(self, value: str) -> str:
        """Style sheets and links within the page get the same aliases, so they still apply."""
        if not self.holds_unliked(value):
            return value
        names = re.sub(r"[^\s#]+", lambda n: _alias(n[0]) if self.holds_unliked(n[0]) else n[0], value)
        return _alias(value) if self.holds_unliked(names) else names

    def _address(self, written: str, is_needed: bool, is_embedded: bool) -> str | None:
        if not written.strip() or (self.holds_unliked(written) and not is_needed):
            return None
        try:
            address = written if written.startswith("#") else urljoin(self._base, written.strip())
            scheme = urlsplit(address).scheme
        except ValueError:
            return None
        if (scheme and scheme not in self.schemes) or (scheme == "data" and not is_embedded):
            return None
        return address if written in self._spared else self._veiled(address)

    def _veiled(self, address: str) -> str:
        """The same address to a browser, with no unliked term to be read in it."""
        if not self.holds_unliked(address):
            return address
        scheme, colon, rest = address.partition(":") if urlsplit(address).scheme else ("", "", address)
        is_phrase = not any(map(self.holds_unliked, _ADDRESS_WORD.findall(rest)))

        def veil(word: re.Match[str]) -> str:
            if word[0].isdigit() or not (is_phrase or self.holds_unliked(word[0])):
                return word[0]
            return _ADDRESS_PIECE.sub(lambda p: p[0] if len(p[0]) > 1 else _percent_encoded(p[0]), word[0])

        return scheme + colon + _ADDRESS_WORD.sub(veil, rest)

    def _source_set(self, value: str) -> str | None:
        candidates = [(self._address(a, False, True), size) for a, size in _SOURCE_CANDIDATE.findall(value)]
        return ", ".join(address + size for address, size in candidates if address) or None


def _alias(name: str) -> str:
    return f"w{zlib.crc32(unquote(name).encode(errors='replace')):08x}"


def _percent_encoded(text: str) -> str:
    return "".join(f"%{byte:02X}" for byte in text.encode(errors="replace"))


def _unescape(css: str) -> str:
    return _CSS_ESCAPE.sub(lambda escape: escape[2] or chr(int(escape[1], 16)), css)
