"""Reading lists and their corrections, and recommendations from what is stored."""

from flask import Blueprint, abort, render_template, request
from werkzeug import Response

from webmine.library.explore.profiles import list_profiles, load_profile
from webmine.library.search.corrections import describe_choice, remove_keywords, set_tier
from webmine.library.search.recommend import recommend
from webmine.library.search.results import reading_lists
from webmine.store.search.syllabus import unsearched
from webmine.web.reports.sections import reading_section
from webmine.web.views.context import collection, done, page_link, store

views = Blueprint("reading", __name__)
_LONGEST_ADDRESS = 200  # the message travels in a cookie


@views.get("/reading")
def lists() -> str:
    with store().read() as connection:
        reading = reading_section(connection, collection(), page_link)
        waiting = unsearched(connection, collection()).values()
    return render_template("app/reading.html", reading=reading, unsearched=waiting)


@views.get("/reading/keyword")
def keyword() -> str:
    with store().read() as connection:
        found = reading_lists(connection, collection(), request.args["keyword"])
    if not found:
        abort(404, "This keyword has not been searched in this collection.")
    return render_template("app/keyword.html", list=found[0])


@views.post("/reading/tier")
def choose_tier() -> Response:
    keyword, url, tier = (request.form[name] for name in ("keyword", "url", "to"))
    set_tier(store(), collection(), keyword, url, tier)
    return done(describe_choice(url[:_LONGEST_ADDRESS], keyword, tier), ".keyword", keyword=keyword)


@views.post("/reading/remove")
def remove_keyword() -> Response:
    remove_keywords(store(), collection(), [keyword := request.form["keyword"]])
    return done(f"Removed “{keyword}”. Its pages stay in the collection.", ".lists")


@views.get("/recommend")
def recommendations() -> str:
    name, query = collection(), request.args.get("q", "").strip()
    profile = load_profile(store(), chosen) if (chosen := request.args.get("profile")) else None
    found = (
        recommend(store(), name, query, profile=profile, wait=False)
        if query or (profile and profile.like)
        else None
    )
    return render_template("app/recommend.html", found=found, query=query, profiles=list_profiles(store()))
