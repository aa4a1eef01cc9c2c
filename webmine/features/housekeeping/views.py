"""Renaming and deleting a collection, and removing pages. A page asks before anything is deleted."""

from flask import Blueprint, flash, g, render_template, request, url_for
from werkzeug import Response

from webmine.errors import in_app
from webmine.features.housekeeping.collections import Tidied, delete_collection, rename_collection
from webmine.features.housekeeping.queries import idle_size, largest_sites
from webmine.features.housekeeping.removing import (
    allow_again,
    count_removable,
    list_removed,
    remove_pages,
    site_named,
)
from webmine.text.messages.wording import counted
from webmine.toolkit.screens import MenuEntry, Paging, collection, collections, done

views = Blueprint("housekeeping", __name__)
MENU = [MenuEntry("Collection", 46, "Tidy up", "housekeeping.tidy", "bin")]
_SUGGESTED_SITES = 200


@views.get("/tidy")
def tidy() -> str:
    with collection().read() as connection:
        sites = largest_sites(connection, collection().name, _SUGGESTED_SITES)
    removed = list_removed(collection())
    return render_template("housekeeping/tidy.html", sites=sites, removed=removed, paging=Paging.asked())


@views.post("/tidy/rename")
def rename() -> Response:
    old, new = collection().name, request.form["name"].strip()
    tidied = rename_collection(collection(), new)
    return _done(f"Renamed {old!r} to {new!r}.", tidied, url_for(".tidy", collection=new))


@views.get("/tidy/delete")
def ask_to_delete() -> str:
    name = collection().name
    with collection().write() as connection:
        size = idle_size(connection, name)
    return render_template(
        "housekeeping/confirm.html",
        question=f"Delete “{name}”?",
        consequence=f"Its {counted(size, 'page')}, and its reading lists, sets, categories, runs and report, "
        "are deleted for good.",
        button="Delete the collection",
        values=[],
    )


@views.post("/tidy/delete")
def delete() -> Response:
    name = collection().name
    tidied = delete_collection(collection())
    return _done(f"Deleted {name!r} and its {counted(tidied.pages, 'page')}.", tidied, url_for("runs.home"))


@views.get("/tidy/remove")
def ask_to_remove() -> str:
    urls, site = request.args.getlist("url"), request.args.get("site", "").strip()
    size = count_removable(collection(), urls, site=site)
    return render_template(
        "housekeeping/confirm.html",
        question=f"Remove {counted(size, 'page')}{f' of {site_named(site)}' if site else ''}?",
        consequence="A removed page is deleted for good from the collection, its sets and its lists. "
        "Crawls leave it out until you allow it again.",
        button="Remove",
        values=[*(("url", url) for url in urls), *([("site", site)] if site else [])],
    )


@views.post("/tidy/remove")
def remove() -> Response:
    name = collection().name
    tidied = remove_pages(collection(), request.form.getlist("url"), site=request.form.get("site", ""))
    g.pop("collections")  # the last imported page takes its collection out of the menu
    after = url_for(".tidy" if name in collections() else "runs.home")
    return _done(f"Removed {counted(tidied.pages, 'page')}.", tidied, after)


@views.post("/tidy/allow")
def allow() -> Response:
    allow_again(collection(), [request.form["name"]])
    return done("The next crawl may store it again.", ".tidy")


def _done(message: str, tidied: Tidied, url: str) -> Response:
    response = done(message, url=url)
    for note in tidied.notes:
        flash(in_app(note), "warning")
    return response
