"""A store of every released format still opens, whole. The files in released/ are never made anew."""

import json
import lzma
from pathlib import Path

import pytest

from webmine import api
from webmine.store.migrate import FORMAT
from webmine.store.pages import load_source

RELEASED = sorted(Path(__file__).with_name("released").glob("*.db.xz"))


def test_the_current_format_has_its_file():
    assert RELEASED[-1].name == f"{FORMAT}.db.xz"


@pytest.mark.parametrize("packed", RELEASED, ids=lambda path: path.name)
def test_pages_searches_sets_and_edits_are_all_there(packed, tmp_path):
    (tmp_path / "webmine.db").write_bytes(lzma.decompress(packed.read_bytes()))

    def exported(collection, table):
        api.export_table(store, collection, table, tmp_path / "rows.jsonl")
        return [json.loads(line) for line in (tmp_path / "rows.jsonl").read_text().splitlines()]

    with api.Store(tmp_path) as store:
        pages = {row["title"]: row for row in exported("notes", "pages")}
        spring = pages["Bees in spring"]
        assert (len(pages), spring["published"], spring["category"]) == (13, "2020-05-01", "Beekeeping")
        with store.read() as connection:
            assert b"<p>Bees gather" in load_source(connection, "notes", spring["url"]).body
        assert [bool(row["tier"]) for row in exported("lists", "results")] == [True] * 6
        assert exported("notes", "runs")[0]["counts"] == {"ok": 13, "HTTP 404": 1}
        assert api.find(store, "notes", api.Criteria(query="judges", page_set="appeals")).total == 6
        api.undo(store, "notes")
        assert "Beekeeping" not in [one.name for one in api.load_taxonomy(store, "notes").categories]
