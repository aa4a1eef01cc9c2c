"""A store of every format still opens, whole. The files of released formats are never made anew."""

import json
from contextlib import ExitStack

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, text

from tests.releases.stores import RELEASED, restore
from webmine import api
from webmine.pages.metadata.names import entries_of
from webmine.store import schema
from webmine.store.fulltext.fields import having_field
from webmine.store.migrate import FORMAT
from webmine.store.pages import load_source
from webmine.store.schema import all_tables, metadata

FORMATS = sorted(path.name[:4] for path in RELEASED.glob("0*.db.xz"))


def test_the_current_format_has_its_file():
    assert FORMATS[-1] == FORMAT, "Make it with: python -m tests.releases.stores"


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def opened(request, tmp_path_factory):
    """Each is upgraded once."""
    stores = {}

    def opened(name):
        if name not in stores:
            folder = tmp_path_factory.mktemp(name)
            url = None if request.param == "sqlite" else request.getfixturevalue("postgres").new_database()
            restore(name, folder, url)
            stores[name] = stack.enter_context(api.Store(folder, url))
        return stores[name]

    with ExitStack() as stack:
        yield opened


def exported(store, collection, table, **options):
    path = store.directory / "rows.jsonl"
    api.export_table(store, collection, table, path, **options)
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.slow
def test_it_has_the_tables_of_today(opened, name):
    all_tables()
    options = {"include_name": lambda table, *_: not (table or "").startswith("page_terms")}
    with opened(name).read() as connection:
        differences = compare_metadata(MigrationContext.configure(connection, opts=options), metadata)
    assert differences == [], "After a change to the newest migration: python -m tests.releases.stores"


@pytest.mark.parametrize("name", FORMATS)
def test_pages_searches_sets_and_edits_are_all_there(opened, name):
    store = opened(name)
    pages = {row["title"]: row for row in exported(store, "notes", "pages")}
    spring = pages["Bees in spring"]
    assert (len(pages), spring["published"], spring["category"]) == (13, "2020-05-01", "Beekeeping")
    with store.read() as connection:
        assert b"<p>Bees gather" in load_source(connection, "notes", spring["url"]).body
    assert [bool(row["tier"]) for row in exported(store, "lists", "results")] == [True] * 6
    assert exported(store, "notes", "runs")[0]["counts"] == {"ok": 13, "HTTP 404": 1}
    assert api.find(store, "notes", api.Criteria(query="judges", page_set="appeals")).total == 6
    api.undo(store, "notes")
    assert "Beekeeping" not in [one.name for one in api.load_taxonomy(store, "notes").categories]


@pytest.mark.parametrize("name", FORMATS[1:])
def test_every_field_is_in_the_index(opened, name):
    with opened(name).read() as connection:
        stored = connection.execute(select(*schema.pages.c["id", "fields"])).all()
        entries = [(n, key, one) for n, own in stored for key in own for one in entries_of(key, own[key])]
        for page_id, key, entry in entries:
            assert page_id in connection.scalars(having_field(connection, key, entry, exactly=True)).all()
    assert entries


@pytest.mark.parametrize("name", FORMATS[1:])
def test_versions_verdicts_citations_and_removals_are_all_there(opened, name):
    store = opened(name)
    languages = {row["title"]: row["language"] for row in exported(store, "club", "pages")}
    assert languages["Honig"] == "de"
    assert "Advert" not in languages
    [change] = [row for row in exported(store, "club", "changes") if row["change"] == "changed"]
    assert "25 pounds" in change["added"]
    assert "20 pounds" in exported(store, "club", "versions")[0]["text"]

    [pinned] = [row for row in exported(store, "course", "results") if row["keyword"] == row["title"]]
    assert (pinned["unit"], pinned["keyword"], pinned["tier"]) == ("Unit 1: Bees", "Swarms", "low")

    [citation] = exported(store, "court", "citations")
    assert citation["citation"] == "AIR 1973 SC 100"
    assert citation["cited_url"].endswith("/1.html")
    with store.read() as connection:
        assert connection.scalar(text("SELECT name FROM removals")).endswith("/advert.html")
        assert "casino" in connection.scalar(text("SELECT toml FROM profiles WHERE name = 'school'"))
        assert connection.scalar(text("SELECT count(*) FROM passage_vectors")) > 0


@pytest.mark.parametrize("name", FORMATS[2:])
def test_gone_pages_and_earlier_fields_are_all_there(opened, name):
    store = opened(name)
    [gone] = [row for row in exported(store, "shop", "pages", gone=True) if row["gone_at"]]
    assert gone["url"].endswith("/sold") and len(exported(store, "shop", "pages")) == 2
    assert exported(store, "shop", "versions")[0]["fields"]["price"] in (4, "4")
