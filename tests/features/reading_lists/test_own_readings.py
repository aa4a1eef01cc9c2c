"""Sections and pages that a teacher pins, their order, notes and books: from the app to each handout."""

import io

import docx
import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from tests.searches import add_search, article
from tests.stored import add_pages
from tests.web.visiting import client_for, notice, post, texts
from webmine import api
from webmine.errors import InputError
from webmine.features.reading_lists import queries
from webmine.features.reading_lists.corrections import add_book, move_reading, set_note, set_tier
from webmine.features.reading_lists.results import reading_lists, reading_time
from webmine.features.reading_lists.tiering import assign_tiers
from webmine.pages.reading import read_page
from webmine.store.database import Collection

A, B = "http://a.test/a", "http://a.test/b"
HOME, CHAPTER = "file:///books/db/index.html", "file:///books/db/logs.html"
EXPLAINED = "A redo log is a record of every change to the tables."
FILLER = f"<p>{'The server then writes the next block to its disk. ' * 40}</p>"
HTML = f"""<title>Logs</title><main><h1>Logs</h1>{FILLER}
<h2 id="redo">Redo</h2><p>See the next chapter for more on the redo log.</p><p>{EXPLAINED}</p>{FILLER}
<h2 id="zurück">Undo</h2><p>The zebra journal takes a change back again.</p></main>"""
NOTE = "=SUM(1) <b>Read</b> *this* [first](x)\n# Then that"


@pytest.fixture
def course(any_store):
    add_pages(any_store, "manual", {CHAPTER: read_page(HTML.encode(), CHAPTER, "text/html")})
    course = Collection(any_store, "search")
    search(course, A, B)
    for url in (A, B):
        set_tier(course, "memory", url, "low")
    with course.write() as connection:
        queries.place_keywords(connection, "search", {"memory": "1"})
        queries.name_topics(connection, "search", {"memory": ["redo log"]})
    return course


def search(course, *urls):
    add_search(course.store, "memory", {url: article(url) for url in urls})
    assign_tiers(course)


def listed(course):
    with course.read() as connection:
        return reading_lists(connection, course.name)[0]


def high(course):
    return [one.passage_url or one.title for one in listed(course).tiers["high"]]


def test_sections_of_another_collections_page_keep_their_order_after_a_search(course):
    set_tier(course, "Memory (redo log)", f"{CHAPTER}#redo", "high")
    set_tier(course, "memory", "/books/db/logs.html#zur%C3%BCck", "high")
    add_book(course, "memory", queries.Book("Databases", minutes=60))
    set_note(course, "memory", NOTE)
    move_reading(course, "memory", "book:1", -1)
    search(course, B, A)
    with course.write() as connection:
        queries.place_keywords(connection, "search", {"memory": "2"})

    assert high(course) == [f"{CHAPTER}#redo", "Databases", f"{CHAPTER}#zur%C3%BCck"]
    found = listed(course)
    redo = found.tiers["high"][0]
    assert (redo.section, redo.minutes, redo.book, found.note) == ("Redo", 2, "logs.html", NOTE)
    assert redo.quotation(*found.names) == EXPLAINED
    assert reading_time([found, found]) == "1 hour 3 minutes of reading"
    assert [one.url for one in api.find(course.store, "search", api.Criteria(tier="high")).matches] == [
        CHAPTER
    ]

    set_tier(course, "memory", CHAPTER, "high")
    assert sorted(high(course)) == ["Databases", CHAPTER]
    set_tier(course, "memory", CHAPTER, "auto")
    assert high(course) == ["Databases"]


