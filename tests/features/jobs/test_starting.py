"""Crawls and imports that are started from the app. The browser tests share one store and one server."""

import io
import subprocess

import pytest
from selenium.webdriver import Keys

from benchmarks.shops import Shop
from tests.features.categories.subjects import text
from tests.features.jobs.running import ended, finish, start
from tests.pdfs import make_pdf
from tests.servers import Reply, page
from tests.spiders.helpers import article, tree_site
from tests.stored import add_pages
from tests.web.driving import serving
from tests.web.visiting import FROM_OUR_PAGE, client_for, notice, post, texts
from webmine.features.jobs.jobs import Jobs
from webmine.store.database import Store
from webmine.store.pages import collection_sizes


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starting")
    with Store(folder, f"sqlite:///{folder}/webmine.db") as store:
        yield store


@pytest.fixture(scope="module")
def application(shared):
    return client_for(shared).application


@pytest.fixture(scope="module")
def app(application):
    with serving(application) as address:
        yield address
    for job in application.extensions["jobs"].running().values():
        job.cancel()


@pytest.fixture
def planned(monkeypatch):
    """The plans that forms would start."""
    plans = []
    monkeypatch.setattr(Jobs, "start", lambda jobs, plan: plans.append(plan) or "id")
    return plans


def sizes(store):
    with store.read() as connection:
        return collection_sizes(connection)


@pytest.fixture
def ending(user, application, held_jobs):
    """Runs the job, with the browser away from its page, whose moving bar would take a core."""

    def end():
        job = user.driver.current_url
        user.open("about:blank")
        finish(application)
        user.open(job)
        return user.text("main .notice[role]")

    return end


def test_a_site_is_tried_crawled_cancelled_and_resumed(user, app, ending, shared, serve, monkeypatch):
    site = serve(tree_site(500))
    user.open(app)
    user.follow(user.all(".ways a")[1])
    user.type("url", "example")
    user.type("collection", "tree")
    user.type("max_pages", "3")
    with user.next_page():
        user.press(Keys.ENTER)
    assert "“Start address” must be" in user.text(".notice.error")
    assert user.all("[name=collection]")[0].get_attribute("value") == "tree"

    user.type("url", f"{site.url}/p/0")
    user.follow("Try the first pages")
    assert "Nothing is stored yet" in ending() and "tree" not in sizes(shared)
    assert user.all("#tried .title")[0].text == "Article 0" and user.barriers() == []

    with site.holding_after(1) as under_way, monkeypatch.context() as patch:
        patch.setattr("webmine.features.jobs.jobs.subprocess", subprocess)  # a real one, to be cancelled
        user.follow("Start the whole crawl")
        under_way()
        assert user.barriers() == []
        user.follow("Cancel")
    assert "was cancelled" in ending()
    user.follow("Go on where it stopped")
    assert "has finished" in ending() and "limited to 3 pages" in user.text() and user.barriers() == []
    user.follow("Open the pages")
    assert user.text("#total") == "3 pages"


def test_the_trial_of_a_long_archive_fetches_only_its_start(user, app, ending, serve):
    archive = serve(
        lambda asked: article(asked.path) if asked.path[1:].isdigit() and asked.path != "/2" else None
    )
    user.open(f"{app}/start/archive")
    user.type("url", archive.url + "/{n}")
    user.type("last", "100000")
    user.follow("Try the first pages")
    ending()
    assert (
        "Article /1" in user.text("#tried") and "/2" in user.text("#unread") and len(archive.fetched()) < 12
    )
    user.follow("Back to the form")
    assert user.all("[name=last]")[0].get_attribute("value") == "100000"


def test_a_trial_shows_the_columns_of_a_listing(user, app, ending, serve):
    user.open(f"{app}/start/site")
    user.type("url", f"{serve(Shop(size=7)).url}/shop")
    user.follow("Try the first pages")
    ending()
    assert "7 items" in user.text(".sample h2") and "number, currency" in user.text(".sample thead")


def test_the_court_is_tried_at_a_mirror(user, app, ending, serve):
    judgment = make_pdf(
        ["PETITIONER:\nASHA\nVs.\nRESPONDENT:\nRAVI\nDATE OF JUDGMENT: 04/03/1971\nJUDGMENT:\nAllowed."]
    )
    mirror = serve({"/1.pdf": Reply(judgment, content_type="application/pdf")})
    user.open(f"{app}/start/court")
    user.unfold("More options")
    user.type("url", mirror.url + "/{n}.pdf")
    user.type("last", "1")
    user.follow("Try the first pages")
    ending()
    assert "4 Mar 1971" in user.text("#tried") and "ravi" in user.text("#tried .terms").lower()


