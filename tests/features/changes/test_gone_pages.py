"""A page that is gone is kept and marked, and shown only to those who ask for it."""

import json
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine, text

from tests.histories import crawl, read
from tests.servers import page
from tests.spiders.helpers import prose
from tests.web.visiting import client_for, post, texts
from webmine import api
from webmine.features.reading_lists import queries, set_tier
from webmine.features.reading_lists.local_engine import search_collection
from webmine.store import migrate
from webmine.store.database import Collection
from webmine.text.grading.wordings import Query
from webmine.text.meaning.model import ModelNames

BEES = "Bees gather nectar, and the hive makes honey from pollen and wax for the queen and her swarm."
COURTS = "The judge heard the appeal, and the court gave its verdict on the tenant and the landlord."
URLS = [f"https://a.test/{number}" for number in range(8)]
LOST, *LIVE = URLS


def site(**lost):
    answers = {}
    for number, url in enumerate(URLS):
        words = f"{(BEES, COURTS)[number % 2]} " * 4 + f"Note {number}." + " Zebrawood." * (url == LOST)
        answers[url] = replace(read(url, page(f"Leaf{number}", words)), published=date(2020 + number, 1, 1))
    return answers | ({LOST: lost["answer"]} if lost else {})


def urls(store, table="pages", **options):
    return sorted(set(api.read_table(store, "news", table, **options).url))


def found(store, **criteria):
    return [match.url for match in api.find(store, "news", api.Criteria(**criteria)).matches]


def screen(store, path, **query):
    return client_for(store).get(path, query_string={"collection": "news", **query}).text


@pytest.mark.slow
def test_searches_counts_and_exports_leave_it_out_until_it_is_back(any_store, tmp_path):
    store = any_store
    crawl(store, site())
    api.save_set(store, "news", "all", api.Criteria())
    api.save_set(store, "news", "bees", api.Criteria("honey"))
    crawl(store, site(answer=404))

    assert found(store, query="zebrawood") == []
    assert api.find(store, "news", api.Criteria("zebrawood")).notes == ["Left out for being gone: 1 page."]
    assert found(store, query="zebrawood", gone=True) == [LOST]
    for criteria in ({"ask": "honey zebrawood"}, {"like_page": URLS[2]}, {"page_set": "bees"}):
        assert (LOST in found(store, **criteria), LOST in found(store, **criteria, gone=True)) == (
            False,
            True,
        )
    assert {one.url for one in api.recommend(store, "news", "zebrawood").pages} == set()
    assert search_collection(Collection(store, "news"), Query("zebrawood"), 5, ModelNames())[0] == []
    for table in ("pages", "passages"):
        assert (urls(store, table), urls(store, table, gone=True)) == (LIVE, URLS)
    assert list(api.read_table(store, "news", "pages", gone=True).gone_at.notna()) == [True] + [False] * 7
    assert LOST in urls(store, "changes")
    assert [api.save_originals(store, "news", tmp_path / "o", gone=gone).files for gone in (False, True)] == [
        7,
        8,
    ]
    assert api.list_collections(store)[0].pages == 7
    assert api.combine_sets(store, "news", "both", "intersect", ["all", "bees"]).size == 3
    assert sum(api.find_trends(store, "news", terms=["honey"]).series[0].counts) == 3

    crawl(store, site())
    assert found(store, query="zebrawood", page_set="both") == [LOST]
    assert api.read_table(store, "news", "pages").gone_at.isna().all()


@pytest.mark.slow
def test_categories_leave_it_out_and_keep_its_place(any_store):
    store = any_store
    crawl(store, site())
    api.cluster_collection(store, "news", api.Recipe(k=2))
    api.move_pages(store, "news", [LOST, URLS[1]], "Mine", new=True)
    crawl(store, site(answer=410))

    assert sorted(one.size for one in api.load_taxonomy(store, "news").categories) == [1, 3, 3]
    assert "Leaf0" not in api.write_report(store, "news").read_text()
    assert api.cluster_collection(store, "news").taxonomy.pages == 7
    crawl(store, site())
    assert found(store, category="Mine") == URLS[:2]


def test_a_reading_list_does_not_send_anyone_to_it(any_store):
    store = any_store
    crawl(store, site())
    with store.write() as connection:
        made = queries.save_search(
            connection, "news", "Bees", "bees", "e", [*map(queries.NewResult, URLS[:3])]
        )
        for rank in (1, 2, 3):
            queries.update_result(connection, made, rank, outcome="ok", tier="high", score=1, page_id=rank)
    set_tier(Collection(store, "news"), "Bees", LOST, "high")
    crawl(store, site(answer=404))

    results = api.read_table(store, "news", "results").fillna({"tier": ""})
    assert results[["url", "outcome", "tier"]].values.tolist()[1:] == [
        [URLS[2], "ok", "high"],
        [LOST, "gone", ""],
    ]
    handout = screen(store, "/handout.md")
    assert (LOST in handout, URLS[1] in handout) == (False, True)
    assert LOST not in [one.url for one in api.recommend(store, "news", "Bees").pages]


