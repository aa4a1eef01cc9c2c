"""Two nodes, each with a folder of its own, on one database."""

import os
import time
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from tests.pdfs import make_pdf
from tests.stored import add_pages
from tests.web.visiting import client_for, texts
from webmine import api
from webmine.features.scheduling.job import ScheduledJob
from webmine.store import profiles
from webmine.store.packing import compress
from webmine.store.pages import save_sources
from webmine.store.prepared import Source


@pytest.fixture
def nodes(postgres, tmp_path):
    url = postgres.new_database()
    with api.Store(tmp_path / "a", url) as first, api.Store(tmp_path / "b", url) as second:
        yield first, second


def write_profile(store, name, text, age):
    path = store.directory / "profiles" / f"{name}.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (time.time() - age,) * 2)


def test_reports_and_scans_are_seen_from_the_other_node(nodes):
    first, second = nodes
    add_pages(first, "court", {"https://a.test/1": "The appeal is allowed."})
    scan = make_pdf([""])
    with first.write() as connection:
        save_sources(connection, "court", {"https://a.test/2": Source("application/pdf", compress(scan))})

    client = client_for(second)
    assert "court" in texts(client.get("/report").text, "h1")[0]
    assert texts(client.get("/downloads").text, "a[href^='/scan']") == ["https://a.test/2"]
    assert client.get("/scan?url=https://a.test/2").data == scan
    assert api.remove_pages(second, "court", ["https://a.test/2"]).pages == 1
    assert client.get("/scan?url=https://a.test/2").status_code == 404


def test_a_node_deletes_its_copy_of_a_report_that_another_made_stale(nodes):
    first, second = nodes
    for name in ("old", "kept"):
        add_pages(first, name, {"https://a.test/": "Some words."})
    old, kept = (api.write_report(first, name) for name in ("old", "kept"))
    os.utime(old, (0, 0))

    assert "reports/old.html" in api.delete_collection(second, "old").notes[0]

    api.list_collections(first)
    assert not old.exists() and kept.exists()


def test_profiles_are_shared_and_the_newest_version_counts(nodes):
    first, second = nodes
    write_profile(first, "year 7", 'unlike = ["casino"]', age=100)  # as release 1.0 left it
    assert profiles.list_profiles(first) == profiles.list_profiles(second) == ["year 7"]
    assert profiles.find_profile(Path("year 7"), second).unlike == ("casino",)

    profiles.save_profile(second, "year 7", api.Profile(unlike=("poker",)))
    assert profiles.load_profile(first, "year 7").unlike == ("poker",)

    write_profile(first, "year 7", "threshold = many", age=-5)
    with pytest.raises(api.InputError, match=r"year 7\.toml"):
        profiles.load_profile(first, "year 7")
    write_profile(first, "year 7", "unlike: bingo", age=-10)
    assert [profiles.load_profile(node, "year 7").unlike for node in nodes] == [("bingo",)] * 2

    profiles.delete_profile(second, "year 7")
    assert profiles.list_profiles(first) == profiles.list_profiles(second) == []


def test_a_job_sends_the_name_of_a_saved_profile_and_the_content_of_a_file(tmp_path):
    arguments = {"url": "https://a.test/", "profile": "year7"}
    job = ScheduledJob("news", "0 0 * * *", ZoneInfo("UTC"), "site", arguments, {}, 1, tmp_path)
    assert job.arguments_to_send() == arguments
    (tmp_path / "year7").write_text("unlike: casino")
    assert "_files_0" in job.arguments_to_send()
