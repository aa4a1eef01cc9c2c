from datetime import date

import pytest
from sqlalchemy import insert, select

from tests.pdfs import make_pdf
from tests.releases.stores import restore
from tests.searches import add_search
from tests.servers import page
from webmine import api
from webmine.features.categories.schema import filings
from webmine.features.housekeeping import rereading
from webmine.features.housekeeping.reread_page import EDITED
from webmine.pages.document import Document
from webmine.pages.markup.selection import Selector
from webmine.pages.sources import ReadingOptions, checksums, read_source
from webmine.store import packing
from webmine.store.database import Collection
from webmine.store.pages import find_page, save_pages, save_sources
from webmine.store.prepared import Source, digest_of, prepare_page
from webmine.store.runs import Status, start_run, update_run
from webmine.store.schema import crawls, frontier, pages, results

URL = "http://a.test/bees"
TEXT = "Bees make honey from the nectar of flowers.\nThe casino sells honey cakes to its guests."
HTML = page("Bees", TEXT, ["/next"]).replace("</nav>", "<p id=small>Copyright apiary</p></nav>")
JUDGMENT = (
    "PETITIONER:\nRAM\nVs.\nRESPONDENT:\nSTATE\nDATE OF JUDGMENT: 01/02/1999\nJUDGMENT:\nAppeal allowed."
)


async def in_this_process(work, job):
    return work(job)


def reread(store, keep=None, collection="c", **more):
    return rereading.reread_collection(Collection(store, collection), in_this_process, keep, **more)


def add_read(store, url=URL, edit=lambda document: None, **options):
    document = read_source(HTML.encode(), url, "text/html", ReadingOptions(**options))
    edit(document)
    with store.write() as connection:
        save_pages(
            connection, "c", [prepare_page(document, url, body=HTML.encode(), content_type="text/html")]
        )


def add_first_release(store, body=HTML.encode(), text="Bees", spider="site", **reading):  # noqa: B008
    """A page as release 1.0 stored it and the upgrade left it: a poorer text, and no checksums."""
    with store.write() as connection:
        row = {"outcome": "scan without text"}
        if text:
            old = prepare_page(Document(text, fields={"mine": 1}), URL, label="insects")
            row = {"outcome": "ok", "page_id": save_pages(connection, "c", [old])[URL], "digest": old.digest}
        reading = {"reader": 1, "options": {"judgments": spider == "judis"}} | reading
        save_sources(connection, "c", {URL: Source("", packing.compress(body), reading)})
        crawl = {"collection": "c", "spider": spider, "key": "", "state": "finished", "scope": ""}
        connection.execute(insert(crawls).values(id=1, round=1, spent=0, **crawl))
        update_run(connection, start_run(connection, spider, "c", {}, None), Status.FINISHED, crawl_id=1)
        connection.execute(
            insert(frontier).values(crawl_id=1, url=URL, host="", state="done", cost=0, depth=0, **row)
        )


def stored(store, url=URL):
    with store.read() as connection:
        return find_page(connection, "c", url)


def column(store, selected):
    with store.read() as connection:
        return connection.scalars(select(selected)).all()


def test_a_first_release_page_gains_its_text_and_loses_nothing(any_store):
    add_first_release(any_store)
    before = stored(any_store)
    assert reread(any_store).changed == 1
    after = stored(any_store)
    assert after.text.split() == TEXT.split()
    assert (after.id, after.label, after.fields) == (before.id, "insects", {"mine": 1})
    assert after.stored_at == before.stored_at
    assert api.find(any_store, "c", api.Criteria(query="nectar")).total == 1
    assert column(any_store, frontier.c.digest) == [digest_of(TEXT)]


def test_a_page_of_the_second_release_is_brought_up_and_no_change_is_told(webmine, serve, store):
    html = "<h1>Fees</h1><p>A night on the pontoon costs <del>£40</del> £25, with water and power.</p>"
    server = serve({"/": f"<meta charset=utf-8>{html}"})
    url, then = (
        f"{server.url.rstrip('/')}/",
        "Fees\nA night on the pontoon costs £40 £25, with water and power.",
    )
    document = read_source(server.routes["/"].encode(), url, "text/html", ReadingOptions()).with_text(then)
    document.reading |= {"reader": 2, "checksums": checksums(document)}
    with store.write() as connection:
        old = prepare_page(document, url, body=server.routes["/"].encode(), content_type="text/html")
        save_pages(connection, "c", [old])
    assert reread(store).changed == 1
    assert stored(store, url).text == then.replace("£40 ", "")
    webmine.crawl("site", url=url, collection="c", cluster=0)
    assert "changed" not in set(api.read_table(store, "c", "changes").change)


