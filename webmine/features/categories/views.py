"""Reading and editing a taxonomy."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

from flask import Blueprint, current_app, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webmine.errors import InputError, in_app
from webmine.features import categories
from webmine.features.categories import edits
from webmine.features.categories.overview import topic_section
from webmine.features.categories.queries import reading
from webmine.features.categories.taxonomy import (
    MAIN_TAXONOMY,
    PARTITIONS,
    Category,
    Member,
    Recipe,
    Seen,
    Stale,
    Taxonomy,
)
from webmine.store.prepared import digest_of
from webmine.store.sets import load_sets
from webmine.text.messages.wording import counted
from webmine.toolkit.screens import (
    MenuEntry,
    Paging,
    collection,
    collections,
    done,
    page_link,
    taxonomy_name,
    whole_number,
)

views = Blueprint("categories", __name__)
MENU = [
    MenuEntry("Understand", 20, "Categories", "categories.overview", "groups"),
    MenuEntry("Understand", 21, "Classify", "categories.classification", "tag"),
]
_DOUBTFUL_PAGES = 30
# A form names a category or a passage as the screen showed it, so that a stale form can be refused.
_CATEGORY = re.compile(r"([0-9]{1,9})/([0-9]{0,9})/(.*)", re.DOTALL)
_PASSAGE = re.compile(r"([0-9]{1,9})/(\w+)/(.*)", re.DOTALL)


def shown_taxonomy() -> Taxonomy | None:
    return reading.load_taxonomy(collection(), taxonomy_name())


@views.app_template_global()
def taxonomy_names() -> list[str]:
    with collection().read() as connection:
        return [row.name for row in reading.taxonomy_rows(connection, collection().name)]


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
    with collection().read() as connection:
        sets = load_sets(connection, collection().name)
    return render_template(
        "categories/categories.html",
        taxonomy=found,
        topics=found and topic_section(collection(), found, page_link),
        unfiled=unfiled,
        sets=sets,
        partitions=PARTITIONS,
    )


@views.get("/categories/<int:number>")
def category(number: int) -> str:
    found, paging = reading.require_taxonomy(collection(), taxonomy_name()), Paging.asked()
    return render_template(
        "categories/category.html",
        taxonomy=found,
        category=found.category(number),
        members=reading.members(collection(), found, number, offset=paging.offset, limit=paging.size),
        paging=paging,
    )


@views.get("/categories/aside")
def set_aside() -> str:
    found, paging = reading.require_taxonomy(collection(), taxonomy_name()), Paging.asked()
    numbers = (category.number for category in found.deleted)
    shown = reading.members(collection(), found, *numbers, offset=paging.offset, limit=paging.size)
    return render_template("categories/set_aside.html", taxonomy=found, members=shown, paging=paging)


@views.post("/categories/cluster")
def cluster() -> ResponseReturnValue:
    form, is_new = request.form, "new" in request.form
    page_set, name = form.get("set") or None, form.get("name", "").strip() or None
    if name and not is_new:
        shown_taxonomy()  # refuses one that was dropped meanwhile
    known = {other.name.casefold(): other.recipe for other in reading.list_taxonomies(collection())}
    k = whole_number("k", "The number of categories") if form.get("k", "").strip() else None
    earlier = known.get((name or page_set or MAIN_TAXONOMY).casefold(), Recipe())
    recipe = replace(earlier, k=k, set_name=page_set, by=form.get("by"))
    topics = categories.cluster_collection(collection(), recipe, taxonomy=name, new=is_new)
    made = topics.taxonomy
    summary = f"{counted(made.pages, 'page')} in {counted(len(made.categories), 'category', 'categories')}."
    return done(
        " ".join([summary, *filter(None, map(in_app, topics.notes))]), ".overview", taxonomy=made.name
    )


@views.get("/classify")
def classification() -> str:
    found = shown_taxonomy()
    doubtful = found and reading.least_sure(collection(), found, _DOUBTFUL_PAGES)
    unfiled = found and reading.count_unfiled(collection(), found)
    return render_template("categories/classify.html", taxonomy=found, unfiled=unfiled, doubtful=doubtful)


@views.post("/classify")
def classify() -> ResponseReturnValue:
    outcome = categories.classify_pages(collection(), taxonomy=taxonomy_name(), undoable=True)
    return done(outcome.summary if outcome.filed else "Tested the classifiers.", ".classification")


@views.post("/categories/evaluate")
def evaluate() -> ResponseReturnValue:
    categories.evaluate_taxonomy(collection(), taxonomy=taxonomy_name())
    return redirect(url_for(".overview", _anchor="evaluation"), 303)


@views.post("/categories/create")
def create() -> ResponseReturnValue:
    name, query = request.form["name"], request.form["query"].strip() or None
    return done(categories.create_category(collection(), name, query, taxonomy=taxonomy_name()), ".overview")


@views.post("/categories/<int:number>/rename")
def rename(number: int) -> ResponseReturnValue:
    summary = edits.rename_category(
        collection(), _shown(number), request.form["name"], taxonomy=taxonomy_name()
    )
    return done(summary, ".category", number=number)


@views.post("/categories/<int:number>/merge")
def merge(number: int) -> ResponseReturnValue:
    both = [_shown(number), _chosen("other", "The other category")]
    summary = categories.merge_categories(collection(), both, taxonomy=taxonomy_name())
    return done(summary, ".category", number=number)


@views.post("/categories/<int:number>/split")
def split(number: int) -> ResponseReturnValue:
    parts = whole_number("parts", "The number of parts")
    summary = categories.split_category(collection(), _shown(number), parts, taxonomy=taxonomy_name())
    return done(summary, ".overview")


@views.post("/categories/<int:number>/delete")
def delete(number: int) -> ResponseReturnValue:
    summary = categories.delete_category(collection(), _shown(number), taxonomy=taxonomy_name())
    return done(summary, ".overview")


@views.post("/categories/move")
def move() -> ResponseReturnValue:
    """Pages are moved from several lists, so this leads back to the one that it came from."""
    urls, passages = request.form.getlist("url"), request.form.getlist("passage")
    if not (urls or passages):
        raise InputError("Tick the pages or passages to move first.")
    target, name = _chosen("to", "The category"), taxonomy_name()
    if passages:
        chosen = list(map(_read_passage, passages))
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
    if isinstance(shown := _read_category(request.form.get("category", "")), Seen):
        after = reading.require_taxonomy(collection(), taxonomy_name()).categories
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
    shown = _read_category(request.form.get("category", ""))
    return shown if shown is not None and shown == number else number


def _chosen(field: str, what: str) -> int:
    return _read_category(request.form[field]) or whole_number(field, what)


def _referrer() -> str:
    """Return the screen that sent the form; empty if that is not one of ours."""
    return request.referrer if urlsplit(request.referrer or "").netloc == request.host else ""


@views.app_template_filter("seen")
def _write_category(category: Category, whole: bool = False) -> str:
    """`whole` is for an edit that takes all of its pages, which must then be as many as were shown."""
    return f"{category.number}/{category.size + category.passages if whole else ''}/{category.name}"


def _read_category(value: str) -> Seen | None:
    parts = _CATEGORY.fullmatch(value)
    return Seen(int(parts[1]), parts[3], int(parts[2]) if parts[2] else None) if parts else None


@views.app_template_filter("seen_passage")
def _write_passage(member: Member) -> str:
    return f"{member.part}/{digest_of(member.passage or '')}/{member.url}"


def _read_passage(value: str) -> edits.PagePassage:
    if not (parts := _PASSAGE.fullmatch(value)):
        raise InputError(f"{value!r} does not name a passage.")
    return edits.PagePassage(parts[3], int(parts[1]), parts[2])
