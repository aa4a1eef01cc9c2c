"""A released store that holds the key of a start address loses the key, and nothing else."""

import hashlib
import json
import sqlite3
from contextlib import closing

from sqlalchemy import select, update

from tests.releases.stores import restore
from tests.spiders.helpers import article
from webmine.store.database import Store
from webmine.store.packing import compress, decompress
from webmine.store.schema import crawls, frontier, pages, sources

KEY = "sesame4f9a77c1d2"


def test_an_upgrade_masks_the_keys_of_start_addresses(tmp_path):
    path = restore("0002", tmp_path)
    with closing(sqlite3.connect(path)) as database, database:
        [(collection, url)] = database.execute(
            "SELECT collection, pages.url FROM frontier JOIN pages ON pages.id = page_id "
            "WHERE depth = 0 AND crawl_id IN (SELECT id FROM crawls WHERE spider = 'site') LIMIT 1"
        )
        for table in ("pages", "sources", "frontier"):
            database.execute(f"UPDATE {table} SET url = url || '?api_key={KEY}' WHERE url = ?", [url])
            database.execute(f"UPDATE {table} SET url = url || '?pageToken=7' WHERE url NOT LIKE '%?%'")
        body = compress(f'<a href="/next?api_key={KEY}">'.encode())
        database.execute("UPDATE sources SET body = ? WHERE collection = ?", [body, collection])
        database.execute("DELETE FROM pages WHERE collection <> ? AND url LIKE '%api_key%'", [collection])
        before = [url for (url,) in database.execute("SELECT url FROM pages ORDER BY id")]

    with Store(tmp_path) as store, store.read() as connection:
        after = connection.scalars(select(pages.c.url).order_by(pages.c.id)).all()
        assert after == [url.replace(KEY, "***") for url in before]
        queued = connection.scalars(select(frontier.c.url).join(crawls).filter_by(collection=collection))
        assert f"{url}?api_key=***" in queued.all()
        source = select(sources.c.body).filter_by(collection=collection, url=f"{url}?api_key=***")
        assert decompress(connection.scalar(source)) == b'<a href="/next?api_key=***">'


def test_a_crawl_that_was_found_by_a_hash_of_its_key_goes_on(webmine, serve, store):
    site = serve(lambda asked: article(asked.path))
    given = {"url": f"{site.url}/{{n}}?token={KEY}", "first": "next", "cluster": "no"}
    webmine.crawl("iterate", **given, last=1)
    identity = json.dumps(
        [
            [given["url"]],
            "ReadingOptions(selector=None, judgments=False, links=False, link_context=False, profile=None)",
            [False, None, 0],
        ]
    )
    with store.write() as connection:
        connection.execute(update(crawls).values(key=hashlib.sha256(identity.encode()).hexdigest()[:32]))

    webmine.crawl("iterate", **given, last=2)

    assert site.fetched() == [f"/1?token={KEY}", f"/2?token={KEY}"]
