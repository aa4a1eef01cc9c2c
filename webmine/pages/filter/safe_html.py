"""Write a page out with its layout and styles, and with nothing that runs or that names an unliked term."""

import re
from html import escape

import nh3
from selectolax.lexbor import LexborHTMLParser, LexborNode

from webmine.pages.filter.scrubbing import Scrubber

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
