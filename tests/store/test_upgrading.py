"""A first-release store is indexed again, also if the first attempt is killed."""

import lzma
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from webmine import api

GERMAN = "Die Mieter haben die alten Häuser am Fluss im letzten Sommer gestrichen."
KILLED_IN_THE_THIRD_BATCH = """
import os, sys
from webmine.store.database import Store
from webmine.store.fulltext import upgrading

batches, index_some = [], upgrading._index_some
def index_and_die(connection):
    batches.append(index_some(connection))
    return os._exit(9) if len(batches) == 3 else batches[-1]
upgrading._PAGES_AT_ONCE, upgrading._index_some = 4, index_and_die
Store(sys.argv[1])
"""


def test_an_upgrade_goes_on_after_a_kill(tmp_path, capsys):
    path = tmp_path / "webmine.db"
    path.write_bytes(lzma.decompress((Path(__file__).with_name("released") / "0001.db.xz").read_bytes()))
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE pages SET text = ?, title = '' WHERE collection = 'lists'", [GERMAN])
        [(total,)] = database.execute("SELECT count(*) FROM pages")
    assert subprocess.run([sys.executable, "-c", KILLED_IN_THE_THIRD_BATCH, tmp_path]).returncode == 9
    with api.Store(tmp_path) as store:
        assert f"of {total - 8}" in capsys.readouterr().err
        assert api.find(store, "notes", api.Criteria("judg*", language="en", page_set="appeals")).total == 6
        german = api.find(store, "lists", api.Criteria("Haus", language="de"))
        assert german.total == api.find(store, "lists", api.Criteria()).total > 0
        with store.read() as connection:
            assert connection.exec_driver_sql("SELECT max(subjectivity) FROM results").scalar() is None
    api.Store(tmp_path).close()
    assert not capsys.readouterr().err
