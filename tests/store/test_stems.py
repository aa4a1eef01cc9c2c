import lzma
import sqlite3
from contextlib import closing

from tests.releases.stores import RELEASED
from webmine import api

SLOVENE = (
    "Danes so najemniki pobarvali stare hiše ob reki, ker jim je lastnik že lani obljubil nižjo najemnino."
)


def test_the_upgrade_indexes_a_language_without_a_stemmer_as_it_is_spelled(tmp_path):
    path = tmp_path / "webmine.db"
    path.write_bytes(lzma.decompress((RELEASED / "0002.db.xz").read_bytes()))
    with closing(sqlite3.connect(path)) as database, database:
        [(collection, url)] = database.execute(
            "UPDATE pages SET text = ?, title = '', language = 'sl' WHERE id = 1 RETURNING collection, url",
            [SLOVENE],
        )
    with api.Store(tmp_path) as store:
        found = {word: api.find(store, collection, api.Criteria(word)).matches for word in ("danes", "dane")}
    assert ([match.url for match in found["danes"]], found["dane"]) == ([url], [])  # "today" is not "given"
