"""Jobs, their uploads and their pages, across tidying and restarts of the app."""

import io
import re
import shutil

import pytest

from tests.features.jobs.running import ended, start
from tests.pages.office.test_slides import lecture
from tests.pages.test_epub import book
from tests.spiders.helpers import article, tree_site
from tests.stored import add_pages
from tests.traces import traces
from tests.web.visiting import client_for, notice, post, texts
from webmine import api

pytestmark = pytest.mark.slow


def uploads():
    files = {
        "one.txt": "Zorbling needs a quuxball.",
        "two.txt": "Bees make honey.",
        "rows.csv": "text,url\nOwls play the xylophone.,https://a.test/1\nCats nap.,https://a.test/2",
    }
    return [(io.BytesIO(text.encode()), name) for name, text in files.items()]


def sizes(store):
    return {one.name: one.pages for one in api.list_collections(store)}


def test_uploads_and_job_pages_go_with_their_trial_page_and_collection(store, held_jobs, tmp_path):
    client = client_for(store)
    add_pages(store, "old", {"https://b.test/": "An earlier page."})
    trial = start(client, "/start/import", files=uploads(), collection="old", trial="")
    assert "quuxball" in ended(client, trial).text and traces(store.directory, "quux") == []

    post(client, "/tidy/rename?collection=old", name="notes")
    job = start(client, f"{trial}/start")
    ended(client, job)
    assert sizes(store) == {"notes": 5}

    copy = shutil.copytree(store.directory, tmp_path / "copy")
    with api.Store(copy) as copied:
        api.delete_collection(copied, "notes")
        assert traces(copy, "honey") == []

    [found] = api.find(store, "notes", api.Criteria(query="quuxball")).matches
    api.remove_pages(store, "notes", [found.url])
    assert traces(store.directory, "quux") == [] and client.get(trial).status_code == 404
    assert any(place.startswith("uploads") for place in traces(store.directory, "xyloph"))
    api.remove_pages(store, "notes", ["https://a.test/1"])
    assert traces(store.directory, "xyloph") == []
    assert any(place.startswith("uploads") for place in traces(store.directory, "honey"))

    assert client.get(job).status_code == 200
    api.delete_collection(store, "notes")
    assert list(store.directory.glob("uploads/*")) == [] and client.get(job).status_code == 404


def test_the_trial_of_a_collection_goes_when_that_is_deleted(store, held_jobs):
    client = client_for(store)
    add_pages(store, "notes", {"https://b.test/": "An earlier page."})
    trial = start(client, "/start/import", files=uploads(), collection="notes", trial="")
    assert ended(client, trial).status_code == 200
    post(client, "/tidy/delete?collection=notes")
    assert client.get(trial).status_code == 404


def test_a_starting_crawl_holds_its_collection_and_is_cancelled_after_a_restart(any_store, serve):
    client, site = client_for(any_store), serve(tree_site(500))
    for name in ("tree", "other"):
        add_pages(any_store, name, {"https://b.test/": "An earlier page."})

    with site.holding_after(1) as under_way:
        job = start(client, "/start/site", url=f"{site.url}/p/0", collection="tree")
        assert "crawl is writing to 'tree'" in notice(
            post(client, "/tidy/rename?collection=tree", name="new")
        )
        with pytest.raises(api.InputError, match="crawl is writing"):
            api.delete_collection(any_store, "tree")
        under_way()
        restarted = client_for(any_store)
        runs = restarted.get(job, follow_redirects=True).text
        assert texts(runs, "form.notice button") == ["Cancel"]
        assert "Stopping" in notice(post(restarted, re.search(r'action="([^"]*/cancel[^"]*)"', runs)[1]))
    ended(client, job)
    assert list(api.read_table(any_store, "tree", "runs").status) == ["stopped"]

    post(client, "/tidy/rename?collection=other", name="another")
    api.rename_collection(any_store, "tree", "wood")
    shown = client.get(job).text
    assert texts(shown, "h1") == ["Crawling into “wood”"] and "collection=tree" not in shown
    assert set(sizes(any_store)) == {"another", "wood"}


def test_a_crawls_warnings_are_on_its_page_and_under_runs(store, serve, held_jobs):
    client, site = client_for(store), serve({"/": article("home")})
    listed = (io.BytesIO(f"{site.url}/\nno address at all\n".encode()), "list.txt")
    job = start(client, "/start/site", urls=listed, collection="site", depth="0")
    [warning] = texts(ended(client, job).text, ".notice.warning")
    assert "line 2" in warning.lower() and "uploads" not in warning
    assert texts(client_for(store).get("/runs?collection=site").text, "#runs .warning") == [warning]


def test_a_warning_in_the_log_of_a_terminals_crawl_is_under_runs(store, webmine, serve):
    site = serve({"/": article("home")})
    webmine.crawl("focused", examples=f"{site.url}/ {site.url}/lost", cluster="no", max_pages=1)
    [warning] = texts(client_for(store).get("/runs?collection=focused").text, "#runs .warning")[-1:]
    assert "/lost is left out" in warning


def test_books_and_slides_are_uploaded(store, held_jobs):
    client, files = client_for(store), [(io.BytesIO(book()), "a.epub"), (io.BytesIO(lecture()), "b.pptx")]
    ended(client, start(client, "/start/import", files=files))
    assert set(api.read_table(store, "files", "pages").title) == {"Locks", "Flood"}


def test_a_file_keeps_its_name_and_its_one_page(store, held_jobs):
    def upload(*files):
        given = [(io.BytesIO(content), name) for name, content in files]
        return ended(client, start(client, "/start/import", files=given)).text

    client, hindi = client_for(store), "हिंदी की किताब.txt"
    namesakes = ("a.txt", b"Owls hunt."), ("a.txt", b"Larks sing.")
    said = upload((hindi, b"Bees make honey."), *namesakes, ("broken.pdf", b"%PDF-1.4 and no more"))
    assert "broken.pdf: unreadable" in said

    assert f"{hindi} replaces the earlier file of that name" in upload((hindi, b"Bees make wax."), *namesakes)
    assert list(api.read_table(store, "files", "pages").text) == [
        "Bees make wax.",
        "Owls hunt.",
        "Larks sing.",
    ]


def test_the_form_of_a_trial_uses_its_uploads_again_or_leaves_none(store, held_jobs):
    client = client_for(store)
    trial = start(client, "/start/import", files=uploads(), trial="")
    ended(client, trial)
    again = {"like": trial.rpartition("/")[2].partition("?")[0], "reuse": "files"}

    assert "no choice" in notice(post(client, "/start/import", keep="nonsense", **again))
    assert traces(store.directory, "quux") == []
    ended(client, start(client, "/start/import", **again))
    assert sizes(store) == {"files": 4}
