"""Which of the pages that are being stored copy another page of their host."""

from typing import NamedTuple

from sqlalchemy import Connection

from webmine.items import Visit
from webmine.outcomes import Outcome
from webmine.store.frontier import crawl_hosts

_READ = (Outcome.OK, Outcome.OFF_TOPIC)


class _Holder(NamedTuple):
    """An address that gave a text. The shortest sorts first, since a trap's addresses only ever add."""

    length: int
    row_id: int
    url: str
    page_id: int | None


def find_originals(connection: Connection, crawl_id: int, visits: list[Visit]) -> dict[int, str]:
    """Return the address of the original for each copy, by the copy's task. A start page is never a copy."""
    read = [(visit, digest) for visit in visits if (digest := _digest_of(visit))]
    if not read:
        return {}
    fetched_now = {visit.task.id for visit in visits}
    holders = [
        (row.host, row.digest, _Holder(len(row.url), row.id, row.url, row.page_id))
        for row in crawl_hosts.rows_with_texts(connection, crawl_id, {digest for _, digest in read})
        if row.id not in fetched_now
    ]
    holders += [(visit.task.host, digest, _holder_of(visit)) for visit, digest in read]
    first = {(host, digest): holder for host, digest, holder in sorted(holders, reverse=True)}
    originals = {}
    for visit, digest in read:
        own, original = _holder_of(visit), first[visit.task.host, digest]
        is_same_page = original.row_id == own.row_id or (own.page_id and original.page_id == own.page_id)
        if visit.task.depth and not is_same_page:
            originals[visit.task.id] = original.url
    return originals


def _digest_of(visit: Visit) -> str | None:
    """A page that has not changed since its last fetch comes without a text."""
    if visit.outcome not in _READ or visit.is_held:
        return None
    return visit.frontier_row.get("digest", visit.task.digest)


def _holder_of(visit: Visit) -> _Holder:
    task = visit.task
    return _Holder(len(task.url), task.id, task.url, visit.frontier_row.get("page_id", task.page_id))
