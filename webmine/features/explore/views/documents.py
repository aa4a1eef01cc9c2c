"""One stored page in its several forms."""

import io
from typing import Any, NamedTuple

import nh3
from flask import Blueprint, Response, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue
from sqlalchemy import Row

from webmine.features.cases import references
from webmine.features.categories import shown_taxonomy
from webmine.features.explore import queries
from webmine.features.explore.criteria import Criteria
from webmine.features.explore.prose import ShownBlock, lay_out, matches_in
from webmine.features.tables import record_tables
from webmine.files.names import SUFFIXES, readable_name
from webmine.pages.document import Record
from webmine.pages.judgments.fields import is_judgment, listed
from webmine.pages.reading import FileType, decode, kind_of
from webmine.store.fulltext.index import Index
from webmine.store.packing import unpack_outline, unpack_segments
from webmine.store.pages import load_records, load_source, whole_outline
from webmine.store.prepared import Source
from webmine.store.summaries import load_page
from webmine.text.matching.query import wanted_phrases
from webmine.toolkit.screens import collection, taxonomy_name

views = Blueprint("documents", __name__)
views.record_once(lambda state: state.app.extensions.update(page_endpoint="documents.page"))  # for page_link
SHOWN_CHARACTERS = 500_000
_MOST_LISTED = 500  # matches, headings, or parts that were left out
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


class Forms(NamedTuple):
    """What is stored of a page besides its text."""

    source: str | None  # its kind
    records: list[Record]
    left_out: list[str]


@views.get("/page")
def page() -> str:
    row, topics, view = stored_page(), shown_taxonomy(), request.args.get("view", "text")
    with collection().read() as connection:
        filed = queries.filings_of(connection, row.collection, taxonomy_name(), [row.id])
    forms = forms_of(row)
    if view not in ("left-out", "records") and (view, forms.source) != ("original", "html"):
        view = "text"
    blocks = _blocks(row) if view == "text" else []
    return render_template(
        "explore/page.html",
        page=row,
        view=view,
        blocks=blocks,
        matches=list(matches_in(blocks)),
        is_cut=len(row.text) > SHOWN_CHARACTERS,
        forms=forms,
        tables=record_tables([(row, forms.records)]),
        most_listed=_MOST_LISTED,
        taxonomy=topics,
        filing=filed.get(row.id),
        references=references(collection(), row.id) if is_judgment(row.fields) else None,
        overruled_by=listed(row.fields, "overruled_by"),
        citator=listed(row.fields, "citator"),
    )


@views.get("/page/original")
def original() -> ResponseReturnValue:
    """HTML to show in a frame; anything else as a download."""
    row = stored_page()
    with collection().read() as connection:
        source = load_source(connection, row.collection, row.url)
    if source is None:
        abort(404, "This page came as text, or a pipeline changed its text, so it has no original.")
    if (kind := _kind(source)) is FileType.HTML:
        return sandboxed(decode(source.body, source.content_type))
    name = readable_name(row.title, row.url) + SUFFIXES[kind]
    return send_file(io.BytesIO(source.body), as_attachment=True, download_name=name)


def stored_page() -> Row[Any]:
    page_id = request.args.get("id", 0, int)
    with collection().read() as connection:
        row = load_page(connection, collection().name, page_id)
    return row or abort(404, "There is no such page in this collection.")


def forms_of(row: Row[Any]) -> Forms:
    with collection().read() as connection:
        source = load_source(connection, row.collection, row.url)
        return Forms(
            _kind(source).value if source else None,
            load_records(connection, row.id),
            _left_out(queries.parts_of(connection, row.id)[1], row.text),
        )


def sandboxed(html: str) -> Response:
    """A stored page in which nothing runs, loads or leads anywhere.

    The policy alone would stop scripts and loads, but not hints such as <link rel=preconnect>.
    """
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


def _left_out(segments: bytes | None, text: str) -> list[str]:
    """The lines that `text` lacks, segment by segment. What a profile blocked is not stored, so not here."""
    lines, whole = set(map(_plain, text.split("\n"))), _plain(text)
    pieces = []
    for segment in unpack_segments(segments):
        missing = [line for line in segment.text.split("\n") if line.strip() and _plain(line) not in lines]
        # A PDF or a judgment may break the lines of its text elsewhere than those of its segments.
        if missing and not (segment.is_content and _plain(segment.text) in whole):
            pieces.append("\n".join(missing))
    return pieces


def _plain(text: str) -> str:
    return " ".join(text.split())


def _kind(source: Source) -> FileType:
    return kind_of(source.body, source.content_type)


def _blocks(row: Row[Any]) -> list[ShownBlock]:
    """The text, with the query's words marked and the passage that the address names set off."""
    with collection().read() as connection:
        phrases = wanted_phrases(
            queries.Search(Index(connection, row.collection), Criteria(request.args.get("q", ""))).query
        )
        outline = unpack_outline(queries.parts_of(connection, row.id)[0])
        whole = whole_outline(connection, row.collection, row.url, outline)
    passage = request.args.get("passage", type=int)
    return lay_out(row.text[:SHOWN_CHARACTERS], outline, whole, phrases, row.language, passage)