def test_a_pinned_section_takes_the_place_of_its_result(course):
    add_search(course.store, "memory", {CHAPTER: "memory"})
    add_pages(course.store, "search", {CHAPTER: read_page(HTML.encode(), CHAPTER, "text/html")})
    assign_tiers(course)
    with pytest.raises(InputError, match=r"no section #red\. Did you mean redo"):
        set_tier(course, "memory", f"{CHAPTER}#red", "high")
    set_tier(course, "memory", f"{CHAPTER}#zurück", "high")
    [result] = [one for one in listed(course).results if one.url == CHAPTER]
    assert (result.rank, result.tier, result.section) == (1, "high", "Undo")

    add_pages(course.store, "search", {CHAPTER: "The chapter was written anew."})
    set_tier(course, "memory", f"{CHAPTER}#redo", "hidden")
    assert "no section #redo now" in listed(course).hidden[0].reason


def test_a_removed_page_and_a_deleted_collection_leave_nothing(course):
    set_tier(course, "memory", f"{CHAPTER}#zurück", "high")
    add_book(course, "memory", queries.Book("Databases"))
    api.remove_pages(course.store, "search", [CHAPTER])
    with course.read() as connection:
        assert [one.url for one in queries.choices(connection, "search")] == [A, B]
    with pytest.raises(InputError, match="was removed"):
        set_tier(course, "memory", CHAPTER, "high")
    api.delete_collection(course.store, "search")
    with course.read() as connection:
        assert not queries.books(connection, "search") and not queries.remarks(connection, "search")


def test_a_handout_is_finished_in_the_app(store, tmp_path):
    ids = add_pages(store, "manual", {CHAPTER: read_page(HTML.encode(), CHAPTER, "text/html")})
    add_pages(
        store, "search", {HOME: read_page(b"<title>The Database Book</title><p>Hello", HOME, "text/html")}
    )
    search(Collection(store, "search"), A)
    client = client_for(store)

    def send(action, **form):
        return post(client, f"/reading/{action}?collection=search", keyword="memory", **form)

    offer = client.get(f"/reading/pin?collection=manual&id={ids[CHAPTER]}&passage=99").text
    assert texts(offer, "[name=url] [selected]") == ["Undo"]
    assert texts(offer, "[name=url] option")[-2:] == ["Redo", "Undo"]
    send("tier", url=A, to="low")
    send("tier", url=f"{CHAPTER}#redo", to="high")
    hidden = send("tier", url=f"{CHAPTER}#redo", to="hidden")
    [undo] = [one for one in LexborHTMLParser(hidden.text).css("button") if one.text() == "Undo the hide"]
    send("tier", url=f"{CHAPTER}#redo", to=undo.attrs["value"])
    send("book", title="Wrong")
    send("book", title="Tables & <Rows>", author="Ann Roy", part="Chapter 3", minutes="30")
    send("book/remove", number="1")
    send("move", url="book:2", to="up")
    assert texts(send("note", note=NOTE).text, "#note p") == NOTE.splitlines()
    assert "no web address" in notice(send("book", title="X", link="javascript:alert(1)"))
    assert "32 minutes of reading" in client.get("/reading?collection=search").text

    def download(extension):
        with client.get(f"/handout.{extension}?collection=search") as response:
            return response.data

    word = "\n".join(one.text for one in docx.Document(io.BytesIO(download("docx"))).paragraphs)
    pages = download("html").decode(), MarkdownIt().render(download("md").decode())
    said = ["32 minutes of reading", *NOTE.splitlines(), "Tables & <Rows>, Chapter 3", "Ann Roy", "Redo"]
    for text in (word, *(LexborHTMLParser(page).body.text() for page in pages)):
        places = [text.index(part) for part in (*said, "The Database Book")]
        assert places == sorted(places) and "Wrong" not in text
    assert download("bib").startswith(b"@book") and b"Then that" in download("bib")
    assert all(part in download("ris") for part in (b"TY  - BOOK", b"Then that", b"T2  - The Database Book"))

    book, section, _ = api.read_table(store, "search", "results").to_dict("records")
    assert (book["outcome"], book["author"], book["note"]) == ("book", "Ann Roy", NOTE)
    assert (section["passage_url"], section["book"]) == (f"{CHAPTER}#redo", "The Database Book")
    api.export_table(store, "search", "results", tmp_path / "a.csv")
    assert "'=SUM(1)" in (tmp_path / "a.csv").read_text()
