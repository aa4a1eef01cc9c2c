"""Of several captures of one address, the newest is kept."""

import json

from tests.archives import record
from tests.servers import page
from webmine import api


def archive(path, *years, **place):
    records = (
        record("bees", f"<p>Bees in {year}.</p>".encode(), date=f"{year}-06-01T12:00:00Z", **place)
        for year in years
    )
    path.write_bytes(b"".join(records))
    return path


def text_in(store, tmp_path):
    api.export_table(store, "notes", "pages", tmp_path / "pages.jsonl")
    return json.loads((tmp_path / "pages.jsonl").read_text())["text"]


def test_in_one_file_and_across_files_and_imports(any_store, tmp_path):
    first, second = archive(tmp_path / "a.warc", 2011, 2013, 2012), archive(tmp_path / "b.warc", 2010)
    imported = api.import_paths(any_store, "notes", [first, second])
    assert text_in(any_store, tmp_path) == "Bees in 2013." and "1 older than the stored" in imported.notes[0]
    api.import_paths(any_store, "notes", [archive(tmp_path / "c.warc", 2014, 2012)])
    assert text_in(any_store, tmp_path) == "Bees in 2014."


def test_rereading_does_not_make_a_capture_newer(webmine, store, tmp_path):
    api.import_paths(store, "notes", [archive(tmp_path / "a.warc", 2011)])
    webmine.run("reread")
    api.import_paths(store, "notes", [archive(tmp_path / "b.warc", 2012)])
    assert text_in(store, tmp_path) == "Bees in 2012."


def test_an_old_capture_leaves_a_crawled_page(webmine, store, serve, tmp_path):
    site = serve({"/bees": page("Bees", "Bees make honey today.")})
    webmine.crawl("site", url=f"{site.url}/bees", collection="notes")
    done = webmine.run(
        "import", archive(tmp_path / "a.warc", 2011, site=site.url), "-c", "notes", check=False
    )
    assert "today" in text_in(store, tmp_path) and "1 older than the stored page" in done.stderr
