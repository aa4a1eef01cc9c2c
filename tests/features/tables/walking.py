"""What a crawl of a site leaves in the store, made without Scrapy, which takes fifty times as long."""

import json

from sqlalchemy import delete, insert, select

from tests.servers import Asked, Reply
from webmine import api
from webmine.features.tables import update_items
from webmine.features.tables.listing import Crawled
from webmine.pages.sources import ReadingOptions, read_source
from webmine.store.database import Collection
from webmine.store.frontier import crawls
from webmine.store.pages import save_pages
from webmine.store.prepared import prepare_page
from webmine.store.runs import Status, start_run, update_run
from webmine.store.schema import frontier, pages
from webmine.urls import canonical_url

SITE = "http://shop.test"


def walk(store, routes, start="/shop", item_key=None, collection="shop"):
    """Store all that `routes` answers, update the items, and return what the update has to say."""
    with store.write() as connection:
        run_id = start_run(connection, "site", collection, {}, None)
        crawl = crawls.join(connection, crawls.CrawlIdentity(collection, "site", "", ""), run_id)
        known = connection.scalars(select(frontier.c.url).filter_by(crawl_id=crawl.id)).all()
        connection.execute(delete(frontier).filter_by(crawl_id=crawl.id))
        for url, outcome, page in _visits(routes, [SITE + start, *known]):
            page_id = page and save_pages(connection, collection, [page])[url]
            if outcome == "HTTP 404":
                connection.execute(pages.update().filter_by(collection=collection, url=url).values(gone_at=1))
            place = {"crawl_id": crawl.id, "url": url, "host": "", "state": "done", "cost": 0, "depth": 0}
            connection.execute(
                insert(frontier), place | {"round": crawl.round, "outcome": outcome, "page_id": page_id}
            )
        crawls.finish(connection, crawl)
        update_run(connection, run_id, Status.FINISHED)
    crawled = Crawled(run_id, crawl.id, crawl.round, item_key)
    return update_items(Collection(store, collection), crawled)


def rows_of(store, table="items", **options):
    """As JSON Lines has them, with the names in lower case."""
    api.export_table(store, "shop", table, path := store.directory / "rows.jsonl", **options)
    rows = map(json.loads, path.read_text().splitlines())
    path.unlink()
    return [{name.lower(): value for name, value in row.items()} for row in rows]


def latest_changes(store, after):
    rows = rows_of(store, "item_changes")[after:]
    return {(r["key"][-5:], r["change"], (r["field"] or "").lower(), r["old"], r["new"]) for r in rows}


def goods(rows):
    return [(row["sku"], row["price"], row["stock"]) for row in rows]


def _visits(routes, urls):
    waiting, seen = list(dict.fromkeys(urls)), set(urls)
    for url in waiting:
        target = url.removeprefix(SITE)
        reply = routes(Asked(target, {}, b"", 0)) if callable(routes) else routes.get(target)
        reply = reply if isinstance(reply, Reply) else Reply(reply or "", 200 if reply else 404)
        if reply.status != 200:
            yield url, f"HTTP {reply.status}", None
            continue
        document = read_source(body := reply.body.encode(), url, reply.content_type, ReadingOptions())
        yield url, "ok", prepare_page(document, url, body=body, content_type=reply.content_type)
        for link in filter(None, (canonical_url(link.href, url) for link in document.links)):
            if link.startswith(SITE) and link not in seen:
                seen.add(link)
                waiting.append(link)
