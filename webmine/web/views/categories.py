"""Reading and editing a taxonomy."""

from dataclasses import replace
from urllib.parse import urlsplit

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webmine.errors import InputError
from webmine.library.explore.sets import list_sets
from webmine.library.taxonomy import edits
from webmine.library.taxonomy.loading import list_taxonomies, members, require_taxonomy
from webmine.library.taxonomy.recipe import PARTITIONS, Recipe
from webmine.store.taxonomy.taxonomies import MAIN_TAXONOMY
from webmine.text.wording import counted
from webmine.web.sections import topic_section
from webmine.web.views.context import (
    Paging,
    collection,
    collections,
    done,
    page_link,
    store,
    taxonomy,
    taxonomy_name,
    whole_number,
)

views = Blueprint("categories", __name__)


@views.get("/categories")
def overview() -> str:
    found = taxonomy()
    # Changed pages take a scan to find, so only the classifier's page counts them too.
    unfiled = collections()[collection()] - found.filed if found and not found.recipe.set_name else 0
    return render_template(
        "app/categories.html",
        taxonomy=found,
        topics=found and topic_section(store(), found, page_link),
        unfiled=unfiled,
        sets=list_sets(store(), collection()),
        partitions=PARTITIONS,
    )


@views.get("/categories/<int:number>")
def category(number: int) -> str:
    found, paging = require_taxonomy(store(), collection(), taxonomy_name()), Paging.asked()
    return render_template(
        "app/category.html",
        taxonomy=found,
        category=found.category(number),
        members=members(store(), found, number, paging.offset, paging.size),
        paging=paging,
    )


@views.post("/categories/cluster")
def cluster() -> ResponseReturnValue:
    from webmine.library.taxonomy.topics import cluster_collection

    form = request.form
    page_set = form.get("set") or None
    name = form.get("name", "").strip() or page_set or MAIN_TAXONOMY
    known = {other.name.casefold(): other.recipe for other in list_taxonomies(store(), collection())}
    k = whole_number("k", "The number of categories") if form.get("k", "").strip() else None
    recipe = replace(known.get(name.casefold(), Recipe()), k=k, set_name=page_set, by=form.get("by"))
    topics = cluster_collection(store(), collection(), recipe, taxonomy=name)
    made = topics.taxonomy
    summary = f"{counted(made.pages, 'page')} in {counted(len(made.categories), 'category', 'categories')}."
    return done(" ".join([summary, *topics.notes]), ".overview", taxonomy=made.name)


@views.post("/categories/evaluate")
def evaluate() -> ResponseReturnValue:
    from webmine.library.taxonomy.evaluate import evaluate_taxonomy

    evaluate_taxonomy(store(), collection(), taxonomy=taxonomy_name())
    return redirect(url_for(".overview", _anchor="evaluation"), 303)


@views.post("/categories/create")
def create() -> ResponseReturnValue:
    name, query = request.form["name"], request.form["query"].strip() or None
    return done(
        edits.create_category(store(), collection(), name, query, taxonomy=taxonomy_name()), ".overview"
    )


@views.post("/categories/<int:number>/rename")
def rename(number: int) -> ResponseReturnValue:
    summary = edits.rename_category(
        store(), collection(), number, request.form["name"], taxonomy=taxonomy_name()
    )
    return done(summary, ".category", number=number)


@views.post("/categories/<int:number>/merge")
def merge(number: int) -> ResponseReturnValue:
    both = [number, whole_number("other", "The other category")]
    summary = edits.merge_categories(store(), collection(), both, taxonomy=taxonomy_name())
    return done(summary, ".category", number=number)


@views.post("/categories/<int:number>/split")
def split(number: int) -> ResponseReturnValue:
    parts = whole_number("parts", "The number of parts")
    return done(
        edits.split_category(store(), collection(), number, parts, taxonomy=taxonomy_name()), ".overview"
    )


@views.post("/categories/<int:number>/delete")
def delete(number: int) -> ResponseReturnValue:
    return done(edits.delete_category(store(), collection(), number, taxonomy=taxonomy_name()), ".overview")


@views.post("/categories/move")
def move() -> ResponseReturnValue:
    """Pages are moved from several lists, so this leads back to the one that it came from."""
    if not (urls := request.form.getlist("url")):
        raise InputError("Tick the pages to move first.")
    target = whole_number("to", "The category")
    flash(edits.move_pages(store(), collection(), urls, target, taxonomy=taxonomy_name()))
    is_ours = urlsplit(request.referrer or "").netloc == request.host
    return redirect(request.referrer if is_ours else url_for(".category", number=target), 303)


@views.post("/categories/undo")
def undo() -> ResponseReturnValue:
    return done(edits.undo(store(), collection(), taxonomy=taxonomy_name()), ".overview")


@views.post("/categories/drop")
def drop() -> ResponseReturnValue:
    return done(edits.drop_taxonomy(store(), collection(), request.form["name"]), ".overview", taxonomy=None)
