"""What a store of the first format lacks is made up when it is upgraded."""

import pytest

from tests.releases.stores import restore
from webmine import api
from webmine.store.fulltext.index import Index
from webmine.store.pages import load_source, stream_pages

GERMAN = "Die Mieter haben die alten Häuser am Fluss im letzten Sommer gestrichen."


def test_an_upgrade_that_is_cut_short_changes_nothing_and_is_done_again(tmp_path, capsys, monkeypatch):
    german_lists = f"UPDATE pages SET text = '{GERMAN}', title = '' WHERE collection = 'lists'"
    restore("0001", tmp_path, changed_by=german_lists)
    with monkeypatch.context() as killed, pytest.raises(ZeroDivisionError):
        killed.setattr(Index, "add", lambda *_: 1 / 0)
        api.Store(tmp_path)
    capsys.readouterr()
    with api.Store(tmp_path) as store:
        assert "Upgrading the store" in capsys.readouterr().err
        assert api.find(store, "notes", api.Criteria("judg*", language="en", page_set="appeals")).total == 6
        german = api.find(store, "lists", api.Criteria("Haus", language="de"))
        assert german.total == api.find(store, "lists", api.Criteria()).total > 0
        with store.read() as connection:
            assert connection.exec_driver_sql("SELECT max(subjectivity) FROM results").scalar() is None
    api.Store(tmp_path).close()
    assert not capsys.readouterr().err


def test_a_run_tells_how_its_pages_were_read(tmp_path):
    arguments = """UPDATE runs SET arguments = '{"CSS": "p", "profile": "p.txt"}' WHERE spider = 'site'"""
    restore("0001", tmp_path, changed_by=arguments)
    with api.Store(tmp_path) as store, store.read() as connection:
        page, *_ = stream_pages(connection, "notes", "url", "reader")
        assert page.reader == 1
        assert load_source(connection, "notes", page.url).reading == {
            "reader": 1,
            "options": {"selector": ["css", "p"], "judgments": False},
            "profile_file": "p.txt",
        }