def test_keep_all_lasts_and_the_next_crawl_sees_no_change(store):
    add_first_release(store)
    for keep, has_all in [("all", True), (None, True), ("main", False), (None, False)]:
        reread(store, keep)
        assert ("apiary" in stored(store).text) == has_all
        assert column(store, frontier.c.digest) == [digest_of(TEXT)]


def test_a_selector_and_a_profile_still_hold(store):
    add_read(store, selector=Selector("css", "#small"))
    add_read(store, "http://a.test/safe", profile=api.Profile(unlike=("apiary",)), keep="all")
    summary = reread(store, "all")
    assert (summary.pages, summary.changed) == (2, 0)
    assert stored(store).text == "Copyright apiary"
    assert "apiary" not in stored(store, "http://a.test/safe").text


def test_a_first_release_page_needs_the_file_of_its_profile(store, tmp_path):
    add_first_release(
        store, options={"selector": ["css", "article, #small"]}, profile_file=str(tmp_path / "p.txt")
    )
    summary = reread(store)
    assert summary.needs_user and "p.txt" in next(iter(summary.left)) and stored(store).text == "Bees"
    (tmp_path / "p.txt").write_text("unlike: casino")
    reread(store)
    assert "apiary" in stored(store).text and "casino" not in stored(store).text


def test_what_a_pipeline_set_is_kept(store):
    def rename(document):
        document.title, document.published, document.fields = "Mine", date(2001, 2, 3), {"price": [3]}

    add_read(store, edit=rename)
    add_read(store, "http://a.test/edited", lambda document: setattr(document, "text", "Redacted"))
    for _ in range(2):
        assert reread(store, "all").left == {EDITED: ["http://a.test/edited"]}
        row = stored(store)
        assert (row.title, row.published, row.fields) == ("Mine", date(2001, 2, 3), {"price": [3]})
    assert "apiary" in row.text and stored(store, "http://a.test/edited").text == "Redacted"


@pytest.mark.parametrize("body", [b"<html></html>", b"%PDF-1.4\nbroken"])
def test_a_text_is_never_replaced_by_none(store, body):
    add_first_release(store, body)
    assert list(reread(store).left.values()) == [[URL]]
    assert stored(store).text == "Bees"


def test_a_kept_scan_that_can_now_be_read_becomes_a_judgment(any_store):
    add_first_release(any_store, make_pdf([JUDGMENT]), text=None, spider="judis")
    assert reread(any_store).scans == 1
    assert stored(any_store).published == date(1999, 2, 1)
    assert column(any_store, frontier.c.outcome) == ["ok"]
    assert column(any_store, frontier.c.page_id) == [stored(any_store).id]


def test_densities_and_tiers_follow_the_new_text(store):
    add_search(store, "honey", {URL: "Bees"}, "c")
    add_first_release(store, spider="search")
    reread(store)
    assert column(store, results.c.keyword_count) == [2]
    assert column(store, results.c.tier) != [None]


def test_it_goes_on_after_a_kill(store, monkeypatch):
    monkeypatch.setattr(rereading, "_BATCH_PAGES", 2)
    for number in range(5):
        add_read(store, f"{URL}/{number}")
    with pytest.raises(ZeroDivisionError):
        reread(store, "all", on_progress=lambda done, total: 1 / (2 - done))
    assert reread(store, "all").pages == 3
    assert all("apiary" in text for text in column(store, pages.c.text))
    assert reread(store, "all").pages == 5


def test_a_released_store_keeps_its_sets_and_categories(webmine):
    restore("0001", webmine.directory)
    with api.Store(webmine.directory) as store:
        filed = column(store, filings.c.category)
        done = webmine.run("reread", "--keep", "all")
        assert "Read 13 pages of 'notes' again" in done.stdout
        assert column(store, filings.c.category) == filed
        assert set(column(store, filings.c.digest)) <= set(column(store, pages.c.digest))
        assert api.find(store, "notes", api.Criteria(query="judges", page_set="appeals")).total == 6
