"""Reading and editing a taxonomy."""

from dataclasses import replace
from urllib.parse import urlsplit

from flask import Blueprint, current_app, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webmine.errors import InputError
from webmine.features.categories import edits, seen
from webmine.features.categories.categories import Seen, Stale
from webmine.features.categories.loading import (
    Taxonomy,
    list_taxonomies,
    load_taxonomy,
    members,
    require_taxonomy,
    set_aside_members,
)
from webmine.features.categories.overview import topic_section
from webmine.features.categories.queries.taxonomies import MAIN_TAXONOMY, taxonomy_rows
from webmine.features.categories.recipe import PARTITIONS, Recipe
from webmine.features.explore import list_sets
from webmine.text.messages.wording import counted
from webmine.toolkit.screens import (
    MenuEntry,
    Paging,
    collection,
    collections,
    done,
    page_link,
    store,
    taxonomy_name,
    whole_number,
)

views = Blueprint("categories", __name__)
MENU = [MenuEntry("Understand", 20, "Categories", "categories.overview", "groups")]
views.add_app_template_filter(seen.write_category, "seen")
views.add_app_template_filter(seen.write_passage, "seen_passage")


def shown_taxonomy() -> Taxonomy | None:
    return load_taxonomy(collection(), taxonomy_name())


@views.app_template_global()
def taxonomy_names() -> list[str]:
    with collection().read() as connection:
        return [row.name for row in taxonomy_rows(connection, collection().name)]


@views.app_template_global()
def category_link(number: int) -> str:
    return url_for("categories.category", number=number)


@views.errorhandler(Stale)
def refuse_stale(error: Stale) -> ResponseReturnValue:
    """A category's address may by now be another's, so its forms lead to the overview."""
    flash(str(error), "error")
    current_app.extensions["refused_forms"].keep()
    back = _referrer()
    is_of_category = urlsplit(back).path.rpartition("/")[2].isdigit()
    return redirect(back if back and not is_of_category else url_for(".overview"), 303)


@views.get("/categories")
def overview() -> str:
    found = shown_taxonomy()
    # Changed pages take a scan to find, so only the classifier's page counts them too.
    unfiled = collections()[collection().name] - found.filed if found and not found.recipe.set_name else 0
    return render_template(
        "categories/categories.html",
        taxonomy=found,
        topics=found and topic_section(store(), found, page_link),
        unfiled=unfiled,
        sets=list_sets(collection()),
        partitions=PARTITIONS,
    )


@views.get("/categories/<int:number>")
def category(number: int) -> str:
    found, paging = require_taxonomy(collection(), taxonomy_name()), Paging.asked()
    return render_template(
        "categories/category.html",
        taxonomy=found,
        category=found.category(number),
        members=members(store(), found, number, paging.offset, paging.size),
        paging=paging,
    )


@views.get("/categories/aside")
def set_aside() -> str:
    found, paging = require_taxonomy(collection(), taxonomy_name()), Paging.asked()
    shown = set_aside_members(store(), found, paging.offset, paging.size)
    return render_template("categories/set_aside.html", taxonomy=found, members=shown, paging=paging)


@views.post("/categories/cluster")
def cluster() -> ResponseReturnValue:
    from webmine.features.categories.topics import cluster_collection

    form, is_new = request.form, "new" in request.form
    page_set, name = form.get("set") or None, form.get("name", "").strip() or None
    if name and not is_new:
        shown_taxonomy()  # refuses one that was dropped meanwhile
    known = {other.name.casefold(): other.recipe for other in list_taxonomies(collection())}
    k = whole_number("k", "The number of categories") if form.get("k", "").strip() else None
    earlier = known.get((name or page_set or MAIN_TAXONOMY).casefold(), Recipe())
    recipe = replace(earlier, k=k, set_name=page_set, by=form.get("by"))
    topics = cluster_collection(collection(), recipe, taxonomy=name, new=is_new)
    made = topics.taxonomy
    summary = f"{counted(made.pages, 'page')} in {counted(len(made.categories), 'category', 'categories')}."
    return done(" ".join([summary, *topics.notes]), ".overview", taxonomy=made.name)