def test_a_gone_judgment_neither_cites_nor_counts_as_stored(any_store):
    def judgment(number, citations, words):
        body = (
            f"<pre>PETITIONER:\nRAM {number}\n\nVs.\n\nRESPONDENT:\nSTATE\n\n"
            f"DATE OF JUDGMENT 0{number}/02/197{number}\n\n"
            f"BENCH:\nROY, A.\n\nCITATION:\n{citations}\n\nJUDGMENT:\n{words} {prose(number)}</pre>"
        )
        return read(URLS[number], body, judgments=True)

    first = judgment(1, "1971 AIR 100", "We follow AIR 1960 SC 7.")
    second = judgment(2, "1972 AIR 200", "We follow AIR 1971 SC 100.")

    def cited():
        return api.read_table(any_store, "news", "citations").fillna("").cited_url.tolist()

    crawl(any_store, {URLS[1]: first, URLS[2]: second})
    assert cited() == ["", URLS[1]]
    crawl(any_store, {URLS[1]: 404, URLS[2]: second})
    assert cited() == [""]
    assert urls(any_store, "citations", gone=True) == URLS[1:3]


def test_the_workbench_marks_it_and_shows_it_on_request(store):
    crawl(store, site())
    post(client_for(store), "/sets/save?collection=news", name="all")
    crawl(store, site(answer=404))

    assert texts(screen(store, "/explore"), "#total") == ["7 pages"]
    assert texts(screen(store, "/explore", gone=1), ".entry .pill")[0].startswith("gone since")
    assert "7 pages" in screen(store, "/sets")
    assert [len(texts(screen(store, "/page", id=number), "#gone")) for number in (1, 2)] == [1, 0]
    assert [LOST in screen(store, "/downloads/pages.csv", gone=gone) for gone in ("", "1")] == [False, True]


def test_a_page_that_moved_is_found_once_and_is_no_copy_of_its_old_self(webmine, serve):
    index = page("Index", prose(1)).replace("</body>", '<a href="/old">a</a> <a href="/new">b</a></body>')
    routes = {"/": index, "/old": page("Tea", f"Zebrawood. {prose(2)}")}
    server = serve(routes)
    webmine.crawl("site", url=server.url, cluster=0)
    server.routes["/new"] = server.routes.pop("/old")
    webmine.crawl("site", url=server.url, cluster=0)
    webmine.run("reread")

    def listed(*options):
        rows = map(json.loads, webmine.run("find", "zebrawood", "--json", *options).stdout.splitlines())
        return {row["url"][-3:]: bool(row["gone_at"]) for row in rows}

    assert listed("--only", "originals") == {"new": False}
    assert listed("--gone") == {"old": True, "new": False}
    assert "3 rows" in webmine.run("export", "pages", "--gone", "-o", webmine.directory / "all.csv").stdout


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_the_upgrade_marks_what_a_store_knew_to_be_gone(database, request, tmp_path):
    url = f"sqlite:///{tmp_path}/webmine.db"
    if database == "postgresql":
        url = request.getfixturevalue("postgres").new_database()
    fetches = [  # the page's name and id, and what its address gave last
        ("lost", 1, "HTTP 404", 1),
        ("moved", 2, "ok", 3),
        ("copy", 3, "ok", 3),
        ("down", 4, "HTTP 503", 4),
        ("told-then-down", 5, "timeout", 5),
        ("told-then-confirmed", 6, "ok", 6),
        ("imported-since", 7, "HTTP 404", 7),
    ]
    statements = [
        "INSERT INTO crawls (id, collection, spider, key, round, state, scope, spent) "
        "VALUES (1, 'news', 'site', '', 3, 'finished', '', 0)",
        "INSERT INTO runs (id, spider, collection, arguments, crawl_id, status, started_at, seen_at, counts, "
        "machine, pid, process_started_at) "
        "VALUES (1, 'site', 'news', '{}', 1, 'finished', 1, 1, '{}', '', 1, 1)",
        "INSERT INTO digests (id, collection, run_id, at, is_first) VALUES (1, 'news', 1, 20, false)",
    ]
    for name, page_id, *_ in fetches:
        statements += [
            "INSERT INTO pages (id, collection, url, site, title, word_count, stored_at, digest, signature, "
            f"fields, text) VALUES ({page_id}, 'news', '{name}', '', '', 1, {40 if page_id == 7 else 10}, "
            "'', '', '{}', 'a')"
        ]
    for name, _, outcome, gave in fetches:
        statements += [
            "INSERT INTO frontier (crawl_id, url, host, state, cost, depth, round, fetched_at, outcome, "
            f"page_id) VALUES (1, '{name}', '', 'done', 0, 0, 3, 30, '{outcome}', {gave})"
        ]
    statements += [
        "INSERT INTO changes (digest_id, kind, url, page_id) VALUES (1, 'gone', '', 5), (1, 'gone', '', 6)",
        "UPDATE pages SET duplicate_of = 'lost' WHERE id IN (3, 4)",
    ]
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(migrate.__file__).with_name("migrations")))
        command.upgrade(config, "0002")
        for statement in statements:
            connection.execute(text(statement))
    engine.dispose()

    with api.Store(tmp_path, url) as store:
        live = api.read_table(store, "news", "pages").fillna({"duplicate_of": ""})
    assert dict(zip(live.url, live.duplicate_of, strict=True)) == {
        "copy": "",
        "down": "copy",
        "told-then-confirmed": "",
        "imported-since": "",
    }
