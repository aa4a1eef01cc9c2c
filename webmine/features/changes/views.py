"""What the runs found new, changed and gone, and the history of one page."""

from flask import Blueprint, Response, abort, render_template, request, url_for

from webmine.features.changes.digest_files import render_feed
from webmine.features.changes.queries import reading
from webmine.features.changes.queries.saving import count_waiting
from webmine.store.summaries import load_page
from webmine.toolkit.layout import outside_link
from webmine.toolkit.screens import MenuEntry, Paging, collection

views = Blueprint("changes", __name__)
STYLE_SHEETS = ["changes.css"]
MENU = [MenuEntry("Collection", 40, "Changes", "changes.digests", "change")]
_RUNS_A_PAGE, _ENTRIES_A_KIND = 10, 10
_MOST_CHARACTERS = 200_000


@views.get("/changes")
def digests() -> str:
    name, paging = collection().name, Paging.asked(_RUNS_A_PAGE)
    with collection().read() as connection:
        ids = reading.list_digests(connection, name)
        shown = ids[paging.offset :][: paging.size]
        return render_template(
            "changes/changes.html",
            digests=[reading.load_digest(connection, one, _ENTRIES_A_KIND) for one in shown],
            total=len(ids),
            paging=paging,
            checked=reading.last_checked(connection, name),
            waiting=count_waiting(connection, name),
            history_link=_history_link,
            more_link=lambda digest_id, kind: url_for(".of_run", id=digest_id, kind=kind),
        )


@views.get("/changes/run")
def of_run() -> str:
    digest_id, paging = request.args.get("id", 0, int), Paging.asked(50)
    with collection().read() as connection:
        if digest_id not in reading.list_digests(connection, collection().name):
            abort(404, "This collection has no such digest.")
        digest = reading.load_digest(connection, digest_id, 0)
        kind = next((kind for kind in digest.counts if kind == request.args.get("kind")), None)
        if kind is None:
            abort(404, "That run found nothing of this kind.")
        entries = reading.news_of_run(connection, digest_id, kind, paging.size, paging.offset)
    return render_template(
        "changes/changes_of_run.html",
        digest=digest,
        kind=kind,
        entries=entries,
        paging=paging,
        history_link=_history_link,
    )


@views.get("/changes/page")
def of_page() -> str:
    page_id, paging = request.args.get("id", 0, int), Paging.asked(10)
    with collection().read() as connection:
        page = load_page(connection, collection().name, page_id) or abort(
            404, "This collection has no such page."
        )
        entries, total = reading.news_of_page(connection, page_id, paging.size, paging.offset)
        versions = reading.list_versions(connection, page_id)
        version = next((one for one in versions if str(one.id) == request.args.get("version")), None)
        if version is None and "version" in request.args:
            abort(404, "That version is no longer kept.")
        text = reading.version_text(connection, version.id) if version else ""
    return render_template(
        "changes/page_history.html",
        page=page,
        entries=entries,
        total=total,
        paging=paging,
        versions=versions,
        version=version,
        text=text,
        most_characters=_MOST_CHARACTERS,
    )


@views.get("/changes.atom")
def feed() -> Response:
    response = Response(render_feed(collection()), mimetype="application/atom+xml")
    response.add_etag()
    response.make_conditional(request)
    return response


def _history_link(page_id: int | None, url: str) -> str | None:
    return outside_link(None, url) if page_id is None else url_for("changes.of_page", id=page_id)
