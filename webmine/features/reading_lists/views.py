"""Reading lists and their corrections, and recommendations from what is stored."""

import io

from flask import Blueprint, abort, render_template, request, send_file
from werkzeug import Response

from webmine.features.housekeeping import file_stem
from webmine.features.reading_lists.corrections import remove_keywords, set_tier
from webmine.features.reading_lists.handout import gather_handout
from webmine.features.reading_lists.overview import reading_section
from webmine.features.reading_lists.queries import unsearched
from webmine.features.reading_lists.recommending import recommend
from webmine.features.reading_lists.results import reading_lists
from webmine.store.profiles import list_profiles, load_profile
from webmine.toolkit.screens import MenuEntry, collection, done, page_link, store

views = Blueprint("reading", __name__)
MENU = [
    MenuEntry("Explore", 13, "Reading lists", "reading.lists", "book"),
    MenuEntry("Explore", 14, "Recommend", "reading.recommendations", "star"),
]


@views.get("/reading")
def lists() -> str:
    with store().read() as connection:
        reading = reading_section(connection, collection().name, page_link)
        waiting = unsearched(connection, collection().name).values()
    return render_template("reading_lists/reading.html", reading=reading, unsearched=waiting)


@views.get("/reading/keyword")
def keyword() -> str:
    with store().read() as connection:
        found = reading_lists(connection, collection().name, request.args["keyword"])
    if not found:
        abort(404, "This keyword has not been searched in this collection.")
    return render_template("reading_lists/keyword.html", list=found[0])


@views.post("/reading/tier")
def choose_tier() -> Response:
    keyword, url, tier = (request.form[name] for name in ("keyword", "url", "to"))
    return done(set_tier(collection(), keyword, url, tier), ".keyword", keyword=keyword)


@views.post("/reading/remove")
def remove_keyword() -> Response:
    remove_keywords(collection(), [keyword := request.form["keyword"]])
    return done(f"Removed “{keyword}”. Its pages stay in the collection.", ".lists")


@views.get("/handout.<extension>")
def handout(extension: str) -> Response:
    from webmine.features.reading_lists.handout_formats import FORMATS  # python-docx is slow to load

    write = FORMATS.get(f".{extension}") or abort(404, "There is no such format.")
    content = io.BytesIO(write(gather_handout(collection())))
    name = f"{file_stem(collection().name)}-handout.{extension}"
    return send_file(content, as_attachment=True, download_name=name)


@views.get("/recommend")
def recommendations() -> str:
    name, query = collection().name, request.args.get("q", "").strip()
    profile = load_profile(store(), chosen) if (chosen := request.args.get("profile")) else None
    found = (
        recommend(store(), name, query, profile=profile, wait=False)
        if query or (profile and profile.like)
        else None
    )
    return render_template(
        "reading_lists/recommend.html", found=found, query=query, profiles=list_profiles(store())
    )
