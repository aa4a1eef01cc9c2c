"""A stored page, made fit to show: nothing in it runs, loads or leads anywhere."""

import nh3
from flask import Response

_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)
_TAGS = nh3.ALLOWED_TAGS | {"style", "main", "section", "font", "tfoot", "address", "label"}
_REMOVED_WITH_CONTENT = {"script", "title", "svg", "template", "iframe", "select", "noscript", "noembed"}
_ATTRIBUTES = {
    "*": {"class", "id", "style", "dir", "lang", "title", "align", "hidden", "width", "colspan", "rowspan"},
    "img": {"alt", "src"},
    "ol": {"start"},
    "details": {"open"},
}
# The page's own style sheets are elsewhere, so it needs a readable default.
_OPENING = (
    '<!doctype html><meta charset="utf-8"><title>Stored page</title><style>'
    "body{margin:1.5rem;background:#fff;color:#1d2529;font:15px/1.5 sans-serif}"
    "a{color:#14656e}pre{white-space:pre-wrap}"
    "body:focus-visible{outline:none}html:has(:focus-visible)::after{content:'';position:fixed;inset:0;"
    "border:3px solid #14656e;pointer-events:none}</style>"
    "<body tabindex=0>"  # the keys scroll a frame only while something in it has the focus
)


def sandboxed(html: str) -> Response:
    """The policy alone would stop scripts and loads, but not hints such as <link rel=preconnect>."""
    cleaned = nh3.clean(
        html,
        tags=_TAGS,
        clean_content_tags=_REMOVED_WITH_CONTENT,
        attributes=_ATTRIBUTES,
        attribute_filter=lambda _tag, name, value: (
            value if name != "src" or value.startswith("data:") else None
        ),
        url_schemes={"data"},
        link_rel=None,
    )
    return Response(_OPENING + cleaned, headers={"Content-Security-Policy": _POLICY})
