"""A store of every released format still opens, whole. The files in released/ are never made anew."""

import json
import lzma
from pathlib import Path

import pytest
from sqlalchemy import text

from webmine import api
from webmine.store.migrate import FORMAT
from webmine.store.pages import load_source

RELEASED = sorted(Path(__file__).with_name("released").glob("0*.db.xz"))


def test_the_current_format_has_its_file():
    assert RELEASED[-1].name == f"{FORMAT}.db.xz"


def opened(packed, folder):
    (folder / "webmine.db").write_bytes(lzma.decompress(packed.read_bytes()))
    return api.Store(folder)


def exported(store, collection, table):
    path = store.directory / "rows.jsonl"
    api.export_table(store, collection, table, path)
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("packed", RELEASED, ids=lambda path: path.name)
def test_pages_searches_sets_and_edits_are_all_there(packed, tmp_path):
    with opened(packed, tmp_path) as store:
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


@pytest.mark.parametrize("packed", RELEASED[1:], ids=lambda path: path.name)
def test_versions_verdicts_citations_and_removals_are_all_there(packed, tmp_path):
    with opened(packed, tmp_path) as store:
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