def test_ticked_pages_start_a_focused_crawl(user, app, ending, shared, serve):
    links = ["/more", "/food"]
    routes = {f"/{n}": page(f"Space {n}", text("space", n, 80), links) for n in range(2)}
    site = serve(
        routes | {"/more": page("More", text("space", 7, 80)), "/food": page("Food", text("food", 1, 80))}
    )
    add_pages(shared, "seeds", {f"{site.url}/{n}": text("space", n, 80) for n in range(3)})
    user.open(f"{app}/explore?collection=seeds&order=oldest")
    user.follow("Crawl for more like the ticked")
    assert "No page was ticked" in user.text()
    user.driver.back()
    for box in user.all("[name=url]"):
        if not box.get_attribute("value").endswith("/2"):
            box.send_keys(Keys.SPACE)
    user.follow("Crawl for more like the ticked")
    assert len(user.all(".ticked :checked")) == 2 and user.barriers() == []
    user.follow("Try the first pages")
    ending()
    assert "More" in user.text("#tried") and f"off topic {site.url}/food" in user.text("#unread")


def test_uploads_are_tried_imported_and_imported_again(user, app, ending, shared, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("The password is swordfish.")
    files = {
        "bees.html": f'<title>Bees</title><p>Bees make honey.</p><iframe src="{secret.as_uri()}"></iframe>',
        "rows.csv": f"text,url,date\nOwls hunt at night.,{secret.as_uri()},01/02/2024",
        "empty.txt": "",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    user.open(f"{app}/start/import")
    user.all("[name=files]")[0].send_keys("\n".join(str(tmp_path / name) for name in files))
    user.follow("Try the first pages")
    ending()
    said = user.text("#messages")
    assert "empty.txt: no text" in said and "under More options" in said and "uploads" not in said

    user.follow("Back to the form")
    user.unfold("More options")
    user.choose("date_order", "1 February")
    user.follow("Start at once")
    assert "not all could be read" in ending()
    user.follow("See the run")
    assert "files: bees.html and 2 more" in user.text("#runs")
    user.follow("Run again")
    ending()
    user.follow("Open the pages")
    assert user.text("#total") == "2 pages" and "1 Feb 2024" in user.text() and "swordfish" not in user.text()


@pytest.mark.parametrize(
    ("kind", "form", "cause"),
    [
        ("site", {"url": "{uri}"}, "start with http"),
        ("site", {"urls": "{path}"}, "Give a start address"),
        ("site", {"url": "http://a.test/", "css": "p["}, "not a valid selector"),
        ("site", {"url": "http://a.test/", "max_pages": "0"}, "“Pages at most” must be a whole number"),
        ("archive", {"url": "{uri}?{{n}}"}, "“Address” must be"),
        ("court", {"url": "{uri}?{{n}}"}, "“A mirror’s address” must be"),
        ("court", {"first": "next", "trial": ""}, "Give a number"),
        ("focused", {"examples": "{path}"}, "start with http"),
        ("focused", {"examples": "{uri}"}, "start with http"),
        ("focused", {"page": "1"}, "Start from"),
        ("import", {"files": "{path}", "reuse": "files"}, "“Files” must not be empty"),
    ],
)
def test_a_form_is_refused_before_anything_starts(store, planned, tmp_path, kind, form, cause):
    add_pages(store, "c", {"row:1": "A page without an address."})
    (path := tmp_path / "mine.txt").write_text("http://a.test/")
    filled = {name: value.format(path=path, uri=path.as_uri()) for name, value in form.items()}
    assert cause in notice(post(client_for(store), f"/start/{kind}", **filled)) and planned == []


def test_only_a_forms_own_fields_reach_the_spider(store, planned):
    others = dict.fromkeys(("profile", "fields", "urls", "keywords", "cookies", "_job"), "/mine.txt")
    form = {"url": "http://www.a.test/", "deny": "?sort= /print/", **others}
    client_for(store).post("/start/site", data=form, headers=FROM_OUR_PAGE)
    assert planned[0].arguments == {"collection": "a.test", "url": form["url"], "deny": r"\?sort=|/print/"}


def test_an_upload_stays_in_its_folder_and_a_refused_one_goes(store, planned):
    client = client_for(store)
    for keep in ("nonsense", "all"):
        assert not list(store.directory.glob("uploads/*"))
        form = {"files": (io.BytesIO(b"Text."), "../../up.txt"), "keep": keep}
        client.post("/start/import", data=form, headers=FROM_OUR_PAGE)
    assert [path.name for path in store.directory.glob("uploads/*/*")] == ["up.txt"] * 2 and len(planned) == 1


def test_an_import_is_repeated_after_the_app_has_restarted(store, held_jobs):
    first, second = client_for(store), client_for(store)
    form = {"files": (io.BytesIO(b"Bees make honey."), "bees.txt")}
    ended(first, start(first, "/start/import", **form))
    post(second, "/tidy/rename", name="bees")
    again = ended(second, start(second, "/runs/1/repeat"))
    assert texts(again.text, "#outcomes dd") == ["1"] and sizes(store) == {"bees": 1}
