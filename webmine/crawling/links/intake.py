"""The way of a batch's links into the frontier: past the copies, the hosts' limits and the shapes' shares."""

from collections import Counter
from typing import Any, NamedTuple

from sqlalchemy import Connection

from webmine.crawling.links.shapes import HostShapes, Sharing
from webmine.crawling.session import Session
from webmine.crawling.visit import Visit
from webmine.outcomes import Outcome
from webmine.store.frontier import crawl_hosts, crawls, link_crawls, queue
from webmine.store.frontier.queue import NewTask
from webmine.text.messages.wording import counted
from webmine.urls import host_of

_LEAST_FREE_COPIES, _FREE_COPIES_A_PAGE = 100, 4
_SHAPES_SHOWN = 3
_READ = (Outcome.OK, Outcome.OFF_TOPIC)


class Intake:
    def __init__(self, session: Session, max_pages: int | None, max_per_host: int | None) -> None:
        self._session = session
        self._max_pages, self._max_per_host = max_pages, max_per_host
        self.full_hosts: set[str] = set()
        self._cut_from_copies: Counter[str] = Counter()
        self._cut_as_fruitless: Counter[str] = Counter()

    def room_at(self, connection: Connection, host: str) -> int | None:
        """Return how many more addresses of the host may be leased. A full host's queue is dropped."""
        if self._max_per_host is None:
            return None
        crawl_id = self._session.crawl.id
        fetched, leased = crawl_hosts.fetches_at(connection, crawl_id, host)
        if fetched >= self._max_per_host:
            self.full_hosts.add(host)
            link_crawls.drop_waiting_at(connection, crawl_id, host)
        return self._max_per_host - fetched - leased

    def count_visits(self, connection: Connection, visits: list[Visit]) -> list[Visit]:
        """Count fetches and copies, for a crawl that prices its own links. Returns the visits to follow."""
        crawl_id = self._session.crawl.id
        rows = crawl_hosts.lock(connection, crawl_id, {visit.task.host for visit in visits})
        counts, originals = self._count(connection, visits, rows)
        crawl_hosts.save(connection, crawl_id, counts)
        for visit in visits:
            if visit.task.id in originals:
                urls = list({task.url for task in visit.found})
                seen = {row.url for row in queue.look_up(connection, crawl_id, urls, "url")}
                self._note_cut(visit, True, Counter(host_of(url) for url in urls if url not in seen))
        return [visit for visit in visits if visit.task.id not in originals]

    def queue_links(self, connection: Connection, visits: list[Visit], by_depth: bool) -> None:
        """Count fetches and copies too. With `by_depth`, links keep the cost that they have."""
        crawl_id = self._session.crawl.id
        urls = {task.url for visit in visits for task in visit.found}
        seen = {row.url for row in queue.look_up(connection, crawl_id, list(urls), "url")}
        named = {visit.task.host for visit in visits} | set(map(host_of, urls - seen))
        rows = crawl_hosts.lock(connection, crawl_id, named)
        counts, originals = self._count(connection, visits, rows)
        hosts = {host: HostShapes.load(row.shapes) for host, row in rows.items()}
        sharing = Sharing(hosts, seen)
        for visit in visits:
            is_copy = visit.task.id in originals
            self._note_cut(visit, is_copy, sharing.add(visit, is_copy))
        priced, factors = sharing.priced(reprices=bool(self._max_pages) and not by_depth)
        for host, by_shape in factors.items():
            crawl_hosts.stretch_queues(connection, crawl_id, host, hosts[host].now, by_shape)
        tasks = [task if _keeps_cost(task, by_depth) else task._replace(cost=cost) for task, cost in priced]
        queue.add_unseen(connection, crawl_id, tasks)
        saved = {host: counts[host] | {"shapes": shapes.dump()} for host, shapes in hosts.items()}
        crawl_hosts.save(connection, crawl_id, saved)

    def _count(
        self, connection: Connection, visits: list[Visit], rows: dict[str, Any]
    ) -> tuple[dict[str, dict[str, Any]], dict[int, str]]:
        """A copy is not charged to max_pages, until a host has so many that the crawl might never end."""
        originals = find_originals(connection, self._session.crawl.id, visits)
        counts = {host: {"fetches": row.fetches, "copies": row.copies} for host, row in rows.items()}
        free = max(_LEAST_FREE_COPIES, _FREE_COPIES_A_PAGE * (self._max_pages or 0))
        for visit in visits:
            own, original = counts[visit.task.host], originals.get(visit.task.id)
            own["fetches"] += 1
            if original or visit.outcome == Outcome.ALIAS:
                own["copies"] += 1
                visit.spends_budget &= own["copies"] > free
            if original:
                _add_detail(visit, f"a copy of {original}")
        return counts, originals

    def _note_cut(self, visit: Visit, is_copy: bool, cut: Counter[str]) -> None:
        if cut:
            (self._cut_from_copies if is_copy else self._cut_as_fruitless).update(cut)
            reason = "" if is_copy else ", as their like give no new text"
            _add_detail(visit, f"{counted(cut.total(), 'new link')} not followed{reason}")
            visit.frontier_row |= {"etag": None, "last_modified": None}  # after a 304 it would go unsaid

    def describe(self, connection: Connection) -> list[str]:
        """Say what was cut."""
        crawl_id, lines = self._session.crawl.id, []
        if self._max_pages and (copies := crawl_hosts.count_copies(connection, crawl_id)):
            lines.append(f"Exact copies, which max_pages does not count: {copies:,}")
        for what, cut in (("on copies", self._cut_from_copies), ("with no new text", self._cut_as_fruitless)):
            if cut:
                lines.append(f"Links left out as traps, {what}: {_describe(cut)}")
        if self._max_per_host and (full := crawl_hosts.count_full(connection, crawl_id, self._max_per_host)):
            lines.append(f"Hosts that reached max_per_host, and may have more pages: {full:,}")
        is_spent = self._max_pages and crawls.spent(connection, crawl_id) >= self._max_pages
        if is_spent and (waiting := crawl_hosts.waiting_by_shape(connection, crawl_id)):
            counts = Counter({host + (shape or ""): count for host, shape, count in waiting})
            lines.append(f"Addresses still waiting at max_pages: {_describe(counts)}")
        return lines


def _keeps_cost(task: NewTask, by_depth: bool) -> bool:
    """Sitemaps and the entries of feeds come before every link."""
    return by_depth or not task.depth


def _add_detail(visit: Visit, said: str) -> None:
    before = visit.frontier_row.get("detail")
    visit.frontier_row["detail"] = f"{before}; {said}" if before else said


def _describe(counts: Counter[str]) -> str:
    shown = ", ".join(f"{count:,} at {shape}" for shape, count in counts.most_common(_SHAPES_SHOWN))
    return shown if len(counts) <= _SHAPES_SHOWN else f"{counts.total():,}, of which {shown}"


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