@views.post("/categories/evaluate")
def evaluate() -> ResponseReturnValue:
    from webmine.features.categories.evaluate import evaluate_taxonomy

    evaluate_taxonomy(collection(), taxonomy=taxonomy_name())
    return redirect(url_for(".overview", _anchor="evaluation"), 303)


@views.post("/categories/create")
def create() -> ResponseReturnValue:
    name, query = request.form["name"], request.form["query"].strip() or None
    return done(edits.create_category(collection(), name, query, taxonomy=taxonomy_name()), ".overview")


@views.post("/categories/<int:number>/rename")
def rename(number: int) -> ResponseReturnValue:
    summary = edits.rename_category(
        collection(), _shown(number), request.form["name"], taxonomy=taxonomy_name()
    )
    return done(summary, ".category", number=number)


@views.post("/categories/<int:number>/merge")
def merge(number: int) -> ResponseReturnValue:
    both = [_shown(number), _chosen("other", "The other category")]
    summary = edits.merge_categories(collection(), both, taxonomy=taxonomy_name())
    return done(summary, ".category", number=number)


@views.post("/categories/<int:number>/split")
def split(number: int) -> ResponseReturnValue:
    parts = whole_number("parts", "The number of parts")
    summary = edits.split_category(collection(), _shown(number), parts, taxonomy=taxonomy_name())
    return done(summary, ".overview")


@views.post("/categories/<int:number>/delete")
def delete(number: int) -> ResponseReturnValue:
    summary = edits.delete_category(collection(), _shown(number), taxonomy=taxonomy_name())
    return done(summary, ".overview")


@views.post("/categories/move")
def move() -> ResponseReturnValue:
    """Pages are moved from several lists, so this leads back to the one that it came from."""
    urls, passages = request.form.getlist("url"), request.form.getlist("passage")
    if not (urls or passages):
        raise InputError("Tick the pages or passages to move first.")
    target, name = _chosen("to", "The category"), taxonomy_name()
    if passages:
        chosen = list(map(seen.read_passage, passages))
        summary = edits.move_passages(collection(), chosen, target, taxonomy=name)
    else:
        summary = edits.move_pages(collection(), urls, target, taxonomy=name)
    return done(summary, url=_referrer() or url_for(".category", number=int(target)))


@views.post("/categories/undo", defaults={"is_redo": False})
@views.post("/categories/redo", defaults={"is_redo": True})
def reverse(is_redo: bool) -> ResponseReturnValue:
    """This leads back to the screen that it came from, unless that showed a category which is gone."""
    step = whole_number("step", "The step") if "step" in request.form else None
    summary = edits.reverse(collection(), taxonomy_name(), is_redo=is_redo, seen=step)
    back = _referrer()
    if isinstance(shown := seen.read_category(request.form.get("category", "")), Seen):
        after = require_taxonomy(collection(), taxonomy_name()).categories
        if not any(
            c.number == shown and (c.name == shown.name or c.size + c.passages == shown.extent) for c in after
        ):
            back = ""
    return done(summary, url=back or url_for(".overview"))


@views.post("/categories/drop")
def drop() -> ResponseReturnValue:
    return done(edits.drop_taxonomy(collection(), request.form["name"]), ".overview", taxonomy=None)


def _shown(number: int) -> int:
    """Return the category of the address, with what its form showed of it."""
    shown = seen.read_category(request.form.get("category", ""))
    return shown if shown is not None and shown == number else number


def _chosen(field: str, what: str) -> int:
    return seen.read_category(request.form[field]) or whole_number(field, what)


def _referrer() -> str:
    """Return the screen that sent the form; empty if that is not one of ours."""
    return request.referrer if urlsplit(request.referrer or "").netloc == request.host else ""
