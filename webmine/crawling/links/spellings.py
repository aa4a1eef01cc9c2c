"""One page has many spellings: it is queued under its key, and fetched as it was written."""

from typing import Any

from sqlalchemy import Connection

from webmine.crawling.robots import RobotsMiddleware
from webmine.crawling.visit import Visit
from webmine.crawling.workers.page_links import FoundLink
from webmine.outcomes import NotRead, Outcome
from webmine.store.frontier import link_crawls
from webmine.store.frontier.queue import ADDRESS, NewTask
from webmine.urls import doubtful_stem, stem_of


def new_task(link: FoundLink, cost: float, depth: int = 0, hints: dict[str, Any] | None = None) -> NewTask:
    if link.address != link.url:
        hints = {**(hints or {}), ADDRESS: link.address}
    return NewTask(link.url, cost, depth, hints=hints or None)


def keyed_for_robots(link: FoundLink, robots: RobotsMiddleware | None) -> FoundLink:
    """Give a forbidden spelling a row of its own, so that it does not stand in the way of an allowed one."""
    if robots and link.address != link.url and any(map(robots.is_known_to_forbid, (link.address, link.url))):
        return link._replace(url=link.address)
    return link


def set_aside_respelled(connection: Connection, collection: str, visits: list[Visit]) -> None:
    """Make a new address an alias if a stored page has its path and text, and the rest may be a session id.

    Its links are not followed: they would bring the whole site again under another id.
    """
    new = [(visit, visit.prepared) for visit in visits if visit.prepared and visit.task.page_id is None]
    doubtful = [(visit, page, stem) for visit, page in new if (stem := doubtful_stem(page.url))]
    if not doubtful:
        return
    alike = link_crawls.pages_with_texts(connection, collection, {page.digest for _, page, _ in doubtful})
    first = {(stem_of(row.url), row.digest): row.url for row in alike}
    stored = {row.url for row in alike}
    for _, page in new:
        first.setdefault((stem_of(page.url), page.digest), page.url)
    for visit, page, stem in doubtful:
        if page.url not in stored and (original := first[stem, page.digest]) != page.url:
            visit.set_aside(NotRead(Outcome.ALIAS, f"of {original}"))
            visit.found = []
            visit.frontier_row |= {"change": None, "digest": None}
