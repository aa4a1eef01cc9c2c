"""The SQL of runs and their fetches."""

from sqlalchemy import select

from webmine.files.writers import Rows
from webmine.outcomes import Outcome
from webmine.store.frontier.queue import State
from webmine.store.schema import crawls, frontier, pages
from webmine.toolkit.exports import Export


def fetch_rows(export: Export, names: list[str]) -> Rows:
    collection = export.collection.name
    query = select(crawls.c.spider, *(frontier.c[name] for name in names if name != "spider"))
    query = query.join_from(frontier, crawls).where(crawls.c.collection == collection)
    if export.members is not None:
        query = query.where(frontier.c.page_id.in_(export.members))
    # The end of a redirect has no fetch of its own. It is listed while another address leads to it.
    is_target = (frontier.c.state == State.DONE) & frontier.c.outcome.is_(None)
    led = frontier.alias("led")
    reached = select(pages.c.url).join(led, led.c.page_id == pages.c.id)
    reached = reached.where(pages.c.collection == collection, led.c.outcome == Outcome.OK)
    query = query.add_columns(is_target.label("is_target")).where(~is_target | frontier.c.url.in_(reached))
    for row in export.stream(query.order_by(frontier.c.id)):
        if row["is_target"]:
            row |= {"outcome": Outcome.OK.value, "detail": "read at the end of a redirect"}
        yield row | {"outcome": row["outcome"] or Outcome.PENDING.value}
