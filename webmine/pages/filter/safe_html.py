"""Write a page out with its layout and styles, and with nothing that runs or that names an unliked term."""

import re
import zlib
from collections.abc import Collection
from functools import cache
from html import escape
from urllib.parse import unquote, urljoin, urlsplit

import nh3
from selectolax.lexbor import LexborHTMLParser, LexborNode

from webmine.text.matching.terms import TermFinder

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; img-src * data: file:; media-src * file:; font-src * data: file:; "
    "style-src * file: 'unsafe-inline'; form-action 'none'; base-uri 'none'"
)
_MORE_TAGS = """
    address audio big button dialog fieldset font form input label legend link main menu meter nobr optgroup
    option picture progress search section select source style textarea tfoot video
    math mfrac mi mn mo mover mroot mrow msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover
    svg circle clipPath defs ellipse g line linearGradient marker mask path polygon polyline radialGradient
    rect stop symbol text tspan use
"""
_ATTRIBUTES = """
    align alink alt background bgcolor border cellpadding cellspacing checked class clear color cols colspan
    controls coords datetime dir disabled display face for headers height hidden href hspace id label lang
    link max media min multiple name nowrap open placeholder poster rel reversed role rows rowspan scope
    selected shape size sizes span src srcset start style text title type usemap valign value vlink vspace
    width clip-path clip-rule cx cy d dx dy fill fill-opacity fill-rule font-family font-size gradientUnits
    marker-end mask offset opacity points preserveAspectRatio r rx ry stop-color stroke stroke-dasharray
    stroke-linecap stroke-linejoin stroke-width text-anchor transform viewBox x x1 x2 y y1 y2
"""
_TAGS = frozenset(nh3.ALLOWED_TAGS | set(_MORE_TAGS.split()))
_ALLOWED = frozenset(_ATTRIBUTES.split())
_DROPPED = (
    "annotation, annotation-xml, canvas, datalist, desc, embed, foreignObject, iframe, metadata, noembed, "
    "noframes, script, template, title, link:not([rel~=stylesheet i]), svg style, math style"
)
_OUTSIDE_SEGMENTS = "select, rp, rt, video, audio, svg"  # their text is in no segment, so was never weighed
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # the page may be written to a terminal
_CUSTOM_TAG = re.compile(r"[a-z][a-z0-9]*(?:-[a-z0-9]+)+")
_DOCTYPE = re.compile(
    r"""<!doctype\s+html(?:\s+public(?:\s+"(?:-//W3C|https?://www\.w3\.org)[\w\s./-]*")+)?""", re.I
)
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

    def __init__(self, unliked: TermFinder, base: str, spared: Collection[str] = ()) -> None:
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


def write_safely(tree: LexborHTMLParser, source: str, title: str, scrubber: Scrubber) -> str:
    """`source` is the page as it came, whose doctype decides how browsers lay it out. Changes the tree."""
    _prepare(tree, scrubber)
    custom = {node.tag for node in tree.css("*") if node.tag and _CUSTOM_TAG.fullmatch(node.tag)}
    cleaner = nh3.Cleaner(
        tags={*_TAGS, *(tag for tag in custom if not scrubber.holds_unliked(tag))},
        clean_content_tags={"script"},
        attributes={"*": set(_ALLOWED)},
        generic_attribute_prefixes={"aria-", "data-"},
        attribute_filter=scrubber.attribute,
        url_schemes=scrubber.schemes,
        link_rel=None,
    )
    styles = "".join(node.html or "" for node in tree.css("head style, head link"))
    doctype = _DOCTYPE.search(source, 0, 2000)
    return assemble(
        title,
        cleaner.clean(styles),
        cleaner.clean(tree.body.inner_html or "") if tree.body else "",
        doctype=f"{doctype[0]}>\n" if doctype else "",
        html_attributes=_attributes(tree.root, scrubber),
        body_attributes=_attributes(tree.body, scrubber),
    )


def assemble(
    title: str,
    styles: str,
    body: str,
    *,
    doctype: str = "<!doctype html>\n",
    html_attributes: str = "",
    body_attributes: str = "",
) -> str:
    """A whole page around safe markup. The policy would stop a script even if one were left."""
    page = (
        f'{doctype}<html{html_attributes}><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{CONTENT_SECURITY_POLICY}">\n'
        '<meta name="referrer" content="no-referrer">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n{styles}</head>\n<body{body_attributes}>{body}</body></html>\n"
    )
    return _CONTROL.sub(" ", page)


def _prepare(tree: LexborHTMLParser, scrubber: Scrubber) -> None:
    for node in tree.css(_DROPPED):
        _drop(node)
    for selector in ("option", _OUTSIDE_SEGMENTS):  # one option need not cost its whole list
        for node in tree.css(selector):
            if scrubber.holds_unliked(node.text()) or scrubber.holds_unliked(node.text(separator=" ")):
                _drop(node)
    for node in tree.css("noscript"):
        node.unwrap(delete_empty=True)
    for node in tree.css("img[data-src]"):  # no script will come to load it
        node.attrs["src"] = node.attrs["data-src"] or node.attrs.get("src") or ""
    for node in tree.css("style"):
        if (css := node.first_child) is not None:
            css.replace_with(scrubber.style_sheet(node.text()))


def _drop(node: LexborNode) -> None:
    if node.tag in ("svg", "iframe", "select"):
        node.insert_before(" ")  # its neighbours were read as two words
    node.decompose(recursive=False)


def _attributes(node: LexborNode | None, scrubber: Scrubber) -> str:
    """Of <html> and <body>, which nh3 leaves out."""
    given = node.attributes if node else {}
    kept = {name: scrubber.attribute("body", name, given[name] or "") for name in given if name in _ALLOWED}
    return "".join(f' {name}="{escape(value)}"' for name, value in kept.items() if value is not None)
