"""Searching a collection, and its sets."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from webmine.errors import InputError
from webmine.features.categories import TAXONOMY_PREFIX, shown_taxonomy
from webmine.features.explore import queries, sets
from webmine.features.explore.criteria import ORDERS, STATES, TIERS, Criteria
from webmine.features.explore.finding import Found, find, find_nearest
from webmine.features.explore.links import (
    asked_criteria,
    search_link,
    state_parameter,
    value_parameter,
    way_back,
)
from webmine.store.fulltext.index import Index
from webmine.store.pages import find_page
from webmine.store.prepared import storable
from webmine.store.summaries import count_gone, first_line
from webmine.text.matching.query import is_plain
from webmine.text.messages.wording import counted
from webmine.toolkit.screens import MenuEntry, Paging, collection, done, taxonomy_name, whole_number

views = Blueprint("explore", __name__)
MENU = [
    MenuEntry("Explore", 10, "Search", "explore.search", "search"),
    MenuEntry("Explore", 11, "Sets", "explore.list_sets", "sets"),
]
views.add_app_template_global(search_link)
views.add_app_template_global(way_back)


@views.get("/explore")
def search() -> ResponseReturnValue:
    name, criteria, paging, topics = collection().name, asked_criteria(), Paging.asked(), shown_taxonomy()
    order, problem, nearest = request.args.get("order") or ORDERS[0], None, None
    try:
        found = find(collection(), criteria, order=order, limit=paging.size, offset=paging.offset, wait=False)
        if paging.number == max(paging.last(found.total), 1):
            nearest = find_nearest(collection(), criteria)
    except InputError as error:
        found, problem = Found(0, []), error.message
    with collection().read() as connection:
        choices = {
            **queries.suggestions(connection, name)._asdict(),
            "tiers": TIERS if queries.has_searches(connection, name) else (),
            "sets": sets.list_sets(collection()),
            "orders": ORDERS,
            "gone": count_gone(connection, name),
            "languages": list(filter(None, Index(connection, name).languages)),
        }
        example = find_page(connection, name, storable(criteria.like_page)) if criteria.like_page else None
        page_ids = [match.page_id for match in found.matches + (nearest.matches if nearest else [])]
        filed = queries.filings_of(connection, name, taxonomy_name(), page_ids)
    return render_template(
        "explore/explore.html",
        criteria=criteria,
        found=found,
        nearest=nearest,
        example=example,
        example_title=example and (example.title or first_line(example.text) or example.url),
        is_plain=not problem and is_plain(criteria.query),
        filed=filed,
        problem=problem,
        paging=paging,
        taxonomy=topics,
        choices=choices,
        narrowings=_narrowings(criteria),
    ), 400 if problem else 200


@views.get("/sets")
def list_sets() -> str:
    return render_template("explore/sets.html", sets=sets.list_sets(collection()))


@views.post("/sets/save")
def save_set() -> ResponseReturnValue:
    return _saved(sets.save_set(collection(), request.form["name"], asked_criteria(), wait=False))


@views.post("/sets/combine")
def combine_sets() -> ResponseReturnValue:
    form = request.form
    return _saved(sets.combine_sets(collection(), form["name"], form["operation"], form.getlist("set")))


@views.post("/sets/sample")
def sample_set() -> ResponseReturnValue:
    size, seed = whole_number("size", "The size"), whole_number("seed", "The seed")
    return _saved(sets.sample_set(collection(), request.form["name"], size, request.form["set"], seed))


@views.post("/sets/delete")
def delete_set() -> ResponseReturnValue:
    name = request.form["set"]
    sets.delete_set(collection(), name)
    return done(f"Deleted the set {name!r}. Its pages stay in the collection.", ".list_sets")


def _saved(saved: sets.PageSet) -> ResponseReturnValue:
    return done(f"Saved {counted(saved.size, 'page')} as the set {saved.name!r}.", ".list_sets")


def _narrowings(criteria: Criteria) -> list[tuple[str, str, str]]:
    """Return the label, parameter and value of each filter that only a count's link sets."""
    shown = [(STATES.get(state, state), *state_parameter(state)) for state in criteria.only]
    for name, value in criteria.values:
        taxonomy = name.removeprefix(TAXONOMY_PREFIX)
        what = name.replace("_", " ").capitalize() if taxonomy == name else f"Category in “{taxonomy}”"
        shown.append((f"{what}: {f'exactly “{value}”' if value else 'any'}", *value_parameter(name, value)))
    return shown + [(f"Cites {criteria.cites}", "cites", criteria.cites)] * bool(criteria.cites)
