"""Reading lists and their corrections, and recommendations from what is stored."""

import io

from flask import Blueprint, abort, render_template, request, send_file
from werkzeug import Response

from webmine.features.housekeeping import file_stem
from webmine.features.reading_lists import corrections, queries
from webmine.features.reading_lists.handout import gather_handout
from webmine.features.reading_lists.keywords import keyword_key
from webmine.features.reading_lists.overview import reading_section
from webmine.features.reading_lists.places import Sections
from webmine.features.reading_lists.recommending import recommend
from webmine.features.reading_lists.results import reading_lists
from webmine.store.profiles import list_profiles, load_profile
from webmine.store.summaries import load_page
from webmine.toolkit.screens import MenuEntry, collection, collections, done, page_link, store, whole_number

views = Blueprint("reading", __name__)
MENU = [
    MenuEntry("Explore", 13, "Reading lists", "reading.lists", "book"),
    MenuEntry("Explore", 14, "Recommend", "reading.recommendations", "star"),
]


@views.get("/reading")
def lists() -> str:
    with store().read() as connection:
        reading = reading_section(connection, collection().name, page_link)
        waiting = queries.unsearched(connection, collection().name).values()
    return render_template("reading_lists/reading.html", reading=reading, unsearched=waiting)


@views.get("/reading/keyword")
def keyword() -> str:
    with store().read() as connection:
        found = reading_lists(connection, collection().name, request.args["keyword"])
        searched = queries.arguments_of(connection, collection().name, keyword_key(request.args["keyword"]))
    if not found:
        abort(404, "This keyword has not been searched in this collection.")
    source = searched["source"] if searched.get("source") in collections() else collection().name
    return render_template("reading_lists/keyword.html", list=found[0], source=source)


@views.app_template_global()
def has_reading_lists() -> bool:
    with store().read() as connection:
        return bool(queries.searched_collections(connection))


@views.get("/reading/pin")
def pin() -> str:
    """Offer a stored page and its sections to the topics of every collection."""
    with store().read() as connection:
        found = load_page(connection, collection().name, request.args.get("id", 0, int))
        if found is None:
            abort(404, "There is no such page in this collection.")
        page = queries.page_with_parts(connection, found.collection, found.url)
        topics = {
            name: queries.keywords(connection, name) for name in queries.searched_collections(connection)
        }
    sections, position = Sections(page), request.args.get("passage", 0, int)
    openings = [] if "#" in page.url else sections.openings.values()
    parts = [(one.url_in(page.url), sections.name(one.anchor)) for one in openings]
    begun = [one.url_in(page.url) for one in openings if one.position <= position]
    return render_template(
        "reading_lists/pin.html",
        page=page,
        topics=topics,
        parts=[(page.url, "No section in particular"), *parts],
        opened_at=begun[-1] if begun else page.url,
    )


@views.post("/reading/tier")
def choose_tier() -> Response:
    keyword, url, tier = (request.form[name] for name in ("keyword", "url", "to"))
    return done(corrections.set_tier(collection(), keyword, url, tier), ".keyword", keyword=keyword)


@views.post("/reading/move")
def move() -> Response:
    keyword, url, to = (request.form[name] for name in ("keyword", "url", "to"))
    corrections.move_reading(collection(), keyword, url, -1 if to == "up" else 1)
    return done("Moved. The high readings are pinned in this order.", ".keyword", keyword=keyword)


@views.post("/reading/note")
def note() -> Response:
    corrections.set_note(collection(), keyword := request.form["keyword"], text := request.form["note"])
    return done(
        "Saved the note." if text.strip() else "The topic has no note now.", ".keyword", keyword=keyword
    )


@views.post("/reading/book")
def add_book() -> Response:
    title, author, part, link = (request.form.get(name, "") for name in ("title", "author", "part", "link"))
    minutes = whole_number("minutes", "The minutes") if request.form.get("minutes", "").strip() else None
    book = queries.Book(title, author, part, link, minutes)
    corrections.add_book(collection(), keyword := request.form["keyword"], book)
    return done("Added the book to the high readings.", ".keyword", keyword=keyword)


@views.post("/reading/book/remove")
def remove_book() -> Response:
    keyword = request.form["keyword"]
    corrections.remove_book(collection(), keyword, whole_number("number", "The book's number"))
    return done("Removed the book.", ".keyword", keyword=keyword)


@views.post("/reading/remove")
def remove_keyword() -> Response:
    corrections.remove_keywords(collection(), [keyword := request.form["keyword"]])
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
