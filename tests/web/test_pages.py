"""Reading: every page, with hostile text, with nothing to show, and with nonsense in its address."""

from urllib.parse import parse_qs, urlsplit

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.stored import add_pages
from tests.web import hostile
from tests.web.hostile import COLLECTION, EVIL, injected
from tests.web.visiting import client_for, notice, texts
from webmine.store.database import Store
from webmine.store.runs import start_run

PARAMETERS = {
    "/explore": "q site since tier category field set like like_set order page taxonomy collection",
    "/page": "id view q",
    "/page/filtered": "profile",
    "/page/filtered/frame": "profile",
    "/categories/1": "page",
    "/reading/keyword": "keyword",
    "/recommend": "q profile",
    "/trends": "terms period spiking",
    "/correlations": "against",
    "/downloads/pages.csv": "set taxonomy",
}
STARTS = ("/", "/trends?terms=goal,<evil>", "/trends?spiking=1", "/recommend?q=orbit")
NONSENSE = ["", " ", EVIL, 'C++ "(NOT', "-1", "9" * 30, "\0", "²", "taxonomy:"]


def walk(client, *starts, passing=()):
    """Follow links and frames, to one address of each shape. Returns the endpoint and HTML of each."""
    waiting, shapes, reached = list(starts), set(), {}
    while waiting:
        address = waiting.pop()
        with client.get(address) as response:
            assert response.status_code == 200, (address, notice(response))
            assert "frame-ancestors" in response.headers["Content-Security-Policy"]
            html = response.text if response.mimetype == "text/html" else ""
        reached[address] = client.application.url_map.bind("").match(urlsplit(address).path)[0], html
        assert injected(html) == [], address
        for node in LexborHTMLParser(html).css("[href], [src]"):
            link = node.attrs.get("href") or node.attrs.get("src")
            assert node.tag == "a" or link.startswith("/"), f"{address} loads {link}"
            query = parse_qs(urlsplit(link).query)
            shape = urlsplit(link).path, *query, *query.get("view", ())
            if link.startswith("/") and not link.startswith(passing) and shape not in shapes:
                shapes.add(shape)
                waiting.append(link)
    return reached


def assert_every_page_is_safe(store):
    client = client_for(store)
    reached = {endpoint for endpoint, _ in walk(client, *STARTS).values()}
    readable = {rule.endpoint for rule in client.application.url_map.iter_rules() if "GET" in rule.methods}
    assert readable - reached == {"jobs.watch", "changes.feed", "changes.of_run"}  # test_history.py has two


def test_hostile_text_stays_text_on_every_page(hostile_store):
    assert_every_page_is_safe(hostile_store)
    page = client_for(hostile_store).get("/page?id=1").text
    assert texts(page, "h1") == [f"sport {EVIL}"]


def test_every_page_works_on_postgresql(postgres, migrated_database, tmp_path):
    with Store(tmp_path, postgres.new_database(migrated_database)) as store:
        hostile.fill(store)
        assert_every_page_is_safe(store)


@pytest.mark.parametrize("path", PARAMETERS)
def test_nonsense_in_an_address_gets_an_answer(hostile_store, path):
    client = client_for(hostile_store)
    for name in PARAMETERS[path].split():
        for value in NONSENSE:
            with client.get(path, query_string={"collection": COLLECTION, "id": 1, name: value}) as response:
                assert response.status_code in ({200} if name == "q" and value != "\0" else {200, 400, 404})
                assert response.mimetype != "text/html" or injected(response.text) == []


def test_an_empty_store_says_what_to_do(store):
    client = client_for(store)
    assert "Your files" in texts(client.get("/").text, ".ways")[0]
    assert client.get("/explore").location == "/"


@pytest.mark.parametrize("pages", [{}, {"row 1": "Only one page."}])
def test_pages_with_nothing_to_show_say_so(store, pages):
    add_pages(store, "c", pages)
    with store.write() as connection:
        start_run(connection, "site", "c", {}, None)
    client = client_for(store)
    for path in (
        "sets",
        "reading",
        "recommend",
        "records",
        "categories",
        "classify",
        "trends",
        "correlations",
    ):
        assert texts(client.get(f"/{path}").text, ".empty p"), path
    assert client.get("/report").status_code == 200


@pytest.mark.parametrize(
    ("address", "status", "message"),
    [
        ("/explore?collection=nope", 404, "no collection 'nope'"),
        ("/explore?since=May", 400, "year first"),
        ("/page?id=999", 404, "no such page"),
        ("/categories/77", 400, "77"),
        (f"/categories/{'9' * 30}", 400, "99"),
        ("/downloads/pages.exe", 404, "no such table or format"),
        ("/search/unknown", 404, "restarted"),
    ],
)
def test_error_pages_name_the_cause(hostile_store, address, status, message):
    response = client_for(hostile_store).get(address)
    assert response.status_code == status and message in notice(response)


@pytest.mark.parametrize("address", ["/page/original?id=1", "/page/filtered/frame?id=1&profile=mine"])
def test_a_stored_page_is_sandboxed(hostile_store, address):
    response = client_for(hostile_store).get(address)
    assert response.headers["Content-Security-Policy"].startswith("sandbox; default-src 'none'")
    assert "The referee gave a penalty." in response.text
    assert not texts(response.text, "script, link, base, iframe, [http-equiv], [onload], [href], [src]")


def test_pages_are_read_while_another_holds_the_write_lock(any_store):
    add_pages(any_store, "c", {"http://a.test/": "An early page."})
    with Store(any_store.directory, any_store.url.render_as_string()) as crawler, crawler.write() as writing:
        start_run(writing, "site", "c", {}, None)
        assert texts(client_for(any_store).get("/explore?q=early").text, "#total") == ["1 page"]
