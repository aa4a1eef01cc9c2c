"""Keeps a site's notice, such as "down for maintenance", from replacing the pages that are stored.

One changed page cannot be told from a notice. So a change that would lose much of a stored text is held
back in the store, and all are judged together when the round ends.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Row

from webmine.crawling.session import Session
from webmine.errors import WebmineError
from webmine.items import Visit
from webmine.outcomes import Outcome
from webmine.store import pages
from webmine.store.frontier import crawls, held
from webmine.text.notices import Replacement, find_notices, is_same_text, loses_much, sketch_of

_SETTING = "WEBMINE_ACCEPT_SAME_TEXT"
_CHANGES_A_TRANSACTION = 100
_QUOTED_CHARACTERS = 80
_USUAL_NOTICE_WORDS = 300


class NoticeGuard:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._is_off = session.crawler.settings.getbool(_SETTING)
        self._collection = ""
        self._last_old_id: int | None = None  # a page with a higher id is new in this run
        self._has_held = False
        self.in_doubt: dict[str, str] = {}  # by address, the digest of each page that may prove a notice
        self.is_settled = False

    def find_doubtful(self, connection: Connection, visits: list[Visit]) -> dict[int, Replacement]:
        """Mark the visits that are to be held back. Return what each would replace, by its task's id."""
        if self._is_off or not self._session.stores_pages or not self._start(connection):
            return {}
        answers = list(filter(_may_replace, visits))
        urls = {url for visit in answers for url in (visit.task.url, _url_of(visit))}
        ids = {visit.task.page_id for visit in answers if visit.task.page_id}
        old = pages.find_pages(connection, self._collection, urls, ids, self._last_old_id or 0)
        by_id, by_url = {row.id: row for row in old}, {row.url: row for row in old}
        doubtful = {}
        for visit in answers:
            at_target = by_url.get(_url_of(visit))
            stored = by_id.get(visit.task.page_id) or by_url.get(visit.task.url) or at_target
            if stored and (replacement := _replacement(visit, stored, at_target)):
                visit.is_held, visit.frontier_row["page_id"] = True, stored.id
                doubtful[visit.task.id] = replacement
        return doubtful

    def hold(
        self, connection: Connection, visits: dict[int, Visit], doubtful: dict[int, Replacement]
    ) -> dict[int, dict[str, Any]]:
        """Hold the doubtful visits, given by frontier id. Return what their rows say meanwhile."""
        if self._has_held:  # a later answer for an address overrules an earlier one
            held.forget(connection, list(visits))
        changes = {
            row_id: held.Change(doubtful[visit.task.id], visit.page, visit.deletes_page, visit.frontier_row)
            for row_id, visit in visits.items()
            if visit.task.id in doubtful
        }
        if changes:
            self._has_held = True
            held.hold(connection, self._session.crawl.id, changes)
        for visit in visits.values():
            if visit.page and (visit.is_held or self._may_be_new_notice(visit, visit.page.word_count)):
                self.in_doubt[visit.page.url] = visit.page.digest
        return {
            row_id: held.PENDING_ROW | {"page_id": change.frontier_row["page_id"]}
            for row_id, change in changes.items()
        }

    def _may_be_new_notice(self, visit: Visit, word_count: int) -> bool:
        is_new = 0 < (self._last_old_id or 0) < visit.frontier_row.get("page_id", 0)
        return is_new and (self._has_held or word_count <= _USUAL_NOTICE_WORDS)

    def settle(self) -> None:
        """Store the held changes, except those that are one notice. A notice fails the run."""
        try:
            self._settle()
        finally:
            self.is_settled = True

    def _settle(self) -> None:
        session, crawl = self._session, self._session.crawl
        with session.store.read() as connection:
            last_old_id = self._start(connection)
            changes = held.replacements(connection, crawl.id)
            if not changes:
                return
            revisits = held.revisits_by_host(connection, crawl.id, crawl.round, last_old_id)
        row_ids = list(changes)
        for places in find_notices(list(changes.values()), revisits):
            notice = {row_ids[place]: changes.pop(row_ids[place]) for place in places}
            message, outcomes = session.write_now(self._reject, notice)
            session.fail(WebmineError(message))
            session.counts -= outcomes
            session.counts[Outcome.SITE_NOTICE.value] += outcomes.total()
        for some in _batches(list(changes)):
            session.write_now(held.accept, crawl.id, self._collection, some)

    def _start(self, connection: Connection) -> int:
        """Return the id of the last page that the collection had before this run, or 0."""
        if self._last_old_id is None:
            self._collection = crawls.collection_of(connection, self._session.crawl.id)
            self._last_old_id = pages.last_id(connection, self._collection)
        return self._last_old_id

    def _reject(self, connection: Connection, notice: dict[int, Replacement]) -> tuple[str, Counter[str]]:
        """Return what to tell the user, and the outcomes under which the addresses have been counted."""
        crawl_id = self._session.crawl.id
        first_id, first = next(iter(notice.items()))
        url, page = held.example(connection, first_id)
        hosts = {change.host for change in notice.values()}
        most_words = 2 * page.word_count + 10 if page else _USUAL_NOTICE_WORDS
        added = {
            row.id: row.page_id
            for row in held.new_pages(connection, crawl_id, self._start(connection), hosts, most_words)
            if is_same_text(first.new, sketch_of(row.text))
        }
        outcomes = Counter({Outcome.OK.value: len(added)})
        for some in _batches([*notice, *added]):
            outcomes.update(held.outcomes(connection, some))
            held.reject(
                connection, crawl_id, some, f"the same text as {len(notice) - 1:,} other stored pages"
            )
        for some in _batches(list(set(added.values()))):
            pages.delete_pages(connection, some)
        quoted = f' ("{" ".join(page.text.split())[:_QUOTED_CHARACTERS]}")' if page else ""
        message = (
            f"{len(notice):,} different pages, such as {url}, now give one and the same text{quoted}. "
            "The site may be down for maintenance, so what was stored is kept. Run the same command later, "
            f"or add -s {_SETTING}=1 if the pages have truly changed."
        )
        return message, outcomes


def _may_replace(visit: Visit) -> bool:
    if visit.outcome == Outcome.BLOCKED:  # only if this crawl, and so this profile, has stored it before
        return visit.task.page_id is not None
    return visit.page is not None or visit.outcome == Outcome.NOINDEX


def _replacement(visit: Visit, stored: Row[Any], at_target: Row[Any] | None) -> Replacement | None:
    """Describe the change, if it would lose much of the stored text."""
    new = visit.page or (visit.reading and visit.reading.page)
    if not new or new.digest == stored.digest or not loses_much(stored.text, new.text):
        return None
    # Sites do withdraw many pages at once, by redirecting them to a page such as their front page.
    is_withdrawn = at_target is not None and at_target.digest == new.digest
    is_absence = is_withdrawn or visit.outcome == Outcome.BLOCKED
    old_words = sketch_of(stored.text).words
    return Replacement(visit.task.host, sketch_of(new.text), old_words, stored.digest, is_absence)


def _url_of(visit: Visit) -> str:
    return visit.page.url if visit.page else visit.url


def _batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    for start in range(0, len(ids), _CHANGES_A_TRANSACTION):
        yield ids[start : start + _CHANGES_A_TRANSACTION]
