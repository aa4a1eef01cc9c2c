"""A user's pipeline between cleaning and storage."""

import json
from datetime import date

import pytest
from sqlalchemy import select

from tests.commands import Webmine
from tests.servers import Reply, Server
from tests.spiders.helpers import article, outcomes, prose, searx, stored
from webmine import api
from webmine.store.database import Store
from webmine.store.schema import frontier, page_parts

EDIT = "tests.pipelines.examples.Edit"
EDITS = ("text", "details", "copy", "replace", "drop", "empty", "crash", "forget")


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("edits")
    routes = {f"/{name}": Reply(article(name, [f"/{name}/next"]), headers={"ETag": '"1"'}) for name in EDITS}
    routes |= {"/": article(0, [*routes, "/missing"]), "/drop/next": article(1)}
    with Server(routes) as site, Store(folder) as store:
        settings = {"ITEM_PIPELINES": json.dumps({EDIT: 250})}
        Webmine(folder).crawl("site", settings, url=site.url, cluster="no")
        yield store, site


def row_of(crawled, path):
    store, site = crawled
    with store.read() as connection:
        return connection.execute(select(frontier).filter_by(url=site.url + path)).one()


def found(store, words):
    hits = api.find(store, "site", api.Criteria(query=words)).matches
    return [hit.url.rpartition("/")[2] for hit in hits]


def test_an_edited_text_is_what_is_stored_counted_and_indexed(crawled):
    page = stored(*crawled)["/text"]
    assert (page.text, page.word_count) == ("Zebras graze. Zebras rest.", 4)
    assert found(crawled[0], "zebra") == ["text"]
    assert "text" not in found(crawled[0], prose("text").split()[1])


def test_address_title_date_and_fields_can_be_changed(crawled):
    page = stored(*crawled)["http://elsewhere.example/moved"]
    assert (page.site, page.title, page.published) == ("elsewhere.example", "Okapi", date(2020, 3, 3))
    assert page.fields == {"seen": "2024-01-31"}
    assert found(crawled[0], "okapi") == ["moved"]
    with crawled[0].read() as connection:
        assert connection.scalar(select(page_parts.c.segments).filter_by(page_id=page.id))


def test_a_pipeline_may_return_another_item(crawled):
    assert stored(*crawled)["/copy"].text == "A copy came back."
    assert stored(*crawled)["/replace"].text == "Another came back."


def test_a_dropped_page_has_its_message_and_its_links_are_followed(crawled):
    row = row_of(crawled, "/drop")
    assert (row.outcome, row.detail, row.etag, row.digest) == ("dropped", "not wanted", None, None)
    assert "/drop" not in stored(*crawled) and "/drop/next" in stored(*crawled)


def test_a_faulty_pipeline_costs_one_page_and_is_named(crawled):
    ended = outcomes(*crawled)
    assert [ended[path] for path in ("/empty", "/crash", "/forget")] == ["no text", *["unreadable"] * 2]
    assert "oops" in row_of(crawled, "/crash").detail
    assert "Edit.process_item must return" in row_of(crawled, "/forget").detail
    assert ended["/missing"] == ended["/crash/next"] == "HTTP 404"


def test_keywords_are_counted_in_a_text_that_was_edited_after_the_density_pipeline(webmine, serve):
    site = serve({"/text": article(1), "/drop": article(2)})
    engine = serve({"/search": searx(lambda query: [f"{site.url}/text", f"{site.url}/drop"])})
    settings = {"ITEM_PIPELINES": json.dumps({EDIT: 350})}

    webmine.crawl("search", settings, keyword="zebras", engine_url=engine.url, cluster="no")

    edited, dropped = sorted(webmine.export("results"), key=lambda row: row["rank"])
    assert (edited["keyword_count"], edited["word_count"], edited["density"]) == (2, 4, 50)
    assert dropped["outcome"] == "dropped"
